"""Quadratic-weighted kappa from moments: for continuous scores and for paired differences."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from secondpass.stats.arrays import Floats, Values, clean_difference, divide, middle
from secondpass.stats.bootstrap import DEFAULT, Bootstrap
from secondpass.stats.disagreement import Disagreement
from secondpass.stats.estimate import Estimate, coefficient
from secondpass.stats.resample import BootstrapSample, resample_items


def quadratic(drawn: BootstrapSample, a: Floats, b: Floats) -> Disagreement:
    """Squared differences between two columns of `drawn.columns`, where both have a score."""
    both = ~np.isnan(a + b)
    origin = middle(np.concatenate([a[both], b[both]]))
    a, b = np.where(both, a - origin, 0), np.where(both, b - origin, 0)
    return from_moments(drawn.sums(np.column_stack([both, *moment_terms(a, b)])).T)


def moment_terms(a: Floats, b: Floats) -> list[Floats]:
    return [a, b, a * a + b * b, (a - b) ** 2]


def from_moments(sums: Iterable[Floats]) -> Disagreement:
    """From the number of items and the sum of each of the `moment_terms`."""
    n, sum_a, sum_b, squares, observed = sums
    return Disagreement(observed, clean_difference(squares, divide(2 * sum_a * sum_b, n)))


def kappa_draws(drawn: BootstrapSample, first: int, second: int) -> Floats:
    """Weighted kappa between two columns, in the data (row 0) and each resample.

    Sums and differences of these stay paired; `from_draws` makes an estimate of the outcome.
    """
    return quadratic(drawn, drawn.columns[:, first], drawn.columns[:, second]).coefficient


def continuous_kappa(a: ArrayLike, b: ArrayLike, *, bootstrap: Bootstrap = DEFAULT) -> Estimate:
    """2 cov(a, b) / (var a + var b + (mean a - mean b)²), over the rows where neither is NaN."""
    rows = _complete_rows(a, b)
    drawn = resample_items(rows, bootstrap=bootstrap)
    return coefficient(kappa_draws(drawn, 0, 1), len(rows))


def kappa_difference(
    new: tuple[ArrayLike, ArrayLike],
    old: tuple[ArrayLike, ArrayLike],
    *,
    values: Values | None = None,
    bootstrap: Bootstrap = DEFAULT,
) -> Estimate:
    """Weighted kappa of the `new` pair of score columns less that of the `old` pair.

    Scores are numeric values, aligned by item. Only items with all four scores count.
    """
    rows = _complete_rows(*new, *old)
    drawn = resample_items(rows, values=values, bootstrap=bootstrap)
    if len(rows) < 2:
        return Estimate(None, reason="fewer than two items have both pairs of scores")
    return coefficient(kappa_draws(drawn, 0, 1) - kappa_draws(drawn, 2, 3), len(rows))


def _complete_rows(*columns: ArrayLike) -> Floats:
    rows = np.column_stack([np.asarray(column, dtype=float) for column in columns])
    complete: Floats = rows[~np.isnan(rows).any(axis=1)]
    return complete
