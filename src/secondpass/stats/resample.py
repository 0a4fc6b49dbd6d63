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
from numpy.typing import ArrayLike

from secondpass.stats.arrays import Floats, Ints, Keys, Level, Values, mix, sum_by
from secondpass.stats.bootstrap import DEFAULT, Bootstrap, draw_weights, form_units
from secondpass.stats.smoothing import IMAGINED, IMAGINED_MASS, draw_pseudo_items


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
class BootstrapSample:
    """One category's ratings, cut down to the items that resampling needs, and their weights.

    Items that share a pattern appear once and imagined ones are added, so count through `sums`,
    never with `len`: a resample's size differs from the data's, too. Each item belongs to a unit,
    and `weights` has a column for each unit. Categories share their units, not their items.
    """

    items: Ints
    scores: Floats
    raters: Ints | None
    values: Values | None
    level: Level
    unit: Ints
    repeats: Floats
    """How many items of its unit each item stands for."""
    weights: Floats
    source: Ints
    """For each item here, the index of the given item that it is, or is modelled on."""
    width: int = 2
    """The least number of `columns`."""

    @cached_property
    def columns(self) -> Floats:
        """A row for each item and a column for each rater, with NaN for a missing score."""
        assert self.raters is not None
        wide = np.full((len(self.unit), int(self.raters.max(initial=self.width - 1)) + 1), np.nan)
        wide[self.items, self.raters] = self.scores
        return wide

    @property
    def counts(self) -> Floats:
        """How many of the data's items each item stands for: none, for an imagined one."""
        counts: Floats = self.weights[0, self.unit] * self.repeats
        return counts

    def sums(self, terms: ArrayLike) -> Floats:
        """Totals of `terms`, (items,) or (items, d), in the data (row 0) and each resample."""
        amounts = np.asarray(terms, dtype=float)
        units = self.weights.shape[1]
        if amounts.ndim == 1:
            return self.weights @ sum_by(self.unit, amounts * self.repeats, units)
        by_unit = [sum_by(self.unit, term * self.repeats, units) for term in amounts.T]
        return self.weights @ np.column_stack(by_unit)

    def tally(self, items: Ints, bins: Ints, width: int, amounts: Floats | None = None) -> Floats:
        """Like `sums`, for entries that each add 1, or an amount, to one of `width` bins."""
        units = self.weights.shape[1]
        amounts = self.repeats[items] * (1 if amounts is None else amounts)
        by_unit = sum_by(self.unit[items] * width + bins, amounts, units * width)
        return self.weights @ by_unit.reshape(units, width)


def resample_items(
    columns: ArrayLike,
    *,
    values: Values | None = None,
    groups: Ints | None = None,
    bootstrap: Bootstrap = DEFAULT,
) -> BootstrapSample:
    """Resample the rows of `columns`: (n, k) scores on one scale, NaN where one is missing.

    Compute terms from `drawn.columns`, not from the input. `groups`, an integer for each row,
    keeps rows of different groups apart: `groups[drawn.source]` lines up with `drawn.columns`.
    The order of rows and of columns does not change the draws.
    """
    wide = np.asarray(columns, dtype=float)
    items, raters = np.nonzero(~np.isnan(wide))
    given = Scores(items=items, raters=raters, scores=wide[items, raters], values=values)
    return replace(resample([given], bootstrap=bootstrap, groups=groups)[0], width=wide.shape[1])


def resample(
    categories: Sequence[Scores], *, bootstrap: Bootstrap = DEFAULT, groups: Ints | None = None
) -> list[BootstrapSample]:
    """Resample items together with their scores in every category.

    Where `raters` is given, who gave which score is part of an item's pattern; leave it out for
    pools, whose patterns are then far fewer.
    """
    rng = np.random.default_rng(bootstrap.seed)
    by_category, seats = _pattern_keys(categories, groups)
    keys = np.sum(by_category, axis=0)
    order, starts = _runs(keys)
    kept, unit, counts = form_units(np.diff(starts, append=len(order)), rng)
    real = order if len(kept) == len(order) else order[starts]

    # An imagined item has the raters and the gaps of a real one, its model.
    extra = IMAGINED if bootstrap.smoothed and len(order) else 0
    models = rng.integers(max(len(order), 1), size=extra)
    if len(real) < len(order):
        models = np.searchsorted(starts, models, side="right") - 1
    weights = draw_weights(counts, IMAGINED_MASS[:extra], bootstrap.resamples, rng)

    def cut_down(given: Scores, own_keys: Keys, seat: Ints | None) -> BootstrapSample:
        shown: Ints = np.arange(len(real))
        places: Ints = models
        repeats: Floats = np.ones(len(real))
        if len(real) > len(counts):
            shown, repeats, places = _merge(mix(own_keys[real]) + unit.astype(np.uint64), models)
        rows, items = _rows_of(given, seat, real[shown], len(keys))
        copied, copies = _copies(items, places)
        rows = np.concatenate([rows, rows[copied]])
        scores = given.scores[rows].astype(float, copy=False)
        if len(copies):
            levels, tally = _tally(given)
            scores[len(items) :] = levels[draw_pseudo_items(copies, tally, rng)]
        return BootstrapSample(
            items=np.concatenate([items, len(shown) + copies]),
            scores=scores,
            raters=None if given.raters is None else given.raters[rows],
            values=given.values,
            level=given.level,
            unit=np.concatenate([unit[shown], len(counts) + np.arange(extra)]),
            repeats=np.concatenate([repeats, np.ones(extra)]),
            weights=weights,
            source=real[np.concatenate([shown, models])],
        )

    return list(map(cut_down, categories, by_category, seats))


