"""Which scores are still to come."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from secondpass.protocol.designs import Coverage
from secondpass.protocol.model import Protocol
from secondpass.ratings import human_ratings, positions

LISTED = 200


@dataclass(frozen=True)
class Gap:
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
        every = protocol.rubric.categories
        categories = [name for name in every if not every[name].optional] or list(every)
    humans = human_ratings(ratings, protocol.machines.names)
    item = positions(humans["item"], items).astype(np.int64)
    category = positions(humans["category"], categories)
    wanted = (item >= 0) & (category >= 0)
    cell = (item * len(categories) + category)[wanted]
    coverage = Coverage(humans.loc[wanted, ["rater", "pass"]], cell, len(items) * len(categories))
    slots = protocol.design.required_scores(coverage, protocol.raters, passes)
    filled = np.stack(list(slots.values()), axis=1)
    short = ~filled.all(axis=1)
    gaps = tuple(
        Gap(
            items[place // len(categories)],
            categories[place % len(categories)],
            " and ".join(name for name, there in slots.items() if not there[place]),
        )
        for place in np.flatnonzero(short)[:LISTED]
    )
    done = int((~short.reshape(len(items), len(categories)).any(axis=1)).sum())
    return Progress(int(filled.sum()), filled.size, done, len(items), gaps)
