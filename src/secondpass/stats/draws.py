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
_CHUNK = 2**18


@dataclass(frozen=True, kw_only=True)
class Resampling:
    """How intervals are drawn. With `resamples=0` estimates carry a value alone."""

    resamples: int = 2000
    seed: int = 0
    interval: Interval = "smoothed"

    def __post_init__(self) -> None:
        if self.interval not in ("smoothed", "percentile"):
            raise InputError(f'interval is "{self.interval}". Use "smoothed" or "percentile".')
        if not 0 <= self.resamples <= MAX_RESAMPLES:
            raise InputError(f"resamples is {self.resamples}. Use 0 to {MAX_RESAMPLES:,}.")
        if self.seed < 0:
            raise InputError(f"seed is {self.seed}. Use a whole number from 0 up.")

    @property
    def smoothed(self) -> bool:
        return self.interval == "smoothed" and self.resamples > 0


DEFAULT = Resampling()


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
    counts: Ints, prior: Floats, n: int, resamples: int, rng: np.random.Generator
) -> Floats:
    """A row for the data's `counts`, then a row of drawn counts for each resample.

    `prior` gives each unit a further mass, in items; `n` is the number of real items.
    """
    weights = np.zeros((1 + resamples, len(counts)))
    weights[0] = counts
    size = int(counts.sum())
    if size and resamples:
        mass = counts + prior
        weights[1:] = rng.multinomial(size, mass / mass.sum(), resamples)
    return weights
