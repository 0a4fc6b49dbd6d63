"""Frames of rejects, all with the same columns and types."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from secondpass.ratings import REJECT_COLUMNS, Reject

_DTYPES = dict.fromkeys(REJECT_COLUMNS, "str") | dict.fromkeys(("row", "pass", "version"), "Int64")
_NONE = pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in _DTYPES.items()})


def rejects_frame(columns: Mapping[str, Any] | pd.DataFrame | None = None) -> pd.DataFrame:
    """`columns` under `REJECT_COLUMNS`. The parts of the key that are left out are missing."""
    if columns is None:
        return _NONE.copy(deep=False)
    given = pd.DataFrame(columns).reset_index(drop=True)
    return given.reindex(columns=REJECT_COLUMNS).astype(_DTYPES)


def listed(rejects: Sequence[Reject]) -> pd.DataFrame:
    return rejects_frame(pd.DataFrame(map(asdict, rejects)) if rejects else None)


def joined(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Frames of rejects as one, in the order of their files and rows."""
    if not any(map(len, frames)):
        return rejects_frame()
    whole = pd.concat([rejects_frame(), *frames], ignore_index=True)
    order = pd.DataFrame({"file": whole["file"].factorize()[0], "row": whole["row"]})
    return whole.loc[order.sort_values(["file", "row"]).index].reset_index(drop=True)


def messages(rejects: pd.DataFrame, *, most: int = 20) -> str:
    """A line for each reject, cut short with a count."""
    shown = rejects.head(most).fillna({"row": 0})[REJECT_COLUMNS[:6]]
    lines = [str(Reject(*fields)) for fields in shown.itertuples(index=False)]
    more = [f"... and {len(rejects) - most:,} more."] if len(rejects) > most else []
    return "\n".join(dict.fromkeys(lines + more))
