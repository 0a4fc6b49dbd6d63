"""The `after-session` flow, whose steps `daily` shares."""

from secondpass.errors import counted
from secondpass.flows.analyze import analyze_scores
from secondpass.flows.ingest import ingest_files, publish_rejects
from secondpass.flows.publish import publish_results
from secondpass.flows.report import write_report
from secondpass.pipeline.results import StudyResults
from secondpass.server.decorators import study_flow, study_task
from secondpass.server.idle import awaits_freeze, is_up_to_date, note_published
from secondpass.server.run_log import label_run, log_info, log_warning
from secondpass.server.stop_events import announce
from secondpass.study.folder import Folder


@study_task("Announce stops")
def announce_stops(study: str, results: StudyResults) -> None:
    stops = results.window.stops if results.window else ()
    new_stops = announce(Folder.at(study), stops)
    for stop in new_stops:
        log_warning(f"Stopped: {stop.reason}")
    if new_stops:
        label_run(counted(len(new_stops), "new stop"), tag="new-stops")
    else:
        log_info("No scorer is newly stopped.")


def update_study(study: str) -> StudyResults | None:
    """Bring a study of any design up to date. Returns None if there was nothing to do."""
    if awaits_freeze(study):
        return None
    ingested = ingest_files(study)
    if is_up_to_date(study):
        return None
    publish_rejects(study, ingested)
    results = analyze_scores(study, ingested)
    if results.window:
        announce_stops(study, results)
    answer_id = publish_results(study, "answer", results)
    write_report(study, results)
    note_published(study, results, answer_id)
    return results


@study_flow("after-session")
def after_session(study: str) -> StudyResults | None:
    """Store what is new in the inbox, analyze it and write the report.

    Scores under rewritten anchors are picked up too, and the rewrite is tested once they are in.

    Args:
        study: The study's folder.
    """
    return update_study(study)
