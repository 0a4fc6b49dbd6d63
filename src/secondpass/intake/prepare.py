"""Raw entries with their ids as the study spells them, and without what is no entry."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from secondpass.errors import counted, some_of
from secondpass.intake import cells, names, scores
from secondpass.intake.batch import RAW_TEXT, Raw
from secondpass.intake.cells import Column
from secondpass.intake.reading import Reading
from secondpass.intake.roles import KEPT

_RUN = set("=+-@'")


def prepared(raw: Raw, reading: Reading) -> Raw:
    """Every text column is then present, as a categorical."""
    fields = [*RAW_TEXT, *(KEPT + title for title in reading.keep)]
    columns = {name: cells.column_of(raw.entries, name) for name in fields}
    rows = raw.entries.get("row", pd.Series(dtype="int32")).to_numpy(dtype=np.int32)
    columns["item"] = _unguarded(columns["item"], reading.items or ())
    columns["rater"] = _unguarded(columns["rater"], reading.raters)
    skipped = _skipped(columns["rater"], reading)
    columns["item"] = _items(columns["item"], reading)
    columns["rater"], respelled = _raters(columns["rater"], reading)
    skipped |= _skipped(columns["rater"], reading)
    notes = [*raw.notes, *respelled]
    if skipped.any():
        who = some_of(columns["rater"][skipped].unique())
        notes.append(
            f"Left out {counted(int(skipped.sum()), 'entry', 'entries')} of {who}, as set."
        )
    blank = scores.missing(columns["score"], reading) & ~skipped
    blank &= ~cells.among(columns["rater"], reading.expected.machines)
    if blank.any():
        forms = some_of(
            f'"{text}"' if text else "empty" for text in columns["score"][blank].unique()
        )
        notes.append(f"No score in {counted(int(blank.sum()), 'cell')} ({forms}).")
    if (dropped := blank | skipped).any():
        columns, rows = {name: each[~dropped] for name, each in columns.items()}, rows[~dropped]
    columns = {name: cells.used(column) for name, column in columns.items()}
    scores.check_decimals(columns["score"], rows, reading)
    return replace(
        raw, entries=pd.DataFrame({**columns, "row": rows}, copy=False), notes=tuple(notes)
    )


def _unguarded(column: Column, known: Collection[str]) -> Column:
    """Our own lists put an apostrophe before an id that a spreadsheet would run."""
    texts = column.categories
    guarded = texts[texts.str.startswith("'")].tolist()
    return cells.renamed(
        column, {text: text[1:] for text in guarded if text[1:2] in _RUN and text not in known}
    )


def _skipped(raters: Column, reading: Reading) -> np.ndarray:
    unwanted = set(map(names.person, reading.settings.skip_raters))
    return cells.spread(raters, [names.person(name) in unwanted for name in raters.categories])


def _items(column: Column, reading: Reading) -> Column:
    aliases = reading.settings.aliases
    if not reading.items:
        return cells.renamed(column, aliases)
    return cells.mapped(column, lambda text: reading.item_named(text) or aliases.get(text, text))


def _raters(column: Column, reading: Reading) -> tuple[Column, list[str]]:
    """`Ana` and `ana` are one person, who would otherwise be found to agree with themselves."""
    aliases = reading.settings.aliases
    written = {aliases.get(text, text) for text in column.categories.tolist()}
    column = cells.mapped(column, lambda text: reading.rater_named(text) or aliases.get(text, text))
    if reading.expected.raters:
        return column, []
    column = cells.one_spelling(column, names.person, apart=reading.raters)
    kept = {names.person(name): name for name in column.categories.tolist()}
    merged = sorted(written.difference(column.categories.tolist()))
    said = [f'"{name}" as "{kept.get(names.person(name), name)}"' for name in merged]
    return column, [f"Read the rater {some_of(said)}."] if said else []
