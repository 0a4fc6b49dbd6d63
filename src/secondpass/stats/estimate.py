"""A value with its interval, and how one is made from bootstrap replicates."""

import math
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any

import numpy as np

from secondpass.result import UNLISTED
from secondpass.stats.arrays import Floats

TAIL = 0.025
"""The probability on each side of a 95% interval."""

NO_PAIRS = "no item has two scores"
ONE_ITEM = "only one item has two scores"
NO_VARIANCE = "every score is the same, so agreement cannot be told from chance"


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. Where it cannot be estimated, `reason` says why.

    `undefined` counts the resamples in which the coefficient had no value.
    """

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str | None = None
    undefined: int = field(default=0, metadata=UNLISTED, compare=False, repr=False)

    def __str__(self) -> str:
        if self.value is None:
            return "N/A"
        if self.low is None or self.high is None:
            return f"{self.value:z.2f}"
        return f"{self.value:z.2f} [{self.low:z.2f}, {self.high:z.2f}]"


def from_resamples(
    replicates: Floats, reason: str = NO_VARIANCE, *, value: float | None = None
) -> Estimate:
    """The percentile interval of a statistic, given on the data (first) and on each resample.

    NaN means undefined: on the data it gives N/A with `reason`; such resamples are counted and left
    out. The interval is stretched, if need be, to hold the value. `value` replaces `replicates[0]`
    where the caller has worked it out exactly.
    """
    on_data, resampled = replicates[0], replicates[1:]
    if not math.isfinite(on_data):
        return Estimate(None, reason=reason)
    if value is None:
        value = rounded_figure(on_data)
    defined = np.sort(resampled[np.isfinite(resampled)])
    undefined = len(resampled) - len(defined)
    if not len(defined):
        return Estimate(value, undefined=undefined)
    # The k-th smallest of m replicates estimates the k / (m + 1) quantile. This is np.quantile's
    # "weibull" method, which rounds differently and would move the last digit of stored results.
    positions = np.array([TAIL, 1 - TAIL]) * (len(defined) + 1) - 1
    low, high = map(rounded_figure, np.interp(positions, np.arange(len(defined)), defined))
    return Estimate(value, min(low, value), max(high, value), undefined=undefined)


def estimate_coefficient(
    replicates: Floats, n: int, reason: str = NO_VARIANCE, *, value: float | None = None
) -> Estimate:
    """`from_resamples` for a coefficient on `n` items, which needs at least two."""
    if n < 2:
        return Estimate(None, reason=ONE_ITEM if n else NO_PAIRS)
    return from_resamples(replicates, reason, value=value)


def rounded_figure(value: float) -> float:
    """`value` without the rounding error that would put an exact 0.6 under a target of 0.6."""
    rounded = round(float(value), 6) + 0.0  # Adding zero turns -0.0 into 0.0.
    return rounded if abs(value - rounded) < 1e-13 else float(value)


def critical_z(tail: float) -> float:
    """The standard normal value that has probability `tail` above it."""
    # Nearly every command needs this, and importing scipy.special would add 0.1 s to each.
    return NormalDist().inv_cdf(1 - tail)


def t_quantile(tail: float, degrees: float | Floats) -> Any:
    """The point of Student's t with `tail` above it; NaN without a degree of freedom."""
    from scipy.special import stdtrit

    return -stdtrit(degrees, tail)
