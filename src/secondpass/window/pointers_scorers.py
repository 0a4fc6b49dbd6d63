"""Drift, fatigue and contrast: one regression for each scorer, on a paper at a time.

The causes are fitted together, so that a day of long sittings is not taken for drift. A paper is
one observation however many criteria it has, since their errors go together.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from secondpass.stats.arrays import Floats, Ints
from secondpass.stats.estimate import Estimate
from secondpass.stats.trend import Slopes, fit_slopes, t_quantile
from secondpass.window.pointers_papers import Papers, partner_habits
from secondpass.window.pointers_results import rounded
from secondpass.window.results import Cause, Measure

FEWEST_PAPERS = 20
FEWEST_DAYS = 3
SHORTEST_SITTING = 10
"""In minutes."""
CAUSES: tuple[Cause, ...] = ("drift", "fatigue", "contrast")
MEASURES: tuple[Measure, ...] = ("leniency", "error")
CHANCE_OVERALL, CHANCE_BY_CRITERION = 0.008, 0.004
"""The chance of a false pointer for one scorer, shared out among the tests of each kind.

They are well under 5% because the lead looks again every morning.
"""


@dataclass(frozen=True)
class Test:
    """`side` is the direction that is a problem, or 0 for either. `least` is worth a mention."""

    cause: Cause
    measure: Measure
    side: int
    least: float


TESTS = (
    Test("drift", "leniency", 0, 0.15),
    Test("drift", "error", 1, 0.10),
    Test("fatigue", "leniency", 0, 0.15),
    Test("fatigue", "error", 1, 0.10),
    Test("contrast", "leniency", -1, 0.05),
)


@dataclass(frozen=True, kw_only=True)
class Signal:
    """`effect` is the change over `span` days, minutes or points.

    It rests on `n` papers. `main_partner` is the one person behind most of them, if there is one.
    """

    test: Test
    category: str | None
    effect: Estimate
    span: float
    strength: float
    n: int
    main_partner: int | None

    def outranks(self, earlier: "Signal", criteria: int) -> bool:
        """Whether this says more than a signal of the same cause that was found before it."""
        if self.test != earlier.test:
            # A growing lean also widens the errors, and is the more telling of the two.
            return self.test.measure == "leniency"
        if earlier.category is None:
            # Some criterion is always the worst. It is named only if it stands well apart.
            size, overall = (abs(each.effect.value or 0) for each in (self, earlier))
            return size > overall * min((1 + criteria) / 2, 2.5)
        return self.strength > earlier.strength

    def explains(self, rater: int, theirs: "Signal") -> bool:
        """Whether this may be the source of another scorer's signal, and not its mirror."""
        return self.strength > theirs.strength and self.main_partner != rater


