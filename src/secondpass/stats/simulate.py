"""Simulated scorers: each sees a standard normal trait through noise and cuts it into levels."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from secondpass.errors import InputError
from secondpass.stats.arrays import Floats, Ints, Values
from secondpass.stats.tables import kappas

Shape = Literal["bell", "flat", "skewed", "ceiling", "polarised"]

# The trait is integrated over a grid of points, each with its normal probability.
_TRAIT = np.linspace(-5, 5, 1001)
_TRAIT_WEIGHTS = np.exp(-(_TRAIT**2) / 2) / np.exp(-(_TRAIT**2) / 2).sum()
# The normal distribution function is interpolated in a table, which is good to about 1e-6.
# scipy.special.ndtr is no quicker, and its last digits move some of the figures that `plan` shows.
_Z = np.linspace(-8, 8, 3201)
_NORMAL_CDF = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in _Z])
_BISECTIONS = 30


def level_shares(levels: int, shape: Shape = "bell") -> Floats:
    """The share of scores at each level, for a named shape of distribution."""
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
class SimulatedScorer:
    """A scorer who follows an ordered probit model, apart from occasional slips.

    `correlation` is that between two such scorers' views of an item, before they are cut into
    levels. `bias` shifts the view, in standard deviations. `slips` is the share of scores that land
    on any level in use, whatever the item.
    """

    correlation: float
    bias: float = 0.0
    slips: float = 0.0

    def level_probabilities(self, shares: Floats) -> Floats:
        """The probability of each level (columns) at each point of the trait (rows)."""
        in_use = shares > 0
        cumulative = np.clip(np.cumsum(shares)[:-1] / shares.sum(), 1e-15, 1 - 1e-15)
        thresholds = np.array([NormalDist().inv_cdf(share) for share in cumulative]) - self.bias
        noise_sd = math.sqrt(max(1 - self.correlation, 1e-12))
        z = (thresholds - math.sqrt(self.correlation) * _TRAIT[:, None]) / noise_sd
        attentive = np.diff(np.interp(z, _Z, _NORMAL_CDF), prepend=0, append=1) * in_use
        attentive /= attentive.sum(axis=1, keepdims=True)
        uniform = in_use / np.count_nonzero(in_use)
        probabilities: Floats = (1 - self.slips) * attentive + self.slips * uniform
        return probabilities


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
) -> tuple[SimulatedScorer, SimulatedScorer]:
    """Find the two scorers behind `joint_table`, by solving for their correlation."""

    def scorers(correlation: float) -> tuple[SimulatedScorer, SimulatedScorer]:
        second = SimulatedScorer(correlation=correlation, bias=bias, slips=slips)
        return SimulatedScorer(correlation=correlation), second

    def kappa_at(correlation: float) -> float:
        return float(kappas(joint(*scorers(correlation), shares), values))

    max_kappa = kappa_at(1.0)
    if not 0 <= kappa <= max_kappa + 1e-9:
        raise InputError(
            f"a kappa of {kappa:g} cannot be simulated here. Use 0 to {max_kappa:.2f}."
        )
    # Plain bisection: importing scipy.optimize for brentq made `freeze` about 15% slower.
    low, high = 0.0, 1.0
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if kappa_at(middle) < kappa else (low, middle)
    return scorers(high)


def joint(first: SimulatedScorer, second: SimulatedScorer, shares: Floats) -> Floats:
    """The (q, q) probabilities of two scorers' levels on the same item."""
    weighted = first.level_probabilities(shares).T * _TRAIT_WEIGHTS
    table: Floats = weighted @ second.level_probabilities(shares)
    return table


def sample_tables(joint: Floats, n: int, count: int, rng: np.random.Generator) -> Ints:
    """Simulate `count` studies of `n` items, as a (count, q, q) stack of tables."""
    return rng.multinomial(n, joint.ravel() / joint.sum(), count).reshape(count, *joint.shape)


def sample_levels(
    scorers: list[SimulatedScorer], shares: Floats, n: int, rng: np.random.Generator
) -> Ints:
    """Simulate the level indices of `n` items, with a column for each scorer."""
    trait = rng.choice(len(_TRAIT), n, p=_TRAIT_WEIGHTS)
    columns = []
    for scorer in scorers:
        cumulative = scorer.level_probabilities(shares).cumsum(axis=1)[trait, :-1]
        columns.append((rng.random((n, 1)) >= cumulative).sum(axis=1))
    return np.column_stack(columns)
