"""Scheduled runs that have nothing to do: telling that they have not, and pruning them."""

from contextlib import suppress
from pathlib import Path
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.filters import ArtifactFilter, ArtifactFilterId, FlowRunFilter
from prefect.client.schemas.sorting import FlowRunSort
from prefect.exceptions import ObjectNotFound

from secondpass import __version__
from secondpass.files import write
from secondpass.pipeline.commands.report import is_reported
from secondpass.pipeline.results import StudyResults
from secondpass.server.run_log import label_run, log_info
from secondpass.study.folder import Folder

IDLE_TAG = "idle"
CATCH_UP_TAG = "catch-up"
"""Marks the run that `serve` starts at once. Prefect tags those of a schedule "auto-scheduled"."""
_IDLE_RUNS_KEPT = 3


def awaits_freeze(study: str) -> bool:
    """Whether the study is still a draft. If so, the run is marked idle and says what to do."""
    folder = Folder.at(study)
    if folder.frozen:
        return False
    log_info(
        "The study is not frozen yet, so its inbox is not read. Once study.yaml is ready, run the "
        f"freeze flow or `secondpass freeze {folder.root}`."
    )
    label_run("not frozen yet", tag=IDLE_TAG)
    return True


def is_up_to_date(study: str) -> bool:
    """Whether the report and this server both show all of the record. If so, the run is idle.

    The report alone cannot tell: a command typed by hand writes it, and publishes nothing.
    """
    if not (is_reported(study) and _is_published(Folder.at(study))):
        return False
    log_info("Nothing new: the report and the artifacts are up to date.")
    label_run("nothing new", tag=IDLE_TAG)
    return True


def note_published(study: str, results: StudyResults, answer_id: UUID) -> None:
    """Call this last in a flow: until it is noted, the next run publishes and announces again."""
    note = f"{results.record_digest} {__version__} {answer_id}"
    write(Folder.at(study).private / "published", note)


def _is_published(folder: Folder) -> bool:
    """The noted artifact is looked up, since this may be another server or an emptied one."""
    try:
        record_digest, version, answer = (folder.private / "published").read_text().split()
        noted = ArtifactFilter(id=ArtifactFilterId(any_=[UUID(answer)]))
    except (FileNotFoundError, ValueError):
        return False
    if (record_digest, version) != (folder.record().head, __version__):
        return False
    with get_client(sync_client=True) as client:
        return bool(client.read_artifacts(artifact_filter=noted))


async def prune_idle_runs(deployment_id: UUID, study: Path) -> None:
    """Delete all but the latest of the idle runs that `serve` started on this study."""
    idle = FlowRunFilter.model_validate(
        {
            "deployment_id": {"any_": [deployment_id]},
            "state": {"type": {"any_": ["COMPLETED"]}},
            "tags": {"all_": [IDLE_TAG], "any_": ["auto-scheduled", CATCH_UP_TAG]},
        }
    )
    async with get_client() as client:
        runs = await client.read_flow_runs(flow_run_filter=idle, sort=FlowRunSort.END_TIME_DESC)
        # On a shared server, another study of the same name may have had this deployment before.
        own_runs = [run for run in runs if run.parameters.get("study") == str(study)]
        for run in own_runs[_IDLE_RUNS_KEPT:]:
            with suppress(ObjectNotFound):
                await client.delete_flow_run(run.id)
