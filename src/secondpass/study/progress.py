"""Which scores are still to come."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from secondpass.protocol.designs import Coverage
from secondpass.protocol.study_yaml import Protocol
from secondpass.ratings import human_ratings, positions

MAX_GAPS = 200


@dataclass(frozen=True)
class Gap:
    """An item and category that lack a score. `missing` says whose, or which pass."""

    item: str
    category: str
    missing: str


@dataclass(frozen=True)
class Progress:
    """Scores counted against those required. `gaps` lists the first few that are missing."""

    have: int
    need: int
    items_done: int
    items: int
    gaps: tuple[Gap, ...]

    @property
    def complete(self) -> bool:
        return 0 < self.need == self.have


def collection_progress(
    protocol: Protocol,
    ratings: pd.DataFrame,
    items: Sequence[str],
    categories: Sequence[str] | None = None,
    *,
    passes: tuple[int, int] = (1, 2),
) -> Progress:
    """How far `ratings`, all of one version, cover `items`. A code counts as an answer."""
    if categories is None:
        rubric = protocol.rubric.categories
        categories = [name for name in rubric if not rubric[name].optional] or list(rubric)
    humans = human_ratings(ratings, protocol.machines.names)
    item = positions(humans["item"], items).astype(np.int64)
    category = positions(humans["category"], categories)
    wanted = (item >= 0) & (category >= 0)
    # A cell is one item in one category, and cells are numbered item by item.
    cell = (item * len(categories) + category)[wanted]
    coverage = Coverage(humans.loc[wanted, ["rater", "pass"]], cell, len(items) * len(categories))
    required = protocol.design.required_scores(coverage, protocol.raters, passes)
    filled = np.stack(list(required.values()), axis=1)
    cell_complete = filled.all(axis=1)
    gaps = tuple(
        Gap(
            items[index // len(categories)],
            categories[index % len(categories)],
            " and ".join(name for name, present in required.items() if not present[index]),
        )
        for index in np.flatnonzero(~cell_complete)[:MAX_GAPS]
    )
    items_done = int(cell_complete.reshape(len(items), len(categories)).all(axis=1).sum())
    return Progress(int(filled.sum()), filled.size, items_done, len(items), gaps)
