"""One run of a study's flow in this process, whether or not a Prefect server is up."""

import logging
import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING

from secondpass.server import servers

if TYPE_CHECKING:
    from secondpass.pipeline.results import Reported, StudyResults

logger = logging.getLogger("secondpass")
_SECONDS_TO_RECORD = 60
_RUN_LOGS = ("prefect.flow_runs", "prefect.task_runs")
_SLOW_IMPORTS = ("secondpass.flows.study", "secondpass.intake.read", "secondpass.report.charts")


@dataclass(frozen=True)
class Outcome:
    reported: "Reported"
    warnings: tuple[str, ...]


def run(study: str | PathLike[str]) -> "StudyResults":
    """Ingest, analyze and report as one Prefect flow run, and return the results.

    The run is recorded by the server that Prefect's settings name, else by a running
    `secondpass serve`, else by a temporary server whose records a later `serve` shows.
    """
    return run_flow(study).reported.results


def run_flow(study: str | PathLike[str]) -> Outcome:
    with ExitStack() as stack:
        logger.info("Starting Prefect")
        spare = None if _known_to_have_a_server() else stack.enter_context(servers.Server())

        from secondpass.study.folder import Folder

        folder = Folder.at(study)
        design = folder.record().protocol.design
        warnings = stack.enter_context(_quiet())
        stack.enter_context(_connected(spare))

        from secondpass.flows.study import flow_for
        from secondpass.pipeline.commands.analyze import analyze
        from secondpass.pipeline.results import Reported

        root = folder.root.resolve()
        results = flow_for(design)(str(root))
        page = root / "reports" / "index.html"
        return Outcome(Reported(page, bool(results), results or analyze(root)), tuple(warnings))


def _known_to_have_a_server() -> bool:
    """Asking Prefect takes a second of importing, which a temporary server can use to start."""
    if "prefect" not in sys.modules:
        return bool(os.getenv("PREFECT_API_URL"))
    from prefect.context import FlowRunContext

    return bool(servers.users_own() or FlowRunContext.get())


@contextmanager
def _connected(spare: servers.Server | None) -> Iterator[None]:
    from prefect.context import FlowRunContext

    with ExitStack() as stack:
        if spare is None or servers.users_own():
            servers.refuse_unreachable()
        elif url := servers.served():
            stack.enter_context(servers.using(url))
        else:
            stack.enter_context(servers.using(_started(spare)))
            stack.callback(_await_records)
        if spare and not spare.started:
            spare.stop()
        if not FlowRunContext.get():
            stack.callback(_flush)
        yield


def _started(server: servers.Server) -> str:
    with ThreadPoolExecutor(1) as pool:
        starting = pool.submit(copy_context().run, server.start)
        for module in _SLOW_IMPORTS:
            import_module(module)
    return starting.result()


def _flush() -> None:
    """Prefect sends logs and events in the background, and does not wait for them in a notebook."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    with ThreadPoolExecutor(2) as pool:
        for worker in (EventsWorker, APILogWorker):
            pool.submit(worker.drain_all, timeout=_SECONDS_TO_RECORD)


def _await_records() -> None:
    """A server makes its task records from events, and loses those it has not got to at exit."""
    from prefect import get_client

    from secondpass.server.runtime import tasks_run

    deadline = time.monotonic() + _SECONDS_TO_RECORD
    with get_client(sync_client=True) as client:
        while tasks_run:
            flow_run, owed = tasks_run.popitem()
            query = {
                "flow_runs": {"id": {"any_": [flow_run]}},
                "task_runs": {"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}},
            }
            while client.request("POST", "/task_runs/count", json=query).json() < owed:
                if time.monotonic() > deadline:
                    return
                time.sleep(0.05)


@contextmanager
def _quiet() -> Iterator[list[str]]:
    """Keep the run's log off the terminal, and gather its warnings. The server gets it all."""
    from prefect.logging.handlers import PrefectConsoleHandler

    import_module("prefect.main")  # sets up Prefect's logging
    warnings: list[str] = []

    def gather(record: logging.LogRecord) -> bool:
        if record.levelno == logging.WARNING:
            warnings.append(record.getMessage())
        return True

    def wanted(record: logging.LogRecord) -> bool:
        return record.levelno >= logging.WARNING and record.name not in _RUN_LOGS

    filters: list[tuple[logging.Filterer, Callable[[logging.LogRecord], bool]]] = [
        (each, wanted) for each in logging.root.handlers if isinstance(each, PrefectConsoleHandler)
    ]
    with ExitStack() as stack:
        for filtered, rule in [*filters, (logging.getLogger("prefect.task_runs"), gather)]:
            filtered.addFilter(rule)
            stack.callback(filtered.removeFilter, rule)
        yield warnings
