"""Resampling of whole items, whatever scores they carry.

Every statistic here is a function of sums over items. `Drawn.sums` gives those sums with one row
for the data and one for each resample, so a formula is written once and `from_draws` turns its
output into an estimate:

    drawn = resample_items(np.column_stack([human, machine]), how=how)
    a, b = drawn.columns.T
    n, total = drawn.sums(np.column_stack([np.ones(len(a)), b - a])).T
    bias = from_draws(total / n)
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from secondpass.stats.arrays import Floats, Ints, Level, Values, sum_by
from secondpass.stats.draws import DEFAULT, Resampling, draw_weights, form_units
from secondpass.stats.smoothing import IMAGINED, imagine, imagined_mass

Keys = NDArray[np.uint64]


@dataclass(frozen=True, kw_only=True)
class Scores:
    """One category's ratings in long form, with no missing scores and one per item and rater.

    `items` and `raters` are indices from 0; gaps are fine. `scores` are numeric values, not level
    indices. `values` is the declared scale, or None where scores are continuous.
    """

    items: Ints
    scores: Floats
    raters: Ints | None = None
    values: Values | None = None
    level: Level = "ordinal"


@dataclass(frozen=True, kw_only=True)
class Drawn:
    """One category's ratings, cut down to the items that resampling needs, and their weights.

    Items that share a pattern appear once and imagined ones are added, so count through `sums`,
    never with `len`. Each item belongs to a unit, and `weights` has a column for each unit.
    """

    items: Ints
    scores: Floats
    raters: Ints | None
    values: Values | None
    level: Level
    unit: Ints
    weights: Floats
    source: Ints
    """For each item here, the index of the given item that it is, or is modelled on."""

    @cached_property
    def columns(self) -> Floats:
        """A row for each item and a column for each rater, with NaN for a missing score."""
        assert self.raters is not None
        wide = np.full((len(self.unit), int(self.raters.max(initial=1)) + 1), np.nan)
        wide[self.items, self.raters] = self.scores
        return wide

    def sums(self, terms: ArrayLike) -> Floats:
        """Totals of `terms`, (items,) or (items, d), in the data (row 0) and each resample."""
        amounts = np.asarray(terms, dtype=float)
        units = self.weights.shape[1]
        if amounts.ndim == 1:
            return self.weights @ sum_by(self.unit, amounts, units)
        return self.weights @ np.column_stack([sum_by(self.unit, t, units) for t in amounts.T])

    def tally(self, items: Ints, bins: Ints, width: int, amounts: Floats | None = None) -> Floats:
        """Like `sums`, for entries that each add 1, or an amount, to one of `width` bins."""
        units = self.weights.shape[1]
        by_unit = sum_by(self.unit[items] * width + bins, amounts, units * width)
        return self.weights @ by_unit.reshape(units, width)


def resample_items(
    columns: ArrayLike,
    *,
    values: Values | None = None,
    groups: Ints | None = None,
    how: Resampling = DEFAULT,
) -> Drawn:
    """Resample the rows of `columns`: (n, k) scores on one scale, NaN where one is missing.

    Compute terms from `drawn.columns`, not from the input. `groups`, an integer for each row,
    keeps rows of different groups apart: `groups[drawn.source]` lines up with `drawn.columns`.
    The order of rows and of columns does not change the draws.
    """
    wide = np.asarray(columns, dtype=float)
    items, raters = np.nonzero(~np.isnan(wide))
    given = Scores(items=items, raters=raters, scores=wide[items, raters], values=values)
    drawn = resample([given], how=how, groups=groups)[0]
    # A column without a single score must keep its place.
    padding = max(wide.shape[1] - drawn.columns.shape[1], 0)
    padded = np.pad(drawn.columns, ((0, 0), (0, padding)), constant_values=np.nan)
    drawn.__dict__["columns"] = padded[:, : wide.shape[1]]
    return drawn


def resample(
    categories: Sequence[Scores], *, how: Resampling = DEFAULT, groups: Ints | None = None
) -> list[Drawn]:
    """Resample items together with their scores in every category.

    Where `raters` is given, who gave which score is part of an item's pattern; leave it out for
    pools, whose patterns are then far fewer.
    """
    rng = np.random.default_rng(how.seed)
    size = max((int(each.items.max(initial=-1)) + 1 for each in categories), default=0)
    keys, seats = _item_keys(categories, size)
    scored = np.flatnonzero(keys)
    if groups is not None:
        keys += _mix(groups[:size].astype(np.uint64))
    order = scored[np.argsort(keys[scored])]
    ordered = keys[order]
    starts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]][: len(order)])
    kept, unit, counts = form_units(np.diff(starts, append=len(order)), rng)
    real = order if len(kept) == len(order) else order[starts]

    extra = IMAGINED if how.smoothed and len(order) else 0
    models = order[rng.integers(max(len(order), 1), size=extra)]
    prior = np.r_[np.zeros(len(counts)), imagined_mass(extra) if extra else []]
    unit = np.r_[unit, len(counts) + np.arange(extra)]
    weights = draw_weights(np.pad(counts, (0, extra)), prior, len(order), how.resamples, rng)

    drawn = []
    for each, seat in zip(categories, seats, strict=True):
        rows, items = _rows_of(each.items, real, size)
        copied, copies = _rows_of_models(each.items, seat, models, size)
        rows = np.r_[rows, copied]
        scores = each.scores[rows].astype(float)
        if len(copies):
            levels, tally = _tally(each)
            scores[len(items) :] = levels[imagine(copies, tally, rng)]
        drawn.append(
            Drawn(
                items=np.r_[items, len(real) + copies],
                scores=scores,
                raters=None if each.raters is None else each.raters[rows],
                values=each.values,
                level=each.level,
                unit=unit,
                weights=weights,
                source=np.r_[real, models],
            )
        )
    return drawn


def pairable(given: Scores) -> Scores:
    """The ratings of the items that have at least two."""
    keep = np.bincount(given.items)[given.items] >= 2
    if keep.all():
        return given
    raters = None if given.raters is None else given.raters[keep]
    return replace(given, items=given.items[keep], scores=given.scores[keep], raters=raters)


def _item_keys(categories: Sequence[Scores], size: int) -> tuple[Keys, list[Keys | None]]:
    """A hash of each item's pattern (0 if it has no score), and of each rating's rater.

    Raters are known by the scores they gave, not by their index, so renaming changes nothing.
    """

    def marks(place: int) -> Keys:
        bits = (categories[place].scores.astype(np.float64) + 0.0).view(np.uint64)
        return _mix(bits + np.uint64(place * 0x51ED27 + 1))

    unseated = np.zeros(size, dtype=np.uint64)
    for place, each in enumerate(categories):
        np.add.at(unseated, each.items, marks(place))
    keys = unseated.copy()
    seats: list[Keys | None] = []
    for place, each in enumerate(categories):
        if each.raters is None:
            seats.append(None)
            continue
        mark = marks(place)
        habits = np.zeros(int(each.raters.max(initial=0)) + 1, dtype=np.uint64)
        np.add.at(habits, each.raters, _mix(unseated[each.items] ^ mark))
        seat = np.argsort(np.argsort(habits)).astype(np.uint64)[each.raters]
        np.add.at(keys, each.items, _mix(mark + seat))
        seats.append(seat)
    return keys, seats


def _mix(bits: Keys) -> Keys:
    """The SplitMix64 finaliser."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))


