"""How often each item is drawn in each resample."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from secondpass.errors import InputError
from secondpass.stats.arrays import Floats, Ints

Interval = Literal["smoothed", "percentile"]
MAX_RESAMPLES = 100_000
MAX_PATTERNS = 300
BLOCKS = 1000
SHORTFALL = 2
"""A smoothed resample is this many items short, as the plain bootstrap understates the spread."""


@dataclass(frozen=True, kw_only=True)
class Bootstrap:
    """How intervals are drawn. With `resamples=0` estimates carry a value alone."""

    resamples: int = 2000
    seed: int = 0
    interval: Interval = "smoothed"

    def __post_init__(self) -> None:
        if self.interval not in ("smoothed", "percentile"):
            raise InputError(f'interval is "{self.interval}". Use "smoothed" or "percentile".')
        if (
            not isinstance(self.resamples, int | np.integer)
            or not 0 <= self.resamples <= MAX_RESAMPLES
        ):
            raise InputError(f"resamples is {self.resamples}. Use 0 to {MAX_RESAMPLES:,}.")
        if not isinstance(self.seed, int | np.integer) or self.seed < 0:
            raise InputError(f"seed is {self.seed}. Use a whole number from 0 up.")

    @property
    def smoothed(self) -> bool:
        return self.interval == "smoothed" and self.resamples > 0


DEFAULT = Bootstrap()


def form_units(counts: Ints, rng: np.random.Generator) -> tuple[Ints, Ints, Ints]:
    """Choose what to draw, given how many items share each pattern of scores.

    Returns the patterns to keep, the unit of each one kept, and the count of each unit. Units
    are the patterns themselves while those are few. Otherwise the items are dealt at random
    into blocks, whose totals vary from sample to sample just as the items' do.
    """
    patterns = np.arange(len(counts))
    if len(counts) <= MAX_PATTERNS or counts.sum() <= BLOCKS:
        return patterns, patterns, counts
    kept = np.repeat(patterns, counts)
    return kept, rng.permutation(len(kept)) % BLOCKS, np.ones(BLOCKS, dtype=np.int64)


def draw_weights(
    counts: Ints, imagined: Floats, resamples: int, rng: np.random.Generator
) -> Floats:
    """How often each unit is in the data (row 0) and in each resample.

    The real units come first, with their `counts`, and then the `imagined` ones, with their mass.
    """
    n, mass = int(counts.sum()), np.concatenate([counts, imagined])
    size = max(n - SHORTFALL, min(n, 3)) if len(imagined) else n
    weights = np.zeros((1 + resamples, len(mass)))
    weights[0, : len(counts)] = counts
    if size > 8 * len(mass):
        weights[1:] = rng.multinomial(size, mass / mass.sum(), resamples)
    elif size:
        # With few items to a unit, picking items one by one is quicker than a multinomial.
        owners, ends = np.repeat(np.arange(len(counts)), counts), np.cumsum(mass)
        step = max(2**16 // size, 1)
        for start in range(1, 1 + resamples, step):
            rows = weights[start : start + step]
            points = rng.random(len(rows) * size) * ends[-1]
            units = owners.take(points.astype(np.intp), mode="clip")
            beyond = np.flatnonzero(points >= n)
            units[beyond] = np.searchsorted(ends[:-1], points[beyond], side="right")
            cells = units.reshape(-1, size) + np.arange(0, rows.size, len(mass))[:, None]
            np.add.at(rows.reshape(-1), cells.ravel(), 1.0)
    return weights
