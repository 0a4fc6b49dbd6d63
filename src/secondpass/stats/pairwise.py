"""Weighted kappa among more than two raters: that of a pair of them, on average."""

from dataclasses import replace

import numpy as np

from secondpass.stats.arrays import Floats, clean_difference, divide, sum_by
from secondpass.stats.disagreement import Disagreement, unit_scores
from secondpass.stats.fleiss_gwet import RatingCounts
from secondpass.stats.resample import BootstrapSample

MAX_PANEL = 20
"""Beyond this many, raters count as a pool even if each of them scored every item."""


def among_raters(drawn: BootstrapSample) -> Disagreement:
    """For items with two or more scores. Give `drawn` raters only if each scored every item.

    A panel's coefficient is the mean over its pairs. In a pool, where a pair of raters may share
    only an item or two, chance is taken from all scores together.
    """
    nominal = drawn.level == "nominal"
    if drawn.raters is not None and drawn.raters.max(initial=0) < MAX_PANEL:
        # Raters are numbered by their place in an item, so names cannot reach even the rounding.
        seats = np.arange(len(drawn.items)) % (drawn.raters.max(initial=0) + 1)
        pairs = each_pair(replace(drawn, raters=seats), nominal=nominal)
        expected = pairs.expected.mean(axis=1)
        return Disagreement(np.nan_to_num(1 - mean_kappa(pairs.coefficient)) * expected, expected)
    if nominal:
        return RatingCounts.of(drawn).fleiss()
    scores = unit_scores(drawn)
    k, x, xx = (sum_by(drawn.items, scores**power, len(drawn.unit)) for power in range(3))
    # Where categories are drawn together, an item may have no score in this one.
    scored, k = k > 0, np.maximum(k, 2)
    terms = np.column_stack([scored, x / k, xx / k, clean_difference(xx, x * x / k) / (k - 1)])
    n, total, squares, within = drawn.sums(terms).T
    return Disagreement(2 * within, 2 * clean_difference(squares, divide(total * total, n)))


def each_pair(drawn: BootstrapSample, *, nominal: bool) -> Disagreement:
    """Cohen's disagreement with a column for each two raters: 0 and 1, 0 and 2, and so on.

    Every rater must have scored every item.
    """
    assert drawn.raters is not None
    size, width = len(drawn.unit), int(drawn.raters.max(initial=1)) + 1
    scores, n = unit_scores(drawn), drawn.sums(np.ones(size))[:, None]
    by_rater = np.zeros((width, size))
    by_rater[drawn.raters, drawn.items] = scores
    gaps = ((by_rater[one + 1 :] - by_rater[one]).T for one in range(width - 1))
    observed = np.hstack([drawn.sums(each != 0 if nominal else each**2) for each in gaps])
    first, second = np.triu_indices(width, 1)
    if nominal:
        levels, index = np.unique(scores, return_inverse=True)
        counts = drawn.tally(drawn.items, drawn.raters * len(levels) + index, width * len(levels))
        counts = counts.reshape(len(n), width, len(levels))
        alike = (counts @ counts.transpose(0, 2, 1))[:, first, second]
        return Disagreement(observed, clean_difference(n, divide(alike, n)))
    x, xx = drawn.sums(by_rater.T), drawn.sums(by_rater.T**2)
    cross = divide(2 * x[:, first] * x[:, second], n)
    return Disagreement(observed, clean_difference(xx[:, first] + xx[:, second], cross))


def mean_kappa(kappas: Floats) -> Floats:
    """The mean of each row, over the pairs that have a value."""
    return divide(np.nansum(kappas, axis=1), np.isfinite(kappas).sum(axis=1))
