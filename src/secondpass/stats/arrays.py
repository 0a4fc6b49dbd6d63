"""Array types, and the few array operations that every statistic needs."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Values = Sequence[float] | Floats
"""The numeric value of each declared level, from low to high."""
Level = Literal["nominal", "ordinal", "interval", "ratio"]
Weights = Literal["unweighted", "linear", "quadratic"]


def divide(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """`top / bottom`, and NaN without a warning where `bottom` is zero."""
    quotient: Floats = np.asarray(top) / np.where(np.asarray(bottom) == 0, np.nan, bottom)
    return quotient


def gap(whole: Floats, part: Floats) -> Floats:
    """`whole - part` for sums of squares, with mere rounding error read as zero."""
    return np.where(whole - part <= 1e-12 * whole, 0.0, whole - part)


def sum_by(groups: Ints, amounts: Floats | None, size: int) -> Floats:
    """The total of `amounts` in each of `size` groups; without amounts, the count."""
    return np.bincount(groups, amounts, size).astype(np.float64, copy=False)
