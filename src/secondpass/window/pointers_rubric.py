"""A criterion that is weak for everyone, which points to the rubric and not to a scorer."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

import numpy as np

from secondpass.errors import counted
from secondpass.stats.arrays import Floats, Ints
from secondpass.stats.shares import wilson
from secondpass.stats.trend import clustered_share
from secondpass.window.comparisons import Compared
from secondpass.window.criteria import Criterion
from secondpass.window.pointers_results import rounded
from secondpass.window.results import Pointer
from secondpass.window.state import WindowState

FEWEST_PAPERS = 5
FEWEST_SCORERS = 3
MOST_SCORERS = 0.75
BEHIND_THE_REST = 0.05
_FIX = {
    True: "Review its anchors and the agreed scores in key.csv with the whole team, before "
    "retraining any one scorer on it.",
    False: "Review its anchors with the whole team, starting from the widest disagreements, "
    "before retraining any one scorer on it.",
}


@dataclass(frozen=True, kw_only=True)
class Tally:
    """Agreement on one criterion, with the key or between partners. `under` of the `scorers` who
    have enough papers are under the target."""

    criterion: Criterion
    check: bool
    papers: int
    value: float
    low: float
    high: float
    scorers: int
    under: int


def weak_criteria(state: WindowState, *compared: Compared) -> Iterator[Pointer]:
    """Two scorers agree less with each other than either does with the key. So where there are
    check papers, double scores point to a criterion only if it is also behind the rest."""
    checks, doubles = (_tallies(state, each) for each in compared)
    for name in (each.name for each in state.criteria):
        rest = [t.value - t.criterion.target for other, t in doubles.items() if other != name]
        allowance = min(median(rest or [-1.0]) - BEHIND_THE_REST, 0) if name in checks else 0
        if name in checks and _weak(checks[name], 0):
            yield _pointer(checks[name])
        elif name in doubles and _weak(doubles[name], allowance):
            yield _pointer(doubles[name])


def _tallies(state: WindowState, compared: Compared) -> dict[str, Tally]:
    item = np.unique(state.scorings.item[compared.own], return_inverse=True)[1]
    rater, check, found = state.scorings.rater[compared.own], compared.source == "check", {}
    for criterion, given, reference, rows in zip(
        state.criteria, *compared.sides(state), strict=True
    ):
        hits = 1.0 - criterion.missed(given, reference)[rows]
        if tally := _tally(criterion, check, hits, item[rows], rater[rows]):
            found[criterion.name] = tally
    return found


def _tally(
    criterion: Criterion, check: bool, hits: Floats, item: Ints, rater: Ints
) -> Tally | None:
    if (papers := int(np.count_nonzero(np.bincount(item)))) < FEWEST_PAPERS:
        return None
    low, high = wilson(*clustered_share(hits, item, rater))
    seen = np.bincount(rater)
    shares = np.bincount(rater, hits)[seen >= FEWEST_PAPERS] / seen[seen >= FEWEST_PAPERS]
    return Tally(
        criterion=criterion,
        check=check,
        papers=papers,
        value=float(hits.mean()),
        low=float(low),
        high=float(high),
        scorers=len(shares),
        under=int(np.sum(shares < criterion.target)),
    )


def _weak(tally: Tally, allowance: float) -> bool:
    widespread = tally.scorers >= FEWEST_SCORERS and tally.under >= MOST_SCORERS * tally.scorers
    return widespread and tally.high < tally.criterion.target + allowance


def _pointer(tally: Tally) -> Pointer:
    criterion = tally.criterion
    return Pointer(
        kind="rubric",
        rater=None,
        category=criterion.name,
        measure="agreement",
        effect=rounded(tally.value, tally.low, tally.high),
        n=tally.papers,
        finding=f"{criterion.label} is weak for everyone: scorers match "
        f"{'the key' if tally.check else 'each other'} {tally.value:.0%} of the time "
        f"[{tally.low:.0%}, {tally.high:.0%}], and {tally.under} of "
        f"{counted(tally.scorers, 'scorer')} are under the target of {criterion.target:.0%}.",
        fix=_FIX[tally.check],
    )
