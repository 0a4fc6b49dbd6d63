"""The commands that change, check and query the record."""

from pathlib import Path
from typing import Annotated

import typer

from secondpass.cli.output import print_result, spinner
from secondpass.cli.parameters import JsonOption, StudyArgument

app = typer.Typer()
_PANEL = "The record"
_CORRECTION_PANEL = "With --correct"


@app.command(rich_help_panel=_PANEL)
def amend(
    study: StudyArgument,
    reason: Annotated[str, typer.Option(help="Why. Reports show it.", show_default=False)],
    drop: Annotated[
        list[str] | None, typer.Option(metavar="ITEM", help="Take an item out. Repeatable.")
    ] = None,
    withdraw: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Take back all that a file gave. FILE@ENTRY picks an earlier content.",
        ),
    ] = None,
    correct: Annotated[
        str | None, typer.Option(metavar="ITEM", help="Correct one stored score of this item.")
    ] = None,
    reopen: Annotated[bool, typer.Option("--reopen", help="Undo `close`.")] = False,
    score: Annotated[
        str | None,
        typer.Option(
            help="The right score, or `skip` to remove it.", rich_help_panel=_CORRECTION_PANEL
        ),
    ] = None,
    category: Annotated[str | None, typer.Option(rich_help_panel=_CORRECTION_PANEL)] = None,
    rater: Annotated[str | None, typer.Option(rich_help_panel=_CORRECTION_PANEL)] = None,
    pass_: Annotated[int | None, typer.Option("--pass", rich_help_panel=_CORRECTION_PANEL)] = None,
    version: Annotated[int | None, typer.Option(rich_help_panel=_CORRECTION_PANEL)] = None,
    as_json: JsonOption = False,
) -> None:
    """Change a frozen study, on the record.

    With --reason alone, it records your edit of study.yaml or items.csv.
    """
    from secondpass.pipeline.commands.amend import amend

    with spinner():
        amended = amend(
            study,
            reason=reason,
            drop=drop or (),
            withdraw=withdraw,
            correct=correct,
            score=score,
            category=category,
            rater=rater,
            pass_=pass_,
            version=version,
            reopen=reopen,
        )
    print_result(amended, as_json)


@app.command(rich_help_panel=_PANEL)
def verify(
    reports: Annotated[Path, typer.Argument(help="A reports folder.", show_default=False)],
    as_json: JsonOption = False,
) -> None:
    """Recompute every published number. Exits with 1 if anything differs."""
    from secondpass.pipeline.commands.verify import verify

    with spinner():
        verification = verify(reports)
    print_result(verification, as_json)
    if not verification.verified:
        raise typer.Exit(1)


@app.command(rich_help_panel=_PANEL)
def sql(
    study: StudyArgument,
    query: Annotated[str, typer.Argument(help="DuckDB SQL.", show_default=False)],
    as_csv: Annotated[bool, typer.Option("--csv", help="Print every row as CSV.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Query the study's database; `SHOW TABLES` lists the views."""
    from secondpass.pipeline.commands.sql import sql
    from secondpass.report.csvs import to_csv

    rows = sql(study, query)
    if as_csv:
        print(to_csv(rows.to_frame()).decode("utf-8-sig"), end="")
    else:
        print_result(rows, as_json)


@app.command(rich_help_panel=_PANEL)
def rebuild(study: StudyArgument, as_json: JsonOption = False) -> None:
    """Make the database again from the manifest, the log and the kept rows."""
    from secondpass.pipeline.commands.rebuild import rebuild

    with spinner():
        state = rebuild(study)
    print_result(state, as_json)


@app.command(rich_help_panel=_PANEL)
def join(
    study: StudyArgument,
    others: Annotated[
        list[Path] | None, typer.Argument(help="Other copies of the study, or their logs.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Make one log of copies that have diverged, as after a merge conflict or a sync conflict."""
    from secondpass.pipeline.commands.join import join

    with spinner():
        joined = join(study, *others or ())
    print_result(joined, as_json)
