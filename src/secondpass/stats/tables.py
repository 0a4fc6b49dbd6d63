"""Count tables of two sets of scores, and what can be read from them without resampling.

A table has a row for each of the first side's levels and a column for each of the second's.
Functions that take `tables` take any number at once, in an array of shape (..., q, q).
"""

from fractions import Fraction
from math import lcm

import numpy as np
from numpy.typing import ArrayLike

from secondpass.stats.arrays import Floats, Ints, Values, Weights, divide
from secondpass.stats.disagreement import distances


def level_index(scores: ArrayLike, values: Values) -> Ints:
    """The position on the scale of each score, all of which must be on it."""
    return np.searchsorted(np.asarray(values, dtype=float), np.asarray(scores))


def count_table(first: ArrayLike, second: ArrayLike, levels: int) -> Ints:
    """The (levels, levels) table of two aligned arrays of level indices."""
    table: Ints = count_tables(first, second, levels, groups=0, size=1)[0]
    return table


def count_tables(
    first: ArrayLike, second: ArrayLike, levels: int, *, groups: ArrayLike, size: int
) -> Ints:
    """A table for each of `size` groups, (size, levels, levels); `groups` indexes them."""
    rows = np.asarray(groups, dtype=np.intp) * levels + np.asarray(first, dtype=np.intp)
    cells = rows * levels + np.asarray(second, dtype=np.intp)
    return np.bincount(cells, minlength=size * levels**2).reshape(size, levels, levels)


def agreeing(tables: Ints, *, within: int = 0) -> Ints:
    """How many pairs are at most `within` levels apart: 0 for exact, 1 for adjacent."""
    places = np.arange(tables.shape[-1])
    hits: Ints = tables[..., np.abs(places[:, None] - places) <= within].sum(axis=-1)
    return hits


def mean_abs_diff(tables: Ints, values: Values) -> Floats:
    """The mean distance between the two scores, in the scale's units; NaN for an empty table."""
    return _mean(tables, np.abs(np.subtract.outer(values, values)))


def bias(tables: Ints, values: Values) -> Floats:
    """The mean of the second score less the first; NaN for an empty table."""
    return _mean(tables, -np.subtract.outer(values, values))


def kappas(tables: Ints | Floats, values: Values, *, weights: Weights = "quadratic") -> Floats:
    """Kappa of each table, NaN where it is not estimable. Exact enough to hold against a target."""
    apart = _whole_distances(values, weights).astype(float)
    counts = np.asarray(tables, dtype=float)
    expected = ((counts.sum(axis=-1) @ apart) * counts.sum(axis=-2)).sum(axis=-1)
    observed = counts.sum(axis=(-2, -1)) * np.tensordot(counts, apart, 2)
    # One item gives no kappa; a table of probabilities also adds up to 1, and does.
    lone = np.issubdtype(tables.dtype, np.integer) & (counts.sum(axis=(-2, -1)) == 1)
    return divide(expected - observed, expected * ~lone)


def exact_kappa(table: Ints, values: Values, *, weights: Weights = "quadratic") -> Fraction | None:
    """Kappa of one table as a ratio of whole numbers, with `values` read as their decimal text."""
    used = np.flatnonzero(table.sum(axis=0) + table.sum(axis=1))
    counts = table[np.ix_(used, used)].astype(object)
    apart = _whole_distances(np.asarray(values)[used], weights)
    expected = counts.sum(axis=1) @ apart @ counts.sum(axis=0) if table.sum() > 1 else 0
    return 1 - Fraction(counts.sum() * (counts * apart).sum(), expected) if expected else None


def _mean(tables: Ints, amounts: Floats) -> Floats:
    return divide(np.tensordot(tables, amounts, 2), tables.sum(axis=(-2, -1)))


def _whole_distances(values: Values, weights: Weights) -> np.ndarray:
    """Distances between levels as Python integers, in the scale's finest decimal step."""
    if weights == "unweighted":
        return distances(values, weights).astype(int).astype(object)
    exact = [Fraction(repr(float(value))) for value in values]
    unit = lcm(*(value.denominator for value in exact))
    whole = np.array([int(value * unit) for value in exact], dtype=object)
    apart: np.ndarray = np.abs(np.subtract.outer(whole, whole)) ** (1 if weights == "linear" else 2)
    return apart


def nearest_level(scores: Floats, values: Values) -> Ints:
    """The index of the level nearest to each score; a score halfway goes up."""
    levels = np.asarray(values, dtype=float)
    return np.searchsorted((levels[1:] + levels[:-1]) / 2, scores, side="right")
