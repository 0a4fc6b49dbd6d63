"""The `finals` flow."""

from secondpass.flows.publish import publish_results
from secondpass.server.decorators import command_task, path_in, study_flow
from secondpass.window import commands

export_finals = command_task("Export final scores", commands.finals)


@study_flow("finals")
def finals(study: str, out: str = "") -> None:
    """Export final scores, with how each came about, and count those still open.

    Args:
        study: The window's folder.
        out: The CSV file to write, found from the window's folder. By default, finals.csv.
    """
    exported = export_finals(study, out=path_in(study, out) if out else None)
    publish_results(study, "finals", exported)
