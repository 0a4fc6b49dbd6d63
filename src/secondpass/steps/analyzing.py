"""`analyze`: the results for the scores that are stored."""

from dataclasses import replace

import secondpass.report.pages.study  # noqa: F401
from secondpass.analysis.receipts import Intake
from secondpass.analysis.study import StudyResults, agreement_rows, assemble, find
from secondpass.protocol.record import Record
from secondpass.report.bundle import build
from secondpass.report.page import page_of
from secondpass.steps.activity import doing
from secondpass.steps.first_read import record_reading
from secondpass.steps.folder import StudyPath
from secondpass.steps.rewriting import record_due_look
from secondpass.steps.session import Session, open_study
from secondpass.store import ledger
from secondpass.store.mirror import analyzed_stamp, mirror_results


def analyze(study: StudyPath) -> StudyResults:
    """Read agreement against the registered targets.

    The first analysis once collection has ended goes on the record as the first read.
    """
    with open_study(study, "analyze") as session:
        return analysis(session)


def analysis(session: Session) -> StudyResults:
    evidence = session.evidence()
    record_due_look(session, evidence)
    doing("Analyzing")
    found = find(replace(evidence, record=session.record))
    record_reading(session, found)
    intake = Intake(ledger.receipts(session.db), *ledger.open_rejects(session.db))
    results = assemble(replace(evidence, record=session.record), found, intake)
    if analyzed_stamp(session.db) != stamp(session.record):
        tables = {name: table.to_frame() for name, table in page_of(results).tables.items()}
        mirror_results(session.db, stamp(session.record), agreement_rows(results), tables)
        session.changed = True
    return results


def stamp(record: Record) -> str:
    """Results stay current for as long as this does not change."""
    return f"{record.head} {build()}"
