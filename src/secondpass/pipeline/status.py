"""Where a study stands, and what to do next."""

from dataclasses import replace
from shlex import quote

from secondpass.errors import counted
from secondpass.pipeline.results import Status
from secondpass.protocol.designs import DESIGNS
from secondpass.protocol.model import Protocol
from secondpass.rewrites.round_scores import round_progress
from secondpass.study.amendments import list_amendments
from secondpass.study.data import StudyData
from secondpass.study.progress import collection_progress


def unfrozen_status(protocol: Protocol, folder: str) -> Status:
    at = quote(folder)
    step = f"See what it can decide with `secondpass plan {at}`, then `secondpass freeze {at}`."
    return Status(study=protocol.name, design=protocol.design.name, stage="draft", next=step)


def status_of(
    evidence: StudyData,
    *,
    folder: str,
    unread: tuple[str, ...],
    open_rejects: int,
    edits: tuple[str, ...],
    reported: bool,
) -> Status:
    record, protocol = evidence.record, evidence.protocol
    done = collection_progress(protocol, evidence.version(1), record.sample)
    status = Status(
        study=protocol.name,
        design=protocol.design.name,
        stage="closed" if record.closing else "complete" if done.complete else "collecting",
        digest=record.manifest.digest,
        frozen_at=record.manifest.frozen_at,
        first_read_at=record.first_read.at if record.first_read else None,
        version=len(record.rounds) + 1,
        ratings=len(evidence.ratings),
        progress=done if protocol.design.draws_sample else None,
        unread=unread,
        open_rejects=open_rejects,
        amendments=len(list_amendments(record)),
        edits=edits,
        reported=reported,
    )
    if record.rounds and record.first_read:
        status = replace(
            status,
            stage="testing a rewrite" if record.rounds[-1].open else "rewrite ended",
            progress=round_progress(evidence, record.rounds[-1]),
        )
    return replace(status, next=_next(status, quote(folder)))


def _next(status: Status, at: str) -> str:
    if status.edits:
        return f'Undo the edit, or record it: `secondpass amend {at} --reason "..."`.'
    if status.unread:
        return f"Read {counted(len(status.unread), 'new file')}: `secondpass run {at}`."
    if status.open_rejects:
        return f"Correct the rejected rows, which `secondpass ingest {at}` lists."
    if DESIGNS[status.design].monitored and status.stage == "collecting":
        return (
            f"Hand out work with `secondpass queue {at}`, and check it with `monitor`. When all "
            "is scored, export with `finals` and end the window with `close`."
        )
    if (
        status.progress
        and status.stage in ("collecting", "testing a rewrite")
        and not status.progress.complete
    ):
        ending = f" `secondpass close {at}` ends collection early." * (status.version == 1)
        return f"Score from orders/ or `secondpass sheet {at}`; exports go in inbox/.{ending}"
    if not status.reported:
        return f"Write the report: `secondpass run {at}`."
    if status.stage == "rewrite ended":
        return f"Read its verdict with `secondpass validate {at}`, or in reports/index.html."
    if DESIGNS[status.design].monitored:
        return f"Export the final scores: `secondpass finals {at}`."
    return f"Read reports/index.html. To test new anchors: `secondpass rewrite {at} ANCHORS.yaml`."
