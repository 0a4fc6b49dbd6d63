"""Least-squares slopes with robust errors, and the effective size of a clustered sample."""

from dataclasses import dataclass

import numpy as np

from secondpass.stats.arrays import Floats, Ints, Mask, divide
from secondpass.stats.estimate import TAIL, Estimate, t_quantile

_MAX_LEVERAGE = 0.99
_MIN_VARIANCE = 1e-18
"""Keeps rounding error in an outcome that never varies from passing for a slope."""


@dataclass(frozen=True)
class Slopes:
    """Slopes and their standard errors, as (predictors, outcomes), and the degrees of freedom.

    `value` is NaN where there is no slope.
    """

    value: Floats
    error: Floats
    degrees: int

    def over(self, span: float, predictor: int, outcome: int) -> Estimate:
        """The change in an outcome over `span` units of a predictor."""
        change = span * float(self.value[predictor, outcome])
        margin = span * float(self.error[predictor, outcome]) * t_quantile(TAIL, self.degrees)
        return Estimate(change, change - margin, change + margin)


def fit_slopes(predictors: Floats, outcomes: Floats) -> list[Slopes]:
    """Regress each outcome on all the predictors and an intercept, for many fits at once.

    Both are (fits, variables, observations). An observation with a missing outcome (NaN) is left
    out, and a missing predictor takes its mean. A predictor that never varies, or that the others
    determine, has no slope. The error is the larger of the classical one and HC3 (MacKinnon and
    White, 1985), because HC3 alone is too small where an outcome is nearly always zero.
    """
    dropped = np.asarray(np.isnan(outcomes).any(axis=1, keepdims=True))
    x, y = _centre(predictors, np.isnan(predictors) | dropped), _centre(outcomes, dropped)
    n = np.maximum((~dropped).sum(axis=2, keepdims=True), 1)
    gram = x @ x.mT
    inverse = _pseudo_inverse(gram)
    influence = inverse @ x
    slopes = influence @ y.mT

    # The diagonal of G⁺G is 1 for a predictor whose slope is identified, and sums to the rank.
    identified = np.einsum("fij,fji->fi", inverse, gram)[:, :, None]
    degrees = np.maximum(n - 1 - identified.sum(axis=1, keepdims=True).round(), 1)

    squared_residuals = (y - slopes.mT @ x) ** 2
    leverage = np.minimum(np.einsum("fij,fij->fj", influence, x)[:, None] + 1 / n, _MAX_LEVERAGE)
    hc3 = influence**2 @ (squared_residuals / (1 - leverage) ** 2).mT
    classical = np.einsum("fii,fk->fik", inverse, squared_residuals.sum(axis=2)) / degrees
    errors = np.sqrt(np.maximum(np.maximum(hc3, classical), _MIN_VARIANCE))
    slopes = np.where(identified > 1 - 1e-6, slopes, np.nan)
    return list(map(Slopes, slopes, errors, degrees.ravel().astype(int).tolist()))


def _centre(values: Floats, missing: Mask) -> Floats:
    """Subtract each row's mean, and put 0 where a value is missing."""
    centred = np.where(missing, 0, values)
    n_present = values.shape[-1] - np.count_nonzero(missing, axis=-1, keepdims=True)
    centred -= centred.sum(axis=-1, keepdims=True) / np.maximum(n_present, 1)
    np.copyto(centred, 0, where=missing)
    return centred


def _pseudo_inverse(gram: Floats) -> Floats:
    """Invert each X'X as a correlation matrix, so that its rank does not depend on units."""
    norms = np.sqrt(np.einsum("fii->fi", gram))
    reciprocals = np.nan_to_num(divide(1, np.where(norms > 1e-9, norms, 0)))
    scaling = reciprocals[:, :, None] * reciprocals[:, None]
    inverse: Floats = np.linalg.pinv(gram * scaling, rcond=1e-10, hermitian=True) * scaling
    return inverse


def clustered_share(hits: Floats, *clusterings: Ints) -> tuple[float, float]:
    """The effective numbers of hits and trials in `hits` (0 or 1), for a Wilson interval.

    Each clustering numbers the observations that share something, such as a paper or a scorer.
    The multiway cluster-robust variance is the sum of the clusterings' variances minus the
    unclustered one (Cameron, Gelbach and Miller, 2011). It is never taken as less than any of them.
    """
    n, mean = len(hits), float(hits.mean())
    unclustered = n * mean * (1 - mean)
    cluster_counts = [int(np.count_nonzero(np.bincount(clusters))) for clusters in clusterings]
    if not unclustered:
        # Without variation the design effect is unknown, so each cluster counts as one trial.
        return mean * cluster_counts[0], float(cluster_counts[0])
    variances = []
    for clusters, count in zip(clusterings, cluster_counts, strict=True):
        totals = np.bincount(clusters, hits - mean)
        variances.append(max(float(totals @ totals) * count / max(count - 1, 1), unclustered))
    effective_n = n * unclustered / (sum(variances) - (len(variances) - 1) * unclustered)
    return mean * effective_n, effective_n
