"""Each rater against their partners, against each other rater, and against themselves."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from secondpass.agreement.category_scores import CategoryScores
from secondpass.agreement.comparison import FEW, Comparison
from secondpass.agreement.rater_stats import PartnerScores, RaterStats, partner_scores, rater_stats
from secondpass.agreement.results import RaterPair, RaterResult, RaterStability, Trait
from secondpass.stats.arrays import Floats, Ints, Mask, divide, sum_by
from secondpass.stats.estimate import NO_VARIANCE, TAIL, Estimate, rounded_figure
from secondpass.stats.pairs import UNORDERED

MOST_PAIRED = 100
"""Pairs are listed for up to this many raters, and by category for up to `MOST_BY_CATEGORY`."""
MOST_BY_CATEGORY = 12
_MOST_MEETINGS = 10_000_000
FEWEST_TO_STAND_OUT = 2 * FEW
_LEAN_IN_DEVIATIONS = 0.25
_KAPPA_SHORTFALL = 0.1
_TRAITS: tuple[Trait, ...] = ("lenient", "severe", "agrees less")


def rater_results(comparison: Comparison) -> tuple[RaterResult, ...]:
    if comparison.sided:
        return ()
    names = comparison.rater_names
    found = {
        category: rater_stats(_with_partners(comparison, marks.paired), len(names), marks.scale)
        for category, marks in comparison.scores.items()
        if marks.paired.n
    }
    # Two questions are asked of every cell, and all of them together may err once in twenty.
    tail = TAIL / max(1, 2 * sum(int(np.count_nonzero(each.n)) for each in found.values()))
    results = []
    for category, each in found.items():
        marks = comparison.scores[category].paired
        kappas, leans = each.kappas(), each.leans()
        if marks.scale.level == "nominal":
            leans = [Estimate(None, reason=UNORDERED)] * len(names)
        traits = _traits(each, marks, tail)
        results += [
            RaterResult(
                rater=names[rater],
                category=category,
                n=int(each.n[rater]),
                exact=_number(each.exact[rater]),
                weighted_kappa=kappas[rater],
                leniency=leans[rater],
                stands_out=tuple(compress(_TRAITS, traits[rater])),
            )
            for rater in np.flatnonzero(each.n)
        ]
    return tuple(sorted(results, key=lambda result: result.rater))


def _traits(found: RaterStats, paired: CategoryScores, tail: float) -> Mask:
    """A trait needs a gap that matters and that luck cannot explain.

    Raters are held against the median rater too, because one lenient rater makes every partner
    look a little severe. One erratic rater likewise lowers everyone's agreement, and among three
    raters that hides half of the gap.
    """
    enough = found.n >= FEWEST_TO_STAND_OUT
    lean = _median(found.lean[enough])
    kappa: float | Floats = _median(found.kappa[enough])
    low, high = found.lean_ends(tail)
    above, below, margin = max(lean, 0), min(lean, 0), _LEAN_IN_DEVIATIONS * paired.scores.std()
    shortfall = _KAPPA_SHORTFALL * (1 - 1 / max(int(enough.sum()) - 1, 2))
    at_most = found.kappa_ends(tail)[1]
    if (at_most < kappa).any():
        # A team that shares hard items has low kappas all round, and none of it is out of line.
        kappa = np.minimum(
            kappa, _among_partners(paired, np.nan_to_num(found.kappa, nan=float(kappa)))
        )
    traits = [
        (low > above) & (found.lean >= above + margin),
        (high < below) & (found.lean <= below - margin),
        (at_most < kappa) & (found.kappa <= kappa - shortfall),
    ]
    return np.column_stack(traits) & enough[:, None]


def _among_partners(paired: CategoryScores, figure: Floats) -> Floats:
    """For each rater, the mean of a figure over the partners that they met."""
    met = sum_by(paired.raters, _of_others(paired, figure[paired.raters]), len(figure))
    return divide(met, sum_by(paired.raters, None, len(figure)))


def _of_others(paired: CategoryScores, terms: Floats) -> Floats:
    """For each score, the mean of a term over its unit's other scores."""
    others = np.repeat(paired.totals(terms), paired.sizes) - terms
    return others / np.repeat(paired.sizes - 1, paired.sizes)


