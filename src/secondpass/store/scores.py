"""Ratings into and out of the database.

Each text is stored once, in stored.names, and a score refers to it by number. The numbers become
the codes of pandas' categoricals, so that millions of ratings load without a string for each.
"""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from secondpass.ratings import DTYPES, categorical, ratings_frame
from secondpass.store import ledger
from secondpass.store.database import Connection, load, rows, statement
from secondpass.threads import parallel_calls

_TEXT_COLUMNS = [column for column, dtype in DTYPES.items() if dtype == "category"]


class Key(NamedTuple):
    """What a score is for. A study holds one score for each key."""

    item: str
    rater: str
    category: str
    pass_: int
    version: int


def settle(db: Connection, readings: pd.DataFrame, refused: Sequence[np.ndarray]) -> pd.DataFrame:
    """Store the new scores among some kept rows, and say what became of the others.

    `readings` is a ratings frame with the columns `entry` and `position`. `refused` flags, rule by
    rule, the rows that may not be new scores. The answer has, for each row that was not accepted,
    its `place` in the frame, its `entry` and its `outcome`: duplicate, conflict, refused (with the
    `rule`) or skipped. A repeat also has its key's `first_entry`, `first_file` and `first_row`.
    """
    rule = np.full(len(readings), -1, dtype=np.int16)
    for number, flags in reversed(list(enumerate(refused))):
        rule[flags] = number
    columns: dict[str, Any] = {
        name: _number_texts(db, name, readings[name]) if name in _TEXT_COLUMNS else readings[name]
        for name in (*DTYPES, "entry", "position")
    }
    columns["scored_at"] = readings["scored_at"].dt.tz_localize(None)
    columns |= {"rule": rule, "place": np.arange(len(readings), dtype=np.int32)}
    table = pa.table({name: pa.array(cells, from_pandas=True) for name, cells in columns.items()})
    load(db, statement("queries/settle"), table)
    query = """SELECT s.* REPLACE (f.name AS first_file) FROM settled s
        LEFT JOIN stored.names f ON f.kind = 'file' AND f.id = s.first_file ORDER BY place"""
    settled: pd.DataFrame = db.sql(query).df()
    # An anti-join in SQL would not keep the rows in the order of their files.
    accepted = np.ones(len(table), dtype=bool)
    accepted[settled["place"]] = False
    load(db, statement("queries/add_scores"), table.filter(accepted) if len(settled) else table)
    if len(settled) and len(readings["note"].cat.categories):
        load(db, statement("queries/add_notes"), table)
    return settled


def key_at(db: Connection, entry: int, position: int) -> Key | None:
    """The key of a kept row, if that row was accepted."""
    query = f"""SELECT {_NAME.format("item")}, {_NAME.format("rater")}, {_NAME.format("category")},
        pass, version FROM stored.scores s WHERE entry = ? AND position = ?"""
    return next((Key(*row) for row in rows(db, query, [entry, position])), None)


_NAME = "(SELECT name FROM stored.names WHERE kind = '{0}' AND id = s.{0})"
_HAS_KEY = """item = $item AND rater = $rater AND category = $category AND pass = $pass
    AND version = $version"""


def origin_of(db: Connection, key: Key) -> tuple[int, int]:
    """The entry and the position of the kept row that first gave a stored key its score."""
    query = f"SELECT entry, position FROM stored.scores WHERE {_HAS_KEY} AND position IS NOT NULL"
    ((entry, position),) = rows(db, query, _key_numbers(db, key))
    return entry, position


class Standing(NamedTuple):
    """A key's score, with the entry of the correction that gave it, or 0 if a file did."""

    score: float | None
    corrected_at: int


def standing_score(db: Connection, key: Key) -> Standing | None:
    query = f"""SELECT score, if(position IS NULL, entry, 0) FROM stored.scores
        WHERE {_HAS_KEY} AND corrected_by IS NULL"""
    return next((Standing(*row) for row in rows(db, query, _key_numbers(db, key))), None)


def correct(db: Connection, key: Key, entry: int, *, score: float | None, code: str | None) -> None:
    """Replace the score that stands for `key`."""
    values: dict[str, Any] = {"score": score, "entry": entry}
    for kind, text in {"code": code, "file": f"amendment {entry}"}.items():
        values[kind] = (
            None
            if text is None
            else int(_number_texts(db, kind, pd.Series([text], dtype="category"))[0])
        )
    db.execute(statement("queries/correct_score"), _key_numbers(db, key) | values)
    db.execute(statement("queries/supersede_score"), {"entry": entry})
    ledger.clear_rejects(db, since=entry)


def _key_numbers(db: Connection, key: Key) -> dict[str, Any]:
    query = "SELECT max(id) FROM stored.names WHERE kind = ? AND name = ?"
    texts = {"item": key.item, "rater": key.rater, "category": key.category}
    numbers = {kind: rows(db, query, [kind, text])[0][0] for kind, text in texts.items()}
    return numbers | {"pass": key.pass_, "version": key.version}


def applied_corrections(db: Connection) -> set[int]:
    return {entry for (entry,) in rows(db, "SELECT DISTINCT corrected_by FROM stored.scores")}


