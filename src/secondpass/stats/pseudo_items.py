"""Pseudo-items: a weak prior that lets a resample hold what a small sample happened to miss.

A pilot that saw no gross slip, or no agreement on a rare level, cannot resample one, so its plain
bootstrap interval is too narrow. The smoothed bootstrap mixes in pseudo-items that weigh about as
much as two real items in all. Raters agree on the even-numbered ones and disagree on the odd.
The weights were chosen by simulation, and benchmarks/coverage.py checks them.
"""

import numpy as np

from secondpass.stats.arrays import Floats, Ints

PSEUDO_ITEMS = 256
AGREEING_MASS = 1.5
DISAGREEING_MASS = 0.4
_PER_KIND = PSEUDO_ITEMS // 2
PSEUDO_ITEM_MASS = np.tile([AGREEING_MASS, DISAGREEING_MASS], _PER_KIND) / _PER_KIND
"""The weight of each pseudo-item, where a real item has 1."""


def draw_pseudo_items(items: Ints, level_totals: Floats, rng: np.random.Generator) -> Ints:
    """Draw a level index for each rating of the pseudo-items.

    `items` is the pseudo-item of each rating, in ascending order. `level_totals` counts the real
    ratings at each level.
    """
    shares = _smoothed_shares(level_totals)
    disagreeing = items % 2 == 1

    # The square root favours rare levels. Systematic sampling gives each its share at any seed.
    points = (np.arange(PSEUDO_ITEMS) // 2 + rng.random()) / _PER_KIND
    agreed_levels = _level_at(points, np.sqrt(shares) / np.sqrt(shares).sum())[items]
    independent_levels = _level_at(rng.random(len(items)), shares)
    levels = np.where(disagreeing, independent_levels, agreed_levels)

    # Where the independent ratings of an item agree by chance, move one to another level.
    starts = np.flatnonzero(np.diff(items, prepend=-1))
    unanimous = np.minimum.reduceat(levels, starts) == np.maximum.reduceat(levels, starts)
    random_rating = starts + rng.integers(np.diff(starts, append=len(items)))
    moved = random_rating[unanimous & disagreeing[starts]]
    levels[moved] = _draw_other_levels(levels[moved], shares, rng)
    return levels


def _smoothed_shares(level_totals: Floats) -> Floats:
    """Each level's share, with one more count spread over the range in use and its neighbours."""
    used = np.flatnonzero(level_totals)
    prior = np.zeros(len(level_totals))
    prior[max(used[0] - 1, 0) : used[-1] + 2] = 1
    shares: Floats = (level_totals + prior / prior.sum()) / (level_totals.sum() + 1)
    return shares


def _draw_other_levels(excluded: Ints, shares: Floats, rng: np.random.Generator) -> Ints:
    """For each excluded level, draw one of the others in proportion to their shares."""
    gap = shares[excluded]
    gap_start = np.cumsum(shares)[excluded] - gap
    points = rng.random(len(excluded)) * (1 - gap)
    return _level_at(np.where(points >= gap_start, points + gap, points), shares)


def _level_at(points: Floats, shares: Floats) -> Ints:
    """The quantile function of the levels, at `points` between 0 and 1."""
    last_possible = np.flatnonzero(shares)[-1]
    return np.searchsorted(np.cumsum(shares)[:last_possible], points, side="right")
