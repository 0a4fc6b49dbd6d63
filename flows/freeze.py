"""The `freeze` flow."""

import secondpass.pipeline.commands.freeze
from secondpass.flows.publish import publish_results
from secondpass.server.decorators import command_task, study_flow

freeze_study = command_task("Freeze study", secondpass.pipeline.commands.freeze.freeze)


@study_flow("freeze")
def freeze(study: str, dry_run: bool = False, accept_mix: bool = False) -> None:
    """Draw the sample, the split and the orders, and lock the protocol.

    Args:
        study: The study's folder.
        dry_run: Show the draw, and lock nothing.
        accept_mix: Freeze a sample that misses its planned mix.
    """
    frozen = freeze_study(study, dry_run=dry_run, accept_mix=accept_mix)
    publish_results(study, "frozen", frozen)
