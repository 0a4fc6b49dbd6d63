"""Which scores are still to come."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from secondpass.protocol.model import Protocol
from secondpass.ratings import ids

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


def progress(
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
    people = ratings[~ratings["rater"].isin(protocol.machines.names)]
    item, category = _places(people["item"], items), _places(people["category"], categories)
    counted = (item >= 0) & (category >= 0)
    cell, cells = (item * len(categories) + category)[counted], len(items) * len(categories)
    slots = _slots(protocol, people[counted], cell, cells, passes)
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


def _places(column: pd.Series, names: Sequence[str]) -> np.ndarray:
    known = pd.Index(list(names), dtype="str")
    places: np.ndarray = known.get_indexer(column.cat.categories)[ids(column)]
    return places


def _slots(
    protocol: Protocol, ratings: pd.DataFrame, cell: np.ndarray, cells: int, passes: tuple[int, int]
) -> dict[str, np.ndarray]:
    """For each score that a cell (an item in a category) needs, the cells that have it."""

    def has(rows: pd.Series) -> np.ndarray:
        return np.bincount(cell[rows.to_numpy()], minlength=cells) > 0

    rater = ratings["rater"]
    if protocol.design == "retest" and len(protocol.raters) > 1:
        return {
            f"pass {n} by {name}": has((rater == name) & (ratings["pass"] == n))
            for name in protocol.raters
            for n in passes
        }
    if protocol.design != "retest" and protocol.raters:
        return {name: has(rater == name) for name in protocol.raters}
    width = max(len(rater.cat.categories), 1)
    scorings, times = np.unique(cell * width + ids(rater), return_counts=True)
    if protocol.design != "retest":
        raters = np.bincount(scorings // width, minlength=cells)
        return {"a first rater": raters > 0, "a second rater": raters > 1}
    first, second = (has(ratings["pass"] == n) for n in passes)
    # Two passes by different people are not a retest.
    same = np.bincount(scorings[times > 1] // width, minlength=cells) > 0
    return {f"pass {passes[0]}": first, f"pass {passes[1]}": second & (same | ~first)}
