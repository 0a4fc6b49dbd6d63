"""The command that writes blind scoring pages."""

from typing import Annotated

import typer

from secondpass.cli.common import JsonOption, StudyArgument, show, working
from secondpass.cli.study import PANEL

app = typer.Typer()


@app.command(rich_help_panel=PANEL)
def sheet(
    study: StudyArgument,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--show",
            metavar="COLUMN",
            help="A column of items.csv for scorers to see; repeatable. By default, the one that "
            "holds the media, and those named like `prompt` or `text`.",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Write a blind scoring page for each rater and pass."""
    from secondpass.scoring.commands import sheet

    with working():
        sheets = sheet(study, show=columns or ())
    show(sheets, as_json)
