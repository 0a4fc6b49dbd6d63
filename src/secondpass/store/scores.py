"""Ratings into and out of the database."""

from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from secondpass.ratings import DTYPES, categorical, ratings_frame
from secondpass.store.database import Connection, load, rows, statement
from secondpass.threads import parallel_calls

_TEXT = [column for column, dtype in DTYPES.items() if dtype == "category"]


def add_scores(db: Connection, ratings: pd.DataFrame, entry: int) -> None:
    if ratings.empty:
        return
    columns = {
        name: _numbered(db, name, column) if name in _TEXT else column
        for name, column in ratings.rename(columns=str).items()
    }
    columns["scored_at"] = ratings["scored_at"].dt.tz_localize(None)
    incoming = pa.table(
        {name: pa.array(column, from_pandas=True) for name, column in columns.items()}
    )
    load(db, statement("queries/add_scores"), incoming, {"entry": entry})
    if rows(db, "SELECT 1 FROM rejects LIMIT 1"):
        db.execute(statement("queries/clear_rejects"), {"entry": entry})


def correct_score(db: Connection, rating: pd.DataFrame, entry: int) -> None:
    """Add the corrected rating. The earlier one stays in the table and no longer counts."""
    add_scores(db, ratings_frame(rating), entry)
    db.execute(statement("queries/supersede_score"), {"entry": entry})


def applied_corrections(db: Connection) -> set[int]:
    return {entry for (entry,) in rows(db, "SELECT DISTINCT corrected_by FROM stored.scores")}


def rater_names(db: Connection) -> list[str]:
    return [name for (name,) in rows(db, "SELECT name FROM stored.names WHERE kind = 'rater'")]


def rename_rater(db: Connection, old: str, new: str) -> None:
    db.execute("UPDATE stored.names SET name = ? WHERE kind = 'rater' AND name = ?", [new, old])
    db.execute("UPDATE stored.rejects SET rater = ? WHERE rater = ?", [new, old])


def counted_ratings(db: Connection) -> pd.DataFrame:
    """The ratings that count, in the order in which they were stored."""
    return _ratings(db, "stored.counted")


def earlier_ratings(db: Connection, items: Collection[str]) -> pd.DataFrame:
    """All that was ever stored for `items`, scores since corrected included."""
    return _of_items(db, items, "stored.scores")


def standing_ratings(db: Connection, items: Collection[str]) -> pd.DataFrame:
    return _of_items(db, items, "(FROM stored.scores WHERE corrected_by IS NULL)")


def ratings_from(db: Connection, entries: Collection[int]) -> pd.DataFrame:
    """What some readings of files gave."""
    return _ratings(db, f"stored.scores WHERE entry IN ({', '.join(map(str, entries))})")


def _of_items(db: Connection, items: Collection[str], source: str) -> pd.DataFrame:
    load(
        db,
        f"CREATE OR REPLACE TEMP TABLE wanted AS FROM {source} WHERE item IN "
        "(SELECT id FROM stored.names JOIN incoming USING (name) WHERE kind = 'item')",
        pa.table({"name": pa.array(items, pa.large_string())}),
    )
    return _ratings(db, "wanted")


def _numbered(db: Connection, kind: Any, column: pd.Series) -> np.ndarray:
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


def _ratings(db: Connection, source: str) -> pd.DataFrame:
    """Empty columns are not fetched. Categories come sorted, and all are in use."""
    present = dict(zip(DTYPES, rows(db, f"SELECT {_COUNTS} FROM {source}")[0], strict=True))
    wanted = ", ".join(f'"{name}"' for name, count in present.items() if count)
    if not wanted:
        return ratings_frame()
    table = db.sql(f"SELECT {wanted} FROM {source}").to_arrow_table()
    names = {kind: _names(db, kind) for kind in table.column_names if kind in _TEXT}
    jobs = [partial(_column, name, table[name], names.get(name)) for name in table.column_names]
    columns = parallel_calls(*jobs, rows=len(table))
    return ratings_frame(dict(zip(table.column_names, columns, strict=True)))


_COUNTS = ", ".join(f'count("{name}")' for name in DTYPES)


def _names(db: Connection, kind: str) -> pa.Table:
    names = db.sql("SELECT id, name FROM stored.names WHERE kind = ? ORDER BY name", params=[kind])
    return names.to_arrow_table()


def _column(name: str, stored: pa.ChunkedArray, known: pa.Table | None) -> Any:
    if name == "scored_at":
        return stored.cast(pa.timestamp("us", "UTC")).to_pandas()
    if known is None:
        return stored.to_numpy()
    numbers = (stored.fill_null(-1) if stored.null_count else stored).to_numpy()
    used = np.zeros(len(known) + 1, dtype=bool)
    used[numbers] = True
    known = known.filter(used[known["id"].to_numpy()])
    places = np.full(len(used), -1, dtype=np.min_scalar_type(-len(used)))
    places[known["id"].to_numpy()] = np.arange(len(known))
    return categorical(places.take(numbers), known["name"].to_pandas())
