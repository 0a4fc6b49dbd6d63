"""What `init`, `status`, `close` and `rebuild` show."""

from collections.abc import Iterator

from secondpass.errors import counted, some_of
from secondpass.pipeline.results import Status
from secondpass.report.blocks import Block, Column, Facts, Section, Table, Text, format_time
from secondpass.report.page import Page
from secondpass.study.progress import Progress

_STAGES = {
    "draft": "Not frozen yet: study.yaml and items.csv may still change.",
    "collecting": "Collecting scores.",
    "complete": "Collection is complete.",
    "closed": "Collection was closed.",
    "testing a rewrite": "Collecting scores under the rewritten anchors.",
    "rewrite ended": "The latest rewrite's round has ended.",
}


def status_page(status: Status) -> Page:
    blocks: list[Block] = [
        Facts(list(_facts(status))),
        *(Text(edit, "bad") for edit in status.edits),
    ]
    sections = [Section("", blocks, terminal=True)]
    # Until one item is complete nearly everything is missing, and a list of it would not help.
    if status.progress and (status.stage == "closed" or status.progress.items_done):
        sections.append(Section("Gaps", [gaps_table(status.progress)], terminal=True))
    sections.append(Section("", [Text(f"Next: {status.next}")], terminal=True))
    return Page(status.study, Text(_STAGES[status.stage]), sections)


def _facts(status: Status) -> Iterator[tuple[str, str]]:
    if status.frozen_at:
        yield "Frozen", f"{format_time(status.frozen_at)}, digest {status.digest:.12}"
        yield "Stored", counted(status.ratings, "rating")
    if status.version > 1:
        yield "Anchors", f"version {status.version}"
    if status.progress:
        yield "Progress", describe_progress(status.progress)
    if status.first_read_at:
        yield "First read", format_time(status.first_read_at)
    if status.unread:
        yield "Not read yet", some_of(status.unread)
    if status.open_rejects:
        yield "Rejected", counted(status.open_rejects, "entry", "entries")
    if status.amendments:
        yield "Amendments", str(status.amendments)


def describe_progress(progress: Progress) -> str:
    return (
        f"{progress.have:,} of {progress.need:,} required scores; {progress.items_done:,} of "
        f"{counted(progress.items, 'item')} complete"
    )


def gaps_table(progress: Progress) -> Table:
    columns = [Column("item", "Item"), Column("category", "Category"), Column("missing", "Missing")]
    return Table("gaps", columns, [vars(gap) for gap in progress.gaps], terminal_rows=10)
