"""The `amend` flow."""

from collections.abc import Sequence

import secondpass.pipeline.commands.amend
from secondpass.flows.publish import publish_results
from secondpass.server.decorators import command_task, study_flow

amend_study = command_task("Amend study", secondpass.pipeline.commands.amend.amend)


@study_flow("amend")
def amend(
    study: str,
    reason: str,
    drop: Sequence[str] = (),
    withdraw: str = "",
    reopen: bool = False,
    correct: str = "",
    score: str = "",
    category: str = "",
    rater: str = "",
    pass_: int | None = None,
    version: int | None = None,
) -> None:
    """Change a frozen study, on the record.

    With a reason alone, it records your edit of study.yaml or items.csv.

    Args:
        study: The study's folder.
        reason: Why. Reports show it.
        drop: Items to take out.
        withdraw: A file whose scores are all taken back, such as inbox/ana.csv.
        reopen: Undo the closing of collection.
        correct: An item, one of whose stored scores is to be corrected.
        score: The right score, or "skip" to remove it. Anyone who opens this run can see it.
        category: The category of the score to correct, if the item has several.
        rater: The rater of the score to correct, if the item has several.
        pass_: The pass of the score to correct, if the item has several.
        version: The anchors' version of the score to correct, if the item has several.
    """
    amended = amend_study(
        study,
        reason=reason,
        drop=drop,
        withdraw=withdraw or None,
        reopen=reopen,
        correct=correct or None,
        score=score or None,
        category=category or None,
        rater=rater or None,
        pass_=pass_,
        version=version,
    )
    publish_results(study, "amended", amended)
