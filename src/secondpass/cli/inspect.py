"""The command that shows how an input is read."""

from pathlib import Path
from typing import Annotated

import typer

from secondpass.cli.common import JsonOption, show, working
from secondpass.cli.study import PANEL

app = typer.Typer()


@app.command(rich_help_panel=PANEL)
def inspect(
    source: Annotated[
        str, typer.Argument(metavar="LINK_OR_FILE", help="A share link in quotes, or a file.")
    ],
    study: Annotated[
        Path | None, typer.Option(help="Read it with this study's rubric and settings.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show how a share link or a file is read. Nothing is fetched or stored."""
    from secondpass.pipeline.commands.inspect import inspect

    with working():
        inspection = inspect(source, study=study)
    show(inspection, as_json)
