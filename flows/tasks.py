"""Each step of a study as a task, and the tasks that publish what the steps found."""

from pathlib import Path
from typing import TypeVar

from prefect import get_run_logger

from secondpass.errors import counted, printable
from secondpass.pipeline.commands import analyze as analyzing
from secondpass.pipeline.commands import freeze as freezing
from secondpass.pipeline.commands import ingest as ingesting
from secondpass.pipeline.commands import report as reporting
from secondpass.pipeline.page_ingest import rejects_table
from secondpass.pipeline.results import Ingested, StudyResults
from secondpass.report.blocks import Table
from secondpass.report.page import Page
from secondpass.result import Result
from secondpass.rewrites import commands as rewriting
from secondpass.server import artifacts
from secondpass.server import stop_events as stops
from secondpass.server.runtime import study_task
from secondpass.study.folder import Folder

R = TypeVar("R", bound=Result)

# The parts of a page that become artifacts, and the key of each. None of them lists items.
_TABLES = {
    "agreement": "agreement",
    "quarantined": "quarantined",
    "machines": "machines",
    "rewrite_verdicts": "validation",
    "daily": "daily",
}
_FIGURES = {
    "agreement": "plot",
    "machine_difference": "machines-plot",
    "rewrite": "validation-plot",
}


@study_task("Freeze the study")
def freeze(study: str) -> Result:
    return _told(freezing.freeze(study))


@study_task("Read new files")
def ingest(study: str) -> Ingested:
    ingested = _told(ingesting.ingest(study))
    for name in ingested.waiting:
        get_run_logger().warning(
            "%s is still being written. The next run reads it.", printable(name)
        )
    return ingested


@study_task("Analyze")
def analyze(study: str) -> StudyResults:
    return _told(analyzing.analyze(study))


@study_task("Write the report")
def report(study: str, results: StudyResults | None = None) -> None:
    reported = reporting.report(study, results)
    get_run_logger().info("The report is at %s", printable(str(reported.path)))


@study_task("Register the rewrite")
def rewrite(study: str, anchors: str, hypothesis: str) -> Result:
    path = Folder.at(study).root / Path(anchors).expanduser()
    return _told(rewriting.rewrite(study, path, hypothesis=hypothesis))


@study_task("Validate the rewrite")
def validate(study: str) -> Result:
    return _told(rewriting.validate(study))


@study_task("Publish the rejects")
def publish_rejects(ingested: Ingested) -> None:
    """Also when there are none, so that the latest artifact never lists a mended row."""
    table = rejects_table(ingested.rejects, ingested.open_rejects)
    summary = "No row stands rejected."
    if ingested.open_rejects:
        summary = f"{counted(ingested.open_rejects, 'row')} rejected and not yet mended."
        get_run_logger().warning("%s `secondpass ingest` lists them.", summary)
    artifacts.publish_table(ingested.study, "rejects", table, summary)


@study_task("Publish the results")
def publish(study: str, name: str, result: Result) -> None:
    title, page = Folder.at(study).record().protocol.name, result.page()
    for figure in (each for each in page.figures.values() if each.name in _FIGURES):
        artifacts.publish_figure(title, _FIGURES[figure.name], figure)
    for section in page.sections:
        for table in section.blocks:
            if isinstance(table, Table) and table.name in _TABLES and table.rows:
                caption = _caption(table.title or section.title, page, result)
                artifacts.publish_table(title, _TABLES[table.name], table, caption)
    artifacts.publish_answer(title, name, page)


@study_task("Announce new stops")
def announce_stops(study: str, results: StudyResults) -> None:
    found = results.window.stops if results.window else ()
    for stop in stops.announce(Folder.at(study), results.name, found):
        get_run_logger().warning("Stopped: %s", printable(stop.reason))


def _told(result: R) -> R:
    get_run_logger().info("%s", printable(result.page().answer.text))
    return result


def _caption(title: str, page: Page, result: Result) -> str:
    """A table is read apart from its page, so it carries the page's day and badges."""
    day = result.window.day if isinstance(result, StudyResults) and result.window else None
    parts = [title, f"up to {day}" if day else "", *(badge.text for badge in page.badges)]
    return " · ".join(filter(None, parts)) + "."