def _rows_of(items: Ints, chosen: Ints, size: int) -> tuple[Ints, Ints]:
    """The rows that belong to the distinct `chosen` items, and each row's place in `chosen`."""
    place = np.full(size, -1)
    place[chosen] = np.arange(len(chosen))
    places = place[items]
    rows = np.flatnonzero(places >= 0)
    return rows, places[rows]


def _rows_of_models(items: Ints, seat: Keys | None, models: Ints, size: int) -> tuple[Ints, Ints]:
    """Like `_rows_of`, where items may repeat, and in an order that the input's does not affect."""
    distinct, which = np.unique(models, return_inverse=True)
    rows, places = _rows_of(items, distinct, size)
    rows = rows[np.lexsort((places,) if seat is None else (seat[rows], places))]
    lengths = np.bincount(places, minlength=len(distinct))
    copies = np.repeat(np.arange(len(models)), lengths[which])
    within = np.arange(len(copies)) - np.searchsorted(copies, copies)
    return rows[(np.cumsum(lengths) - lengths)[which][copies] + within], copies


def _tally(given: Scores) -> tuple[Floats, Floats]:
    """Every level, declared or used, and how many ratings gave it."""
    used, counts = np.unique(given.scores, return_counts=True)
    levels = np.union1d(used, [] if given.values is None else given.values).astype(float)
    return levels, sum_by(np.searchsorted(levels, used), counts.astype(float), len(levels))
