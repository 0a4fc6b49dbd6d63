"""Kappa and leniency for many cells at once. A cell is, for example, a rater or a pair of raters.

There may be thousands of cells, so intervals come from the delta method, not the bootstrap.
"""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from secondpass.stats.arrays import Floats, Ints, clean_difference, divide, sum_by
from secondpass.stats.estimate import (
    NO_VARIANCE,
    ONE_ITEM,
    TAIL,
    Estimate,
    rounded_figure,
    t_quantile,
)

if TYPE_CHECKING:
    from secondpass.protocol.scale import Scale


@dataclass(frozen=True, kw_only=True)
class PartnerScores:
    """Scores beside those of their partners, who are the other raters of the same item.

    Each entry stands for `count` items of one `cell`. Scores are measured from the lowest point
    of the scale.
    """

    cell: Ints
    count: Floats
    score: Floats
    partner_mean: Floats
    partner_mean_square: Floats
    match_share: Floats
    """The share of the partners who gave the same score."""
    partner_levels: Floats | None = None
    """On a nominal scale, where means say nothing: the partners' totals by cell and level."""


@dataclass(frozen=True, kw_only=True)
class RaterStats:
    """Each array has an entry for every cell, and NaN where the figure has no value.

    `observed` and `expected` are mean disagreements, on a scale of length 1.
    """

    n: Floats
    exact: Floats
    observed: Floats
    expected: Floats
    kappa_se: Floats
    leniency: Floats
    leniency_se: Floats

    @property
    def kappa(self) -> Floats:
        return 1 - divide(self.observed, self.expected)

    def kappa_interval(self, tail: float = TAIL) -> tuple[Floats, Floats]:
        """A Wald interval for the square root of 1 - kappa, which is less skewed than kappa.

        Half an item of chance disagreement is added, so that a kappa of 1 has an interval too.
        """
        root = np.sqrt(((1 - self.kappa) * self.n + 0.5) / (self.n + 0.5))
        margin = t_quantile(tail, self.n - 1) * self.kappa_se / (2 * root)
        low = np.maximum(1 - (root + margin) ** 2, -1)
        high = 1 - np.maximum(root - margin, 0) ** 2
        return np.minimum(low, self.kappa), np.maximum(high, self.kappa)

    def leniency_interval(self, tail: float = TAIL) -> tuple[Floats, Floats]:
        margin = t_quantile(tail, self.n - 1) * self.leniency_se
        return self.leniency - margin, self.leniency + margin

    def kappa_estimates(self) -> list[Estimate]:
        return self._estimates(self.kappa, *self.kappa_interval())

    def leniency_estimates(self) -> list[Estimate]:
        return self._estimates(self.leniency, *self.leniency_interval())

    def _estimates(self, values: Floats, lows: Floats, highs: Floats) -> list[Estimate]:
        estimates = []
        for n, value, low, high in np.column_stack([self.n, values, lows, highs]).tolist():
            if n <= 1:
                estimate = Estimate(None, reason=ONE_ITEM)
            elif math.isnan(value):
                estimate = Estimate(None, reason=NO_VARIANCE)
            else:
                estimate = Estimate(
                    rounded_figure(value), rounded_figure(low), rounded_figure(high)
                )
            estimates.append(estimate)
        return estimates


def optional_figure(value: float) -> float | None:
    """A cell's figure as results hold it, with None for NaN."""
    return None if math.isnan(value) else rounded_figure(value)


