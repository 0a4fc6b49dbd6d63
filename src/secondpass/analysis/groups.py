"""Agreement within groups of items, such as the clips of each generator."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

from secondpass.analysis import figures
from secondpass.analysis.categories import resampling
from secondpass.analysis.compared import Comparison, places_in
from secondpass.analysis.results import GroupResult
from secondpass.protocol.model import Protocol
from secondpass.stats.arrays import Ints

MOST_GROUPS = 200
BLANK = "(blank)"


def columns_of(by: str, items: pd.DataFrame) -> list[str]:
    """The columns that `by` names: `task+model` crosses two."""
    return [by] if by in items else [part.strip() for part in by.split("+")]


def grouping(by: str, items: pd.DataFrame, names: pd.Index) -> tuple[Ints, list[str]]:
    """The group of each of the items in `names`, and the groups' names in order."""
    # The place -1 takes the blank row at the end.
    cells = items[columns_of(by, items)].astype("str").reset_index(drop=True)
    cells = cells.reindex(range(len(items) + 1)).fillna("").replace("", BLANK)
    crossed = reduce(lambda one, other: one + " / " + other, (each for _, each in cells.items()))
    groups, labels = pd.factorize(
        crossed.take(places_in(items["item"].astype("str"), names)), sort=True
    )
    return groups, list(labels)


def group_results(
    protocol: Protocol, comparison: Comparison, by: str, groups: Ints, labels: list[str]
) -> Iterator[GroupResult]:
    for category, marks in comparison.marks.items():
        # Resampling is seeded by category alone, so that renaming a group changes nothing.
        how = resampling(protocol, "group", category)
        items = marks.paired.items[marks.paired.starts]
        barred = items[~comparison.safe(items, groups[items])]
        marks = marks.paired if comparison.secret.any() else marks
        marks = marks.where(~np.isin(marks.items, barred))
        order = np.argsort(groups[marks.items], kind="stable")
        edges = np.searchsorted(groups[marks.items][order], np.arange(1, len(labels)))
        for label, rows in zip(labels, np.split(order, edges), strict=False):
            own = marks.where(rows)
            if own.paired.n:
                own = replace(own, units=np.repeat(np.arange(own.n), own.sizes))
                found = figures.coefficients(own, how)
                fields = figures.summary(own, found, protocol.targets_of(category))
                yield GroupResult(column=by, group=label, category=category, **fields)
