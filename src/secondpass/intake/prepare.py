"""Raw entries with their ids as the study spells them, and without what is no entry."""

from collections import Counter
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


def prepared(raw: Raw, reading: Reading) -> Raw:
    """Every text column is then present, as a categorical."""
    fields = [*RAW_TEXT, *(KEPT + title for title in reading.keep)]
    columns = {name: cells.column_of(raw.entries, name) for name in fields}
    rows = raw.entries.get("row", pd.Series(dtype="int32")).to_numpy(dtype=np.int32)
    aliases, notes = reading.settings.aliases, list(raw.notes)
    skipped = cells.among(columns["rater"], reading.settings.skip_raters)
    columns["item"] = _as_expected(columns["item"], reading.items or (), aliases)
    columns["rater"] = _as_expected(columns["rater"], reading.raters, aliases)
    skipped |= cells.among(columns["rater"], reading.settings.skip_raters)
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
    if not reading.expected.raters:
        raters = columns["rater"].categories
        notes += lookalikes("rater", raters, raters.map(names.loose), reading)
    scores.check_decimals(columns["score"], rows, reading)
    return replace(
        raw, entries=pd.DataFrame({**columns, "row": rows}, copy=False), notes=tuple(notes)
    )


def lookalikes(field: str, ids: pd.Index, plain: pd.Index, reading: Reading) -> list[str]:
    """Ids are text, so `Ana` and `ana` stay apart. But they are seldom meant to."""
    if (ids == plain).all() or not (again := plain.duplicated()).any():
        return []
    one, other = ids[plain == plain[again][0]][:2]
    return [
        f'"{one}" and "{other}" look alike, and count as two {field}s. If they are one, use '
        f"{reading.setting(f'aliases.{other}', one)}."
    ]


def _as_expected(column: Column, known: Collection[str], aliases: dict[str, str]) -> Column:
    """Aliases serve items and raters alike, so one that would spoil a known id is not applied."""
    if not known:
        return cells.renamed(column, aliases)
    ids = set(known)
    column = cells.renamed(
        column, {old: new for old, new in aliases.items() if new in ids or old not in ids}
    )
    strangers = [text for text in column.categories.tolist() if text not in ids]
    if not strangers:
        return column
    spellings = Counter(each.casefold() for each in ids)
    by_case = {each.casefold(): each for each in ids if spellings[each.casefold()] == 1}

    def known(text: str) -> str:
        # Our own lists put an apostrophe before an id that a spreadsheet would run.
        return by_case.get(text.casefold()) or by_case.get(text.casefold().removeprefix("'"), text)

    return cells.renamed(column, {text: known(text) for text in strangers})
