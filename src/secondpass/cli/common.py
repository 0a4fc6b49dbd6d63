"""What the commands share: their usual arguments, and how they answer."""

import json
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from secondpass.errors import printable
from secondpass.result import Result

StudyArgument = Annotated[Path, typer.Argument(help="The study's folder.", show_default=False)]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document instead.")]
StrictOption = Annotated[
    bool,
    typer.Option(
        "--strict",
        help="Exit with 1 on a flagged category, a stopped scorer or a machine short of `meets`.",
    ),
]


def show(result: Result, as_json: bool) -> None:
    if as_json:
        print(json.dumps(result.to_dict(), indent=2, allow_nan=False))
        return
    from rich.console import Console

    from secondpass.report.terminal import renderable

    page = result.page()
    # Piped output has no edge to wrap at.
    console = Console(width=None if sys.stdout.isatty() else 120)
    console.print(renderable(page.title, page.answer, page.sections, page.badges))


def complain(message: str) -> None:
    print(printable(message), file=sys.stderr)


@contextmanager
def working() -> Iterator[None]:
    """While the block runs, show what the steps are doing on a terminal's standard error."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.text import Text

    class Spinner(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.levelno < logging.WARNING:
                status.update(Text(printable(record.getMessage())))
            else:
                complain(record.getMessage())

    logger, handler = logging.getLogger("secondpass"), Spinner()
    with Console(stderr=True).status("Starting") as status:
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
        try:
            yield
        finally:
            logger.removeHandler(handler)