def rater_names(db: Connection) -> list[str]:
    """The raters who have scores, in the order in which they came."""
    query = """SELECT name FROM stored.names
        WHERE kind = 'rater' AND id IN (SELECT rater FROM stored.scores) ORDER BY id"""
    return [name for (name,) in rows(db, query)]


def rename_rater(db: Connection, old: str, new: str) -> None:
    """Give all of a rater's scores to a name that has none."""
    old_number, new_number = _number_texts(db, "rater", pd.Series([old, new], dtype="category"))
    db.execute(
        "UPDATE stored.scores SET rater = ? WHERE rater = ?", [int(new_number), int(old_number)]
    )
    db.execute("UPDATE stored.rejects SET rater = ? WHERE rater = ?", [new, old])


def raters_by_entry(db: Connection) -> dict[int, set[str]]:
    """For each entry that gave scores, whose they are."""
    query = """SELECT entry, list(name) FROM (SELECT DISTINCT entry, rater FROM stored.scores)
        JOIN stored.names ON kind = 'rater' AND id = rater GROUP BY entry"""
    return {entry: set(raters) for entry, raters in rows(db, query)}


def counted_ratings(db: Connection) -> pd.DataFrame:
    """The ratings that count, in the order in which they were stored."""
    return _load_ratings(db, "stored.counted")


def ratings_until(db: Connection, entry: int) -> pd.DataFrame:
    """The scores that stood after an entry, of those that were not withdrawn since."""
    standing = f"entry <= {entry:d} AND coalesce(corrected_by > {entry:d}, true)"
    return _load_ratings(db, f"stored.scores WHERE {standing}")


def standing_ratings(db: Connection, items: Collection[str]) -> pd.DataFrame:
    """The latest row for each key of `items`. That of a removed score is empty."""
    load(
        db,
        """CREATE OR REPLACE TEMP TABLE wanted AS FROM stored.scores WHERE corrected_by IS NULL
        AND item IN (SELECT id FROM stored.names JOIN incoming USING (name) WHERE kind = 'item')""",
        pa.table({"name": pa.array(list(items), pa.large_string())}),
    )
    return _load_ratings(db, "wanted")


def ratings_from(db: Connection, entries: Collection[int]) -> pd.DataFrame:
    """The scores that were accepted from some readings of files, without their corrections."""
    return _load_ratings(db, f"stored.scores WHERE entry IN ({', '.join(map(str, entries))})")


def _number_texts(db: Connection, kind: str, column: pd.Series) -> np.ndarray:
    """The stored number of each text, which is added if it is new; -1 where there is none."""
    codes = column.cat.codes.to_numpy()
    texts = pa.array(column.cat.categories, pa.large_string())
    if not len(texts):
        return codes
    known = db.sql("SELECT name FROM stored.names WHERE kind = ? ORDER BY id", params=[kind])
    names = known.to_arrow_table()["name"].cast(pa.large_string())
    numbers = pc.index_in(texts, names).fill_null(-1).to_numpy().copy()
    used = np.zeros(len(texts) + 1, dtype=bool)
    used[codes] = True
    new = np.flatnonzero((numbers < 0) & used[:-1])
    numbers[new] = len(names) + np.arange(len(new))
    incoming = pa.table({"id": numbers[new], "name": texts.take(new)})
    load(db, "INSERT INTO stored.names SELECT ?, id, name FROM incoming", incoming, [kind])
    numbered: np.ndarray = np.append(numbers, np.int32(-1))[codes]
    return numbered


def load_columns(db: Connection, source: str, names: Sequence[str]) -> dict[str, Any]:
    """Columns of stored scores. Empty ones are left out; categories are sorted, and all in use."""
    counts = ", ".join(f'count("{name}")' for name in names)
    filled = list(compress(names, rows(db, f"SELECT {counts} FROM {source}")[0]))
    if not filled:
        return {}
    wanted = ", ".join(f'"{name}"' for name in filled)
    table = db.sql(f"SELECT {wanted} FROM {source}").to_arrow_table()
    texts = {kind: _texts(db, kind) for kind in filled if kind in _TEXT_COLUMNS}
    jobs = [partial(_to_pandas, name, table[name], texts.get(name)) for name in filled]
    return dict(zip(filled, parallel_calls(*jobs, rows=len(table)), strict=True))


def _load_ratings(db: Connection, source: str) -> pd.DataFrame:
    return ratings_frame(load_columns(db, source, list(DTYPES)))


def _texts(db: Connection, kind: str) -> pa.Table:
    names = db.sql("SELECT id, name FROM stored.names WHERE kind = ? ORDER BY name", params=[kind])
    return names.to_arrow_table()


def _to_pandas(name: str, stored: pa.ChunkedArray, texts: pa.Table | None) -> Any:
    if name == "scored_at":
        return stored.cast(pa.timestamp("us", "UTC")).to_pandas()
    if texts is None:
        return stored.to_numpy()
    numbers = (stored.fill_null(-1) if stored.null_count else stored).to_numpy()
    used = np.zeros(len(texts) + 1, dtype=bool)
    used[numbers] = True
    texts = texts.filter(used[texts["id"].to_numpy()])
    codes = np.full(len(used), -1, dtype=np.min_scalar_type(-len(used)))
    codes[texts["id"].to_numpy()] = np.arange(len(texts))
    return categorical(codes.take(numbers), texts["name"].to_pandas())