def by_content(categories: Sequence[Scores]) -> list[Scores]:
    """The categories in an order set by their scores, since draws depend on that order."""
    size = max(int(each.items.max(initial=-1)) + 1 for each in categories)
    keys = np.zeros((len(categories), size), dtype=np.uint64)
    for each, own in zip(categories, keys, strict=True):
        np.add.at(own, each.items, _marks(each.scores, 0))
    whole = mix(keys.sum(axis=0))
    prints = [(mix(own + whole) * (own != 0)).sum() for own in keys]
    return [categories[place] for place in np.argsort(prints, kind="stable")]


def pairable(given: Scores) -> Scores:
    """The ratings of the items that have at least two."""
    keep = np.bincount(given.items)[given.items] >= 2
    if keep.all():
        return given
    raters = None if given.raters is None else given.raters[keep]
    return replace(given, items=given.items[keep], scores=given.scores[keep], raters=raters)


def _pattern_keys(
    categories: Sequence[Scores], groups: Ints | None
) -> tuple[Keys, list[Ints | None]]:
    """For each category, a hash of each item's scores (0 if it has none) and an order of raters.

    Raters are ordered by the scores they gave, not by their index, so renaming changes nothing.
    """
    size = max(int(each.items.max(initial=-1)) + 1 for each in categories)
    marks = [_marks(each.scores, place) for place, each in enumerate(categories)]
    keys = np.zeros((len(categories), size), dtype=np.uint64)
    for each, mark, own in zip(categories, marks, keys, strict=True):
        np.add.at(own, each.items, mark)
    if groups is not None:
        keys = mix(keys + groups[:size].astype(np.uint64)) * (keys != 0)
    unseated = keys.sum(axis=0)
    seats: list[Ints | None] = []
    for each, mark, own in zip(categories, marks, keys, strict=True):
        seat = None
        if each.raters is not None:
            habits = np.zeros(int(each.raters.max(initial=0)) + 1, dtype=np.uint64)
            np.add.at(habits, each.raters, mix(unseated[each.items] ^ mark))
            seat = np.argsort(np.argsort(~habits))
            np.add.at(own, each.items, mix(mark + seat.astype(np.uint64)[each.raters]))
        seats.append(seat)
    return keys, seats


def _runs(keys: Keys) -> tuple[Ints, Ints]:
    """The positions of the keys other than 0, sorted by key, and where each new key starts."""
    order = np.argsort(keys)[np.count_nonzero(keys == 0) :]
    return order, np.flatnonzero(np.diff(keys[order], prepend=np.uint64(0)))


def _merge(keys: Keys, models: Ints) -> tuple[Ints, Floats, Ints]:
    """One position for each distinct key, its count, and the place of each model among these.

    Items that differ over all categories together are mostly alike within any one of them.
    """
    order, starts = _runs(keys)
    shown, repeats = order[starts], np.diff(starts, append=len(order)).astype(float)
    return shown, repeats, np.searchsorted(keys[shown], keys[models])


def _marks(scores: Floats, salt: int) -> Keys:
    # Adding zero turns -0.0 into 0.0.
    bits = np.add(scores, 0.0, dtype=np.float64).view(np.uint64)
    return mix(bits + np.uint64(salt * 0x51ED27))


def _rows_of(given: Scores, seat: Ints | None, chosen: Ints, size: int) -> tuple[Ints, Ints]:
    """The rows of the `chosen` items, and each one's place in `chosen`, sorted by that place.

    An item's rows go by seat or else by score, so that the input's order cannot reach even the
    last digit of a sum.
    """
    place = np.full(size, -1)
    place[chosen] = np.arange(len(chosen))
    places = place[given.items]
    rows = np.flatnonzero(places >= 0)
    places = places[rows]
    within: Ints
    if seat is None or given.raters is None:
        within = (_marks(given.scores[rows], 0) >> np.uint64(32)).astype(np.int64)
    else:
        within = seat[given.raters[rows]]
    order = np.argsort(places << 32 | within)
    return rows[order], places[order]


def _copies(items: Ints, models: Ints) -> tuple[Ints, Ints]:
    """For each model in turn, its positions in the sorted `items`, and the model's own number."""
    starts = np.searchsorted(items, models)
    lengths = np.searchsorted(items, models, side="right") - starts
    copies = np.repeat(np.arange(len(models)), lengths)
    return np.arange(len(copies)) + (starts - np.cumsum(lengths) + lengths)[copies], copies


def _tally(given: Scores) -> tuple[Floats, Floats]:
    """Every level, declared or used, and how many ratings gave it."""
    used, counts = np.unique(given.scores, return_counts=True)
    levels = np.union1d(used, [] if given.values is None else given.values).astype(float)
    return levels, sum_by(np.searchsorted(levels, used), counts.astype(float), len(levels))
