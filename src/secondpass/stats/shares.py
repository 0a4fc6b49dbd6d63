"""Intervals on shares, such as exact agreement or a failure rate."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from secondpass.stats.arrays import Floats, divide
from secondpass.stats.estimate import NO_PAIRS, TAIL, Estimate, rounded_figure


def wilson(hits: ArrayLike, n: ArrayLike, *, tail: float = TAIL) -> tuple[Floats, Floats]:
    """The ends of Wilson's score interval, elementwise; NaN where `n` is 0.

    `tail` is the chance left on each side.
    """
    z = NormalDist().inv_cdf(1 - tail)
    k, size = np.asarray(hits, dtype=float), np.asarray(n, dtype=float)
    value = divide(k, size)
    centre = (k + z * z / 2) / (size + z * z)
    reach = z * np.sqrt(k * (1 - value) + z * z / 4) / (size + z * z)
    return np.clip(centre - reach, 0, value), np.clip(centre + reach, value, 1)


def share(hits: float, n: int, reason: str = NO_PAIRS) -> Estimate:
    """`hits` out of `n`, with Wilson's interval; N/A with `reason` if `n` is 0.

    An item may count as part of a hit, and the interval then errs wide.
    """
    if not n:
        return Estimate(None, reason=reason)
    value = min(max(rounded_figure(hits / n), 0.0), 1.0)
    low, high = wilson(min(max(hits, 0), n), n)
    return Estimate(value, min(float(low), value), max(float(high), value))
