"""Intraclass correlations: what share of the variance in scores comes from the items?

Each is a ratio of variances from the mean squares of an analysis of variance, and is at most 1.
Source: Shrout and Fleiss (1979), whose BMS, WMS, JMS and EMS are `between`, `within`, `raters` and
`residual` here.
"""

from dataclasses import dataclass

import numpy as np

from secondpass.stats.arrays import (
    RELATIVE_ROUNDING_ERROR,
    Floats,
    clean_difference,
    divide,
    power_sums,
)
from secondpass.stats.chance_correction import DisagreementSums
from secondpass.stats.resample import BootstrapSample

NO_ITEM_VARIANCE = "the items' mean scores do not differ"


@dataclass(frozen=True)
class MeanSquares:
    """Mean squares for `n` items with `k` ratings each, in the data (row 0) and each resample.

    Only a fully crossed design can split `within` into `raters` and `residual`.
    """

    n: Floats
    k: Floats
    between: Floats
    within: Floats
    raters: Floats | None = None
    residual: Floats | None = None

    def disagreement(self) -> DisagreementSums:
        """Error and total variance of ICC(2,1) if the design is crossed, and else of ICC(1,1)."""
        error = self.within if self.residual is None else self.residual
        total = divide(self.between - error, self.k) + self.within
        return DisagreementSums(self.n * self.within, self.n * _clip_variance(total, self.within))

    def forms(self) -> dict[str, Floats]:
        """Replicates of each form that the design allows."""
        between, within, k = self.between, self.within, self.k
        forms = {
            "icc_1_1": divide(between - within, between + (k - 1) * within),
            "icc_1_k": divide(between - within, between),
        }
        if self.raters is not None and self.residual is not None:
            signal = between - self.residual
            rater_variance = divide(self.raters - self.residual, self.n)
            forms["icc_2_1"] = self.disagreement().coefficient
            forms["icc_2_k"] = divide(signal, _clip_variance(between + rater_variance, within))
            forms["icc_3_1"] = divide(signal, between + (k - 1) * self.residual)
            forms["icc_3_k"] = divide(signal, between)
        return forms


def mean_squares(sample: BootstrapSample) -> MeanSquares:
    """Analyse the items with two or more ratings. Give raters only if each scored every item."""
    scores = sample.rescaled_scores()
    sizes, totals, squares = power_sums(sample.items, scores, sample.n_rows)
    item_terms = totals * totals / np.maximum(sizes, 1)
    within_item = clean_difference(squares, item_terms)
    terms = np.column_stack([np.ones_like(sizes), sizes, sizes**2, totals, item_terms, within_item])
    pairable_terms = terms * (sizes > 1)[:, None]
    n, n_ratings, squared_sizes, total, item_term, ss_within = sample.sums(pairable_terms).T

    correction = divide(total * total, n_ratings)
    between = divide(clean_difference(item_term, correction), n - 1)
    within = divide(ss_within, n_ratings - n)
    # The adjusted mean group size of an unbalanced one-way analysis.
    k = divide(n_ratings - divide(squared_sizes, n_ratings), n - 1)
    if sample.raters is None:
        return MeanSquares(n, k, between, within)

    n_raters = int(sample.raters.max(initial=0)) + 1
    rater_totals = sample.tally(sample.items, sample.raters, n_raters, scores)
    # Sorting keeps even the rounding the same when raters are renamed.
    ss_raters = clean_difference(divide(np.sort(rater_totals**2).sum(axis=1), n), correction)
    residual = divide(clean_difference(ss_within, ss_raters), (n - 1) * (k - 1))
    return MeanSquares(n, k, between, within, divide(ss_raters, k - 1), residual)


def _clip_variance(variance: Floats, scale: Floats) -> Floats:
    """Zero for an estimated variance that is not positive, so that a ratio to it is undefined."""
    return np.where(variance <= RELATIVE_ROUNDING_ERROR * scale, 0.0, variance)
