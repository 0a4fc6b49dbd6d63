"""Whether a scorer could tell a check paper from a response by its id or its columns."""

import re
from collections.abc import Iterator, Sequence

import pandas as pd

from secondpass.errors import some_of

_TELLING = re.compile(r"check|chk|seed|valid|gold|key|calib|anchor", re.IGNORECASE)


def telling_ids(checks: Sequence[str], responses: pd.Series) -> list[str]:
    """The check papers whose ids have a form, a length or a word that no response's has."""
    if not checks or responses.empty:
        return []
    ids = responses.astype("str")
    forms, lengths = set(ids.str.replace(r"[0-9]+", "#", regex=True).unique()), ids.str.len()
    # Random ids each have a form of their own, and then a new form tells nothing.
    regular = 2 * len(forms) <= len(ids)
    slack = int(lengths.min() < lengths.max())
    usual = range(lengths.min() - slack, lengths.max() + slack + 1)
    worded = ids.str.contains(_TELLING.pattern, case=False).any()
    return [
        check
        for check in checks
        if (regular and re.sub(r"[0-9]+", "#", check) not in forms)
        or (len(check) not in usual and (regular or not slack))
        or (not worded and _TELLING.search(check))
    ]


def blank_columns(checks: Sequence[str], items: pd.DataFrame) -> Iterator[str]:
    """A note if check papers lack what every response has in items.csv, such as its text."""
    keyed = items["item"].isin(checks)
    filled = items.drop(columns="item").ne("")
    usual = filled.columns[filled[~keyed].all() & (not keyed.all())]
    whole = set(items["item"][keyed & filled[usual].all(axis=1)])
    if len(usual) and (bare := [check for check in checks if check not in whole]):
        yield (
            f"items.csv gives every response its {some_of(usual)}, but not the check papers "
            f"{some_of(bare, 3)}. Add their rows, or they will stand out wherever that is shown."
        )
