"""Slopes among independent observations, with errors that allow for unequal variances."""

from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from secondpass.stats.arrays import Floats, divide
from secondpass.stats.estimate import TAIL, Estimate


@lru_cache(maxsize=4096)
def t_quantile(tail: float, freedom: float) -> float:
    """Student's t with `tail` above it, by the Cornish-Fisher series. Good from about 10 d.f."""
    z = NormalDist().inv_cdf(1 - tail)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    return z + sum(term / freedom ** (power + 1) for power, term in enumerate(terms))


@dataclass(frozen=True)
class Slopes:
    """A row for each predictor and a column for each outcome; NaN where there is no slope."""

    value: Floats
    error: Floats
    freedom: int

    def over(self, span: float, predictor: int, outcome: int) -> Estimate:
        """The change in an outcome over `span` units of a predictor."""
        value = span * float(self.value[predictor, outcome])
        reach = span * float(self.error[predictor, outcome]) * t_quantile(TAIL, self.freedom)
        return Estimate(value, value - reach, value + reach)


def fit_slopes(predictors: Floats, outcomes: Floats) -> list[Slopes]:
    """Least squares of each outcome on all the predictors and an intercept, for several fits.

    Both are (fits, variables, observations). An observation with a missing outcome (NaN) is left
    out, and a missing predictor takes its mean. One that never varies, or that the others
    determine, has no slope. The error is the larger of the classical one and HC3 (MacKinnon and
    White): HC3 alone is too small where an outcome is nearly always zero.
    """
    unused = np.asarray(np.isnan(outcomes).any(axis=1, keepdims=True))
    x, y = _centred(predictors, np.isnan(predictors) | unused), _centred(outcomes, unused)
    n = np.maximum((~unused).sum(axis=2, keepdims=True), 1)
    products = x @ x.mT
    length = np.sqrt(np.einsum("fii->fi", products))
    unit = np.nan_to_num(divide(1, length * (length > 1e-9)))
    units = unit[:, :, None] * unit[:, None]
    inverse = np.linalg.pinv(products * units, rcond=1e-10, hermitian=True) * units
    own = np.einsum("fij,fji->fi", inverse, products)[:, :, None]
    influence = inverse @ x
    value = influence @ y.mT
    squares = (y - value.mT @ x) ** 2
    freedom = np.maximum(n - 1 - own.sum(axis=1, keepdims=True).round(), 1)
    leverage = np.minimum(np.einsum("fij,fij->fj", influence, x)[:, None] + 1 / n, 0.99)
    robust = influence**2 @ (squares / (1 - leverage) ** 2).mT
    classical = np.einsum("fii,fk->fik", inverse, squares.sum(axis=2)) / freedom
    # The floor keeps rounding error in an outcome that never varies from passing for a slope.
    error = np.sqrt(np.maximum(np.maximum(robust, classical), 1e-18))
    value = np.where(own > 1 - 1e-6, value, np.nan)
    return list(map(Slopes, value, error, freedom.ravel().astype(int).tolist()))


def _centred(values: Floats, missing: np.ndarray) -> Floats:
    """Each row less its mean, and 0 where it is missing."""
    found = np.where(missing, 0, values)
    known = values.shape[-1] - np.count_nonzero(missing, axis=-1, keepdims=True)
    found -= found.sum(axis=-1, keepdims=True) / np.maximum(known, 1)
    np.copyto(found, 0, where=missing)
    return found


def clustered_share(hits: Floats, *clusterings: np.ndarray) -> tuple[float, float]:
    """How many independent hits and trials `hits` (0 or 1) are worth, for a Wilson interval.

    Each clustering numbers the observations that share something, such as a paper or a scorer.
    The variance is the sum of the clusterings' less the unclustered one (Cameron, Gelbach and
    Miller), and never less than any of them.
    """
    n, mean = len(hits), float(hits.mean())
    plain = n * mean * (1 - mean)
    variances = []
    for clusters in clusterings:
        count = int(np.count_nonzero(np.bincount(clusters)))
        totals = np.bincount(clusters, hits - mean)
        variances.append(max(float(totals @ totals) * count / max(count - 1, 1), plain))
    if not plain:
        worth = float(np.count_nonzero(np.bincount(clusterings[0])))
    else:
        worth = n * plain / (sum(variances) - (len(variances) - 1) * plain)
    return mean * worth, worth
