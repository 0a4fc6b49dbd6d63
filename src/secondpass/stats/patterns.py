"""Hashes of the pattern of scores that each item has.

Items with equal hashes are interchangeable, so they are resampled as one unit with a count.
Ordering items, raters and categories by hash also makes the draws depend on the seed and the scores
alone, never on names or on the order of rows. Any change to a hash changes every interval.

An item's hash is the sum of its ratings' hashes, which ignores their order. Zero means no ratings.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from secondpass.stats.arrays import Floats, Ints

if TYPE_CHECKING:
    from secondpass.stats.resample import LongScores

Hashes = NDArray[np.uint64]
_CATEGORY_SALT = 0x51ED27


def splitmix64(numbers: Hashes) -> Hashes:
    """A hash of each number: the output function of the SplitMix64 generator."""
    bits: Hashes = numbers + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    bits ^= bits >> np.uint64(31)
    return bits


def hash_scores(scores: Floats, category: int = 0) -> Hashes:
    """A hash of each score, which differs between categories."""
    # Adding zero turns -0.0 into 0.0.
    bits = np.add(scores, 0.0, dtype=np.float64).view(np.uint64)
    return splitmix64(bits + np.uint64(category * _CATEGORY_SALT))


def hash_patterns(
    categories: Sequence["LongScores"], groups: Ints | None
) -> tuple[Hashes, list[Ints | None]]:
    """Hash each item's scores, its group and, where raters are given, who gave which score.

    Returns the hashes as (categories, items), and each category's rank of every rater. Raters are
    ranked by a hash of the scores that they gave, and that rank stands in for their index.
    """
    score_hashes = [hash_scores(ratings.scores, index) for index, ratings in enumerate(categories)]
    item_hashes = _sum_by_item(categories, score_hashes)
    if groups is not None:
        with_group = splitmix64(item_hashes + groups[: item_hashes.shape[1]].astype(np.uint64))
        item_hashes = np.where(item_hashes == 0, item_hashes, with_group)
    anonymous = item_hashes.sum(axis=0)

    rater_ranks: list[Ints | None] = []
    for ratings, by_score, by_item in zip(categories, score_hashes, item_hashes, strict=True):
        if ratings.raters is None:
            rater_ranks.append(None)
            continue
        by_rater = np.zeros(int(ratings.raters.max(initial=0)) + 1, dtype=np.uint64)
        np.add.at(by_rater, ratings.raters, splitmix64(anonymous[ratings.items] ^ by_score))
        # Descending, so that indices which no rater uses come last.
        ranks = np.argsort(np.argsort(~by_rater))
        with_rater = splitmix64(by_score + ranks.astype(np.uint64)[ratings.raters])
        np.add.at(by_item, ratings.items, with_rater)
        rater_ranks.append(ranks)
    return item_hashes, rater_ranks


def sort_by_hash(hashes: Hashes) -> tuple[Ints, Ints]:
    """The positions of the non-zero hashes in sorted order, and where each run of equals starts."""
    order = np.argsort(hashes)[np.count_nonzero(hashes == 0) :]
    return order, np.flatnonzero(np.diff(hashes[order], prepend=np.uint64(0)))


def sort_categories(categories: Sequence["LongScores"]) -> list["LongScores"]:
    """Put categories in an order set by their scores, since the draws depend on that order."""
    item_hashes = _sum_by_item(categories, [hash_scores(ratings.scores) for ratings in categories])
    overall = splitmix64(item_hashes.sum(axis=0))
    fingerprints = [splitmix64(by_item + overall)[by_item != 0].sum() for by_item in item_hashes]
    return [categories[index] for index in np.argsort(fingerprints, kind="stable")]


def _sum_by_item(categories: Sequence["LongScores"], score_hashes: Sequence[Hashes]) -> Hashes:
    n_items = max(int(ratings.items.max(initial=-1)) + 1 for ratings in categories)
    item_hashes = np.zeros((len(categories), n_items), dtype=np.uint64)
    for ratings, by_score, by_item in zip(categories, score_hashes, item_hashes, strict=True):
        np.add.at(by_item, ratings.items, by_score)
    return item_hashes
