"""Rules that stop a scorer on a run of check papers, and the exact chance that they do.

Each rule reads one criterion's papers in order, as an array that is true where the scorer missed.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from secondpass.stats.arrays import Floats, Ints

Misses = NDArray[np.bool_]

GOOD_ODDS, POOR_ODDS = 9 / 7, 3 / 7
"""The odds of a match for a good and a poor scorer, as multiples of the target's odds.

At a target of 70% they give 75% and 50%. Odds, unlike points, leave room above a target of 95%.
"""
_LARGER_STEP = 24


@dataclass(frozen=True, kw_only=True)
class Cusum:
    """A Bernoulli CUSUM: a miss adds `up`, a match takes off `down`, and `limit` stops.

    The steps are the log likelihood ratios of `poor` against `good`, in whole points, so that the
    sum can be kept by hand and its distribution worked out exactly. It never falls under 0.
    """

    good: float
    poor: float
    up: int
    down: int
    limit: int

    def points(self, misses: Misses) -> Ints:
        """The sum after each paper."""
        walk = np.cumsum(np.where(misses, self.up, -self.down))
        held: Ints = walk - np.minimum.accumulate(np.minimum(walk, 0))
        return held

    def first_stop(self, misses: Misses) -> range | None:
        """The papers from where the sum last left 0 to where it reached the limit."""
        points = self.points(misses)
        if not (over := np.flatnonzero(points >= self.limit)).size:
            return None
        clear = np.flatnonzero(points[: over[0]] == 0)
        return range(int(clear[-1]) + 1 if clear.size else 0, int(over[0]) + 1)

    def near(self, misses: Misses) -> Misses:
        """After each paper, whether the sum is half way to the limit."""
        return 2 * self.points(misses) >= self.limit

    def survival(self, rate: float, papers: int) -> Floats:
        """The chance of no stop after each of `papers`, for a scorer who matches at `rate`."""
        at, left = np.zeros(self.limit), np.empty(papers)
        at[0] = 1
        for paper in range(papers):
            after = np.zeros(self.limit)
            after[self.up :] = (1 - rate) * at[: -self.up]
            after[: -self.down] += rate * at[self.down :]
            after[0] += rate * at[: self.down].sum()
            at, left[paper] = after, after.sum()
        return left


@cache
def design_cusum(target: float, *, criteria: int, papers: int, false_stops: float) -> Cusum:
    """The quickest such rule that stops at most `false_stops` of good scorers within `papers`.

    The risk is shared between `criteria` as if they were independent. Where a scorer's misses go
    together across criteria, it is smaller.
    """
    held = min(max(target, 0.05), 0.98)
    good, poor = (held * odds / (held * odds + 1 - held) for odds in (GOOD_ODDS, POOR_ODDS))
    steps = math.log((1 - poor) / (1 - good)), math.log(good / poor)
    up, down = (max(1, round(_LARGER_STEP * step / max(steps))) for step in steps)
    rules = [
        Cusum(good=good, poor=poor, up=up, down=down, limit=limit)
        for limit in range(up + 1, 40 * _LARGER_STEP)
    ]

    def safe(rule: Cusum) -> bool:
        return bool(rule.survival(good, papers)[-1] ** criteria >= 1 - false_stops)

    return rules[bisect_left(rules, True, hi=len(rules) - 1, key=safe)]


@dataclass(frozen=True, kw_only=True)
class Batches:
    """The literal rule: a stop when a whole batch of `size` papers is under `target`."""

    target: float
    size: int

    def first_stop(self, misses: Misses) -> range | None:
        whole = misses[: len(misses) // self.size * self.size].reshape(-1, self.size)
        failed = np.flatnonzero(whole.sum(axis=1) > allowed_misses(self.target, self.size))
        return range(failed[0] * self.size, (failed[0] + 1) * self.size) if failed.size else None

    def near(self, misses: Misses) -> Misses:
        return np.zeros_like(misses)

    def survival(self, rate: float, papers: int) -> Floats:
        done = np.arange(1, papers + 1) // self.size
        return np.power(chance_to_meet(self.target, rate, self.size), done)


def allowed_misses(target: float, papers: int | Ints) -> Ints:
    """The most misses that still meet `target`: 7 of 10 meets 70%, whatever floats make of it."""
    most: Ints = np.floor((1 - target) * np.asarray(papers) + 1e-9).astype(np.int64)
    return most


def chance_to_meet(target: float, rate: float, papers: int) -> float:
    """The binomial chance that a scorer who matches at `rate` meets `target` on `papers`."""
    misses = np.ones(1)
    for _ in range(papers):
        misses = np.convolve(misses, [rate, 1 - rate])
    return min(1.0, float(misses[: allowed_misses(target, papers) + 1].sum()))
