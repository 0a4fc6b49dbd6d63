"""What `freeze` shows."""

from collections.abc import Sequence

from secondpass.errors import counted, some_of
from secondpass.pipeline.results import Frozen, MixRow
from secondpass.protocol.designs import DESIGNS
from secondpass.report.blocks import (
    Bullets,
    Column,
    Facts,
    Marked,
    Section,
    Table,
    Text,
    format_time,
)
from secondpass.report.page import Page


def mix_table(mix: Sequence[MixRow]) -> Table:
    columns = [
        Column("column", "Column"),
        Column("level", "Level"),
        Column("available", "In the pool", "count"),
        Column("planned", "Planned", "count"),
        Column("achieved", "Drawn", "count"),
        Column("holdout", "Of them held out", "count"),
    ]
    rows = [
        vars(row)
        | {"achieved": Marked(row.achieved, "plain" if row.achieved == row.planned else "warn")}
        for row in mix
    ]
    return Table("mix", columns, rows, title="Planned and achieved mix", terminal_rows=40)


def freeze_page(frozen: Frozen) -> Page:
    what = "the window's rules"
    if DESIGNS[frozen.design].draws_sample:
        what = f"{counted(frozen.items, 'item')}, {frozen.holdout} of them held out, "
        what += f"with {frozen.reserve} more in reserve"
    if not frozen.locked:
        answer = Text(f"Nothing is locked yet. Freezing would lock {what}.")
    elif frozen.already_frozen:
        answer = Text(
            f"Already frozen on {format_time(frozen.frozen_at)}: {what}. Nothing changed."
        )
    else:
        answer = Text(f"Frozen: {what}.", "good")
    notes = [Text(concern, "warn") for concern in frozen.concerns] + [Text(frozen.outlook)]
    sections = [
        Section("", [mix_table(frozen.mix)], terminal=True),
        Section("", [Bullets(notes)], terminal=True),
    ]
    if frozen.locked:
        lists = (
            f"score from {some_of(frozen.orders, 4)}, or on the pages of `secondpass sheet`"
            if frozen.orders
            else "run `secondpass queue`"
        )
        facts = [("Digest", frozen.digest), ("Next", f"Commit manifest.json, then {lists}.")]
        sections.append(Section("", [Facts(facts)], terminal=True))
    return Page(frozen.study, answer, sections)
