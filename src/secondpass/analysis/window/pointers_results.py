"""Pointers to why scores are off."""

from dataclasses import dataclass
from typing import Literal

from secondpass.stats.estimate import Estimate

Cause = Literal["drift", "fatigue", "contrast"]
Measure = Literal["leniency", "error", "agreement"]


@dataclass(frozen=True, kw_only=True)
class Pointer:
    """`rater` is None where the cause is the rubric; `category` where it shows across them all.

    `effect` rests on `n` papers. It is a change in points, or for the rubric a share that agree.
    """

    kind: Cause | Literal["rubric"]
    rater: str | None
    category: str | None
    measure: Measure
    effect: Estimate
    n: int
    finding: str
    fix: str


@dataclass(frozen=True, kw_only=True)
class Pointers:
    """`examined` counts the scorers looked at for each cause, and `notes` say who was not."""

    found: tuple[Pointer, ...]
    examined: dict[Cause, int]
    notes: tuple[str, ...]

    def of(self, rater: str) -> tuple[Pointer, ...]:
        return tuple(each for each in self.found if each.rater == rater)


def rounded(*figures: float | None) -> Estimate:
    """A value and its ends without the last digits, which depend on the order of the rows."""
    value, low, high = (None if each is None else round(float(each), 8) for each in figures)
    return Estimate(value, low, high)
