"""The `queue` flow. A file named queue.py would hide the standard library's from a worker."""

from collections.abc import Sequence

from secondpass.flows.publish import publish_results
from secondpass.server.decorators import command_task, study_flow
from secondpass.window import commands

hand_out_work = command_task("Hand out work", commands.queue)


@study_flow("queue")
def queue(
    study: str,
    scorer: Sequence[str] = (),
    away: Sequence[str] = (),
    limit: int | None = None,
    accept_ids: bool = False,
) -> None:
    """Hand out the work that is due, with double scores and check papers mixed in.

    Args:
        study: The window's folder.
        scorer: Scorers who join or come back.
        away: Scorers whose open work should go to others.
        limit: The most open responses that a scorer may hold.
        accept_ids: Use check papers whose ids give them away.
    """
    queued = hand_out_work(study, scorers=scorer, away=away, limit=limit, accept_ids=accept_ids)
    publish_results(study, "queue", queued)
