"""Intraclass correlations, from the mean squares of an analysis of variance."""

from dataclasses import dataclass

import numpy as np

from secondpass.stats.arrays import Floats, clean_difference, divide, sum_by
from secondpass.stats.disagreement import Disagreement, unit_scores
from secondpass.stats.resample import BootstrapSample

ALIKE = "the items' mean scores do not differ"


@dataclass(frozen=True)
class MeanSquares:
    """For `n` items with `k` ratings each, in the data (row 0) and each resample.

    `raters` and `residual` split `within`, which takes a complete design.
    """

    n: Floats
    k: Floats
    between: Floats
    within: Floats
    raters: Floats | None = None
    residual: Floats | None = None

    def disagreement(self) -> Disagreement:
        """Error and total variance for the single-score absolute-agreement form that fits."""
        noise = self.within if self.residual is None else self.residual
        total = divide(self.between - noise, self.k) + self.within
        return Disagreement(self.n * self.within, self.n * _positive(total, self.within))

    def forms(self) -> dict[str, Floats]:
        """The forms of Shrout and Fleiss that the design allows."""
        between, within, k = self.between, self.within, self.k
        forms = {
            "icc_1_1": divide(between - within, between + (k - 1) * within),
            "icc_1_k": divide(between - within, between),
        }
        if self.raters is not None and self.residual is not None:
            signal, lean = between - self.residual, divide(self.raters - self.residual, self.n)
            forms["icc_2_1"] = self.disagreement().coefficient
            forms["icc_2_k"] = divide(signal, _positive(between + lean, within))
            forms["icc_3_1"] = divide(signal, between + (k - 1) * self.residual)
            forms["icc_3_k"] = divide(signal, between)
        return dict(sorted(forms.items()))


def mean_squares(drawn: BootstrapSample) -> MeanSquares:
    """Over items with two or more ratings. Give `drawn` raters only if each scored every item."""
    scores, size = unit_scores(drawn), len(drawn.unit)
    sizes, x, xx = (sum_by(drawn.items, scores**power, size) for power in range(3))
    of_means = x * x / np.maximum(sizes, 1)
    terms = np.column_stack(
        [np.ones(size), sizes, sizes**2, x, of_means, clean_difference(xx, of_means)]
    )
    n, count, squared, total, explained, within = drawn.sums(terms * (sizes > 1)[:, None]).T
    of_grand_mean = divide(total * total, count)
    between = divide(clean_difference(explained, of_grand_mean), n - 1)
    k = divide(count - divide(squared, count), n - 1)
    if drawn.raters is None:
        return MeanSquares(n, k, between, divide(within, count - n))
    by_rater = drawn.tally(drawn.items, drawn.raters, int(drawn.raters.max(initial=0)) + 1, scores)
    raters = clean_difference(divide(np.sort(by_rater**2).sum(axis=1), n), of_grand_mean)
    residual = divide(clean_difference(within, raters), (n - 1) * (k - 1))
    return MeanSquares(n, k, between, divide(within, count - n), divide(raters, k - 1), residual)


def _positive(variance: Floats, scale: Floats) -> Floats:
    """An estimated variance of zero or less leaves a ratio without meaning."""
    return np.where(variance <= 1e-12 * scale, 0.0, variance)
