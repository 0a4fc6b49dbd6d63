"""The `daily` flow."""

from secondpass.flows.after_session import update_study
from secondpass.pipeline.results import StudyResults
from secondpass.server.decorators import study_flow


@study_flow("daily")
def daily(study: str) -> StudyResults | None:
    """Store a live window's new scores, publish the daily table and announce each new stop.

    Args:
        study: The window's folder.
    """
    return update_study(study)
