"""What a database of format 1 holds, read for its migration."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from secondpass.ratings import DTYPES, REJECT_COLUMNS, Receipt, ratings_frame
from secondpass.store.database import DatabaseError, read_only, rows
from secondpass.store.scores import load_columns

_ITEM_STATE = ("split", "dropped", "sealed")


@dataclass(frozen=True)
class Format1:
    """`entries` is how much of the log it reflects. The scores and rejects say their `entry`."""

    entries: int
    receipts: dict[int, Receipt]
    scores: pd.DataFrame
    rejects: pd.DataFrame
    items: pd.DataFrame

    @cached_property
    def raters(self) -> set[str]:
        return set(self.scores["rater"].cat.categories)

    def scores_of(self, entry: int) -> pd.DataFrame:
        return self.scores[self.scores["entry"] == entry].drop(columns="entry")

    def scores_until(self, entry: int) -> pd.DataFrame:
        return self.scores[self.scores["entry"] <= entry]

    def rejects_of(self, entry: int) -> pd.DataFrame:
        return self.rejects[self.rejects["entry"] == entry].drop(columns="entry")


def read_format_1(path: Path) -> Format1 | None:
    """None if the file turns out to be damaged."""
    try:
        with read_only(path) as db:
            names = [*(name for name in DTYPES if name != "date_only"), "entry"]
            columns = load_columns(db, "stored.scores", names)
            files = rows(db, "FROM stored.files")
            rejects = db.sql("FROM stored.rejects").df()
            items = db.sql("FROM stored.items").df()
            entries = rows(db, "SELECT count(*) FROM stored.log")[0][0]
    except DatabaseError:
        return None
    scores = ratings_frame(columns)
    # Format 1 kept a date with no time as a microsecond past noon.
    times = scores["scored_at"]
    date_only = (times.dt.microsecond == 1) & (times.dt.second == 0)
    times = times.mask(date_only, times.dt.floor("s"))
    own_names = {f"{name}_column": name for name in _ITEM_STATE}
    return Format1(
        entries=entries,
        receipts={
            entry: Receipt(file, read, accepted, duplicate, rejected, tuple(notes))
            for entry, file, _, read, accepted, duplicate, rejected, notes in files
        },
        scores=scores.assign(scored_at=times, date_only=date_only, entry=columns.get("entry", 0)),
        rejects=rejects[[*REJECT_COLUMNS, "entry"]],
        items=items.drop(columns=list(_ITEM_STATE)).rename(columns=own_names).astype("str"),
    )
