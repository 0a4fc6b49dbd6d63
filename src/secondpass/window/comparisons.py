"""What each score is held against: the key on a check paper, a partner on a double score."""

from dataclasses import dataclass, replace

import numpy as np

from secondpass.stats.arrays import Ints
from secondpass.window.criteria import NONE
from secondpass.window.results import Source
from secondpass.window.scorings import Role
from secondpass.window.state import WindowState

SOURCES: tuple[Source, ...] = ("check", "double")
ENOUGH_PAIRS = 1000
"""For finding a cause. Ten times as many would only show effects too small to act on."""


@dataclass(frozen=True)
class Compared:
    """The scorings `own`, each against a column `other` of the table of places `against`."""

    source: Source
    own: Ints
    other: Ints
    against: Ints

    def on(self, state: WindowState, c: int) -> tuple[Ints | slice, Ints, Ints]:
        """Those in which both sides gave criterion `c`, with the scorer's place and the other."""
        given, reference = state.scorings.places[c][self.own], self.against[c][self.other]
        both = (given != NONE) & (reference != NONE)
        kept = slice(None) if both.all() else np.flatnonzero(both)
        return kept, given[kept], reference[kept]

    def sides(self, state: WindowState) -> tuple[Ints, Ints, np.ndarray]:
        """Both sides' places as (criteria, scorings) tables, and where both are on the scale."""
        given = state.scorings.places.take(self.own, axis=1)
        reference = self.against.take(self.other, axis=1)
        levels = [[criterion.levels] for criterion in state.criteria]
        scored = (np.minimum(given, reference) != NONE) & (np.maximum(given, reference) < levels)
        return given, reference, scored


def compare(state: WindowState) -> tuple[Compared, Compared]:
    checks = np.flatnonzero((state.role == Role.CHECK) & (state.paper >= 0))
    return (
        Compared("check", checks, state.paper[checks], state.key.agreed),
        Compared("double", *_partners(state), state.scorings.places),
    )


def _partners(state: WindowState) -> tuple[Ints, Ints]:
    """One partner for each original score, so that n counts responses.

    Where many scored one response they form a ring, with another stride for each response.
    """
    rows = state.standing(Role.ORIGINAL)
    item = state.scorings.item[rows]
    rows = rows[np.bincount(item)[item] > 1]
    starts = np.flatnonzero(np.diff(state.scorings.item[rows], prepend=-1))
    sizes = np.diff(starts, append=len(rows))
    strides = 1 + np.arange(len(sizes)) % (sizes - 1)
    start, size, stride = (np.repeat(each, sizes) for each in (starts, sizes, strides))
    return rows, rows[start + (np.arange(len(rows)) - start + stride) % size]


def sampled(state: WindowState, doubles: Compared) -> Compared:
    """About `ENOUGH_PAIRS` for each scorer who has more. A pair's sides stay or go together."""
    rater, item = state.scorings.rater, state.scorings.item
    held = np.bincount(rater[doubles.own], minlength=len(state.scorings.raters))
    fewer = np.minimum(held[rater[doubles.own]], held[rater[doubles.other]])
    # Multiples of the golden ratio fall in step with no rota.
    turns = item[doubles.own] * 0.6180339887498949
    kept = (turns - np.floor(turns)) * fewer < ENOUGH_PAIRS
    return replace(doubles, own=doubles.own[kept], other=doubles.other[kept])
