"""The task that ends most flows, and their `strict` option."""

from uuid import UUID

from secondpass.result import Result
from secondpass.server.artifacts import Publisher
from secondpass.server.decorators import FallsShortError, study_task
from secondpass.server.run_log import log_info
from secondpass.study.folder import Folder


@study_task("Publish results")
def publish_results(study: str, key: str, result: Result) -> UUID:
    """Publish a result under `key`, with its main tables and plots. Returns its artifact's id."""
    publisher = Publisher(Folder.at(study))
    artifact_id = publisher.publish_result(key, result)
    log_info(f"Published as artifacts: {', '.join(publisher.published)}.")
    return artifact_id


def fail_if(falls_short: bool, result: Result) -> None:
    """Fail the run with the result's answer, where its command would exit with 1."""
    if falls_short:
        raise FallsShortError(result.page().answer.text)
