"""The `monitor` flow."""

from secondpass.flows.publish import fail_if, publish_results
from secondpass.server.decorators import command_task, path_in, study_flow
from secondpass.window import commands

compare_scorers = command_task("Compare scorers", commands.monitor)


@study_flow("monitor")
def monitor(study: str, day: str = "", html: str = "", strict: bool = False) -> None:
    """Show which scorer is out of line on which criterion, for one day and to date.

    Args:
        study: The window's folder.
        day: The day to show, as YYYY-MM-DD. By default, the last one scored.
        html: A file to write the page to, found from the window's folder.
        strict: Fail the run if a scorer is stopped.
    """
    scorers = compare_scorers(study, day=day or None, html=path_in(study, html) if html else None)
    publish_results(study, "monitor", scorers)
    fail_if(strict and scorers.falls_short, scorers)
