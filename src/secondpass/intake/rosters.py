"""items.csv and key.csv, read on the same path as ratings."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from secondpass.errors import InputError
from secondpass.intake import cells, headers, names
from secondpass.intake.batch import IntakeRules
from secondpass.intake.cells import Column
from secondpass.intake.deduplicate import deduplicate
from secondpass.intake.faults import id_faults, shown
from secondpass.intake.filename_metadata import completed
from secondpass.intake.melt import entries_of
from secondpass.intake.prepare import prepared
from secondpass.intake.reading import Reading
from secondpass.intake.rejects import joined, listed, messages
from secondpass.intake.roles import find_roles, no_column, with_joined_item
from secondpass.intake.sources import Content, opened, tables_of
from secondpass.intake.table import Table, uneven, without_totals
from secondpass.intake.validate import failures, validated
from secondpass.protocol.inputs import InputSettings
from secondpass.ratings import Reject


def read_items(
    data: Content, name: str, settings: InputSettings, *, wanted: Collection[str] = ()
) -> pd.DataFrame:
    """Columns of text, `item` first. The columns in `wanted` are found whatever their case."""
    own = InputSettings(columns={k: v for k, v in settings.columns.items() if k == "item"})
    reading = Reading(name, IntakeRules(settings=own), several=True)
    table = with_joined_item(_one_table(data, reading), reading)
    roles = find_roles(table, reading, only="item")
    if "item" not in roles:
        raise InputError(no_column("item", table, roles, reading))
    place = roles["item"]
    table = without_totals(table, [place], reading)
    spelled = {names.fold(title): title for title in wanted if title not in table.header}
    columns: dict[str, Column] = {"item": table.columns[place]}
    for other, column in enumerate(table.columns):
        title = spelled.get(names.fold(table.header[other]), table.title(other))
        if other == place or (not table.header[other] and cells.empty(column).all()):
            continue
        if title in columns:
            raise InputError(f'{name} has two columns headed "{title}". Rename one.')
        columns[title] = cells.one_spelling(column, names.loose) if title in wanted else column
    cut = [uneven(name, row, size, len(table.header)) for row, size in table.short.items()]
    _refuse(
        [
            *table.rejects,
            *(r for r in cut if r.row in table.rows),
            *_item_faults(columns["item"], table, name),
        ]
    )
    if not len(table.rows):
        raise InputError(f"{name} lists no items. Add a row for each.")
    return pd.DataFrame(
        {title: column.categories[column.codes] for title, column in columns.items()}
    )


def _one_table(data: Content, reading: Reading) -> Table:
    tables = [table for table in tables_of(opened(data, reading), reading) if table.header]
    fitting = [t for t in tables if any((headers.role_of(h) or "?")[0] == "item" for h in t.header)]
    if len(fitting) > 1:
        raise InputError(
            f'{reading.name}: the sheets "{fitting[0].sheet}" and "{fitting[1].sheet}" both list '
            "items. Keep one, or hide the other."
        )
    if not tables:
        raise InputError(f"{reading.name} holds no table. Export or copy it again.")
    return (fitting or tables)[0]


def _item_faults(ids: Column, table: Table, name: str) -> list[Reject]:
    failed = failures("Roster", {"id": ids.categories[ids.codes], "known": True})
    first = (
        dict(zip(ids.codes[::-1].tolist(), table.rows[::-1].tolist(), strict=True))
        if failed
        else {}
    )
    rejects = []
    for place in np.flatnonzero(failed.pop("repeated", False)):
        problem = f'"{shown(str(ids[place]))}" is also on row {first[ids.codes[place]]}.'
        rejects.append(
            Reject(name, int(table.rows[place]), "item", "", problem, "Give each item one row.")
        )
    by_value = {
        check: np.isin(np.arange(len(ids.categories)), ids.codes[flags])
        for check, flags in failed.items()
    }
    for fault in id_faults("item", ids, by_value):
        for row, problem in zip(table.rows[fault.rows].tolist(), fault.problem, strict=True):
            rejects.append(Reject(name, row, "item", "", problem, str(fault.remedy)))
    return rejects


def _refuse(rejects: list[Reject], *more: pd.DataFrame) -> None:
    if len(faults := joined([listed(rejects), *more])):
        raise InputError(messages(faults, most=200))


def read_key(data: Content, name: str, expected: IntakeRules) -> pd.DataFrame:
    """Agreed scores: item, category, score, use and, if the file has it, set."""
    if expected.rubric is None:
        raise ValueError("a key is read against a rubric")
    settings = expected.settings
    own = InputSettings(columns=settings.columns, ignore=settings.ignore, decimal=settings.decimal)
    plain = IntakeRules(expected.rubric, own, expected.study, default_rater="the key")
    reading = Reading(name, plain, several=True)
    table, use, sets = _without_purpose(_one_table(data, reading), name)
    raw = prepared(completed(entries_of(table, reading), reading)[0], reading)
    batch = deduplicate(validated(raw, reading, expected.rubric), remedy="Keep one of them.")
    ratings = batch.ratings
    key = ratings[["item", "category"]].astype("str").assign(score=ratings["score"])
    purposes = pd.DataFrame({"use": use, "set": sets if sets is not None else ""}, index=table.rows)
    rows = raw.entries[["item", "row"]].join(purposes, on="row").drop_duplicates("row")
    coded = ratings["row"][ratings["code"].notna()].tolist()
    faults = [
        Reject(name, row, "score", "", "a code is no agreed score.", "Remove it.") for row in coded
    ]
    _refuse([*faults, *_purpose_faults(rows, name)], batch.rejects)
    kept = ["use"] if sets is None else ["use", "set"]
    return key.join(purposes.loc[ratings["row"], kept].astype("str").reset_index(drop=True))


def _without_purpose(table: Table, name: str) -> tuple[Table, Column, Column | None]:
    """The table without `use` and `set`, nor the columns that only ratings have."""
    folded = [names.fold(title) for title in table.header]
    if "use" not in folded:
        raise InputError(f'{name} has no column "use". Add one, with qualify or check on each row.')
    use = cells.mapped(table.columns[folded.index("use")], names.loose)
    sets = table.columns[folded.index("set")] if "set" in folded else None
    idle = ("rater", "pass", "version", "scored_at")
    kept = [
        place
        for place, title in enumerate(table.header)
        if folded[place] not in ("use", "set", *map(names.fold, idle))
    ]
    columns = [table.columns[place] for place in kept]
    return (
        replace(table, header=[table.header[place] for place in kept], columns=columns),
        use,
        sets,
    )


def _purpose_faults(rows: pd.DataFrame, name: str) -> list[Reject]:
    unknown = failures("Uses", {"id": rows["use"].astype("str")}).get(
        "unknown", np.zeros(len(rows), bool)
    )
    rejects = [
        Reject(name, row, "use", "", f'"{shown(use)}" is not a use.', "Write qualify or check.")
        for row, use in zip(rows["row"][unknown], rows["use"][unknown], strict=True)
    ]
    distinct = rows[~unknown].drop_duplicates(["item", "use", "set"])
    again = distinct[distinct.duplicated("item")]
    return rejects + [
        Reject(
            name, row, "use", "", f'"{item}" has another use or set above.', "Give each paper one."
        )
        for row, item in zip(again["row"], again["item"], strict=True)
    ]
