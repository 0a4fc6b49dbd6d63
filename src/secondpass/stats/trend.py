"""Slopes among independent observations, with errors that allow for unequal variances."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from secondpass.stats.arrays import Floats, divide
from secondpass.stats.estimate import TAIL, Estimate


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

    @property
    def t(self) -> Floats:
        return divide(self.value, self.error)

    def over(self, span: float, predictor: int, outcome: int) -> Estimate:
        """The change in an outcome over `span` units of a predictor."""
        value = span * float(self.value[predictor, outcome])
        reach = span * float(self.error[predictor, outcome]) * t_quantile(TAIL, self.freedom)
        return Estimate(value, value - reach, value + reach)


def fit_slopes(predictors: Floats, outcomes: Floats) -> Slopes:
    """Least squares of each row of `outcomes` on all rows of `predictors`, and an intercept.

    A missing predictor (NaN) takes its mean. One that never varies, or that the others determine,
    has no slope. The error is the larger of the classical one and HC3 (MacKinnon and White):
    HC3 alone is too small where an outcome is nearly always zero.
    """
    known = ~np.isnan(predictors)
    x = np.where(known, predictors, 0)
    x = (x - x.sum(axis=1, keepdims=True) / np.maximum(known.sum(axis=1), 1)[:, None]) * known
    y, n = outcomes - outcomes.mean(axis=1, keepdims=True), outcomes.shape[1]
    products = x @ x.T
    length = np.sqrt(np.diag(products))
    units = np.outer(*[np.nan_to_num(divide(1, length * (length > 1e-9)))] * 2)
    inverse = np.linalg.pinv(products * units, rcond=1e-10, hermitian=True) * units
    own = np.einsum("ij,ji->i", inverse, products)
    influence = inverse @ x
    value = influence @ y.T
    squares = (y - value.T @ x) ** 2
    freedom = max(n - 1 - round(own.sum()), 1)
    leverage = np.minimum(np.einsum("ij,ij->j", influence, x) + 1 / n, 0.99)
    robust = influence**2 @ (squares / (1 - leverage) ** 2).T
    classical = np.outer(np.diag(inverse), squares.sum(axis=1) / freedom)
    # The floor keeps rounding error in an outcome that never varies from passing for a slope.
    error = np.sqrt(np.maximum(np.maximum(robust, classical), 1e-18))
    return Slopes(np.where(own[:, None] > 1 - 1e-6, value, np.nan), error, freedom)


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
