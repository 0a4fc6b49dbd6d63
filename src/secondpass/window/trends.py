"""Agreement and leniency day by day: for everyone, and for the scorers who need a look."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from secondpass.stats.arrays import Floats, Ints, Mask, divide, sum_by
from secondpass.stats.estimate import Estimate
from secondpass.stats.shares import wilson
from secondpass.window.comparisons import ScorePairs
from secondpass.window.results import Trend, TrendPoint
from secondpass.window.state import WindowState
from secondpass.window.times import NEVER, to_date

MAX_DAYS = 60


def build_trends(
    state: WindowState, pairs: ScorePairs, followed: Sequence[tuple[str, str]]
) -> Iterator[Trend]:
    """A trend for each criterion, and one for each scorer and criterion that is `followed`.

    They cover the last `MAX_DAYS` days on which anything was scored.
    """
    day = state.scorings.day[pairs.rows]
    days = np.sort(pd.unique(day))
    days = days[days != NEVER][-MAX_DAYS:]
    if not len(days):
        return
    # Days count from 1 here. Slot 0 collects the earlier and undated pairs, and is not reported.
    slot_by_pair = np.searchsorted(days, day, side="right")
    for c, criterion in enumerate(state.criteria):
        both, given, reference = pairs.on_criterion(c)
        slot, missed = slot_by_pair[both], criterion.missed(given, reference)
        if points := _daily_points(days, slot, missed, sides=pairs.sides):
            yield Trend(rater=None, category=criterion.name, source=pairs.source, points=points)
        for name in (name for name, category in followed if category == criterion.name):
            theirs = np.flatnonzero(pairs.rater[both] == state.scorings.raters.get_loc(name))
            difference = None
            if criterion.ordered:
                difference = criterion.scores(given[theirs]) - criterion.scores(reference[theirs])
            if points := _daily_points(days, slot[theirs], missed[theirs], difference):
                yield Trend(rater=name, category=criterion.name, source=pairs.source, points=points)


def _daily_points(
    days: Ints, slot: Ints, missed: Mask, difference: Floats | None = None, *, sides: int = 1
) -> tuple[TrendPoint, ...]:
    """Where each comparison is listed from both `sides`, the interval counts it once."""
    n_slots = len(days) + 1
    matches, misses = np.bincount(2 * slot + missed, minlength=2 * n_slots).reshape(-1, 2).T
    n = matches + misses
    low, high = wilson(matches / sides, n / sides)
    leniency = np.full(n_slots, np.nan)
    if difference is not None:
        known = ~np.isnan(difference)
        total = sum_by(slot[known], difference[known], n_slots)
        leniency = divide(total, sum_by(slot[known], None, n_slots))
    return tuple(
        TrendPoint(
            day=to_date(day),
            n=int(n[i]),
            agreement=Estimate(float(matches[i] / n[i]), float(low[i]), float(high[i])),
            leniency=None if np.isnan(leniency[i]) else round(float(leniency[i]), 9),
        )
        for i, day in enumerate(days, start=1)
        if n[i]
    )
