"""Count tables of two sets of scores, and what can be read from them without resampling.

A table has a row for each of the first side's levels and a column for each of the second's.
Functions that take `tables` take any number at once, in an array of shape (..., q, q).
"""

from fractions import Fraction
from math import lcm

import numpy as np
from numpy.typing import ArrayLike, NDArray

from secondpass.stats.arrays import Floats, Ints, Values, Weights, divide
from secondpass.stats.chance_correction import level_distances


def level_index(scores: ArrayLike, values: Values) -> Ints:
    """The position on the scale of each score, all of which must be on it."""
    return np.searchsorted(np.asarray(values, dtype=float), np.asarray(scores))


def nearest_level(scores: Floats, values: Values, *, halves_up: bool = True) -> Ints:
    """The index of the level nearest to each score."""
    levels = np.asarray(values, dtype=float)
    return np.searchsorted(
        (levels[1:] + levels[:-1]) / 2, scores, side="right" if halves_up else "left"
    )


def count_table(first: ArrayLike, second: ArrayLike, n_levels: int) -> Ints:
    """The (q, q) table of two aligned arrays of level indices."""
    table: Ints = count_tables(first, second, n_levels, groups=0, size=1)[0]
    return table


def count_tables(
    first: ArrayLike, second: ArrayLike, n_levels: int, *, groups: ArrayLike, size: int
) -> Ints:
    """A table for each of `size` groups, as (size, q, q). `groups` is the group of each pair."""
    rows = np.asarray(groups, dtype=np.intp) * n_levels + np.asarray(first, dtype=np.intp)
    cells = rows * n_levels + np.asarray(second, dtype=np.intp)
    return np.bincount(cells, minlength=size * n_levels**2).reshape(size, n_levels, n_levels)


def agreeing(tables: Ints, *, within: int = 0) -> Ints:
    """How many pairs are at most `within` levels apart: 0 for exact, 1 for adjacent."""
    levels = np.arange(tables.shape[-1])
    counts: Ints = tables[..., np.abs(levels[:, None] - levels) <= within].sum(axis=-1)
    return counts


def mean_abs_diff(tables: Ints, values: Values) -> Floats:
    """The mean distance between the two scores, in the scale's units; NaN for an empty table."""
    return _mean_over_pairs(tables, np.abs(np.subtract.outer(values, values)))


def bias(tables: Ints, values: Values) -> Floats:
    """The mean of the second score minus the first; NaN for an empty table."""
    return _mean_over_pairs(tables, -np.subtract.outer(values, values))


def kappas(tables: Ints | Floats, values: Values, *, weights: Weights = "quadratic") -> Floats:
    """Cohen's kappa of each table of counts or probabilities; NaN where it is not estimable.

    Distances are whole numbers and there is a single division, so a kappa that is exactly on a
    target compares equal to it.
    """
    distances = _integer_distances(values, weights).astype(float)
    counts = np.asarray(tables, dtype=float)
    n = counts.sum(axis=(-2, -1))
    expected = ((counts.sum(axis=-1) @ distances) * counts.sum(axis=-2)).sum(axis=-1)
    observed = n * np.tensordot(counts, distances, 2)
    # One item gives no kappa. A table of probabilities also adds up to 1, and does give one.
    single_item = np.issubdtype(tables.dtype, np.integer) & (n == 1)
    return divide(expected - observed, np.where(single_item, 0, expected))


def exact_kappa(table: Ints, values: Values, *, weights: Weights = "quadratic") -> Fraction | None:
    """Cohen's kappa of one table as a fraction, or None where it is not estimable."""
    if table.sum() < 2:
        return None
    used = np.flatnonzero(table.sum(axis=0) + table.sum(axis=1))
    counts = table[np.ix_(used, used)].astype(object)  # Python integers cannot overflow.
    distances = _integer_distances(np.asarray(values)[used], weights)
    expected = counts.sum(axis=1) @ distances @ counts.sum(axis=0)
    observed = counts.sum() * (counts * distances).sum()
    return 1 - Fraction(observed, expected) if expected else None


def _mean_over_pairs(tables: Ints, cell_values: Floats) -> Floats:
    return divide(np.tensordot(tables, cell_values, 2), tables.sum(axis=(-2, -1)))


def _integer_distances(values: Values, weights: Weights) -> NDArray[np.object_]:
    """Distances between levels as Python integers, with each value read as its decimal text."""
    if weights == "unweighted":
        return level_distances(values, weights).astype(int).astype(object)
    fractions = [Fraction(repr(float(value))) for value in values]
    denominator = lcm(*(fraction.denominator for fraction in fractions))
    integers = np.array([int(fraction * denominator) for fraction in fractions], dtype=object)
    linear: NDArray[np.object_] = np.abs(np.subtract.outer(integers, integers))
    return linear if weights == "linear" else linear * linear
