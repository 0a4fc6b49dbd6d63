"""The rules that stop a scorer who misses too many check papers.

To add one, write a class with the methods of `StopRule` (the existing two are in
`stats/cusum.py`), allow its name in `WindowRules.stop_rule` in `protocol/window.py`, and add a
case to both functions below. `monitor`, `queue`, `finals` and `plan` then all follow it.
"""

import typing

from secondpass.errors import counted
from secondpass.protocol.study_yaml import Protocol
from secondpass.protocol.window import WindowRules
from secondpass.stats.arrays import Floats, Mask
from secondpass.stats.cusum import BatchRule, design_cusum
from secondpass.window.criteria import Criterion


class StopRule(typing.Protocol):
    """Judges one scorer on one criterion. `misses` has an entry for each check paper, in order."""

    def first_stop(self, misses: Mask, /) -> range | None:
        """The papers that make up the evidence for the first stop, which falls on the last."""

    def near(self, misses: Mask, /) -> Mask:
        """After each paper, whether the scorer is close enough to a stop to be put on watch."""

    def survival(self, rate: float, papers: int, /) -> Floats:
        """The chance of no stop yet after each paper, for a scorer who matches at `rate`."""


def build_stop_rule(protocol: Protocol, criterion: Criterion) -> StopRule:
    rules = protocol.window
    match rules.stop_rule:
        case "sequential":
            return design_cusum(
                criterion.target,
                criteria=len(protocol.rubric.categories),
                papers=rules.planned_checks,
                false_stops=rules.false_stops,
            )
        case "literal":
            return BatchRule(target=criterion.target, size=rules.batch)


def describe_stop_rule(rules: WindowRules) -> str:
    match rules.stop_rule:
        case "sequential":
            planned = counted(rules.planned_checks, "check paper")
            return f"Sequential evidence, set for {planned} each"
        case "literal":
            return f"Any batch of {counted(rules.batch, 'check paper')} under target"
