"""Kappa among more than two raters: quadratic-weighted, or unweighted on a nominal scale."""

from dataclasses import replace

import numpy as np

from secondpass.stats.arrays import Floats, clean_difference, divide, power_sums
from secondpass.stats.chance_correction import DisagreementSums
from secondpass.stats.fleiss_gwet import RatingCounts
from secondpass.stats.resample import BootstrapSample

MAX_PANEL_SIZE = 20
"""Beyond this many, raters count as a pool even if each of them scored every item."""


def multirater_disagreement(sample: BootstrapSample) -> DisagreementSums:
    """How well does an average pair of raters agree, beyond chance? From -1 to 1.

    In a panel, where everyone scored every item, this is the mean of Cohen's kappa over the pairs
    of raters (Light, 1971). In a pool, where a pair may share only an item or two, chance is taken
    from all scores together, as in Fleiss' kappa.

    Items must have two or more scores. Give `sample` raters only if each scored every item.
    """
    if sample.raters is not None and sample.raters.max(initial=0) < MAX_PANEL_SIZE:
        return _panel_disagreement(sample, n_raters=int(sample.raters.max(initial=0)) + 1)
    if sample.level == "nominal":
        return RatingCounts.from_sample(sample).fleiss()
    return _pool_disagreement(sample)


def pairwise_disagreement(sample: BootstrapSample, *, nominal: bool) -> DisagreementSums:
    """Cohen's disagreement with a column for each two raters: 0 and 1, 0 and 2, and so on.

    Every rater must have scored every item.
    """
    assert sample.raters is not None
    n_raters = int(sample.raters.max(initial=1)) + 1
    scores = sample.rescaled_scores()
    n = sample.sums(np.ones(sample.n_rows))[:, None]
    by_rater = np.zeros((n_raters, sample.n_rows))
    by_rater[sample.raters, sample.items] = scores
    differences = ((by_rater[rater + 1 :] - by_rater[rater]).T for rater in range(n_raters - 1))
    observed = np.hstack([sample.sums(d != 0 if nominal else d**2) for d in differences])

    first, second = np.triu_indices(n_raters, 1)
    if nominal:
        used, levels = np.unique(scores, return_inverse=True)
        bins = sample.raters * len(used) + levels
        margins = sample.tally(sample.items, bins, n_raters * len(used))
        margins = margins.reshape(len(n), n_raters, len(used))
        chance_matches = (margins @ margins.mT)[:, first, second]
        return DisagreementSums(observed, clean_difference(n, divide(chance_matches, n)))
    totals, squares = sample.sums(by_rater.T), sample.sums(by_rater.T**2)
    cross = divide(2 * totals[:, first] * totals[:, second], n)
    expected = clean_difference(squares[:, first] + squares[:, second], cross)
    return DisagreementSums(observed, expected)


def mean_kappa(kappas: Floats) -> Floats:
    """The mean of each row over the pairs that have a value. Unlike np.nanmean it never warns."""
    return divide(np.nansum(kappas, axis=1), np.isfinite(kappas).sum(axis=1))


def _panel_disagreement(sample: BootstrapSample, n_raters: int) -> DisagreementSums:
    """The mean pairwise kappa, expressed as sums so that categories can be pooled."""
    # Numbering raters by their position within an item keeps their names out of the rounding.
    positions = np.arange(len(sample.items)) % n_raters
    nominal = sample.level == "nominal"
    by_pair = pairwise_disagreement(replace(sample, raters=positions), nominal=nominal)
    expected = by_pair.expected.mean(axis=1)
    return DisagreementSums(np.nan_to_num(1 - mean_kappa(by_pair.coefficient)) * expected, expected)


def _pool_disagreement(sample: BootstrapSample) -> DisagreementSums:
    """Twice the variance within items against twice the total variance, items weighing alike."""
    sizes, totals, squares = power_sums(sample.items, sample.rescaled_scores(), sample.n_rows)
    # Where categories are resampled together, an item may have no score in this one.
    scored, k = sizes > 0, np.maximum(sizes, 2)
    variances = clean_difference(squares, totals * totals / k) / (k - 1)
    terms = np.column_stack([scored, totals / k, squares / k, variances])
    n, sum_of_means, sum_of_mean_squares, within = sample.sums(terms).T
    overall = clean_difference(sum_of_mean_squares, divide(sum_of_means * sum_of_means, n))
    return DisagreementSums(2 * within, 2 * overall)
