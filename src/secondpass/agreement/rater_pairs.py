"""Each rater against each other rater, on the items that both scored.

Pairs are the cells of a square matrix over `Comparison.people`, flattened row by row.
"""

import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from secondpass.agreement.blinding import may_count
from secondpass.agreement.category_scores import CategoryScores
from secondpass.agreement.comparison import Comparison
from secondpass.agreement.results import RaterPair
from secondpass.stats.arrays import Floats, Ints, divide
from secondpass.stats.estimate import NO_VARIANCE, Estimate, rounded_figure
from secondpass.stats.rater_stats import (
    RaterStats,
    optional_figure,
    rater_stats,
    single_partner_scores,
)

_MAX_RATERS = 100
_MAX_RATERS_BY_CATEGORY = 12
_MAX_SCORE_PAIRS = 10_000_000


def can_list_pairs(comparison: Comparison) -> bool:
    """Whether the pairs of raters, and the pairs of scores behind them, are few enough."""
    unit_sizes = (scores.paired.sizes for scores in comparison.scores.values())
    return len(comparison.people) <= _MAX_RATERS and all(
        (sizes * (sizes - 1) // 2).sum() <= _MAX_SCORE_PAIRS for sizes in unit_sizes
    )


def pair_results(
    comparison: Comparison, pooled_categories: Collection[str]
) -> tuple[RaterPair, ...]:
    """Every pair in each category while raters are few, and over `pooled_categories` together."""
    if comparison.sided or not can_list_pairs(comparison):
        return ()
    people = comparison.people
    few_raters = len(people) <= _MAX_RATERS_BY_CATEGORY
    by_category = {
        category: _pair_stats(comparison, scores.paired)
        for category, scores in comparison.scores.items()
        if scores.paired.n and (few_raters or category in pooled_categories)
    }
    pairs: list[RaterPair] = []
    if few_raters:
        for category, stats in by_category.items():
            pairs += _list_pairs(people, category, stats.n, stats.exact, stats.kappa_estimates())
    to_pool = [stats for category, stats in by_category.items() if category in pooled_categories]
    if len(to_pool) > 1 or (to_pool and not few_raters):
        pairs += _pool_pairs(people, to_pool)
    return tuple(pairs)


def _pair_stats(comparison: Comparison, paired: CategoryScores) -> RaterStats:
    width = len(comparison.people)
    person = np.cumsum(np.isin(comparison.rater_names, comparison.people), dtype=np.int32) - 1
    first, second = _score_pairs(paired)
    cells = person[paired.raters[first]] * width + person[paired.raters[second]]
    keep, points = may_count(comparison, paired.items[first], cells), paired.levels_or_scores
    entries = single_partner_scores(
        cells[keep], points[first][keep], points[second][keep], paired.scale
    )
    return rater_stats(entries, width**2, paired.scale)


def _score_pairs(paired: CategoryScores) -> tuple[Ints | slice, Ints | slice]:
    """The positions of the first and of the second score in every pair within a unit."""
    if paired.two_per_unit:
        return slice(0, None, 2), slice(1, None, 2)
    positions = np.arange(len(paired.rows), dtype=np.int32)
    later_in_unit = np.repeat(paired.starts + paired.sizes, paired.sizes) - positions - 1
    first = np.repeat(positions, later_in_unit)
    run_start = np.repeat(np.cumsum(later_in_unit) - later_in_unit, later_in_unit)
    return first, first + 1 + np.arange(len(first)) - run_start


def _pool_pairs(people: Sequence[str], categories: Sequence[RaterStats]) -> Iterator[RaterPair]:
    """Sum observed and expected disagreement over the categories, and then take their ratio."""
    n = np.array([stats.n for stats in categories])
    exact = np.array([stats.exact for stats in categories])
    observed = np.nansum([stats.observed * stats.n for stats in categories], axis=0)
    expected = np.nansum([stats.expected * stats.n for stats in categories], axis=0)
    kappas = [
        Estimate(None, reason=NO_VARIANCE) if math.isnan(kappa) else Estimate(rounded_figure(kappa))
        for kappa in (1 - divide(observed, expected)).tolist()
    ]
    pooled_exact = divide(np.nansum(exact * n, axis=0), n.sum(axis=0, where=~np.isnan(exact)))
    return _list_pairs(people, None, n.max(axis=0), pooled_exact, kappas)


def _list_pairs(
    people: Sequence[str], category: str | None, n: Floats, exact: Floats, kappas: list[Estimate]
) -> Iterator[RaterPair]:
    for cell in np.flatnonzero(n).tolist():
        first, second = divmod(cell, len(people))
        yield RaterPair(
            first=people[first],
            second=people[second],
            category=category,
            n=int(n[cell]),
            exact=optional_figure(exact[cell]),
            weighted_kappa=kappas[cell],
        )
