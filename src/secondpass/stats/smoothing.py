"""Imagined items, which let a resample hold what a small sample happened to miss.

A pilot that saw no gross slip, or no agreement on a rare level, cannot resample one, and its
plain bootstrap interval is too narrow. The weights below were chosen by simulation, and
tests/benchmarks/coverage.py checks them.
"""

import numpy as np

from secondpass.stats.arrays import Floats, Ints

IMAGINED = 256
AGREEING = 1.5
DISAGREEING = 0.4
IMAGINED_MASS = np.tile([AGREEING, DISAGREEING], IMAGINED // 2) / (IMAGINED // 2)
"""The weight of each imagined item, where a real one has 1. Even ones agree; odd ones do not."""


def draw_pseudo_items(items: Ints, tally: Floats, rng: np.random.Generator) -> Ints:
    """A level for each rating of the imagined `items` (sorted), from the real tally by level."""
    shares = _shares(tally)
    # The square root lifts rare levels, and evenly spaced points give each its due at any seed.
    points = (np.arange(IMAGINED) // 2 + rng.random()) / (IMAGINED // 2)
    common = _level_at(points, np.sqrt(shares) / np.sqrt(shares).sum())[items]
    levels = np.where(items % 2, _level_at(rng.random(len(items)), shares), common)

    # Where an odd item's ratings happen to be alike, one of them moves to another level.
    starts = np.flatnonzero(np.diff(items, prepend=-1))
    alike = np.minimum.reduceat(levels, starts) == np.maximum.reduceat(levels, starts)
    chosen = starts + rng.integers(np.diff(starts, append=len(items)))
    moved = chosen[alike & (items[starts] % 2 == 1)]
    own = shares[levels[moved]]
    points = rng.random(len(moved)) * (1 - own)
    below = np.cumsum(shares)[levels[moved]] - own
    levels[moved] = _level_at(points + own * (points >= below), shares)
    return levels


def _shares(tally: Floats) -> Floats:
    """With one count spread over the range in use and the next level on either side."""
    used = np.flatnonzero(tally)
    near = np.zeros(len(tally))
    near[max(used[0] - 1, 0) : used[-1] + 2] = 1
    shares: Floats = (tally + near / near.sum()) / (tally.sum() + 1)
    return shares


def _level_at(points: Floats, shares: Floats) -> Ints:
    """The level that each point falls in, when the shares are laid end to end from 0 to 1."""
    return np.searchsorted(np.cumsum(shares)[: np.flatnonzero(shares)[-1]], points, side="right")
