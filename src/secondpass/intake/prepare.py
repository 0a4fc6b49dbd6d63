"""The last step of parsing a file: its ids as the study spells them, and only its real entries."""

from collections.abc import Collection

import numpy as np

from secondpass.errors import counted, some_of
from secondpass.intake import cells, names, scores, times
from secondpass.intake.batch import RAW_TEXT, ParsedFile, Raw
from secondpass.intake.cells import Column
from secondpass.intake.reading import Reading
from secondpass.intake.roles import KEPT

_FORMULA_STARTS = set("=+-@'")
_NO_TIME = dict.fromkeys(("NA", "NaT", "NaN", "null", "N/A", "n/a"), "")


def prepared(raw: Raw, reading: Reading) -> ParsedFile:
    """Raises InputError where the file leaves its decimal mark or its order of dates in doubt."""
    fields = [*RAW_TEXT, *(KEPT + title for title in reading.keep)]
    entries, rows = {name: raw.column(name) for name in fields}, raw.rows
    unguarded = _unguarded(entries["rater"], reading.raters)
    entries["item"] = _items(_unguarded(entries["item"], reading.items or ()), reading)
    entries["rater"], notes = _raters(unguarded, reading)
    for name in ("item", "rater"):
        written = cells.filled(raw.column(f"{name}_written"), raw.column(name))
        entries[f"{name}_written"] = cells.where_different(written, entries[name])

    left_out = _is_left_out(unguarded, reading) | _is_left_out(entries["rater"], reading)
    if left_out.any():
        count = counted(int(left_out.sum()), "entry", "entries")
        notes.append(f"Left out {count} of {some_of(entries['rater'][left_out].unique())}, as set.")
    by_machine = cells.among(entries["rater"], reading.rules.machines)
    # A machine's empty cell is kept, since it counts as a failure.
    blank = _is_blank(entries, reading) & ~left_out & ~by_machine
    if blank.any():
        forms = (f'"{text}"' if text else "empty" for text in entries["score"][blank].unique())
        notes.append(f"No score in {counted(int(blank.sum()), 'cell')} ({some_of(forms)}).")
    dropped = blank | left_out | (by_machine & cells.among(entries["score"], [scores.SKIPPED]))
    if dropped.any():
        entries, rows = {name: column[~dropped] for name, column in entries.items()}, rows[~dropped]
    entries = {name: cells.used(column) for name, column in entries.items()}

    scores.check_decimals(entries["score"], rows, reading)
    zone = raw.timezone or reading.rules.timezone
    entries["scored_at"] = cells.renamed(entries["scored_at"], _NO_TIME)
    entries["iso_time"] = times.in_iso(entries["scored_at"], rows, zone, reading)
    entries["timezone"] = cells.constant(zone, len(rows))
    return ParsedFile(
        name=reading.name,
        mapping={"tables": list(raw.tables)},
        notes=(*raw.notes, *notes),
        exclude=raw.exclude,
        raters=tuple(filter(None, entries["rater"].texts())),
        from_name=_from_name(raw),
        entries=entries,
        rows=rows,
        rejects=raw.rejects,
    )


def _from_name(raw: Raw) -> dict[str, str]:
    """The fields that names gave, without any that differ from sheet to sheet."""
    first, *others = (table["from_name"] for table in raw.tables)
    return {
        name: value
        for name, value in first.items()
        if all(other.get(name, value) == value for other in others)
    }


def _unguarded(column: Column, known: Collection[str]) -> Column:
    """Our own lists put an apostrophe before an id that a spreadsheet would run as a formula."""
    guarded = column.distinct.filter(cells.matching(column.distinct, "^'")).to_pylist()
    changes = {
        text: text[1:] for text in guarded if text[1:2] in _FORMULA_STARTS and text not in known
    }
    return cells.renamed(column, changes)


def _is_left_out(raters: Column, reading: Reading) -> np.ndarray:
    unwanted = set(map(names.person, reading.settings.skip_raters))
    return cells.spread(raters, [names.person(name) in unwanted for name in raters.texts()])


def _is_blank(entries: dict[str, Column], reading: Reading) -> np.ndarray:
    """Whether each entry holds no score, and is not a skip that is to be kept."""
    blank = scores.missing(entries["score"], reading)
    if (skippable := reading.rules.skippable) and blank.any():
        category = entries["category"]
        optional = [reading.category_named(text) in skippable for text in category.texts()]
        blank &= ~(scores.skips(entries["score"]) & cells.spread(category, optional))
    return blank


def _items(column: Column, reading: Reading) -> Column:
    aliases = reading.settings.aliases
    if not reading.items:
        return cells.renamed(column, aliases)
    return cells.mapped(column, lambda text: reading.item_named(text) or aliases.get(text, text))


def _raters(column: Column, reading: Reading) -> tuple[Column, list[str]]:
    """`Ana` and `ana` are one person, who would otherwise be found to agree with themselves."""
    aliases = reading.settings.aliases
    written = {aliases.get(text, text) for text in column.texts()}
    column = cells.mapped(column, lambda text: reading.rater_named(text) or aliases.get(text, text))
    if reading.rules.raters:
        return column, []
    column = cells.one_spelling(column, names.person, apart=reading.raters)
    kept = {names.person(name): name for name in column.texts()}
    merged = sorted(written.difference(column.texts()))
    respelled = [f'"{name}" as "{kept.get(names.person(name), name)}"' for name in merged]
    return column, [f"Read the rater {some_of(respelled)}."] if respelled else []
