"""What `ingest` shows."""

from collections.abc import Sequence

from secondpass.errors import counted
from secondpass.pipeline.results import Ingested
from secondpass.ratings import Receipt, Reject
from secondpass.report.blocks import Block, Bullets, Column, Marked, Section, Table, Text
from secondpass.report.page import Page

_IN_A_TERMINAL = 20


def files_table(receipts: Sequence[Receipt]) -> Table:
    counts = ("read", "accepted", "duplicate", "rejected")
    columns = [Column("file", "File"), *(Column(key, key.title(), "count") for key in counts)]
    rows = [
        vars(each) | {"rejected": Marked(each.rejected, "bad" if each.rejected else "plain")}
        for each in receipts
    ]
    return Table("files", columns, rows)


def rejects_table(rejects: Sequence[Reject], total: int) -> Table:
    columns = [
        Column("file", "File"),
        Column("row", "Row", "count"),
        Column("column", "Column"),
        Column("value", "Value", reach="file"),
        Column("problem", "Problem"),
        Column("remedy", "What to do"),
    ]
    note = f"The `rejects` view has all {total:,}." if total > len(rejects) else ""
    return Table("rejects", columns, [vars(each) for each in rejects], note=note, terminal_rows=0)


def ingest_page(ingested: Ingested) -> Page:
    answer = Text("No new files.")
    if ingested.files:
        answer = Text(
            f"Read {counted(len(ingested.files), 'file')}: {ingested.accepted:,} accepted, "
            f"{ingested.duplicate:,} duplicate, {ingested.rejected:,} rejected.",
            "bad" if ingested.rejected else "good",
        )
    notes = [Text(f"{each.file}: {note}") for each in ingested.files for note in each.notes]
    waiting = [
        Text(f"{name} is still being written. Run again.", "warn") for name in ingested.waiting
    ]
    read: list[Block] = [files_table(ingested.files), Bullets(notes[:_IN_A_TERMINAL] + waiting)]
    rejects = rejects_table(ingested.rejects, ingested.open_rejects)
    return Page(ingested.study, answer, [Section("", read, terminal=True), Section("", [rejects])])
