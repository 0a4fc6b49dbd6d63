"""Agreement within groups of items, such as the clips of each generator."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from secondpass.agreement import coefficients as figures
from secondpass.agreement.comparison import Comparison
from secondpass.agreement.results import GroupResult
from secondpass.protocol.model import Protocol
from secondpass.stats.arrays import Ints


def group_results(
    protocol: Protocol, comparison: Comparison, by: str, groups: Ints, labels: list[str]
) -> Iterator[GroupResult]:
    for category, marks in comparison.scores.items():
        # Resampling is seeded by category alone, so that renaming a group changes nothing.
        bootstrap = protocol.bootstrap("group", category)
        items = marks.paired.items[marks.paired.starts]
        barred = items[~comparison.safe(items, groups[items])]
        marks = marks.paired if comparison.hidden.any() else marks
        marks = marks.where(~np.isin(marks.items, barred))
        order = np.argsort(groups[marks.items], kind="stable")
        edges = np.searchsorted(groups[marks.items][order], np.arange(1, len(labels)))
        for label, rows in zip(labels, np.split(order, edges), strict=False):
            own = marks.where(rows)
            if own.paired.n:
                own = replace(own, units=np.repeat(np.arange(own.n), own.sizes))
                found = figures.coefficients(own, bootstrap)
                fields = figures.summary(own, found, protocol.targets_of(category))
                yield GroupResult(column=by, group=label, category=category, **fields)
