"""Counting required scores. It runs in memory, so that it serves a reports folder as well."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import pyarrow as pa

from secondpass.stats.arrays import Ints
from secondpass.store.database import in_memory, rows, statement


class RequiredCounts(NamedTuple):
    """A gap is an item, a category and, for each required score, whether it is there.

    That list is empty where the item has no rating in the category.
    """

    have: int
    items_done: int
    gaps: list[tuple[int, int, list[bool]]]


def count_required(
    ratings: Mapping[str, Ints],
    aggregates: Collection[str],
    *,
    items: int,
    categories: int,
    max_gaps: int,
) -> RequiredCounts:
    """`ratings` has the columns `item` and `category`, and those that the `aggregates` read.

    Items and categories are numbered from 0, and a rating with -1 for either is not counted.
    """
    query = statement("queries/count_progress").format(present=", ".join(aggregates))
    sizes = {"items": items, "categories": categories, "required": len(aggregates)}
    with in_memory() as db:
        db.register("incoming", pa.table(ratings))
        ((have, items_done, gaps),) = rows(db, query, sizes | {"max_gaps": max_gaps})
    return RequiredCounts(have, items_done, gaps or [])
