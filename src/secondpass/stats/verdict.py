"""The one rule by which an estimate is read against its target."""

from dataclasses import dataclass
from typing import Literal

from secondpass.stats.estimate import Estimate

Band = Literal["almost perfect", "substantial", "moderate", "weak"]


@dataclass(frozen=True)
class TargetOutcome:
    """`flagged`: the value is under the target. `certain`: the whole interval is on its side."""

    flagged: bool
    certain: bool


def compare_with_target(estimate: Estimate, target: float) -> TargetOutcome:
    """Read an estimate against a target. N/A is neither flagged nor certain.

    A value exactly on the target meets it. Kappas and shares are ratios of whole numbers that
    are rounded once, at the end, so exactly 3/5 is the very float that `0.6` is.
    """
    if estimate.value is None:
        return TargetOutcome(flagged=False, certain=False)
    flagged = bool(estimate.value < target)
    end = estimate.high if flagged else estimate.low
    return TargetOutcome(flagged, certain=end is not None and bool(end < target) == flagged)


def band(value: float | None) -> Band | None:
    """The Landis and Koch name for a kappa; 0.6 and 0.8 are both substantial."""
    if value is None:
        return None
    if value > 0.8:
        return "almost perfect"
    return "substantial" if value >= 0.6 else "moderate" if value >= 0.4 else "weak"
