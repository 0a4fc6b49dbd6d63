"""The `daily` flow."""

from prefect import get_run_logger

from secondpass.errors import printable
from secondpass.flows.after_session import write_report
from secondpass.flows.analyze import analyze_scores, publish_results
from secondpass.flows.ingest import publish_rejects, read_new_files
from secondpass.pipeline.commands.report import is_reported
from secondpass.pipeline.results import StudyResults
from secondpass.server.decorators import study_flow, study_task
from secondpass.server.run_log import log_nothing_new
from secondpass.server.stop_events import announce
from secondpass.study.folder import Folder


@study_task("Announce new stops")
def announce_stops(study: str, results: StudyResults) -> None:
    stops = results.window.stops if results.window else ()
    for stop in announce(Folder.at(study), results.name, stops):
        get_run_logger().warning("Stopped: %s", printable(stop.reason))


@study_flow("daily")
def daily(study: str) -> StudyResults | None:
    """Store a live window's new scores, publish the daily table and announce each new stop.

    Args:
        study: The window's folder.
    """
    ingested = read_new_files(study)
    if not ingested.files and is_reported(study):
        log_nothing_new()
        # Commands typed by hand may have brought the report up to date, and they announce nothing.
        announce_stops(study, analyze_scores(study))
        return None
    publish_rejects(ingested)
    results = analyze_scores(study)
    announce_stops(study, results)
    publish_results(study, "answer", results)
    write_report(study, results)
    return results
