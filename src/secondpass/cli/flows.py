"""The commands that go through Prefect."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from secondpass.cli.common import JsonOption, StrictOption, StudyArgument, complain, show, working
from secondpass.errors import printable

if TYPE_CHECKING:
    from secondpass.server.serving import Scheduled

app = typer.Typer()
PANEL = "Run on Prefect"


@app.command(rich_help_panel=PANEL)
def demo(
    directory: Annotated[
        Path | None,
        typer.Argument(help="A new or empty folder; by default, secondpass-demo."),
    ] = None,
    example: Annotated[
        Literal["pilot", "machine", "window"],
        typer.Option(help="A retest of clips, a machine scorer, or a live scoring window."),
    ] = "pilot",
    as_json: JsonOption = False,
) -> None:
    """Copy a simulated example study and run the flow on it."""
    from secondpass.pipeline.commands.demo import copy_example

    usual = "secondpass-demo" if example == "pilot" else f"secondpass-demo-{example}"
    run(copy_example(example, directory or Path(usual)), as_json=as_json)


@app.command(rich_help_panel=PANEL)
def run(study: StudyArgument, strict: StrictOption = False, as_json: JsonOption = False) -> None:
    """Ingest, analyze and report, as one Prefect flow run. Needs no server."""
    from secondpass.server import session as local

    with working():
        outcome = local.run_flow(study)
    reported = outcome.reported
    show(reported if as_json else reported.results, as_json)
    for warning in outcome.warnings:
        complain(warning)
    if not as_json:
        left = "" if reported.changed else "Nothing new, so nothing was rewritten.\n"
        print(printable(f"\n{left}Report: {reported.path}"))
    if strict and reported.falls_short:
        raise typer.Exit(1)


@app.command(rich_help_panel=PANEL)
def serve(
    studies: Annotated[list[Path], typer.Argument(help="The studies' folders.")],
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="The server's port; by default, 4200.")
    ] = None,
    cron: Annotated[
        str | None,
        typer.Option(
            help="When to run, in the study's time zone; by default every ten minutes, "
            "and a window daily at 07:00."
        ),
    ] = None,
) -> None:
    """Start Prefect's server and UI on this machine, and run the studies on a schedule."""
    from secondpass.server.serving import serve

    serve(studies, port=port, cron=cron, on_ready=_say_where)
    print("Stopped.")


def _say_where(ui: str, planned: Sequence["Scheduled"]) -> None:
    lines = [f"Prefect's UI is at {ui}"]
    for each in planned:
        when = f'now and on "{each.schedule.cron}" ({each.schedule.timezone})'
        lines.append(f"  {each.deployment} reads {each.folder / 'inbox'} {when}")
    print(printable("\n".join([*lines, "Press Ctrl-C to stop."])), flush=True)
