"""Pointers to why scores are off."""

from secondpass.stats.estimate import Estimate


def rounded(*figures: float | None) -> Estimate:
    """A value and its ends without the last digits, which depend on the order of the rows."""
    value, low, high = (None if each is None else round(float(each), 8) for each in figures)
    return Estimate(value, low, high)
