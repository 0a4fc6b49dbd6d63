"""Putting on the record the moment at which figures were first seen."""

from secondpass.analysis.evidence import Evidence
from secondpass.analysis.study import Findings, collection, find, verdicts
from secondpass.steps.session import Session


def record_due_first_read(session: Session, evidence: Evidence) -> None:
    """Record the first read, if collection has ended and nothing has analyzed it yet."""
    if not session.record.first_read:
        record_reading(session, find(evidence))


def record_reading(session: Session, found: Findings) -> None:
    if session.record.first_read:
        return
    if found.ended:
        session.log("first_read", {"verdicts": verdicts(found), "scores": found.scores})
    elif not session.record.last("interim") and any(each.n for each in found.agreement.categories):
        session.log("interim", {})


def record_resuming(session: Session) -> None:
    """Make the study blind again if an amendment has left its collection unfinished."""
    if session.record.first_read and not collection(session.evidence())[1]:
        session.log("resumed", {})
