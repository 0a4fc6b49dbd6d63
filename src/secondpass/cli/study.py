"""The commands of a study's ordinary life."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from secondpass.cli.common import JsonOption, StrictOption, StudyArgument, complain, show, working

app = typer.Typer()
PANEL = "Run a study"
_REJECTS_SHOWN = 20


@app.command(rich_help_panel=PANEL)
def init(
    directory: Annotated[Path, typer.Argument(help="The folder to make.", show_default=False)],
    design: Annotated[
        Literal["retest", "raters", "window"],
        typer.Option(help="One rater twice, two or more raters, or live scoring."),
    ] = "retest",
    as_json: JsonOption = False,
) -> None:
    """Start a study folder with a commented protocol."""
    from secondpass.pipeline.commands.init import init

    show(init(directory, design=design), as_json)


@app.command(rich_help_panel=PANEL)
def freeze(
    study: StudyArgument,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the draw; lock nothing.")
    ] = False,
    accept_mix: Annotated[
        bool, typer.Option("--accept-mix", help="Freeze a sample that misses its planned mix.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Draw the sample and lock the protocol."""
    from secondpass.pipeline.commands.freeze import freeze

    with working():
        frozen = freeze(study, dry_run=dry_run, accept_mix=accept_mix)
    show(frozen, as_json)


@app.command(rich_help_panel=PANEL)
def ingest(
    study: StudyArgument,
    files: Annotated[
        list[Path] | None, typer.Argument(help="Files or folders; by default, the inbox.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Store new scores. Exits with 2 while any of their rows stands rejected."""
    from secondpass.pipeline.commands.ingest import ingest

    with working():
        ingested = ingest(study, *files or ())
    show(ingested, as_json)
    for reject in ingested.rejects[:_REJECTS_SHOWN]:
        complain(str(reject))
    if (more := ingested.open_rejects - _REJECTS_SHOWN) > 0:
        complain(f'And {more:,} more: secondpass sql {study} "SELECT * FROM rejects"')
    if ingested.open_rejects:
        complain("A file that should not count at all is taken back with `amend --withdraw FILE`.")
        raise typer.Exit(2)


@app.command(rich_help_panel=PANEL)
def status(study: StudyArgument, as_json: JsonOption = False) -> None:
    """Say what is done and what comes next."""
    from secondpass.pipeline.commands.status import status

    with working():
        state = status(study)
    show(state, as_json)


@app.command(rich_help_panel=PANEL)
def close(
    study: StudyArgument,
    reason: Annotated[str, typer.Option(help="Why collection ends here.")] = "",
    as_json: JsonOption = False,
) -> None:
    """End collection, on the record, with the gaps listed."""
    from secondpass.pipeline.commands.status import close

    with working():
        state = close(study, reason=reason)
    show(state, as_json)


@app.command(rich_help_panel=PANEL)
def analyze(
    study: StudyArgument, strict: StrictOption = False, as_json: JsonOption = False
) -> None:
    """Show the results for the scores that are stored."""
    from secondpass.pipeline.commands.analyze import analyze

    with working():
        results = analyze(study)
    show(results, as_json)
    if strict and results.falls_short:
        raise typer.Exit(1)


@app.command(rich_help_panel=PANEL)
def report(study: StudyArgument, strict: StrictOption = False, as_json: JsonOption = False) -> None:
    """Write the reports folder: the page, the results and, once closed, the dataset."""
    from secondpass.pipeline.commands.report import report

    with working():
        reported = report(study)
    show(reported, as_json)
    if strict and reported.falls_short:
        raise typer.Exit(1)
