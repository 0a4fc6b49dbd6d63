"""Groups of items, by the columns of items.csv."""

from functools import reduce

import pandas as pd

from secondpass.ratings import positions
from secondpass.stats.arrays import Ints

MAX_GROUPS = 200
BLANK = "(blank)"


def group_columns(by: str, items: pd.DataFrame) -> list[str]:
    """The columns that `by` names: `task+model` crosses two."""
    return [by] if by in items else [part.strip() for part in by.split("+")]


def group_items(by: str, items: pd.DataFrame, names: pd.Index) -> tuple[Ints, list[str]]:
    """The group of each of the items in `names`, and the groups' names in order."""
    cells = items[group_columns(by, items)].astype("str").reset_index(drop=True)
    # An item that is not listed has the position -1, which takes a blank row added at the end.
    cells = cells.reindex(range(len(items) + 1)).fillna("").replace("", BLANK)
    columns = [column for _, column in cells.items()]
    crossed = reduce(lambda left, right: left + " / " + right, columns)
    groups, labels = pd.factorize(crossed.take(positions(names, items["item"])), sort=True)
    return groups, list(labels)
