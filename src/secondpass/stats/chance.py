"""Fleiss' kappa and Gwet's AC: one observed agreement, two accounts of chance."""

import numpy as np

from secondpass.stats.arrays import Floats, Weights, divide, gap, sum_by
from secondpass.stats.disagreement import Disagreement, distances, level_counts
from secondpass.stats.resample import Drawn


def fleiss_by_level(drawn: Drawn) -> list[Disagreement]:
    """For each declared level, disagreement on whether an item has that level or another.

    Pooled, these give Fleiss' kappa. Items may have any number of ratings.
    """
    assert drawn.values is not None
    width = len(drawn.values)
    sizes = sum_by(drawn.items, None, len(drawn.unit))
    item, level, count = level_counts(drawn.items, drawn_levels(drawn), width)
    size = sizes[item]
    split = drawn.tally(item, level, width, count * (size - count) / np.maximum(size**2 - size, 1))
    shares = _shares(drawn, sizes)
    expected = drawn.sums(sizes > 1)[:, None] * shares * gap(np.ones_like(shares), shares)
    return [Disagreement(*parts) for parts in zip(split.T, expected.T, strict=True)]


def gwet(drawn: Drawn, weights: Weights) -> Floats:
    """AC1 when unweighted, else AC2, in the data and each resample."""
    assert drawn.values is not None
    width, apart = len(drawn.values), distances(drawn.values, weights)
    sizes = sum_by(drawn.items, None, len(drawn.unit))
    item, level, count = level_counts(drawn.items, drawn_levels(drawn), width)
    between = np.zeros(len(sizes))
    # An item's levels are adjacent entries, so each pair of them is some lag apart.
    for lag in range(1, int(np.bincount(item).max(initial=0))):
        low = np.flatnonzero(item[lag:] == item[:-lag])
        amounts = count[low] * count[low + lag] * apart[level[low], level[low + lag]]
        between += 2 * sum_by(item[low], amounts, len(sizes))
    observed = divide(drawn.sums(between / np.maximum(sizes**2 - sizes, 1)), drawn.sums(sizes > 1))
    shares = _shares(drawn, sizes)
    chance = divide((1 - apart).sum() * (shares * (1 - shares)).sum(axis=1), width * (width - 1))
    return 1 - divide(observed, 1 - chance)


def drawn_levels(drawn: Drawn) -> np.ndarray:
    return np.searchsorted(np.asarray(drawn.values), drawn.scores)


def _shares(drawn: Drawn, sizes: Floats) -> Floats:
    """The share of each level, with every item counting equally."""
    assert drawn.values is not None
    totals = drawn.tally(
        drawn.items, drawn_levels(drawn), len(drawn.values), 1 / sizes[drawn.items]
    )
    return divide(totals, totals.sum(axis=1, keepdims=True))
