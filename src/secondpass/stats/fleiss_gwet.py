"""Fleiss' kappa and Gwet's AC, which share their observed agreement and differ on chance."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from secondpass.stats.arrays import Floats, Ints, Values, Weights, clean_difference, divide, sum_by
from secondpass.stats.chance_correction import (
    DisagreementSums,
    add_disagreements,
    count_by_item_and_level,
    level_distances,
)
from secondpass.stats.resample import BootstrapSample


@dataclass(frozen=True)
class RatingCounts:
    """The items-by-levels table, with an `item`, a `level` and a `count` for each non-empty cell.

    Items may have any number of ratings. One with a single rating counts in `shares` alone.
    """

    sample: BootstrapSample
    values: Values
    item: Ints
    level: Ints
    count: Floats
    item_sizes: Floats
    n: Floats
    """The number of items with two or more ratings, in the data (row 0) and each resample."""
    shares: Floats
    """Each level's mean share of an item's ratings, in the data (row 0) and each resample."""

    @classmethod
    def from_sample(cls, sample: BootstrapSample) -> Self:
        assert sample.values is not None
        n_levels, levels = len(sample.values), np.searchsorted(sample.values, sample.scores)
        item, level, count = count_by_item_and_level(sample.items, levels, n_levels)
        item_sizes = sum_by(item, count, sample.n_rows)
        n = sample.sums(item_sizes > 1)
        totals = sample.tally(item, level, n_levels, count / item_sizes[item])
        shares = divide(totals, totals.sum(axis=1, keepdims=True))
        return cls(sample, sample.values, item, level, count, item_sizes, n, shares)

    def agreement(self, weights: Weights) -> Floats:
        """Observed agreement p_a: the mean over items of the agreement between two ratings."""
        item, level, count, sizes = self.item, self.level, self.count, self.item_sizes
        distances = level_distances(self.values, weights)
        by_item = np.zeros(len(sizes))
        # An item's cells are consecutive, so stepping through the lags visits each pair once.
        for lag in range(1, int(np.bincount(item).max(initial=0))):
            low = np.flatnonzero(item[lag:] == item[:-lag])
            high = low + lag
            disagreement = count[low] * count[high] * distances[level[low], level[high]]
            by_item += 2 * sum_by(item[low], disagreement, len(sizes))
        return 1 - divide(self.sample.sums(by_item / np.maximum(sizes**2 - sizes, 1)), self.n)

    def fleiss(self) -> DisagreementSums:
        """How often do two raters of an item choose the same level, beyond chance?

        (p_a - p_e) / (1 - p_e), with p_e = Σ π² for level shares π. From -1 to 1.
        Source: Fleiss (1971).
        """
        return add_disagreements(self.fleiss_by_level())

    def fleiss_by_level(self) -> list[DisagreementSums]:
        """Fleiss' kappa of each declared level against all the others."""
        size = self.item_sizes[self.item]
        split_pairs = self.count * (size - self.count) / np.maximum(size**2 - size, 1)
        observed = self.sample.tally(self.item, self.level, len(self.values), split_pairs)
        other_shares = clean_difference(np.ones_like(self.shares), self.shares)
        expected = self.n[:, None] * self.shares * other_shares
        return list(map(DisagreementSums, observed.T, expected.T))

    def gwet(self, weights: Weights) -> Floats:
        """How well do raters agree when one level dominates? AC1 if unweighted, else AC2.

        (p_a - p_e) / (1 - p_e), with p_e = Σw / (q (q - 1)) Σ π (1 - π) for q levels with shares π
        and agreement weights w. At most 1. Source: Gwet (2008).
        """
        q = len(self.values)
        total_weight = (1 - level_distances(self.values, weights)).sum()
        chance = divide(total_weight * (self.shares * (1 - self.shares)).sum(axis=1), q * (q - 1))
        return divide(self.agreement(weights) - chance, 1 - chance)
