"""How many items an aim takes. Each function returns None if that is over `MAX_ITEMS_NEEDED`."""

import math
from collections.abc import Callable

import numpy as np

from secondpass.planning.model import SimulationModel
from secondpass.planning.simulation import simulate
from secondpass.stats.arrays import Floats

MAX_ITEMS_NEEDED = 10_000
_MIN_ITEMS = 5
_FIRST_GUESS = 40.0
_STEP_EXPONENTS = (1.7, 1.7, 1.4, 1.2)


def items_to_classify(model: SimulationModel, truth: float, certainty: float) -> int | None:
    """How many items put the estimate on the same side of the target as `truth`."""
    tail = 1 - certainty if truth > model.target else certainty

    def error(items: int) -> float:
        return abs(truth - _quantile(simulate(model, truth, items, intervals=0).estimates, tail))

    return _solve_for_items(error, abs(truth - model.target))


def items_to_validate(model: SimulationModel, truth: float, certainty: float) -> int | None:
    """How many items lift the interval's lower bound to the target."""

    def error(items: int) -> float:
        return truth - _quantile(simulate(model, truth, items).lows, 1 - certainty)

    return _solve_for_items(error, truth - model.target)


def items_to_narrow(model: SimulationModel, width: float) -> int | None:
    """How many items make the interval no wider than `width`, for a category at its target."""
    return _solve_for_items(lambda items: interval_width(model, items) or 1, width)


def interval_width(model: SimulationModel, items: int) -> float | None:
    """The mean width for a category at its target. Widths vary little, so few are needed."""
    return simulate(model, model.target, items, intervals=20).width


def _solve_for_items(error: Callable[[int], float], tolerance: float) -> int | None:
    """The size at which `error` falls to `tolerance`, rounded up to a round number.

    This is a fixed-point iteration. If error fell with the square root of the size, one step with
    an exponent of 2 would solve it. It falls faster among few items, so the steps are damped. A
    general root finder would not do: each evaluation is a simulation, and so is slow and noisy.
    """
    if tolerance <= 0:
        return None
    items = _FIRST_GUESS
    for exponent in _STEP_EXPONENTS:
        items *= (error(round(items)) / tolerance) ** exponent
        items = min(max(items, _MIN_ITEMS), 2 * MAX_ITEMS_NEEDED)
    if items > MAX_ITEMS_NEEDED:
        return None
    step = 5 if items < 100 else 10 ** (int(math.log10(items)) - 1)
    size = math.ceil(items / step) * step
    # Rounding up must not pass a size that the rest of the plan shows to be enough.
    if _MIN_ITEMS < size <= 100 and error(size - step) <= tolerance:
        return size - step
    return size


def _quantile(coefficients: Floats, share: float) -> float:
    """A study whose coefficient is undefined counts as showing no agreement."""
    return float(np.quantile(np.nan_to_num(coefficients), share))
