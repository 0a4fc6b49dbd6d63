"""Agreement and leniency day by day: for everyone, and for the scorers who need a look."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from secondpass.stats.arrays import Ints, sum_by
from secondpass.stats.estimate import Estimate
from secondpass.stats.shares import wilson
from secondpass.window.comparisons import Compared
from secondpass.window.results import Point, Trend
from secondpass.window.scorings import NEVER, date_of
from secondpass.window.state import WindowState

MOST_DAYS = 60


def trends_of(
    state: WindowState, compared: Sequence[Compared], wanted: Sequence[tuple[str, str]]
) -> Iterator[Trend]:
    """`wanted` pairs a scorer with a criterion. The last `MOST_DAYS` scoring days are kept."""
    scorings = state.scorings
    for each in compared:
        day = scorings.day[each.own]
        days = np.sort(pd.unique(day))
        days = days[days != NEVER][-MOST_DAYS:]
        if not len(days):
            continue
        # Slot 0 takes the days before those.
        slot, rater = np.searchsorted(days, day, side="right"), scorings.rater[each.own]
        for c, criterion in enumerate(state.criteria):
            kept, given, reference = each.on(state, c)
            outcome = slot[kept] * 2 + criterion.missed(given, reference)
            if points := _points(days, outcome, None, sides=1 + (each.source == "double")):
                yield Trend(rater=None, category=criterion.name, source=each.source, points=points)
            for name in (name for name, category in wanted if category == criterion.name):
                own = np.flatnonzero(rater[kept] == scorings.raters.get_loc(name))
                above = criterion.scores(given[own]) - criterion.scores(reference[own])
                if points := _points(days, outcome[own], above if criterion.ordered else None):
                    yield Trend(
                        rater=name, category=criterion.name, source=each.source, points=points
                    )


def _points(
    days: Ints, outcome: Ints, above: np.ndarray | None, *, sides: int = 1
) -> tuple[Point, ...]:
    """`outcome` is twice the day's slot, and one more for a miss. A pair that is there with
    both its `sides` is one piece of evidence."""
    size = len(days) + 1
    hits, misses = np.bincount(outcome, minlength=2 * size).reshape(-1, 2).T.tolist()
    n = np.add(hits, misses)
    low, high = wilson(np.divide(hits, sides), n / sides)
    total = scored = np.zeros(size)
    if above is not None:
        total = sum_by(outcome // 2, np.nan_to_num(above), size)
        scored = sum_by(outcome[~np.isnan(above)] // 2, None, size)
    return tuple(
        Point(
            day=date_of(day),
            n=int(n[slot]),
            agreement=Estimate(hits[slot] / int(n[slot]), float(low[slot]), float(high[slot])),
            leniency=round(float(total[slot] / scored[slot]), 9) if scored[slot] else None,
        )
        for slot, day in enumerate(days, start=1)
        if n[slot]
    )
