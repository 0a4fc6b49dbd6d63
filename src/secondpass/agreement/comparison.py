"""Whose scores are compared with whose: people's ratings as sorted integer arrays.

Items and raters are numbered in the order of their names, so nothing that follows depends on the
order of the rows.
"""

from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from secondpass.agreement.category_scores import CategoryScores, run_starts
from secondpass.agreement.results import RaterStructure
from secondpass.protocol.model import Protocol
from secondpass.ratings import among
from secondpass.stats.arrays import Ints, Mask
from secondpass.threads import parallel_calls, parallel_map

FEW = 5
"""A figure on fewer items than this could give their scores away."""
_PANEL_FILL = 0.8


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """People's ratings, by category.

    `scores` are the scores that the design compares, and `repeats` those of each rater's two passes
    where that is another matter. `coded` has every entry, with NaN for a code, of the categories
    that have a code. `hidden` says of each item whether its scores must not show.
    """

    design: RaterStructure
    ratings: pd.DataFrame
    item_names: pd.Index
    rater_names: tuple[str, ...]
    people: tuple[str, ...]
    passes: tuple[int, int]
    hidden: Mask
    blind: bool
    scores: dict[str, CategoryScores]
    repeats: dict[str, CategoryScores]
    coded: dict[str, CategoryScores]

    @property
    def sided(self) -> bool:
        return self.design in ("retest", "two_raters")

    def shown(self, marks: CategoryScores) -> CategoryScores:
        return marks.where(~self.hidden[marks.items]) if self.hidden.any() else marks

    def safe(self, items: Ints, cells: Ints) -> Mask:
        """Which entries, one per item and cell, may count in a figure for their cell.

        A secret item counts only among enough others. Those left out must be enough too, or
        taking the cells from the whole would show them.
        """
        secret = self.hidden[items]
        if not secret.any():
            return ~secret
        exposed = secret & (np.bincount(cells, secret)[cells] < FEW)
        return ~(secret if 0 < len(np.unique(items[exposed])) < FEW else exposed)


def build_comparison(
    protocol: Protocol, ratings: pd.DataFrame, *, hidden: Set[str], blind: bool
) -> Comparison:
    human = ~among(ratings["rater"], protocol.machines.names)
    (item_names, items), by_category, (rater_names, raters) = parallel_calls(
        lambda: _numbered(ratings["item"]),
        lambda: _rows_by_category(protocol, ratings, human),
        lambda: _numbered(ratings["rater"]),
        rows=len(human),
    )
    passes, scores = ratings["pass"].to_numpy(), ratings["score"].to_numpy()
    two = _first_two(passes[human])
    retest = protocol.design.compares_passes
    twice = cache(lambda: _rater_items(items, raters, len(rater_names)))
    pass_width = int(passes.max(initial=0)) + 1

    def of_category(part: tuple[str, Ints]) -> tuple[CategoryScores, CategoryScores | None]:
        """The entries that the design compares, and each rater's two passes."""
        name, rows = part
        key = items[rows].astype(np.int64) * len(rater_names) + raters[rows]
        rows = rows[_ranking(key * pass_width + passes[rows])]
        own = items[rows]
        every = CategoryScores(
            scale=protocol.rubric.scale_of(name),
            sided=retest,
            rows=rows.astype(np.int32),
            units=own,
            items=own,
            raters=raters[rows],
            scores=scores[rows],
        )
        first = run_starts(every.items) | run_starts(every.raters)
        if first.all() and not retest:
            return every, None
        again = replace(every, units=twice()[rows], sided=True).where(np.isin(passes[rows], two))
        return again if retest else every.where(first), _scored(again).paired

    parts = parallel_map(of_category, by_category, rows=len(human))
    found = dict(zip(protocol.rubric.categories, parts, strict=True))
    marks = {name: _scored(entries) for name, (entries, _) in found.items()}
    coded = {name: entries for name, (entries, _) in found.items() if marks[name] is not entries}
    repeats = {name: again for name, (_, again) in found.items() if again}
    present = _present([each.paired for each in marks.values()], len(rater_names))
    design = "retest" if retest else _design(protocol, marks, len(present))
    if design == "two_raters":
        marks = {name: replace(each, sided=True) for name, each in marks.items()}
    return Comparison(
        design=design,
        ratings=ratings,
        item_names=item_names,
        rater_names=tuple(rater_names),
        people=tuple(rater_names[present]),
        passes=two,
        hidden=among(item_names, hidden) | blind,
        blind=blind,
        scores=marks,
        repeats=repeats,
        coded=coded,
    )


def _ranking(keys: Ints) -> Ints:
    """`argsort`, which is several times quicker as a plain sort of keys that carry their place."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(keys)
    return np.sort(keys << bits | np.arange(len(keys))) & (1 << bits) - 1


def _numbered(column: pd.Series) -> tuple[pd.Index, Ints]:
    names, codes = column.cat.categories, column.cat.codes.to_numpy()
    # `is_monotonic_increasing` would first make a Python string of every name.
    if (names[:-1] < names[1:]).all():
        return names, codes.astype(np.int32, copy=False)
    order = names.argsort()
    place = np.empty(len(names), dtype=np.int32)
    place[order] = np.arange(len(names))
    return names[order], place[codes]


def _first_two(passes: Ints) -> tuple[int, int]:
    first = int(passes.min()) if len(passes) else 1
    later = passes[passes > first]
    return (first, int(later.min())) if len(later) else (1, 2)


def _rater_items(items: Ints, raters: Ints, width: int) -> Ints:
    """A number for each rater's item, the same in every category."""
    if width == 1:
        return items
    return np.unique(items.astype(np.int64) * width + raters, return_inverse=True)[1]


def _rows_by_category(
    protocol: Protocol, ratings: pd.DataFrame, human: Mask
) -> Iterator[tuple[str, Ints]]:
    names, column = list(protocol.rubric.categories), ratings["category"]
    places = pd.Index(names).get_indexer(column.cat.categories).astype(np.int16)
    place = np.where(human, places[column.cat.codes.to_numpy()], np.int16(-1))
    order = np.argsort(place, kind="stable")
    edges = np.searchsorted(place[order], np.arange(len(names) + 1, dtype=np.int16))
    return zip(names, np.split(order, edges)[1:-1], strict=True)


def _scored(entries: CategoryScores) -> CategoryScores:
    return entries.where(~np.isnan(entries.scores))


def _present(marks: list[CategoryScores], width: int) -> Ints:
    return np.flatnonzero(sum(np.bincount(each.raters, minlength=width) for each in marks))


def _design(protocol: Protocol, marks: dict[str, CategoryScores], present: int) -> RaterStructure:
    """Raters that the protocol names count before they score, so the headline never changes."""
    raters = max(present, len(protocol.raters))
    if protocol.design.monitored and not present:
        return "pool"
    if raters <= 2:
        return "two_raters"
    paired = [each.paired for each in marks.values()]
    given, possible = (
        sum(len(each.rows) for each in paired),
        sum(each.n for each in paired) * raters,
    )
    return "panel" if given >= _PANEL_FILL * possible else "pool"
