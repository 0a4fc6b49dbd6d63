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
    are rounded once, at the end, so exactly 3/5 is the same float as `0.6`.
    """
    if estimate.value is None:
        return TargetOutcome(flagged=False, certain=False)
    flagged = bool(estimate.value < target)
    if flagged:
        certain = estimate.high is not None and estimate.high < target
    else:
        certain = estimate.low is not None and estimate.low >= target
    return TargetOutcome(flagged, bool(certain))


def band(value: float | None) -> Band | None:
    """The name for a kappa, after Landis and Koch (1977). Both 0.6 and 0.8 are substantial."""
    if value is None:
        return None
    if value > 0.8:
        return "almost perfect"
    if value >= 0.6:
        return "substantial"
    return "moderate" if value >= 0.4 else "weak"
