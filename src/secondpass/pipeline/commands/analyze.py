"""`analyze`: the results for the scores that are stored."""

from dataclasses import replace

from secondpass.activity import report_progress
from secondpass.pipeline.compute import agreement_rows, assemble_results, compute_results, verdicts
from secondpass.pipeline.reports_folder import build
from secondpass.pipeline.results import Intake, StudyResults
from secondpass.rewrites.commands import record_due_look
from secondpass.store import ledger
from secondpass.study.first_read import record_results_seen
from secondpass.study.folder import StudyPath
from secondpass.study.mirror import analyzed_stamp, mirror_results
from secondpass.study.record import Record
from secondpass.study.session import Session, open_study


def analyze(study: StudyPath) -> StudyResults:
    """Read agreement against the registered targets.

    The first analysis once collection has ended goes on the record as the first read.
    """
    with open_study(study, "analyze") as session:
        return analysis(session)


def analysis(session: Session) -> StudyResults:
    evidence = session.data()
    record_due_look(session, evidence)
    report_progress("Analyzing")
    evidence = evidence.with_record(session.record)
    found = compute_results(evidence)
    record_results_seen(session, evidence, verdicts(found), compared=found.agreement.compared)
    intake = Intake(ledger.receipts(session.db), *ledger.open_rejects(session.db))
    results = assemble_results(replace(evidence, record=session.record), found, intake)
    if analyzed_stamp(session.db) != stamp(session.record):
        tables = {name: table.to_frame() for name, table in results.page().tables.items()}
        mirror_results(session.db, stamp(session.record), agreement_rows(results), tables)
        session.changed = True
    return results


def stamp(record: Record) -> str:
    """Results stay current for as long as this does not change."""
    return f"{record.head} {build()}"
