"""Quadratic-weighted kappa from moments: for continuous scores and for paired differences."""

import numpy as np
from numpy.typing import ArrayLike

from secondpass.stats.arrays import Floats, Values, divide, gap
from secondpass.stats.disagreement import Disagreement
from secondpass.stats.draws import DEFAULT, Resampling
from secondpass.stats.estimate import NO_PAIRS, NO_VARIANCE, Estimate, from_draws
from secondpass.stats.resample import Drawn, resample_items


def quadratic(drawn: Drawn, a: Floats, b: Floats) -> Disagreement:
    """Squared differences between two columns of `drawn.columns`, where both have a score."""
    both = ~np.isnan(a + b)
    # Sums of squares keep their digits when taken about a score that occurs.
    origin = np.quantile(np.r_[a[both], b[both]], 0.5, method="lower") if both.any() else 0
    a, b = np.where(both, a - origin, 0), np.where(both, b - origin, 0)
    terms = np.column_stack([both, a, b, a * a + b * b, (a - b) ** 2])
    n, sum_a, sum_b, squares, observed = drawn.sums(terms).T
    return Disagreement(observed, gap(squares, divide(2 * sum_a * sum_b, n)))


def kappa_draws(drawn: Drawn, first: int, second: int) -> Floats:
    """Weighted kappa between two columns, in the data (row 0) and each resample.

    Sums and differences of these stay paired; `from_draws` makes an estimate of the outcome.
    """
    return quadratic(drawn, drawn.columns[:, first], drawn.columns[:, second]).coefficient


def continuous_kappa(a: ArrayLike, b: ArrayLike, *, how: Resampling = DEFAULT) -> Estimate:
    """2 cov(a, b) / (var a + var b + (mean a - mean b)²), over the rows where neither is NaN."""
    rows = _complete_rows(a, b)
    drawn = resample_items(rows, how=how)
    return from_draws(kappa_draws(drawn, 0, 1), NO_VARIANCE if len(rows) else NO_PAIRS)


def kappa_difference(
    new: tuple[ArrayLike, ArrayLike],
    old: tuple[ArrayLike, ArrayLike],
    *,
    values: Values | None = None,
    how: Resampling = DEFAULT,
) -> Estimate:
    """Weighted kappa of the `new` pair of score columns less that of the `old` pair.

    Scores are numeric values, aligned by item. Only items with all four scores count.
    """
    rows = _complete_rows(*new, *old)
    drawn = resample_items(rows, values=values, how=how)
    reason = NO_VARIANCE if len(rows) else "no item has both pairs of scores"
    return from_draws(kappa_draws(drawn, 0, 1) - kappa_draws(drawn, 2, 3), reason)


def _complete_rows(*columns: ArrayLike) -> Floats:
    rows = np.column_stack([np.asarray(column, dtype=float) for column in columns])
    complete: Floats = rows[~np.isnan(rows).any(axis=1)]
    return complete
