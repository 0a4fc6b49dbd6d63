"""Which of many cells are out of line, when one in twenty would seem so by luck."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from secondpass.stats.arrays import Floats, Ints, Values, divide

FALSE_ALARMS = 0.05


def threshold(tails: int) -> float:
    """The z past which luck puts any of `tails` one-sided tests on one table in 20 (Bonferroni)."""
    return NormalDist().inv_cdf(1 - FALSE_ALARMS / max(tails, 1))


def short_of_rate(hits: Floats, n: Floats, rate: float) -> Floats:
    """How far `hits` of `n` falls under `rate`, as a z; 0 where it does not.

    This is the signed root of the likelihood ratio with half a hit added, which follows the exact
    binomial tail closely even on five papers.
    """
    held = np.minimum(hits + 0.5, n)
    return _root(_deviance(held, n, min(max(rate, 0.02), 0.98)), held < rate * n)


def short_of_others(hits: Floats, n: Floats, other_hits: Floats, others: Floats) -> Floats:
    """The same against a rate that is itself counted; infinite where there is none to count."""
    own, theirs = np.minimum(hits + 0.5, n), np.maximum(other_hits - 0.5, 0)
    both = divide(own + theirs, n + others)
    deviance = _deviance(own, n, both) + _deviance(theirs, others, both)
    return np.where(others > 0, _root(deviance, own * others < theirs * n), np.inf)


def leaning(tables: Ints, values: Values) -> Floats:
    """How far the second side's scores lean to one side of the first's, as a z.

    Σd / √Σd² needs no variance estimate, so three equal differences do not look certain.
    """
    apart = -np.subtract.outer(values, values)
    total, squares = np.tensordot(tables, apart, 2), np.tensordot(tables, apart**2, 2)
    return np.nan_to_num(divide(total, np.sqrt(squares)))


def _deviance(hits: Floats, n: Floats, rate: ArrayLike) -> Floats:
    seen = np.stack([hits, n - hits])
    due = np.stack([n * np.asarray(rate), n * (1 - np.asarray(rate))])
    ratio = np.where(seen > 0, divide(seen, due), 1.0)
    deviance: Floats = 2 * (seen * np.log(ratio)).sum(axis=0)
    return deviance


def _root(deviance: Floats, short: np.ndarray) -> Floats:
    return np.where(short, np.sqrt(np.maximum(np.nan_to_num(deviance), 0)), 0.0)
