"""A coefficient with its interval."""

import math
from dataclasses import dataclass, field

import numpy as np

from secondpass.result import UNLISTED
from secondpass.stats.arrays import Floats

TAIL = 0.025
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
    draws: Floats, reason: str = NO_VARIANCE, *, value: float | None = None
) -> Estimate:
    """An estimate from a statistic on the data (`draws[0]`) and on each resample (the rest).

    NaN means undefined: on the data it gives N/A with `reason`; resamples are counted and left
    out. The interval is stretched, if need be, to hold the value. `value` replaces `draws[0]`
    where the caller has worked it out exactly.
    """
    if not math.isfinite(draws[0]):
        return Estimate(None, reason=reason)
    value = rounded_figure(draws[0]) if value is None else value
    defined = np.sort(draws[1:][np.isfinite(draws[1:])])
    undefined = len(draws) - 1 - len(defined)
    if not len(defined):
        return Estimate(value, undefined=undefined)
    # The k-th smallest of m draws has k / (m + 1) of the distribution below it, on average.
    places = np.array([TAIL, 1 - TAIL]) * (len(defined) + 1) - 1
    low, high = map(rounded_figure, np.interp(places, np.arange(len(defined)), defined))
    return Estimate(value, min(low, value), max(high, value), undefined=undefined)


def coefficient(
    draws: Floats, n: int, reason: str = NO_VARIANCE, *, value: float | None = None
) -> Estimate:
    """`from_draws` for a coefficient on `n` items, which takes at least two."""
    if n < 2:
        return Estimate(None, reason=ONE_ITEM if n else NO_PAIRS)
    return from_resamples(draws, reason, value=value)


def rounded_figure(value: float) -> float:
    """`value` without the rounding error that would put an exact 0.6 under a target of 0.6."""
    short = round(float(value), 6) + 0.0
    return short if abs(value - short) < 1e-13 else float(value)
