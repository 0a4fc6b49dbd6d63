"""Imagined items, which let a resample hold what a small sample happened to miss."""

import numpy as np

from secondpass.stats.arrays import Floats, Ints

IMAGINED = 256
AGREEING = 1.0
DISAGREEING = 0.5


def imagined_mass(count: int) -> Floats:
    """The weight, in items, of each of `count` imagined items: even ones agree, odd ones do not."""
    return np.tile([AGREEING, DISAGREEING], count // 2) / (count // 2)


def imagine(items: Ints, tally: Floats, rng: np.random.Generator) -> Ints:
    """A level for each rating of the imagined `items`, given the real scores' tally by level."""
    shares = (tally + 1 / len(tally)) / (tally.sum() + 1)
    common = rng.choice(len(tally), IMAGINED, p=shares)[items]
    return np.where(items % 2, rng.choice(len(tally), len(items), p=shares), common)
