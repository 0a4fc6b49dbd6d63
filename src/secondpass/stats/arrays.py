"""Array types, and the few array operations that every statistic needs."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Keys = NDArray[np.uint64]
Values = Sequence[float] | Floats
"""The numeric value of each declared level, from low to high."""
Level = Literal["nominal", "ordinal", "interval", "ratio"]
Weights = Literal["unweighted", "linear", "quadratic"]


def divide(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """`top / bottom`, and NaN without a warning where `bottom` is zero."""
    quotient: Floats = np.asarray(top) / np.where(np.asarray(bottom) == 0, np.nan, bottom)
    return quotient


def clean_difference(whole: Floats, part: Floats) -> Floats:
    """`whole - part` for sums of squares, with mere rounding error read as zero."""
    return np.where(whole - part <= 1e-12 * whole, 0.0, whole - part)


def middle(scores: Floats) -> float:
    """A median that is one of the scores. Sums of squares about it keep their digits."""
    return float(np.partition(scores, len(scores) // 2)[len(scores) // 2]) if len(scores) else 0.0


def sum_by(groups: Ints, amounts: Floats | None, size: int) -> Floats:
    """The total of `amounts` in each of `size` groups; without amounts, the count."""
    return np.bincount(groups, amounts, size).astype(np.float64, copy=False)


def mix(bits: Keys) -> Keys:
    """A hash of each number: the SplitMix64 finaliser."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))