def single_partner_scores(
    cell: Ints, scores: Ints | Floats, partner_scores: Ints | Floats, scale: "Scale"
) -> PartnerScores:
    """Scores that each have one partner. Give level indices unless the scale is continuous."""
    if scale.continuous:
        count = np.ones(len(cell))
    else:
        # Merge the entries that have the same cell and the same two levels.
        width, values = len(scale.values), np.array(scale.values)
        keys = (cell.astype(np.int64) * width + scores) * width + partner_scores
        keys, occurrences = np.unique(keys.astype(np.int64, copy=False), return_counts=True)
        cell, count = keys // width**2, occurrences.astype(float)
        scores, partner_scores = values[keys // width % width], values[keys % width]
    score = scores.astype(float) - scale.values[0]
    partner = partner_scores.astype(float) - scale.values[0]
    entries = PartnerScores(
        cell=cell,
        count=count,
        score=score,
        partner_mean=partner,
        partner_mean_square=partner**2,
        match_share=(score == partner).astype(float),
    )
    if scale.level != "nominal":
        return entries
    return replace(entries, partner_levels=_level_totals(entries, partner, scale))


def rater_stats(entries: PartnerScores, cells: int, scale: "Scale") -> RaterStats:
    """How well does each cell's rater agree with their partners, and do they score higher?

    Kappa is 1 - observed / expected disagreement: 1 is perfect and 0 is chance. Disagreement is
    the squared difference (Cohen 1968) or, on a nominal scale, any difference (Cohen 1960).
    Leniency is the mean of the rater's score minus the partners', in the scale's units.
    """
    n = sum_by(entries.cell, entries.count, cells)
    if entries.partner_levels is None:
        return _quadratic_stats(entries, n, scale)
    return _nominal_stats(entries, entries.partner_levels, n, scale)


def _quadratic_stats(entries: PartnerScores, n: Floats, scale: "Scale") -> RaterStats:
    def mean(terms: Floats) -> Floats:
        return _cell_means(entries, terms, n)

    cell, count, score, partner = entries.cell, entries.count, entries.score, entries.partner_mean
    score_mean, partner_mean = mean(score), mean(partner)
    squares = score**2 + entries.partner_mean_square
    distance = np.maximum(squares - 2 * score * partner, 0)
    observed = mean(distance)
    expected = clean_difference(mean(squares), 2 * score_mean * partner_mean)
    leniency = score_mean - partner_mean

    # The delta method: each entry's influence on the ratio of observed to expected.
    expected_term = squares - 2 * (score * partner_mean[cell] + partner * score_mean[cell])
    expected_term += (2 * score_mean * partner_mean)[cell]
    influence = distance - divide(observed, expected)[cell] * expected_term
    residual_squares = (score - partner - leniency[cell]) ** 2

    # Each variance gets one more disagreement, of a size that is typical of all cells together.
    # Otherwise a few items that happen to agree would give a standard error of zero.
    typical_residual = divide((residual_squares * count).sum(), n.sum())
    typical_distance = (
        divide((distance**2 * count).sum(), (distance * count).sum()) if distance.any() else 0
    )
    added_influence = 1 + divide(typical_distance, expected) ** 2 / 2
    influence_squares = n * divide(mean(influence**2), expected**2) + added_influence

    length = scale.values[-1] - scale.values[0]
    return RaterStats(
        n=n,
        exact=np.full(len(n), np.nan) if scale.continuous else mean(entries.match_share),
        observed=observed / length**2,
        expected=expected / length**2,
        kappa_se=divide(np.sqrt(influence_squares), n),
        leniency=leniency,
        leniency_se=divide(np.sqrt(n * mean(residual_squares) + typical_residual), n),
    )


def _nominal_stats(
    entries: PartnerScores, partner_levels: Floats, n: Floats, scale: "Scale"
) -> RaterStats:
    """The standard error is Cohen's, which takes chance as known, with one disagreement added."""
    exact = _cell_means(entries, entries.match_share, n)
    matches = (_level_totals(entries, entries.score, scale) * partner_levels).sum(axis=1)
    chance = divide(np.pad(matches, (0, len(n) - len(matches))), n**2)
    observed = clean_difference(np.ones(len(n)), exact)
    expected = clean_difference(np.ones(len(n)), chance)
    return RaterStats(
        n=n,
        exact=exact,
        observed=observed,
        expected=expected,
        kappa_se=divide(np.sqrt(n * exact * observed + 1), n * expected),
        leniency=np.full(len(n), np.nan),
        leniency_se=np.full(len(n), np.nan),
    )


def _cell_means(entries: PartnerScores, terms: Floats, n: Floats) -> Floats:
    return divide(sum_by(entries.cell, terms * entries.count, len(n)), n)


def _level_totals(entries: PartnerScores, scores: Floats, scale: "Scale") -> Floats:
    """How many of `scores` are at each level, with a row for each cell up to the last in use."""
    width, cells = len(scale.values), int(entries.cell.max(initial=-1)) + 1
    levels = np.searchsorted(np.array(scale.values) - scale.values[0], scores)
    totals = sum_by(entries.cell * width + levels, entries.count, cells * width)
    return totals.reshape(cells, width)
