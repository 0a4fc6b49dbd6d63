"""The command line. Commands import their step when they run, so `--help` needs no pandas."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from secondpass import __version__
from secondpass.cli import agree as agreeing
from secondpass.cli import flows, record, rewrites, study, window
from secondpass.cli import inspect as inspecting
from secondpass.cli import scoring as sheets
from secondpass.cli.common import complain
from secondpass.errors import InputError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
for _group in (agreeing, study, flows, sheets, rewrites, window, record, inspecting):
    app.add_typer(_group.app)


def _version(asked: bool) -> None:
    if asked:
        print(f"secondpass {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Print the version.")
    ] = False,
) -> None:
    """Find out whether a scoring rubric gives the same score twice.

    Start with `secondpass demo`, or with `secondpass agree FILE` on scores that you have.
    """


def main(arguments: list[str] | None = None) -> None:
    # The matrices here are small, and threads that wait on each other only slow them down.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage, so looking for it often, or at exit, is waste.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    try:
        app(arguments, prog_name="secondpass")
    except InputError as error:
        complain(str(error))
        sys.exit(2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        complain(f"{place}{error.strerror or error}. Nothing is lost: mend that and run again.")
        sys.exit(2)
