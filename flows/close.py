"""The `close` flow."""

import secondpass.pipeline.commands.close
from secondpass.flows.ingest import ingest_files, publish_rejects
from secondpass.flows.publish import publish_results
from secondpass.server.decorators import command_task, study_flow

close_collection = command_task("Close collection", secondpass.pipeline.commands.close.close)


@study_flow("close")
def close(study: str, reason: str = "") -> None:
    """Read the inbox one last time, then end collection on the record, with the gaps listed.

    Args:
        study: The study's folder.
        reason: Why collection ends here.
    """
    ingested = ingest_files(study)
    publish_rejects(study, ingested)
    status = close_collection(study, reason=reason)
    publish_results(study, "closed", status)
