"""Observed and expected disagreement, from which kappa and alpha are one division away."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from secondpass.stats.arrays import (
    Floats,
    Ints,
    Level,
    Values,
    Weights,
    clean_difference,
    divide,
    middle,
    sum_by,
)
from secondpass.stats.resample import BootstrapSample

RERANKED_LEVELS = 25


@dataclass(frozen=True)
class Disagreement:
    """Totals over items, for the data (row 0) and each resample, on a scale of length 1."""

    observed: Floats
    expected: Floats

    @property
    def coefficient(self) -> Floats:
        return 1 - divide(self.observed, self.expected)


def pool(parts: Iterable[Disagreement]) -> Disagreement:
    """Add up categories. One that a resample leaves empty adds nothing."""
    totals = np.array([(part.observed, part.expected) for part in parts])
    observed, expected = np.where(np.isnan(totals).any(axis=1, keepdims=True), 0, totals).sum(
        axis=0
    )
    return Disagreement(observed, expected)


def distances(values: Values, weights: Weights) -> Floats:
    """The disagreement between each two levels, from 0 to 1."""
    apart = np.abs(np.subtract.outer(values, values)) / (np.ptp(values) if len(values) > 1 else 1)
    return {"unweighted": np.sign(apart), "linear": apart, "quadratic": apart**2}[weights]


def unit_scores(drawn: BootstrapSample) -> Floats:
    """The scores with the scale's length as their unit, and a middle score as their zero."""
    if not len(drawn.scores):
        return drawn.scores
    centred: Floats = (drawn.scores - middle(drawn.scores)) / scale_length(drawn)
    return centred


def scale_length(drawn: BootstrapSample) -> float:
    """From the lowest level to the highest; with no declared scale, the range of real scores."""
    if drawn.values is not None:
        return float(np.ptp(drawn.values)) or 1
    return float(np.ptp(drawn.scores[drawn.counts[drawn.items] > 0])) or 1


def cohen(drawn: BootstrapSample, weights: Weights) -> Disagreement:
    """Between raters 0 and 1, with chance from each one's own scores."""
    assert drawn.raters is not None
    levels, index = np.unique(drawn.scores, return_inverse=True)
    apart = distances(levels, weights)
    sides = np.zeros((2, len(drawn.unit)), dtype=np.intp)
    sides[drawn.raters, drawn.items] = index
    first, second = np.hsplit(
        drawn.tally(drawn.items, drawn.raters * len(levels) + index, 2 * len(levels)), 2
    )
    # Both ways round, so that swapping the raters leaves even the rounding as it is.
    both_ways = sum(
        np.einsum("rk,rk->r", a @ apart, b) for a, b in [(first, second), (second, first)]
    )
    expected = divide(both_ways, 2 * first.sum(axis=1))
    return Disagreement(drawn.sums(apart[sides[0], sides[1]]), expected)


def krippendorff(drawn: BootstrapSample, level: Level) -> Disagreement:
    """Between all pairs of an item's ratings, with chance from everyone's scores together."""
    sizes = sum_by(drawn.items, None, len(drawn.unit))
    per_pair = np.where(sizes > 1, 1 / np.maximum(sizes - 1, 1), 0)
    paired = sizes[drawn.items] > 1
    items, scores = drawn.items[paired], drawn.scores[paired]
    if level == "nominal":
        within, overall = _nominal(drawn, items, scores, per_pair)
    elif level == "ordinal":
        within, overall = _ordinal(drawn, items, scores, per_pair)
    elif level == "interval":
        within, overall = _squares(drawn, items, unit_scores(drawn)[paired], per_pair)
    else:
        within, overall = _ratio(drawn, items, scores, per_pair)
    return Disagreement(within, divide(overall, drawn.sums(sizes * (sizes > 1)) - 1))


def level_counts(items: Ints, index: Ints, width: int) -> tuple[Ints, Ints, Floats]:
    """For each item and each level that it was given: the item, the level and how often."""
    cells, counts = np.unique(items * width + index, return_counts=True)
    return cells // max(width, 1), cells % max(width, 1), counts.astype(float)


def _nominal(
    drawn: BootstrapSample, items: Ints, scores: Floats, per_pair: Floats
) -> tuple[Floats, Floats]:
    levels, index = np.unique(scores, return_inverse=True)
    item, _, count = level_counts(items, index, len(levels))
    unlike = sum_by(items, None, len(per_pair)) ** 2 - sum_by(item, count**2, len(per_pair))
    totals = drawn.tally(items, index, len(levels))
    return drawn.sums(unlike * per_pair), totals.sum(axis=1) ** 2 - (totals**2).sum(axis=1)


def _squares(
    drawn: BootstrapSample,
    items: Ints,
    scores: Floats,
    per_pair: Floats,
    mass: Floats | None = None,
) -> tuple[Floats, Floats]:
    """Squared differences over all pairs, without forming them: 2 (n Σx² - (Σx)²)."""
    mass = np.ones(len(items)) if mass is None else mass
    n, x, xx = (sum_by(items, mass * scores**power, len(per_pair)) for power in range(3))
    within, n, x, xx = drawn.sums(
        np.column_stack([clean_difference(n * xx, x * x) * per_pair, n, x, xx])
    ).T
    return 2 * within, 2 * clean_difference(n * xx, x * x)


def _ordinal(
    drawn: BootstrapSample, items: Ints, scores: Floats, per_pair: Floats
) -> tuple[Floats, Floats]:
    """The ordinal distance between two levels is the difference of their mid-ranks."""
    levels, index = np.unique(scores, return_inverse=True)
    width = len(levels)
    if width > RERANKED_LEVELS:
        # Among this many levels, ranks hardly move from one resample to the next.
        ranks = _mid_ranks(sum_by(index, drawn.counts[items], width))
        return _squares(drawn, items, ranks[index], per_pair)
    totals = drawn.tally(items, index, width)
    ranks = _mid_ranks(totals)
    item, level, count = level_counts(items, index, width)
    within = np.zeros(len(totals))
    for lower in range(width - 1):
        partners = sum_by(item[level == lower], count[level == lower], len(per_pair)) * per_pair
        met = np.flatnonzero((level > lower) & (partners[item] > 0))
        pairs = drawn.tally(item[met], level[met], width, count[met] * partners[item[met]])
        within += np.einsum("rk,rk->r", pairs, (ranks - ranks[:, [lower]]) ** 2)
    return 2 * within, 2 * totals.sum(axis=1) * np.einsum("rk,rk->r", totals, ranks**2)


def _mid_ranks(totals: Floats) -> Floats:
    """From -1/2 to 1/2, with a mean of zero."""
    size = totals.sum(axis=-1, keepdims=True)
    return divide(totals.cumsum(axis=-1) - totals / 2 - size / 2, size)


def _ratio(
    drawn: BootstrapSample, items: Ints, scores: Floats, per_pair: Floats
) -> tuple[Floats, Floats]:
    """((a - b) / (a + b))² is the integral of t (a - b)² exp(-ta) exp(-tb) over t > 0.

    That makes it a sum of weighted squared differences, so continuous scores need no table of
    all pairs. The trapezoid rule in log t is good to about 14 digits at this step.
    """
    totals, step = np.zeros((2, len(drawn.weights))), 0.25
    if (positive := scores[scores > 0]).size:
        for t in np.exp(np.arange(-18 - np.log(positive.max()), 4 - np.log(positive.min()), step)):
            shifted = t * (scores - scores.min())
            totals += _squares(drawn, items, shifted, per_pair, np.exp(-t * scores))
    return step * totals[0], step * totals[1]
