"""One category's scores as arrays, with those that are compared side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from secondpass.protocol.scale import Scale
from secondpass.stats import tables
from secondpass.stats.arrays import Floats, Ints, Mask
from secondpass.stats.pooled import Pairs
from secondpass.stats.resample import Scores

_CELLS_AT_ONCE = 2**22


@dataclass(frozen=True, kw_only=True)
class CategoryScores:
    """One category's scores, with those that are compared side by side under one `unit`.

    A unit is an item or, in a retest, one rater's item. `rows` are places in the ratings frame.
    `sided` says that a unit has at most a first and a second score, in that order.
    """

    scale: Scale
    sided: bool
    rows: Ints
    units: Ints
    items: Ints
    raters: Ints
    scores: Floats

    def where(self, keep: Mask | Ints) -> "CategoryScores":
        if keep.dtype == bool and keep.all():
            return self
        names = ("rows", "units", "items", "raters", "scores")
        return replace(self, **{name: getattr(self, name)[keep] for name in names})

    def of_units(self, keep: Mask) -> "CategoryScores":
        return self if keep.all() else self.where(np.repeat(keep, self.sizes))

    @cached_property
    def starts(self) -> Ints:
        return np.flatnonzero(run_starts(self.units))

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.starts, append=len(self.units))

    @property
    def n(self) -> int:
        return len(self.starts)

    @cached_property
    def paired(self) -> "CategoryScores":
        """The units that have at least two scores."""
        return self.of_units(self.sizes > 1)

    @cached_property
    def twos(self) -> bool:
        return bool((self.sizes == 2).all())

    @property
    def values(self) -> tuple[float, ...] | None:
        return None if self.scale.continuous else self.scale.values

    @cached_property
    def levels(self) -> Ints:
        return tables.level_index(self.scores, self.scale.values).astype(np.int16)

    def totals(self, terms: Floats | Mask) -> Floats:
        """The sum of a term over each unit's scores."""
        amounts = np.asarray(terms, dtype=float)
        return amounts[::2] + amounts[1::2] if self.twos else np.add.reduceat(amounts, self.starts)

    def alike(self) -> Floats:
        """For each score, the share of its unit's other scores that equal it."""
        width = len(self.scale.values)
        cells = pd.factorize(self.units.astype(np.int64) * width + self.levels)[0]
        return (np.bincount(cells)[cells] - 1) / np.repeat(self.sizes - 1, self.sizes)

    @cached_property
    def table(self) -> Ints | Floats:
        """Pairs of scores by level. Without sides it is symmetric, and each unit adds 1 in all."""
        width = len(self.scale.values)
        if self.twos:
            table = tables.count_table(self.levels[::2], self.levels[1::2], width)
            return table if self.sided else (table + table.T) / 2
        total = np.zeros((width, width))
        for sizes, counts in self._level_counts(width):
            weighted = counts / (sizes * (sizes - 1.0))[:, None]
            total += weighted.T @ counts - np.diag(weighted.sum(axis=0))
        return total

    def _level_counts(self, width: int) -> Iterator[tuple[Ints, Floats]]:
        step = _CELLS_AT_ONCE // width
        for first in range(0, self.n, step):
            sizes = self.sizes[first : first + step]
            cells = np.repeat(np.arange(len(sizes)) * width, sizes)
            cells += self.levels[self.starts[first] :][: len(cells)]
            counts = np.bincount(cells, minlength=len(sizes) * width)
            yield sizes, counts.reshape(-1, width).astype(float)

    def as_scores(self) -> Scores:
        return Scores(
            items=self.units,
            scores=self.scores,
            raters=self.raters,
            values=self.values,
            level=self.scale.level,
        )

    def as_pairs(self) -> Pairs:
        return Pairs(
            items=self.units[::2],
            first=self.scores[::2],
            second=self.scores[1::2],
            values=self.values,
            level=self.scale.level,
        )


def run_starts(sorted_values: Ints) -> Mask:
    """Where each run of equal values starts."""
    starts = np.ones(len(sorted_values), dtype=bool)
    np.not_equal(sorted_values[1:], sorted_values[:-1], out=starts[1:])
    return starts
