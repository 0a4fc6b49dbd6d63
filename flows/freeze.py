"""The `freeze` flow."""

import secondpass.pipeline.commands.freeze
from secondpass.flows.analyze import publish_results
from secondpass.result import Result
from secondpass.server.decorators import study_flow, study_task
from secondpass.server.run_log import log_answer


@study_task("Freeze the study")
def freeze_study(study: str) -> Result:
    return log_answer(secondpass.pipeline.commands.freeze.freeze(study))


@study_flow("freeze")
def freeze(study: str) -> None:
    """Draw the sample, the split and the orders, and lock the protocol.

    Args:
        study: The study's folder.
    """
    frozen = freeze_study(study)
    publish_results(study, "frozen", frozen)
