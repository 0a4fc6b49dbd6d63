"""Fleiss' kappa and Gwet's AC: one observed agreement, two accounts of chance."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from secondpass.stats.arrays import Floats, Ints, Values, Weights, clean_difference, divide, sum_by
from secondpass.stats.disagreement import Disagreement, distances, level_counts, pool
from secondpass.stats.resample import BootstrapSample


@dataclass(frozen=True)
class RatingCounts:
    """How many of each item's ratings went to each level: `count` for an `item` and a `level`.

    Items may have any number of ratings. One with a single rating counts in `shares` alone.
    """

    drawn: BootstrapSample
    values: Values
    item: Ints
    level: Ints
    count: Floats
    sizes: Floats
    n: Floats
    shares: Floats

    @classmethod
    def of(cls, drawn: BootstrapSample) -> Self:
        assert drawn.values is not None
        width, index = len(drawn.values), np.searchsorted(drawn.values, drawn.scores)
        item, level, count = level_counts(drawn.items, index, width)
        sizes = sum_by(item, count, len(drawn.unit))
        totals = drawn.tally(item, level, width, count / sizes[item])
        shares = divide(totals, totals.sum(axis=1, keepdims=True))
        return cls(drawn, drawn.values, item, level, count, sizes, drawn.sums(sizes > 1), shares)

    def fleiss_by_level(self) -> list[Disagreement]:
        """For each declared level, disagreement on whether an item has that level or another."""
        size = self.sizes[self.item]
        split = self.count * (size - self.count) / np.maximum(size**2 - size, 1)
        observed = self.drawn.tally(self.item, self.level, len(self.values), split)
        expected = (
            self.n[:, None] * self.shares * clean_difference(np.ones_like(self.shares), self.shares)
        )
        return list(map(Disagreement, observed.T, expected.T))

    def fleiss(self) -> Disagreement:
        return pool(self.fleiss_by_level())

    def agreement(self, weights: Weights) -> Floats:
        """The mean over items of the agreement between two of its ratings."""
        item, level, count, sizes = self.item, self.level, self.count, self.sizes
        apart, between = distances(self.values, weights), np.zeros(len(sizes))
        # An item's levels are adjacent entries, so each pair of them is some lag apart.
        for lag in range(1, int(np.bincount(item).max(initial=0))):
            low = np.flatnonzero(item[lag:] == item[:-lag])
            amounts = count[low] * count[low + lag] * apart[level[low], level[low + lag]]
            between += 2 * sum_by(item[low], amounts, len(sizes))
        return 1 - divide(self.drawn.sums(between / np.maximum(sizes**2 - sizes, 1)), self.n)

    def gwet(self, weights: Weights) -> Floats:
        """AC1 when unweighted, else AC2."""
        width, spread = len(self.values), (self.shares * (1 - self.shares)).sum(axis=1)
        chance = divide((1 - distances(self.values, weights)).sum() * spread, width * (width - 1))
        return divide(self.agreement(weights) - chance, 1 - chance)
