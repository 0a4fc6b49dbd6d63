"""The `after-session` flow."""

from prefect import get_run_logger

from secondpass.errors import printable
from secondpass.flows.analyze import analyze_scores, publish_results
from secondpass.flows.ingest import publish_rejects, read_new_files
from secondpass.pipeline.commands.report import is_reported, report
from secondpass.pipeline.results import StudyResults
from secondpass.server.decorators import study_flow, study_task
from secondpass.server.run_log import log_nothing_new


@study_task("Write the report")
def write_report(study: str, results: StudyResults | None = None) -> None:
    """Call this last in a flow: until the report is written, the next run repeats the work."""
    reported = report(study, results)
    get_run_logger().info("The report is at %s", printable(str(reported.path)))


@study_flow("after-session")
def after_session(study: str) -> StudyResults | None:
    """Store what is new in the inbox, analyze it and write the report.

    Scores under rewritten anchors are picked up too, and the rewrite is tested once they are in.

    Args:
        study: The study's folder.
    """
    ingested = read_new_files(study)
    if not ingested.files and is_reported(study):
        log_nothing_new()
        return None
    publish_rejects(ingested)
    results = analyze_scores(study)
    publish_results(study, "answer", results)
    write_report(study, results)
    return results
