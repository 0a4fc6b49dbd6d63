"""The `analyze` flow."""

import secondpass.pipeline.commands.analyze
from secondpass.errors import counted
from secondpass.flows.publish import fail_if, publish_results
from secondpass.pipeline.results import Ingested, StudyResults
from secondpass.server.decorators import study_flow, study_task
from secondpass.server.run_log import log_answer, log_info


@study_task("Analyze")
def analyze_scores(study: str, ingested: Ingested | None = None) -> StudyResults:
    if ingested:
        log_info(f"This run has added {counted(ingested.accepted, 'score')}.")
    return log_answer(secondpass.pipeline.commands.analyze.analyze(study))


@study_flow("analyze")
def analyze(study: str, strict: bool = False) -> None:
    """Analyze the stored scores and publish the results.

    Args:
        study: The study's folder.
        strict: Fail the run on a flagged category, a stopped scorer or a machine that falls short.
    """
    results = analyze_scores(study)
    publish_results(study, "answer", results)
    fail_if(strict and results.falls_short, results)
