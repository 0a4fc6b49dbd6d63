"""Which scores are still to come."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import pandas as pd

from secondpass.protocol.study_yaml import Protocol
from secondpass.ratings import human_ratings, positions
from secondpass.store.completeness import count_required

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
    raters = dict.fromkeys([*protocol.raters, *humans["rater"].cat.categories])
    columns = {
        "item": positions(humans["item"], items),
        "category": positions(humans["category"], categories),
        "rater": positions(humans["rater"], raters),
        "pass": humans["pass"].to_numpy(),
    }
    required = protocol.design.required_scores(protocol.raters, passes)
    counts = count_required(
        columns, required.values(), items=len(items), categories=len(categories), max_gaps=MAX_GAPS
    )
    gaps = tuple(
        Gap(
            items[item],
            categories[category],
            " and ".join(name for name, is_in in zip_longest(required, present) if not is_in),
        )
        for item, category, present in counts.gaps
    )
    need = len(items) * len(categories) * len(required)
    return Progress(counts.have, need, counts.items_done, len(items), gaps)
