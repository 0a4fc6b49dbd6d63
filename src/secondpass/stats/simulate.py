"""Simulated scorers: each sees a normal trait through noise and cuts it into levels."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from secondpass.errors import InputError
from secondpass.stats.arrays import Floats, Ints, Values
from secondpass.stats.tables import kappas

Shape = Literal["bell", "flat", "skewed", "ceiling", "polarised"]
_TRAIT = np.linspace(-5, 5, 1001)
_DENSITY = np.exp(-(_TRAIT**2) / 2) / np.exp(-(_TRAIT**2) / 2).sum()
_Z = np.linspace(-8, 8, 3201)
_BELOW = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in _Z])


def level_shares(levels: int, shape: Shape = "bell") -> Floats:
    """How often each level is given, for a named shape of scores."""
    x = (np.arange(levels) + 0.5) / levels
    heights = {
        "bell": (x * (1 - x)) ** 2,
        "flat": np.ones(levels),
        "skewed": x**2.5 * (1 - x) ** 0.6,
        "ceiling": np.exp(5 * x),
        "polarised": (x * (1 - x)) ** -1.5,
    }[shape]
    shares: Floats = heights / heights.sum()
    return shares


@dataclass(frozen=True, kw_only=True)
class Scorer:
    """`correlation` is that between two such scorers' views of an item, before cutting.

    `bias` shifts the scorer's view, in standard deviations. `slips` is the share of scores that
    land on any level in use, whatever the item.
    """

    correlation: float
    bias: float = 0.0
    slips: float = 0.0

    def chances(self, shares: Floats) -> Floats:
        """The chance of each level (columns) at each point of the trait (rows)."""
        below = np.clip(np.cumsum(shares)[:-1] / shares.sum(), 1e-15, 1 - 1e-15)
        cuts = np.array([NormalDist().inv_cdf(share) for share in below]) - self.bias
        noise = math.sqrt(max(1 - self.correlation, 1e-12))
        z = (cuts - math.sqrt(self.correlation) * _TRAIT[:, None]) / noise
        careful = np.diff(np.interp(z, _Z, _BELOW), prepend=0, append=1) * (shares > 0)
        careful /= careful.sum(axis=1, keepdims=True)
        slip = (shares > 0) / np.count_nonzero(shares)
        chances: Floats = (1 - self.slips) * careful + self.slips * slip
        return chances


def joint_table(
    values: Values,
    kappa: float,
    *,
    shares: Floats | Shape = "bell",
    bias: float = 0.0,
    slips: float = 0.0,
) -> Floats:
    """The (q, q) probabilities of two scorings whose true weighted kappa is `kappa`.

    `shares` is the first scoring's share of each level, or a named shape. `bias` and `slips`
    belong to the second scoring. A kappa that they put out of reach raises InputError.
    """
    shares = level_shares(len(values), shares) if isinstance(shares, str) else np.asarray(shares)
    return joint(*calibrate(values, kappa, shares, bias=bias, slips=slips), shares)


def calibrate(
    values: Values, kappa: float, shares: Floats, *, bias: float = 0.0, slips: float = 0.0
) -> tuple[Scorer, Scorer]:
    """The two scorers behind `joint_table`."""

    def scorers(correlation: float) -> tuple[Scorer, Scorer]:
        second = Scorer(correlation=correlation, bias=bias, slips=slips)
        return Scorer(correlation=correlation), second

    def reached(correlation: float) -> float:
        return float(kappas(joint(*scorers(correlation), shares), values))

    if not 0 <= kappa <= (most := reached(1.0)) + 1e-9:
        raise InputError(f"a kappa of {kappa:g} cannot be simulated here. Use 0 to {most:.2f}.")
    low, high = 0.0, 1.0
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if reached(middle) < kappa else (low, middle)
    return scorers(high)


def joint(first: Scorer, second: Scorer, shares: Floats) -> Floats:
    """The (q, q) probabilities of two scorers' levels on the same item."""
    table: Floats = (first.chances(shares).T * _DENSITY) @ second.chances(shares)
    return table


def sample_tables(joint: Floats, n: int, count: int, rng: np.random.Generator) -> Ints:
    """`count` simulated studies of `n` items, as a (count, q, q) stack of tables."""
    return rng.multinomial(n, joint.ravel() / joint.sum(), count).reshape(count, *joint.shape)


def sample_levels(scorers: list[Scorer], shares: Floats, n: int, rng: np.random.Generator) -> Ints:
    """Level indices of `n` simulated items, with a column for each scorer."""
    trait = rng.choice(len(_TRAIT), n, p=_DENSITY)
    below = (scorer.chances(shares).cumsum(axis=1)[trait, :-1] for scorer in scorers)
    return np.column_stack([(rng.random((n, 1)) >= each).sum(axis=1) for each in below])
