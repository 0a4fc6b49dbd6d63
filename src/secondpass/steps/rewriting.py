"""`rewrite` and `validate`: register new anchors, and test them once."""

from secondpass.analysis.evidence import Evidence
from secondpass.steps.session import Session


def record_due_look(session: Session, evidence: Evidence) -> None:
    """Put the look on the record, if a round's evidence has become complete."""
