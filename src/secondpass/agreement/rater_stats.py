"""Many comparisons of one side with another at once, such as each rater with their partners.

There may be thousands, so their intervals come from the delta method instead of resampling.
"""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from secondpass.protocol.scale import Scale
from secondpass.stats.arrays import Floats, Ints, clean_difference, divide, sum_by
from secondpass.stats.estimate import NO_VARIANCE, ONE_ITEM, TAIL, Estimate, rounded_figure


@dataclass(frozen=True, kw_only=True)
class PartnerScores:
    """Each entry stands for `count` items on which a side of `cell` met one or more partners.

    `other` and `other_square` are the means of the partners' scores and of their squares, and
    `alike` the share of them that gave the same score. On a nominal scale `partners` takes the
    place of those means: for each cell, the partners' total share of each level.
    """

    cell: Ints
    count: Floats
    own: Floats
    other: Floats
    other_square: Floats
    alike: Floats
    partners: Floats | None = None


def partner_scores(cell: Ints, own: np.ndarray, other: np.ndarray, scale: Scale) -> PartnerScores:
    """Of one score with one other. They are level indices unless the scale is continuous."""
    if scale.continuous:
        count = np.ones(len(cell))
    else:
        width, values = len(scale.values), np.array(scale.values)
        keys, times = _distinct((cell.astype(np.int64) * width + own) * width + other)
        cell, count = keys // width**2, times.astype(float)
        own, other = values[keys // width % width], values[keys % width]
    a, b = own.astype(float) - scale.values[0], other.astype(float) - scale.values[0]
    met = PartnerScores(
        cell=cell, count=count, own=a, other=b, other_square=b * b, alike=1.0 * (a == b)
    )
    return replace(met, partners=_by_level(met, b, scale)) if scale.level == "nominal" else met


def _distinct(keys: Ints) -> tuple[Ints, Ints]:
    """Each key and how often it occurs, without a sort where the keys are dense."""
    if keys.max(initial=0) > len(keys):
        return np.unique(keys, return_counts=True)
    times = np.bincount(keys)
    return np.flatnonzero(times), times[times > 0]


@dataclass(frozen=True, kw_only=True)
class RaterStats:
    """An entry for each cell. Disagreement is a mean over items, on a scale of length 1."""

    n: Floats
    exact: Floats
    observed: Floats
    expected: Floats
    kappa_error: Floats
    lean: Floats
    lean_error: Floats

    @property
    def kappa(self) -> Floats:
        return 1 - divide(self.observed, self.expected)

    def kappa_ends(self, tail: float = TAIL) -> tuple[Floats, Floats]:
        """Even about the root of 1 - kappa, with half an item of chance disagreement added."""
        root = np.sqrt(((1 - self.kappa) * self.n + 0.5) / (self.n + 0.5))
        reach = self._quantile(tail) * self.kappa_error / (2 * root)
        low, high = np.maximum(1 - (root + reach) ** 2, -1), 1 - np.maximum(root - reach, 0) ** 2
        return np.minimum(low, self.kappa), np.maximum(high, self.kappa)

    def lean_ends(self, tail: float = TAIL) -> tuple[Floats, Floats]:
        reach = self._quantile(tail) * self.lean_error
        return self.lean - reach, self.lean + reach

    def kappas(self) -> list[Estimate]:
        return self._estimates(self.kappa, *self.kappa_ends())

    def leans(self) -> list[Estimate]:
        return self._estimates(self.lean, *self.lean_ends())

    def _quantile(self, tail: float) -> Floats:
        """Student's t, by the first terms of Fisher's expansion. NaN for a single item."""
        z, inverse = NormalDist().inv_cdf(1 - tail), divide(1, np.maximum(self.n - 1, 0))
        return z + (z**3 + z) / 4 * inverse + (5 * z**5 + 16 * z**3 + 3 * z) / 96 * inverse**2

    def _estimates(self, *ends: Floats) -> list[Estimate]:
        return [
            Estimate(rounded_figure(value), rounded_figure(low), rounded_figure(high))
            if n > 1 and value == value
            else Estimate(None, reason=NO_VARIANCE if n > 1 else ONE_ITEM)
            for n, value, low, high in np.column_stack([self.n, *ends]).tolist()
        ]


def rater_stats(met: PartnerScores, size: int, scale: Scale) -> RaterStats:
    """Quadratic-weighted kappa and the mean of own less other; on a nominal scale, plain kappa."""
    n = sum_by(met.cell, met.count, size)

    def mean(terms: Floats) -> Floats:
        return divide(sum_by(met.cell, terms * met.count, size), n)

    exact = mean(met.alike)
    if met.partners is not None:
        return _unordered(met, n, exact, scale)
    own, other = mean(met.own), mean(met.other)
    squares = met.own**2 + met.other_square
    apart = np.maximum(squares - 2 * met.own * met.other, 0)
    observed, expected = mean(apart), clean_difference(mean(squares), 2 * own * other)
    by_chance = squares - 2 * (met.own * other[met.cell] + met.other * own[met.cell])
    by_chance += (2 * own * other)[met.cell]
    influence = apart - divide(observed, expected)[met.cell] * by_chance
    shifts = (met.own - met.other - (own - other)[met.cell]) ** 2
    # A typical slip joins each variance, so that a short run without one proves nothing.
    typical = divide((shifts * met.count).sum(), n.sum())
    slip = divide((apart**2 * met.count).sum(), (apart * met.count).sum()) if apart.any() else 0
    unseen = 1 + divide(slip, expected) ** 2 / 2
    length = scale.values[-1] - scale.values[0]
    return RaterStats(
        n=n,
        exact=np.full(size, np.nan) if scale.continuous else exact,
        observed=observed / length**2,
        expected=expected / length**2,
        kappa_error=divide(np.sqrt(n * divide(mean(influence**2), expected**2) + unseen), n),
        lean=own - other,
        lean_error=divide(np.sqrt(n * mean(shifts) + typical), n),
    )


def _unordered(met: PartnerScores, n: Floats, exact: Floats, scale: Scale) -> RaterStats:
    """With Cohen's standard error, which takes chance as known."""
    assert met.partners is not None
    chance = np.zeros(len(n))
    matches = (_by_level(met, met.own, scale) * met.partners).sum(axis=1)
    chance[: len(matches)] = divide(matches, n[: len(matches)] ** 2)
    expected, nothing = clean_difference(np.ones(len(n)), chance), np.full(len(n), np.nan)
    observed = clean_difference(np.ones(len(n)), exact)
    error = divide(np.sqrt(n * exact * observed + 1), n * expected)
    return RaterStats(
        n=n,
        exact=exact,
        observed=observed,
        expected=expected,
        kappa_error=error,
        lean=nothing,
        lean_error=nothing,
    )


def _by_level(met: PartnerScores, scores: Floats, scale: Scale) -> Floats:
    width, size = len(scale.values), int(met.cell.max(initial=-1)) + 1
    levels = np.searchsorted(np.array(scale.values) - scale.values[0], scores)
    return sum_by(met.cell * width + levels, met.count, size * width).reshape(size, width)
