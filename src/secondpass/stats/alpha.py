"""Krippendorff's alpha at the four levels of measurement.

Each private function returns two sums of distances over ordered pairs of scores. `within` is over
the pairs inside an item, where an item with m scores weighs each pair by 1 / (m - 1). `overall` is
over all pairs, whatever their items.
"""

import numpy as np

from secondpass.stats.arrays import (
    Floats,
    Ints,
    Level,
    centred_ranks,
    clean_difference,
    divide,
    sum_by,
)
from secondpass.stats.chance_correction import (
    DisagreementSums,
    count_by_item_and_level,
)
from secondpass.stats.resample import BootstrapSample

MAX_RERANKED_LEVELS = 25
"""Among more levels than this, ranks hardly move between resamples, so the data's ranks serve."""
_LOG_STEP = 0.25


def krippendorff(sample: BootstrapSample, level: Level) -> DisagreementSums:
    """How well do any number of raters agree, beyond chance?

    Alpha is 1 - D_o / D_e: the mean distance between two scores of one item, over that between any
    two scores. From -1 to 1. Items with one score are left out. Source: Krippendorff (2011).
    """
    item_sizes = sum_by(sample.items, None, sample.n_rows)
    pairable = item_sizes > 1
    pair_weight = np.where(pairable, 1 / np.maximum(item_sizes - 1, 1), 0)
    rows = pairable[sample.items]
    scores = sample.rescaled_scores() if level == "interval" else sample.scores
    metric = {"nominal": _nominal, "ordinal": _ordinal, "interval": _interval, "ratio": _ratio}
    within, overall = metric[level](sample, sample.items[rows], scores[rows], pair_weight)
    n_scores = sample.sums(np.where(pairable, item_sizes, 0))
    return DisagreementSums(within, divide(overall, n_scores - 1))


def _nominal(
    sample: BootstrapSample, items: Ints, scores: Floats, pair_weight: Floats
) -> tuple[Floats, Floats]:
    """The distance is 1 between different scores: all pairs, minus the pairs at one level."""
    used, levels = np.unique(scores, return_inverse=True)
    cell_item, _, cell_count = count_by_item_and_level(items, levels, len(used))
    all_pairs = sum_by(items, None, sample.n_rows) ** 2
    equal_pairs = sum_by(cell_item, cell_count**2, sample.n_rows)
    totals = sample.tally(items, levels, len(used))
    within = sample.sums((all_pairs - equal_pairs) * pair_weight)
    return within, totals.sum(axis=1) ** 2 - (totals**2).sum(axis=1)


def _interval(
    sample: BootstrapSample, items: Ints, scores: Floats, pair_weight: Floats
) -> tuple[Floats, Floats]:
    """The distance is the squared difference."""
    return _squared_differences(sample, items, scores, pair_weight, np.ones(len(items)))


def _ordinal(
    sample: BootstrapSample, items: Ints, scores: Floats, pair_weight: Floats
) -> tuple[Floats, Floats]:
    """The distance is the squared difference of mid-ranks, which change with each resample."""
    used, levels = np.unique(scores, return_inverse=True)
    n_levels = len(used)
    if n_levels > MAX_RERANKED_LEVELS:
        ranks = _relative_ranks(sum_by(levels, sample.counts[items], n_levels))
        return _interval(sample, items, ranks[levels], pair_weight)

    totals = sample.tally(items, levels, n_levels)
    ranks = _relative_ranks(totals)
    item, level, count = count_by_item_and_level(items, levels, n_levels)
    within = np.zeros(len(totals))
    for lower in range(n_levels - 1):
        # One row of the coincidence matrix: pairs of this level with each higher one.
        at_lower = sum_by(item[level == lower], count[level == lower], sample.n_rows) * pair_weight
        higher = np.flatnonzero((level > lower) & (at_lower[item] > 0))
        pairs = count[higher] * at_lower[item[higher]]
        coincidences = sample.tally(item[higher], level[higher], n_levels, pairs)
        within += np.einsum("rk,rk->r", coincidences, (ranks - ranks[:, [lower]]) ** 2)
    return 2 * within, 2 * totals.sum(axis=1) * np.einsum("rk,rk->r", totals, ranks**2)


def _ratio(
    sample: BootstrapSample, items: Ints, scores: Floats, pair_weight: Floats
) -> tuple[Floats, Floats]:
    """The distance is ((a - b) / (a + b))², the integral over t > 0 of t (a - b)² exp(-ta - tb).

    At each t that is a sum of weighted squared differences, so continuous scores need no table of
    all pairs. The trapezoid rule in log t is good to about 14 digits at this step.
    """
    integrals = np.zeros((2, len(sample.weights)))
    positive = scores[scores > 0]
    if positive.size:
        log_t = np.arange(-18 - np.log(positive.max()), 4 - np.log(positive.min()), _LOG_STEP)
        for t in np.exp(log_t):
            scaled, mass = t * (scores - scores.min()), np.exp(-t * scores)
            integrals += _squared_differences(sample, items, scaled, pair_weight, mass)
    return _LOG_STEP * integrals[0], _LOG_STEP * integrals[1]


def _squared_differences(
    sample: BootstrapSample, items: Ints, scores: Floats, pair_weight: Floats, mass: Floats
) -> tuple[Floats, Floats]:
    """Sum squared differences without forming the pairs, as 2 (n Σx² - (Σx)²).

    Each score counts `mass` times.
    """
    n, x, xx = (sum_by(items, mass * scores**power, sample.n_rows) for power in range(3))
    by_item = clean_difference(n * xx, x * x) * pair_weight
    within, n, x, xx = sample.sums(np.column_stack([by_item, n, x, xx])).T
    return 2 * within, 2 * clean_difference(n * xx, x * x)


def _relative_ranks(level_totals: Floats) -> Floats:
    """Mid-ranks from -1/2 to 1/2, with a mean of zero."""
    return divide(centred_ranks(level_totals), level_totals.sum(axis=-1, keepdims=True))
