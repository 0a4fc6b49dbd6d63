"""z statistics for screening many scorers at once, and a threshold that allows for how many."""

import numpy as np
from numpy.typing import ArrayLike

from secondpass.stats.arrays import Floats, Ints, Mask, Values, divide
from secondpass.stats.estimate import critical_z

FAMILYWISE_ERROR_RATE = 0.05


def threshold(n_tests: int) -> float:
    """The Bonferroni critical z for `n_tests` one-sided tests."""
    return critical_z(FAMILYWISE_ERROR_RATE / max(n_tests, 1))


def short_of_rate(hits: Floats, n: Floats, rate: float) -> Floats:
    """How far `hits` of `n` falls under `rate`, as a z; 0 where it does not.

    This is the signed root of the likelihood ratio statistic, with half a hit as a continuity
    correction. It follows the exact binomial tail closely even on five papers.
    """
    corrected = np.minimum(hits + 0.5, n)
    deviance = _binomial_deviance(corrected, n, min(max(rate, 0.02), 0.98))
    return _one_sided_z(deviance, is_short=corrected < rate * n)


def short_of_others(hits: Floats, n: Floats, other_hits: Floats, other_n: Floats) -> Floats:
    """The two-sample form of `short_of_rate`; infinite where there are no others to compare."""
    corrected, other_corrected = np.minimum(hits + 0.5, n), np.maximum(other_hits - 0.5, 0)
    common_rate = divide(corrected + other_corrected, n + other_n)
    deviance = _binomial_deviance(corrected, n, common_rate)
    deviance = deviance + _binomial_deviance(other_corrected, other_n, common_rate)
    z = _one_sided_z(deviance, is_short=corrected * other_n < other_corrected * n)
    return np.where(other_n > 0, z, np.inf)


def leniency_z(tables: Ints, values: Values) -> Floats:
    """How much more lenient the second side of each count table is than the first, as a z.

    Σd / √Σd² over the differences d is the normal approximation to a sign-flip test. It needs no
    variance estimate, so three equal differences do not look certain.
    """
    differences = -np.subtract.outer(values, values)
    total, squares = np.tensordot(tables, differences, 2), np.tensordot(tables, differences**2, 2)
    return np.nan_to_num(divide(total, np.sqrt(squares)))


def _binomial_deviance(hits: Floats, n: Floats, rate: ArrayLike) -> Floats:
    """2 Σ observed log(observed / expected), over hits and misses."""
    observed = np.stack([hits, n - hits])
    expected = np.stack([n * np.asarray(rate), n * (1 - np.asarray(rate))])
    ratio = np.where(observed > 0, divide(observed, expected), 1.0)
    deviance: Floats = 2 * (observed * np.log(ratio)).sum(axis=0)
    return deviance


def _one_sided_z(deviance: Floats, *, is_short: Mask) -> Floats:
    return np.where(is_short, np.sqrt(np.maximum(np.nan_to_num(deviance), 0)), 0.0)
