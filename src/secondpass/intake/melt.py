"""A table as raw entries, one for each score."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from secondpass.errors import some_of
from secondpass.intake import cells, headers, names, qualtrics
from secondpass.intake.batch import Raw
from secondpass.intake.cells import Column
from secondpass.intake.layouts import Layout, layout_of
from secondpass.intake.reading import Reading
from secondpass.intake.roles import with_joined_item
from secondpass.intake.table import Table, passed_over_above, rows_named, uneven, without_totals

_KINDS = {
    "rows": "a row per rating",
    "categories": "categories as columns",
    "raters": "raters as columns",
    "items": "items as columns",
}
_HIGHEST = ("pointspossible", "maxpoints", "maxscore", "maximumscore", "maxmarks", "outof")


def entries_of(table: Table, reading: Reading) -> Raw:
    survey = headers.of_qualtrics(table.header)
    unfinished = table.rows[:0]
    if survey:
        table, unfinished = qualtrics.unwrapped(table, reading)
    table = _without_units(with_joined_item(table, reading))
    layout = layout_of(table, reading, survey=survey)
    ids = [layout.roles[role] for role in ("item", "rater", "category") if role in layout.roles]
    table = without_totals(table, ids, reading)
    last = max(layout.columns - {layout.roles.get("note", -1)}, default=0)
    cut = {row: size for row, size in table.short.items() if size <= last}
    is_cut = np.isin(table.rows, list(cut))
    rejects = [
        uneven(reading.name, r, cut[r], len(table.header)) for r in table.rows[is_cut].tolist()
    ]
    table = table.without(is_cut)
    entries, rows = _melted(table, layout, reading)
    mapping = _mapping(table, layout)
    notes = [*_described(mapping, layout, reading), *passed_over_above(table), *table.notes]
    if layout.kind != "rows":
        notes += _unscored(table, layout, rows)
    raw = Raw(
        entries,
        rows,
        rejects=(*table.rejects, *rejects),
        notes=tuple(notes),
        tables=(mapping,),
        timezone=table.timezone,
    )
    return qualtrics.without_abandoned(raw, unfinished, reading) if len(unfinished) else raw


def _without_units(table: Table) -> Table:
    """A first row with nothing but bracketed hints, such as `(1-5)`, belongs to the header.

    So does a gradebook's row of the highest scores.
    """
    first = [column.at(0) for column in table.columns[:200]] if len(table.rows) else []
    hints = any(first) and all(text[:1] + text[-1:] in ("", "()", "[]") for text in first)
    hints |= names.fold(next(filter(None, first), "")) in _HIGHEST
    return table.without(np.arange(len(table.rows)) == 0, "hints") if hints else table


def _melted(table: Table, layout: Layout, reading: Reading) -> tuple[dict[str, Column], np.ndarray]:
    """The entries and their rows, in file order: row by row, and left to right."""
    places = list(layout.scores)
    if not places:
        return {}, table.rows[:0]
    rows: slice | np.ndarray = slice(None)
    which: np.ndarray
    if layout.kind == "rows":
        which, score = np.zeros(len(table.rows), dtype=np.int16), table.columns[places[0]]
    else:
        taken = [_cells_to_read(table, layout, place, reading) for place in places]
        rows = np.concatenate(taken)
        order = np.argsort(rows, kind="stable")
        which = np.repeat(np.arange(len(places), dtype=np.int16), list(map(len, taken)))[order]
        parts = [table.columns[place][each] for place, each in zip(places, taken, strict=True)]
        rows, score = rows[order], cells.chained(parts)[order]
    entries = {role: table.columns[place][rows] for role, place in layout.roles.items()}
    for role, beside in layout.beside.items():
        parts = [
            table.columns[beside[place]][each] if place in beside else cells.constant("", len(each))
            for place, each in zip(places, taken, strict=True)
        ]
        entries[role] = cells.chained(parts)[order]
    for name in {name for fields in layout.scores.values() for name in fields}:
        given = cells.coded(which, (fields.get(name, "") for fields in layout.scores.values()))
        entries[name] = cells.filled(given, entries[name]) if name in entries else given
    sheet = f"sheet {table.sheet}, " if table.sheet and reading.several else ""
    column = cells.coded(which, (f"{sheet}{table.title(place):.80}" for place in places))
    return {**entries, "score": score, "column": column}, table.rows[rows]


def _cells_to_read(table: Table, layout: Layout, place: int, reading: Reading) -> np.ndarray:
    """The filled cells, and a machine's empty ones, which count as its failures."""
    wanted = ~cells.empty(table.columns[place])
    if reading.is_machine(layout.scores[place].get("rater", "")):
        wanted[:] = True
    elif "rater" in layout.roles and reading.rules.machines:
        raters = table.columns[layout.roles["rater"]]
        wanted |= cells.among(raters, filter(reading.is_machine, raters.texts()))
    elif any(map(reading.is_machine, reading.clues[:1])):
        wanted[:] = True
    return np.flatnonzero(wanted).astype(np.int32)


def _mapping(table: Table, layout: Layout) -> dict[str, Any]:
    """What each column was read as, by its header.

    Each column of scores is listed with the fields that its header gives and, under `beside`, the
    columns that hold its own rater or time.
    """
    score_columns = []
    for place, fields in layout.scores.items():
        beside = {
            role: table.title(places[place])
            for role, places in layout.beside.items()
            if place in places
        }
        score_column: dict[str, Any] = {"column": table.title(place), **fields}
        score_columns.append(score_column | {"beside": beside} if beside else score_column)
    unread = sorted(set(range(len(table.header))) - layout.columns)
    return {
        "layout": layout.kind,
        "roles": {role: table.title(place) for role, place in layout.roles.items()},
        "scores": score_columns,
        "unread": [table.title(n) for n in unread if not cells.empty(table.columns[n]).all()],
    }


def _described(mapping: dict[str, Any], layout: Layout, reading: Reading) -> list[str]:
    """The mapping in sentences."""

    def quoted(titles: Iterable[str]) -> str:
        return some_of((f'"{title:.40}"' for title in titles), 5)

    roles = [f"{role} from {quoted([title])}" for role, title in mapping["roles"].items()]
    for role in layout.beside:
        titles = (score["beside"][role] for score in mapping["scores"] if "beside" in score)
        roles.append(f"{role} from {quoted(dict.fromkeys(titles))}")
    scores = f"scores from {quoted(score['column'] for score in mapping['scores']) or 'no column'}"
    notes = [f"Read with {_KINDS[layout.kind]}: {'; '.join([*roles, scores])}."]
    if layout.guessed:
        other = "raters" if layout.kind == "categories" else "categories"
        notes.append(f"If those columns are {other}, use {reading.setting('layout', other)}.")
    if mapping["unread"]:
        notes.append(f"Columns not read: {quoted(mapping['unread'])}.")
    return notes


def _unscored(table: Table, layout: Layout, scored_rows: np.ndarray) -> list[str]:
    bare = ~np.isin(table.rows, scored_rows)
    if not bare.any():
        return []
    who = table.columns[layout.roles["rater"]][bare] if "rater" in layout.roles else None
    raters = "" if who is None else some_of(filter(None, who.unique()))
    return [f"No scores in {rows_named(table.rows[bare])}{f' ({raters})' if raters else ''}."]
