"""The `after-session` flow."""

from secondpass.flows.analyze import analyze_scores
from secondpass.flows.daily import announce_stops
from secondpass.flows.ingest import ingest_files, publish_rejects
from secondpass.flows.publish import publish_results
from secondpass.flows.report import write_report
from secondpass.pipeline.results import StudyResults
from secondpass.server.decorators import study_flow
from secondpass.server.idle import awaits_freeze, is_up_to_date, note_published


@study_flow("after-session")
def after_session(study: str) -> StudyResults | None:
    """Store what is new in the inbox, analyze it and write the report.

    Scores under rewritten anchors are picked up too, and the rewrite is tested once they are in.

    Args:
        study: The study's folder.
    """
    if awaits_freeze(study):
        return None
    ingested = ingest_files(study)
    if is_up_to_date(study):
        return None
    publish_rejects(study, ingested)
    results = analyze_scores(study, ingested)
    # A window may be deployed with this flow, and must not lose its alerts for that.
    if results.window:
        announce_stops(study, results)
    answer_id = publish_results(study, "answer", results)
    write_report(study, results)
    note_published(study, results, answer_id)
    return results
