"""Where a study stands, and what to do next."""

from dataclasses import dataclass, replace
from datetime import datetime
from shlex import quote
from typing import Literal

from secondpass.analysis.evidence import Evidence
from secondpass.analysis.gaps import Progress, progress
from secondpass.analysis.history import amendments
from secondpass.analysis.rewrite_scores import round_progress
from secondpass.errors import counted
from secondpass.protocol.model import Protocol
from secondpass.result import Result


@dataclass(frozen=True, kw_only=True)
class Status(Result):
    """`progress` is that of the latest round: the rewrite's, once there is one."""

    study: str
    design: str
    stage: Literal[
        "draft", "collecting", "complete", "closed", "testing a rewrite", "rewrite ended"
    ]
    digest: str | None = None
    frozen_at: datetime | None = None
    first_read_at: datetime | None = None
    version: int = 1
    ratings: int = 0
    progress: Progress | None = None
    unread: tuple[str, ...] = ()
    open_rejects: int = 0
    amendments: int = 0
    edits: tuple[str, ...] = ()
    reported: bool = False
    next: str = ""


def unfrozen_status(protocol: Protocol, folder: str) -> Status:
    at = quote(folder)
    step = f"See what it can decide with `secondpass plan {at}`, then `secondpass freeze {at}`."
    return Status(study=protocol.name, design=protocol.design, stage="draft", next=step)


def status_of(
    evidence: Evidence,
    *,
    folder: str,
    unread: tuple[str, ...],
    open_rejects: int,
    edits: tuple[str, ...],
    reported: bool,
) -> Status:
    record, protocol = evidence.record, evidence.protocol
    done = progress(protocol, evidence.version(1), record.sample)
    status = Status(
        study=protocol.name,
        design=protocol.design,
        stage="closed" if record.closing else "complete" if done.complete else "collecting",
        digest=record.manifest.digest,
        frozen_at=record.manifest.frozen_at,
        first_read_at=record.first_read.at if record.first_read else None,
        version=len(record.rounds) + 1,
        ratings=len(evidence.ratings),
        progress=None if protocol.design == "window" else done,
        unread=unread,
        open_rejects=open_rejects,
        amendments=len(amendments(record)),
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
    if status.design == "window" and status.stage == "collecting":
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
    if status.design == "window":
        return f"Export the final scores: `secondpass finals {at}`."
    return f"Read reports/index.html. To test new anchors: `secondpass rewrite {at} ANCHORS.yaml`."
