"""items.csv and key.csv, read on the same path as ratings."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from secondpass.errors import InputError
from secondpass.intake import cells, headers, names
from secondpass.intake.batch import IntakeRules, ParsedFile
from secondpass.intake.cells import Column
from secondpass.intake.deduplicate import deduplicate
from secondpass.intake.faults import id_wordings, shown
from secondpass.intake.filename_metadata import completed
from secondpass.intake.melt import entries_of
from secondpass.intake.prepare import prepared
from secondpass.intake.read import validate_as_batch
from secondpass.intake.reading import Reading
from secondpass.intake.rejects import joined, listed, messages
from secondpass.intake.roles import find_roles, no_column, with_joined_item
from secondpass.intake.sources import Content, opened, tables_of
from secondpass.intake.table import Table, uneven, without_totals
from secondpass.intake.validate import PANDERA_LOCK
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
    return pd.DataFrame({title: column.to_series() for title, column in columns.items()})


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
    with PANDERA_LOCK:
        from secondpass.schemas.checks import failed_checks
        from secondpass.schemas.items import ITEMS

        items = pd.DataFrame({"item": ids.to_series().mask(cells.empty(ids))})
        failures = failed_checks(ITEMS, items)
    if not failures:
        return []
    first_row = dict(zip(ids[::-1].tolist(), table.rows[::-1].tolist(), strict=True))
    wordings = {
        "item.unique": lambda item: (
            f'"{shown(item)}" is also on row {first_row[item]}.',
            "Give each item one row.",
        ),
        **id_wordings("item"),
    }
    return [
        Reject(name, int(table.rows[place]), "item", "", *word(ids.at(place)))
        for check, word in wordings.items()
        for place in failures.get(check, ())
    ]


def _refuse(rejects: list[Reject], *more: pd.DataFrame) -> None:
    if len(faults := joined([listed(rejects), *more])):
        raise InputError(messages(faults, most=200))


def read_key(data: Content, name: str, rules: IntakeRules) -> pd.DataFrame:
    """Agreed scores: item, category, score, use and, if the file has it, set."""
    if rules.rubric is None:
        raise ValueError("a key is read against a rubric")
    settings = rules.settings
    own = InputSettings(columns=settings.columns, ignore=settings.ignore, decimal=settings.decimal)
    plain = IntakeRules(rules.rubric, own, rules.study, default_rater="the key")
    reading = Reading(name, plain, several=True)
    table, use, sets = _without_purpose(_one_table(data, reading), name)
    file = prepared(completed(entries_of(table, reading), reading), reading)
    batch = deduplicate(validate_as_batch([file], plain))
    ratings = batch.ratings
    key = ratings[["item", "category"]].astype("str").assign(score=ratings["score"])
    purposes = pd.DataFrame(
        {"use": use.to_series(), "set": "" if sets is None else sets.to_series()}
    )
    purposes.index = pd.Index(table.rows)
    _refuse(_key_faults(file, ratings, purposes), batch.rejects)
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


def _key_faults(file: ParsedFile, ratings: pd.DataFrame, purposes: pd.DataFrame) -> list[Reject]:
    """The faults of the rows as rows of a key, whether or not their scores are valid ratings."""
    codes = ratings.dropna(subset="code").drop_duplicates("row").set_index("row")["code"]
    rows = pd.DataFrame({"item": file.entries["item"].to_series(), "row": file.rows})
    rows = rows.drop_duplicates("row").join(purposes, on="row").join(codes, on="row")
    with PANDERA_LOCK:
        from secondpass.schemas.checks import failed_checks
        from secondpass.schemas.key import KEY_ROWS

        failures = failed_checks(KEY_ROWS, rows)
    wordings = {
        "code.absent": ("score", "a code is no agreed score.", "Remove it."),
        "use.known": ("use", '"{use}" is not a use.', "Write qualify or check."),
        "use.consistent": ("use", '"{item}" has another use or set above.', "Give each paper one."),
    }
    return [
        Reject(file.name, row, column, "", problem.format(item=item, use=shown(use)), remedy)
        for check, (column, problem, remedy) in wordings.items()
        if check in failures
        for item, row, use in rows.iloc[failures[check]][["item", "row", "use"]].to_numpy().tolist()
    ]
