"""Whose scores are compared with whose: people's ratings as sorted integer arrays.

Items and raters are numbered in the order of their names, so that no figure depends on the order
of the rows.
"""

from collections.abc import Collection, Set
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from secondpass.agreement.category_scores import CategoryScores, run_starts
from secondpass.agreement.structures import PANEL, POOL, TWO_PASSES, TWO_RATERS, RaterStructure
from secondpass.protocol.study_yaml import Protocol
from secondpass.ratings import among, by_humans, positions
from secondpass.stats.arrays import Ints, Mask
from secondpass.threads import parallel_map

_MIN_PANEL_FILL = 0.8
"""The share of the item-by-rater grid that a panel fills. With less, the raters are a pool."""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """People's ratings, by category. The arrays index `item_names` and `rater_names`."""

    structure: RaterStructure
    ratings: pd.DataFrame
    item_names: pd.Index
    rater_names: tuple[str, ...]
    people: tuple[str, ...]
    """The raters who have a score that is compared with another."""
    passes: tuple[int, int]
    hidden: Mask
    """For each item, whether its scores must not show."""
    blind: bool
    scores: dict[str, CategoryScores]
    """The scores that the design compares."""
    repeats: dict[str, CategoryScores]
    """Each rater's two passes, in the categories where someone repeated an item."""
    coded: dict[str, CategoryScores]
    """Like `scores` but with NaN for each code, in the categories where a code was given."""

    @property
    def sided(self) -> bool:
        return self.structure.sided

    def shown(self, scores: CategoryScores) -> CategoryScores:
        """`scores` without the hidden items."""
        return scores.where(~self.hidden[scores.items]) if self.hidden.any() else scores


def build_comparison(
    protocol: Protocol, ratings: pd.DataFrame, *, hidden: Set[str], blind: bool
) -> Comparison:
    """Arrange the ratings of one version of the anchors. `blind` hides every item."""
    item_names, items = _codes_in_name_order(ratings["item"])
    rater_names, raters = _codes_in_name_order(ratings["rater"])
    human = by_humans(ratings, protocol.machines.names)
    passes = _first_two_passes(ratings["pass"].to_numpy()[human])
    compared, repeats = _split_by_category(protocol, ratings, human, items, raters, passes)

    scores = {category: _without_codes(entries) for category, entries in compared.items()}
    coded = {
        category: entries
        for category, entries in compared.items()
        if len(entries.rows) > len(scores[category].rows)
    }
    paired = [category_scores.paired for category_scores in scores.values()]
    people = rater_names[_raters_present(paired, len(rater_names))]
    structure = _detect_structure(protocol, paired, len(people))
    if structure is TWO_RATERS:
        scores = {category: replace(scores[category], sided=True) for category in scores}
    return Comparison(
        structure=structure,
        ratings=ratings,
        item_names=item_names,
        rater_names=tuple(rater_names),
        people=tuple(people),
        passes=passes,
        hidden=among(item_names, hidden) | blind,
        blind=blind,
        scores=scores,
        repeats=repeats,
        coded=coded,
    )


def _codes_in_name_order(column: pd.Series) -> tuple[pd.Index, Ints]:
    """A categorical column's sorted names, and each row's position among them."""
    # `cat.reorder_categories` does the same, and takes six times as long on 500,000 names.
    order = column.cat.categories.argsort()
    ranks = np.empty(len(order), dtype=np.int32)
    ranks[order] = np.arange(len(order))
    return column.cat.categories[order], ranks[column.cat.codes.to_numpy()]


def _first_two_passes(passes: Ints) -> tuple[int, int]:
    first = int(passes.min()) if len(passes) else 1
    later = passes[passes > first]
    return (first, int(later.min())) if len(later) else (1, 2)


def _split_by_category(
    protocol: Protocol,
    ratings: pd.DataFrame,
    human: Mask,
    items: Ints,
    raters: Ints,
    compared_passes: tuple[int, int],
) -> tuple[dict[str, CategoryScores], dict[str, CategoryScores]]:
    """The entries that the design compares, codes included, and each rater's repeated scores."""
    names = list(protocol.rubric.categories)
    categories = np.where(human, positions(ratings["category"], names), -1)
    passes, scores = ratings["pass"].to_numpy(), ratings["score"].to_numpy()
    rater_count = len(ratings["rater"].cat.categories)
    pass_count = int(passes.max(initial=0)) + 1
    retest = protocol.design.compares_passes

    @cache
    def retest_units() -> Ints:
        """A number for each rater's item, the same in every category. Few studies need it."""
        if rater_count == 1:
            return items
        return np.unique(items.astype(np.int64) * rater_count + raters, return_inverse=True)[1]

    def arrange(category: str) -> tuple[CategoryScores, CategoryScores | None]:
        rows = np.flatnonzero(categories == names.index(category))
        # Sort by item, rater and pass. One combined key is several times quicker than `lexsort`.
        item_and_rater = items[rows].astype(np.int64) * rater_count + raters[rows]
        rows = rows[np.argsort(item_and_rater * pass_count + passes[rows])]
        sorted_items = items[rows]
        entries = CategoryScores(
            scale=protocol.rubric.scale_of(category),
            sided=retest,
            rows=rows.astype(np.int32),
            units=sorted_items,
            items=sorted_items,
            raters=raters[rows],
            scores=scores[rows],
        )
        earliest = run_starts(entries.items) | run_starts(entries.raters)
        if earliest.all() and not retest:
            return entries, None
        two_passes = replace(entries, units=retest_units()[rows], sided=True)
        two_passes = two_passes.where(np.isin(passes[rows], compared_passes))
        return two_passes if retest else entries.where(earliest), _without_codes(two_passes).paired

    arranged = dict(zip(names, parallel_map(arrange, names, rows=len(ratings)), strict=True))
    return (
        {name: compared for name, (compared, _) in arranged.items()},
        {name: repeats for name, (_, repeats) in arranged.items() if repeats is not None},
    )


def _without_codes(entries: CategoryScores) -> CategoryScores:
    return entries.where(~np.isnan(entries.scores))


def _raters_present(categories: Collection[CategoryScores], rater_count: int) -> Ints:
    counts = sum(np.bincount(scores.raters, minlength=rater_count) for scores in categories)
    return np.flatnonzero(counts)


def _detect_structure(
    protocol: Protocol, paired: Collection[CategoryScores], raters_present: int
) -> RaterStructure:
    if protocol.design.compares_passes:
        return TWO_PASSES
    if protocol.design.monitored and not raters_present:
        return POOL
    # Raters that the protocol names count before they score, so the headline never changes.
    raters = max(raters_present, len(protocol.raters))
    if raters <= 2:
        return TWO_RATERS
    filled = sum(len(scores.rows) for scores in paired)
    possible = sum(scores.n for scores in paired) * raters
    return PANEL if filled >= _MIN_PANEL_FILL * possible else POOL
