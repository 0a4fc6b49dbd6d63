"""The one shape that ratings have in memory, from the readers to the statistics.

Text is categorical throughout, so that millions of rows are small and are handled as integers.

| Column | Holds |
|---|---|
| item, rater, category | ids |
| pass, version | from 1; `version` is that of the anchors |
| score | a number, or a label's position from 1; missing where there is a `code` |
| code | one of the rubric's codes, or `FAILED` where a machine gave no score |
| scored_at | in UTC, where known |
| note | the scorer's remark |
| role | why a live-window score was asked for, where the file says so |
| noprefill | the link showed that automated defaults were switched off |
| link | a short digest of the share link that carried the score |
| file, row | where it was read |
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

KEY = ["item", "rater", "category", "pass", "version"]
FAILED = "failed"
UNNAMED = "rater"
"""The rater of a retest whose files name none."""

DTYPES: dict[str, Any] = {
    "item": "category",
    "rater": "category",
    "category": "category",
    "pass": "int16",
    "version": "int16",
    "score": "float64",
    "code": "category",
    "scored_at": "datetime64[us, UTC]",
    "note": "category",
    "role": "category",
    "noprefill": "bool",
    "link": "category",
    "file": "category",
    "row": "int32",
}
_DEFAULTS: dict[str, Any] = {
    "rater": UNNAMED,
    "pass": 1,
    "version": 1,
    "noprefill": False,
    "row": 0,
}


def ratings_frame(columns: Mapping[str, Any] | pd.DataFrame | None = None) -> pd.DataFrame:
    """Trusted columns as a ratings frame, with defaults for those left out. It checks nothing."""
    given = pd.DataFrame(columns, copy=False).reset_index(drop=True)
    filled = {
        name: _typed(given[name], dtype)
        if name in given
        else _typed(pd.Series([_DEFAULTS.get(name)]), dtype).array.repeat(len(given))
        for name, dtype in DTYPES.items()
    }
    return pd.DataFrame(filled, copy=False)


def _typed(column: pd.Series, dtype: Any) -> pd.Series:
    typed: pd.Series = column.astype(dtype)
    if dtype == "category" and typed.cat.categories.dtype != "str":
        names = pd.CategoricalDtype(typed.cat.categories.astype("str"))
        return pd.Series(pd.Categorical.from_codes(typed.cat.codes, dtype=names), typed.index)
    return typed


def stack(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Ratings frames end to end, their text still categorical."""
    if len(frames) <= 1:
        return frames[0] if frames else ratings_frame()
    parts = {name: [frame[name] for frame in frames] for name in DTYPES}
    return ratings_frame(
        {
            name: union_categoricals(parts[name])
            if dtype == "category"
            else pd.concat(parts[name], ignore_index=True)
            for name, dtype in DTYPES.items()
        }
    )


def categorical(codes: np.ndarray, distinct: Any) -> "pd.Categorical[str]":
    """The texts `distinct[codes]`, where the caller knows that no text repeats."""
    # The public constructor would make a Python string of each text to see that they are distinct.
    texts = pd.Index(distinct, dtype="str").rename(None)
    dtype = pd.CategoricalDtype._from_fastpath(texts, False)  # type: ignore[attr-defined]
    return cast(
        "pd.Categorical[str]", pd.Categorical.from_codes(codes, dtype=dtype, validate=False)
    )


def ids(column: pd.Series) -> np.ndarray:
    """A categorical column's integer codes, wide enough to multiply."""
    return column.cat.codes.to_numpy().astype(np.int64)


@dataclass(frozen=True)
class Reject:
    """Something that was read and not stored. `value` never holds a valid score or a whole link."""

    file: str
    row: int | None
    column: str
    value: str
    problem: str
    remedy: str

    def __str__(self) -> str:
        place = self.file + (f" row {self.row}" if self.row else "")
        return f"{place}{', ' + self.column if self.column else ''}: {self.problem} {self.remedy}"


REJECT_COLUMNS = ["file", "row", "column", "value", "problem", "remedy", *KEY]
"""A frame of rejects: `Reject`'s fields, then as much of the rating's key as could be read."""


NOON = pd.Timedelta(hours=12, microseconds=1)
"""The local time at which a bare date is kept; its odd microsecond tells it from a real time."""


def date_only(scored_at: pd.Series) -> pd.Series:
    """Whether each time was given as a bare date."""
    bare: pd.Series = (scored_at.dt.microsecond == 1) & (scored_at.dt.second == 0)
    return bare
