"""The `split` flow."""

from pathlib import Path

from secondpass.flows.analyze import publish_results
from secondpass.result import Result
from secondpass.rewrites.commands import rewrite
from secondpass.server.decorators import study_flow, study_task
from secondpass.server.run_log import log_answer
from secondpass.study.folder import Folder


@study_task("Register the rewrite")
def register_rewrite(study: str, anchors: str, hypothesis: str) -> Result:
    path = Folder.at(study).root / Path(anchors).expanduser()
    return log_answer(rewrite(study, path, hypothesis=hypothesis))


@study_flow("split")
def split(study: str, anchors: str, hypothesis: str = "") -> None:
    """Register rewritten anchors, with the items to develop them on and the items to test them on.

    Args:
        study: The study's folder.
        anchors: The YAML file of new anchors. A relative path is found from the study's folder.
        hypothesis: What was wrong with the old wording, for the record.
    """
    registered = register_rewrite(study, anchors, hypothesis)
    publish_results(study, "rewrite", registered)
