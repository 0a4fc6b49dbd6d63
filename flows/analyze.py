"""The `analyze` flow."""

import secondpass.pipeline.commands.analyze
from secondpass.pipeline.results import StudyResults
from secondpass.result import Result
from secondpass.server.artifacts import publish_result
from secondpass.server.decorators import study_flow, study_task
from secondpass.server.run_log import log_answer
from secondpass.study.folder import Folder


@study_task("Analyze")
def analyze_scores(study: str) -> StudyResults:
    return log_answer(secondpass.pipeline.commands.analyze.analyze(study))


@study_task("Publish the results")
def publish_results(study: str, key: str, result: Result) -> None:
    publish_result(Folder.at(study).record().protocol.name, key, result)


@study_flow("analyze")
def analyze(study: str) -> None:
    """Analyze the stored scores and publish the results.

    Args:
        study: The study's folder.
    """
    results = analyze_scores(study)
    publish_results(study, "answer", results)
