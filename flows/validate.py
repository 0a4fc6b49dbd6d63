"""The `validate` flow."""

from secondpass.flows.after_session import write_report
from secondpass.flows.analyze import publish_results
from secondpass.flows.ingest import publish_rejects, read_new_files
from secondpass.result import Result
from secondpass.rewrites import commands
from secondpass.server.decorators import study_flow, study_task
from secondpass.server.run_log import log_answer


@study_task("Validate the rewrite")
def validate_rewrite(study: str) -> Result:
    return log_answer(commands.validate(study))


@study_flow("validate")
def validate(study: str) -> None:
    """Store new scores, test the latest rewrite if its evidence is complete, and write the report.

    Args:
        study: The study's folder.
    """
    ingested = read_new_files(study)
    publish_rejects(ingested)
    verdict = validate_rewrite(study)
    publish_results(study, "verdict", verdict)
    write_report(study)