def _median(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else np.nan


def _with_partners(comparison: Comparison, paired: CategoryScores) -> PartnerScores:
    scale, keep = paired.scale, comparison.safe(paired.items, paired.raters)
    if paired.twos:
        own = _points(paired)
        other = own.reshape(-1, 2)[:, ::-1].ravel()
        return partner_scores(paired.raters[keep], own[keep], other[keep], scale)

    def of_partners(terms: Floats) -> Floats:
        return _of_others(paired, terms)[keep]

    scores, cell = paired.scores - scale.values[0], paired.raters[keep]
    met = PartnerScores(
        cell=cell,
        count=np.ones(len(cell)),
        own=scores[keep],
        other=of_partners(scores),
        other_square=of_partners(scores**2),
        alike=np.zeros(len(cell)) if scale.continuous else paired.alike()[keep],
    )
    if scale.level != "nominal":
        return met
    given = (of_partners(1.0 * (paired.scores == value)) for value in scale.values)
    return replace(met, partners=np.column_stack([sum_by(cell, each, 0) for each in given]))


def _points(marks: CategoryScores) -> Ints | Floats:
    return marks.scores if marks.scale.continuous else marks.levels


def has_pairs(comparison: Comparison) -> bool:
    """Whether the pairs of raters are few enough to list."""
    sizes = (each.paired.sizes for each in comparison.scores.values())
    return len(comparison.people) <= MOST_PAIRED and all(
        (each * (each - 1) // 2).sum() <= _MOST_MEETINGS for each in sizes
    )


def rater_pairs(comparison: Comparison, pooled: Collection[str]) -> tuple[RaterPair, ...]:
    """In each category while raters are few, and over the `pooled` categories together."""
    if comparison.sided or not has_pairs(comparison):
        return ()
    people = comparison.people
    by_category = len(people) <= MOST_BY_CATEGORY
    found = {
        category: _pair_by_pair(comparison, marks.paired)
        for category, marks in comparison.scores.items()
        if marks.paired.n and (by_category or category in pooled)
    }
    pairs: list[RaterPair] = []
    for category, each in found.items() if by_category else ():
        pairs += _listed(people, category, each.n, each.exact, each.kappas())
    parts = [each for category, each in found.items() if category in pooled]
    if len(parts) > 1 or (parts and not by_category):
        pairs += _listed(people, None, *_together(parts))
    return tuple(pairs)


def _pair_by_pair(comparison: Comparison, paired: CategoryScores) -> RaterStats:
    width = len(comparison.people)
    seat = np.cumsum(np.isin(comparison.rater_names, comparison.people), dtype=np.int32) - 1
    first, second = _every_two(paired)
    cell = seat[paired.raters[first]] * width + seat[paired.raters[second]]
    keep, points = comparison.safe(paired.items[first], cell), _points(paired)
    met = partner_scores(cell[keep], points[first][keep], points[second][keep], paired.scale)
    return rater_stats(met, width**2, paired.scale)


def _every_two(paired: CategoryScores) -> tuple[Ints | slice, Ints | slice]:
    """The places of each two scores of one unit."""
    if paired.twos:
        return slice(0, None, 2), slice(1, None, 2)
    places = np.arange(len(paired.rows), dtype=np.int32)
    later = np.repeat(paired.starts + paired.sizes, paired.sizes) - places - 1
    first = np.repeat(places, later)
    return first, first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)


def _together(parts: list[RaterStats]) -> tuple[Floats, Floats, list[Estimate]]:
    def total(name: str) -> Floats:
        return np.nansum([getattr(each, name) * each.n for each in parts], axis=0)  # type: ignore[no-any-return]

    counted = np.sum([each.n * ~np.isnan(each.exact) for each in parts], axis=0)
    kappas = (1 - divide(total("observed"), total("expected"))).tolist()
    estimates = [
        Estimate(rounded_figure(k)) if k == k else Estimate(None, reason=NO_VARIANCE)
        for k in kappas
    ]
    return np.max([each.n for each in parts], axis=0), divide(total("exact"), counted), estimates


def _listed(
    people: tuple[str, ...], category: str | None, n: Floats, exact: Floats, kappas: list[Estimate]
) -> Iterator[RaterPair]:
    for cell in np.flatnonzero(n).tolist():
        first, second = divmod(cell, len(people))
        yield RaterPair(
            first=people[first],
            second=people[second],
            category=category,
            n=int(n[cell]),
            exact=_number(exact[cell]),
            weighted_kappa=kappas[cell],
        )


def stability(comparison: Comparison) -> tuple[RaterStability, ...]:
    """Nothing for a retest of one rater, where the categories say it all."""
    if comparison.design == "retest" and len(comparison.people) < 2:
        return ()
    names, results = comparison.rater_names, []
    for category, twice in comparison.repeats.items():
        twice = twice.of_units(comparison.safe(twice.items[::2], twice.raters[::2]))
        points = _points(twice)
        met = partner_scores(twice.raters[::2], points[::2], points[1::2], twice.scale)
        found = rater_stats(met, len(names), twice.scale)
        kappas = found.kappas()
        results += [
            RaterStability(
                rater=names[rater],
                category=category,
                n=int(found.n[rater]),
                exact=_number(found.exact[rater]),
                weighted_kappa=kappas[rater],
            )
            for rater in np.flatnonzero(found.n)
        ]
    return tuple(sorted(results, key=lambda result: result.rater))


def _number(value: float) -> float | None:
    return rounded_figure(float(value)) if value == value else None
