"""Putting on the record the moment at which figures were first seen."""

from collections.abc import Mapping

from secondpass.study.amendments import RecordedVerdict
from secondpass.study.data import StudyData
from secondpass.study.session import Session


def record_results_seen(
    session: Session, data: StudyData, verdicts: Mapping[str, RecordedVerdict], *, compared: bool
) -> None:
    """Log the first read if collection has ended, or else the first interim figures.

    `compared` says that some scores could be compared, so that there are figures to see.
    """
    if session.record.first_read:
        return
    if data.collection_ended:
        session.log("first_read", {"verdicts": verdicts, "scores": len(data.human_ratings(1))})
    elif compared and not session.record.last("interim"):
        session.log("interim", {})


def record_resuming(session: Session) -> None:
    """Make the study blind again if an amendment has left its collection unfinished."""
    if session.record.first_read and not session.data().collection_ended:
        session.log("resumed", {})
