"""`analyze`: the results for the scores that are stored."""

from secondpass.activity import report_progress
from secondpass.pipeline.compute import (
    agreement_rows,
    assemble_results,
    compute_results,
    recorded_verdicts,
)
from secondpass.pipeline.publishing.reports_folder import build_id
from secondpass.pipeline.results import IntakeSummary, StudyResults
from secondpass.rewrites.commands import record_due_look
from secondpass.store import ledger
from secondpass.study.data import StudyData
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
        return run_analysis(session, session.data())


def run_analysis(session: Session, data: StudyData) -> StudyResults:
    """Compute the results, log that they were seen, and copy them into the database."""
    record_due_look(session, data)
    report_progress("Analyzing")
    data = data.with_record(session.record)
    figures = compute_results(data)
    record_results_seen(
        session, data, recorded_verdicts(figures), compared=figures.agreement.compared
    )
    intake = IntakeSummary(ledger.receipts(session.db), *ledger.open_rejects(session.db))
    results = assemble_results(data.with_record(session.record), figures, intake)
    session.store_pairs(data)
    stamp = results_stamp(session.record)
    if analyzed_stamp(session.db) != stamp:
        tables = {name: table.to_frame() for name, table in results.page().tables.items()}
        mirror_results(session.db, stamp, agreement_rows(results), tables)
        session.changed = True
    return results


def results_stamp(record: Record) -> str:
    """Results stay current for as long as the record and the code do not change."""
    return f"{record.head} {build_id()}"
