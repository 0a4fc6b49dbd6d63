"""Whether a machine's numbers are scores on the rubric's scale."""

import numpy as np

from secondpass.protocol.scale import Scale
from secondpass.stats.arrays import Floats, Mask

PLACEHOLDERS = (0.0, -1.0)
"""What programs write for "no score". On a scale that has them, they are scores."""


def outside(scores: Floats, scale: Scale, *, margin: float = 0.0) -> Mask:
    """Which scores lie past either end by more than `margin`, a share of the scale's length."""
    low, high = scale.values[0], scale.values[-1]
    reach = margin * (high - low)
    return (scores < low - reach) | (scores > high + reach)


def off_scale(scores: Floats, scale: Scale) -> Mask:
    """Which of an on-scale machine's numbers cannot be scores.

    A machine that picks levels has no reason to leave the scale. A continuous one overshoots its
    ends as a matter of course, so only a placeholder or a wild value is off the scale.
    """
    on_level = np.isin(scores, scale.values)
    if scale.level == "nominal":
        return ~on_level
    beyond = outside(scores, scale)
    if not scale.continuous and on_level.sum() >= 0.8 * (~beyond).sum():
        return beyond
    return outside(scores, scale, margin=0.5) | (beyond & np.isin(scores, PLACEHOLDERS))


def why_own_scale(scores: Floats, humans: Floats, scale: Scale) -> str | None:
    """The sign that these numbers are a metric with a scale of its own, if there is one.

    One wild value, however often it is repeated, is a failure and never such a sign.
    """
    if scale.level == "nominal" or not len(scores):
        return None
    strays = scores[off_scale(scores, scale) | outside(scores, scale, margin=0.25)]
    distinct = len(np.setdiff1d(strays, PLACEHOLDERS))
    share = len(strays) / len(scores)
    if (distinct >= 2 and share > 0.5) or (distinct >= 5 and share > 0.1):
        return f"{share:.0%} of its values lie outside the scale {scale}"
    fractions = np.unique(scores[(np.abs(scores) < 1) & ~np.isin(scores, scale.values)])
    people_go_higher = len(humans) > 0 and np.mean(humans > 1) >= 0.25
    if len(fractions) >= 2 and np.mean(np.abs(scores) <= 1) >= 0.9 and people_go_higher:
        return f"its values are fractions of 1, while people use the scale {scale}"
    return None
