"""Putting on the record the moment at which figures were first seen."""

from secondpass.analysis.evidence import Evidence
from secondpass.analysis.study import Findings, find, verdicts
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