class Search:
    """`examined` holds, for each cause, the scorers whose papers allowed a test."""

    def __init__(self, papers: Papers) -> None:
        self.papers, self.habits = papers, partner_habits(papers)
        self.examined: dict[Cause, set[int]] = {cause: set() for cause in CAUSES}

    def signals(self) -> Iterator[tuple[int, Signal]]:
        """A scorer's change shows in their partners too, who are looked at again without them."""
        rows_of = dict(self.papers.by_rater())
        first = {rater: self._strongest(rater, rows) for rater, rows in rows_of.items()}
        for rater, found in first.items():
            for cause, signal in found.items():
                stronger = [
                    other
                    for other, theirs in first.items()
                    if cause in theirs and theirs[cause].explains(rater, signal)
                ]
                clean = ~np.isin(self.papers.partner[rows_of[rater]], stronger)
                again = found if clean.all() else self._strongest(rater, rows_of[rater][clean])
                if cause in again:
                    yield rater, again[cause]

    def _strongest(self, rater: int, rows: Ints) -> dict[Cause, Signal]:
        found: dict[Cause, Signal] = {}
        if len(rows) < FEWEST_PAPERS:
            return found
        causes, fits = self._fitted(rows)
        for view, slopes in enumerate(fits):
            for signal in self._tested(rater, rows, view, causes[view], slopes):
                cause = signal.test.cause
                if cause not in found or signal.outranks(found[cause], len(fits) - 1):
                    found[cause] = signal
        return found

    def _fitted(self, rows: Ints) -> tuple[Floats, list[Slopes]]:
        """For each view, its causes and their slopes."""
        papers, check = self.papers, self.papers.check[rows]
        lean, error, level, previous, habits = (
            each.take(rows, axis=-1)
            for each in (papers.lean, papers.error, papers.level, papers.previous, self.habits)
        )
        causes = papers.day[rows], papers.minutes[rows], previous
        others = check, level * check, level * ~check, habits[:, 0], habits[:, 1]
        predictors = np.stack(np.broadcast_arrays(*causes, *others), axis=1)
        return predictors[:, : len(CAUSES)], fit_slopes(predictors, np.stack([lean, error], axis=1))

    def _tested(
        self, rater: int, rows: Ints, view: int, causes: Floats, slopes: Slopes
    ) -> Iterator[Signal]:
        papers = self.papers
        if not (compared := ~np.isnan(papers.error[view][rows])).all():
            rows, causes = rows[compared], causes[:, compared]
        if len(rows) < FEWEST_PAPERS:
            return
        spans = _spans(causes)
        chance = CHANCE_BY_CRITERION / (len(papers.views) - 1) if view else CHANCE_OVERALL
        for test in TESTS:
            place = CAUSES.index(test.cause), MEASURES.index(test.measure)
            if not (span := spans[place[0]]) or np.isnan(slopes.value[place]):
                continue
            self.examined[test.cause].add(rater)
            if not (strength := _strength(test, slopes, place, chance)):
                continue
            effect, lean = slopes.over(span, *place), papers.lean[view][rows]
            if abs(effect.value or 0) < test.least:
                continue
            if test.side or not _settling(lean, causes[place[0]], slopes.value[place]):
                used = rows[~np.isnan(causes[place[0]])]
                yield Signal(
                    test=test,
                    category=papers.views[view],
                    effect=rounded(effect.value, effect.low, effect.high),
                    span=span,
                    strength=strength,
                    n=len(used),
                    main_partner=_main_partner(papers.partner[used]),
                )


def _spans(causes: Floats) -> tuple[float, float, float]:
    """What each cause's effect is stated over; 0 where it cannot be tested."""
    days, minutes, previous = (each[~np.isnan(each)] for each in causes)
    late = 0.0
    if len(minutes) >= FEWEST_PAPERS:
        late = float(np.partition(minutes, place := len(minutes) * 9 // 10)[place].round())
    return (
        float(days[-1] - days[0]) * (np.count_nonzero(np.diff(days)) + 1 >= FEWEST_DAYS),
        late * (late >= SHORTEST_SITTING),
        float(len(previous) >= FEWEST_PAPERS),
    )


def _main_partner(partners: Ints) -> int | None:
    shared = np.bincount(partners + 1)[1:]
    return int(shared.argmax()) if shared.max(initial=0) > 0.75 * len(partners) else None


def _strength(test: Test, slopes: Slopes, place: tuple[int, int], chance: float) -> float:
    """The slope in standard errors, or 0 where chance could have given it."""
    t = float(slopes.value[place] / slopes.error[place])
    strength, tail = (t * test.side, chance) if test.side else (abs(t), chance / 2)
    return strength if strength > t_quantile(tail / len(TESTS), slopes.freedom) else 0.0


def _settling(lean: Floats, cause: Floats, slope: float) -> bool:
    """Whether a lean that changes is on its way to zero, as it should be after recalibration."""
    start, end = lean.mean() + slope * (np.nanquantile(cause, [0, 1]) - np.nanmean(cause))
    return bool(abs(end) < abs(start) / 2)
