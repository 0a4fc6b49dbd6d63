"""Commands run in a process of their own, which is killed or runs out of room on cue."""

import itertools
import multiprocessing
import os
import signal
import sys

from support.studies import cli

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        "secondpass.pipeline.commands.ingest",
        "secondpass.pipeline.commands.report",
        "secondpass.pipeline.commands.status",
        "secondpass.pipeline.page",
        "secondpass.pipeline.recorded_figures",
        "secondpass.intake.read",
        "secondpass.report.html",
        "secondpass.report.terminal",
        "secondpass.schemas.ratings",
        "matplotlib.backends.backend_svg",
        "matplotlib.figure",
        "pandera.backends.pandas.container",
        "pandera.strategies.pandas_strategies",
        "pyarrow.parquet",
        "scipy.special",
        "support.faults",
    ]
)


def run_with_fault(study, commands=("ingest", "report"), *, die_at_write=None, largest_file=None):
    """A started process. It exits with the code of the first command that fails."""
    process = _PROCESSES.Process(target=_run, args=(study, commands, die_at_write, largest_file))
    process.start()
    return process


def _run(study, commands, die_at_write, largest_file):
    writes = itertools.count(1)

    def die(event, details):
        # A report's tables are all written in the same way, so they are not counted one by one.
        renaming = event == "os.rename" and ".reports.part/tables" not in str(details[0])
        appending = event == "open" and str(details[0]).endswith("log.jsonl") and "a" in details[1]
        if (renaming or appending) and next(writes) == die_at_write:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(die)
    if largest_file:
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    sys.exit(next(filter(None, (cli(command, study).code for command in commands)), 0))
