"""The `ingest` flow."""

from prefect import get_run_logger

import secondpass.pipeline.commands.ingest
from secondpass.errors import counted, printable
from secondpass.pipeline.page_ingest import rejects_table
from secondpass.pipeline.results import Ingested
from secondpass.server.artifacts import publish_table
from secondpass.server.decorators import study_flow, study_task
from secondpass.server.run_log import log_answer


@study_task("Read new files")
def read_new_files(study: str) -> Ingested:
    ingested = log_answer(secondpass.pipeline.commands.ingest.ingest(study))
    for name in ingested.waiting:
        get_run_logger().warning(
            "%s is still being written. The next run reads it.", printable(name)
        )
    return ingested


@study_task("Publish the rejects")
def publish_rejects(ingested: Ingested) -> None:
    """An empty table is published too, so that the latest artifact never lists a mended row."""
    summary = "No entry stands rejected."
    if ingested.open_rejects:
        entries = counted(ingested.open_rejects, "entry", "entries")
        summary = f"{entries} rejected and not yet mended."
        get_run_logger().warning("%s `secondpass ingest` lists them.", summary)
    table = rejects_table(ingested.blind_rejects, ingested.open_rejects)
    publish_table(ingested.study, "rejects", table, summary)


@study_flow("ingest")
def ingest(study: str) -> None:
    """Validate and store what is new in the inbox.

    Args:
        study: The study's folder.
    """
    ingested = read_new_files(study)
    publish_rejects(ingested)
