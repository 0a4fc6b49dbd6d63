"""The `sheet` flow."""

from collections.abc import Sequence

from secondpass.flows.publish import publish_results
from secondpass.scoring import commands
from secondpass.server.decorators import command_task, study_flow

write_sheets = command_task("Write scoring pages", commands.sheet)


@study_flow("sheet")
def sheet(study: str, show: Sequence[str] = ()) -> None:
    """Write a blind scoring page for each rater and pass, in the study's sheets folder.

    Args:
        study: The study's folder.
        show: The columns of items.csv that scorers see. By default, the media and the text.
    """
    sheets = write_sheets(study, show=show)
    publish_results(study, "sheets", sheets)
