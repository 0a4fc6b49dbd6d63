"""What `status`, `close` and `init` show."""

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


def coverage(done: Progress) -> str:
    return (
        f"{done.have:,} of {done.need:,} required scores; {done.items_done:,} of "
        f"{counted(done.items, 'item')} complete"
    )


def gaps_table(done: Progress, *, terminal_rows: int = 10) -> Table:
    columns = [Column("item", "Item"), Column("category", "Category"), Column("missing", "Missing")]
    return Table("gaps", columns, [vars(gap) for gap in done.gaps], terminal_rows=terminal_rows)


def status_page(status: Status) -> Page:
    facts = {
        "Frozen": status.frozen_at
        and f"{format_time(status.frozen_at)}, digest {status.digest:.12}",
        "Stored": status.digest and counted(status.ratings, "rating"),
        "Anchors": status.version > 1 and f"version {status.version}",
        "Progress": status.progress and coverage(status.progress),
        "First read": status.first_read_at and format_time(status.first_read_at),
        "Not read yet": some_of(status.unread),
        "Rejected": status.open_rejects and counted(status.open_rejects, "row"),
        "Amendments": status.amendments,
    }
    known = Facts([(name, str(value)) for name, value in facts.items() if value])
    blocks: list[Block] = [known, *(Text(edit, "bad") for edit in status.edits)]
    sections = [Section("", blocks, terminal=True)]
    done = status.progress
    # Early on nearly everything is missing, and a list of it says nothing.
    if done and (status.stage == "closed" or done.items_done):
        sections.append(Section("Gaps", [gaps_table(done)], terminal=True))
    sections.append(Section("", [Text(f"Next: {status.next}")], terminal=True))
    return Page(status.study, Text(_STAGES[status.stage]), sections)
