"""What the window's rules come to for each criterion.

Scores are handled as places: a level's position on the scale, then the rubric's codes after the
last level, and `NONE` where nothing was given.
"""

import math
from dataclasses import dataclass

import numpy as np

from secondpass.protocol.model import Protocol
from secondpass.protocol.window import LONGEST_EXACT_SCALE, default_target
from secondpass.stats.arrays import Floats, Ints
from secondpass.stats.cusum import Batches, Cusum, design_cusum

NONE = -1
CONTINUOUS_STEPS = 100


@dataclass(frozen=True, kw_only=True)
class Criterion:
    """A score matches another that is at most `within` levels away; `target` is the share asked.

    Two scores more than `gap` levels apart are adjudicated.
    """

    name: str
    label: str
    values: tuple[float, ...]
    labels: tuple[str, ...]
    ordered: bool
    optional: bool
    target: float
    within: int
    gap: int

    @property
    def levels(self) -> int:
        return len(self.values)

    @property
    def step(self) -> float:
        """The size of a level, or of the reach of a match where that is wider."""
        return (self.values[-1] - self.values[0]) / (self.levels - 1) * max(self.within, 1)

    def places(self, scores: Floats) -> Ints:
        """The nearest level to each score."""
        values = np.asarray(self.values)
        return np.searchsorted((values[1:] + values[:-1]) / 2, scores)

    def scores(self, places: Ints) -> Floats:
        """The score at each place; NaN for a code or for none."""
        return np.append(self.values, np.full(len(self.labels), np.nan)).take(places)

    def apart(self, first: Ints, second: Ints, most: int) -> np.ndarray:
        """Whether two places differ by more than `most` levels. A code is near only itself."""
        distance, coded = np.abs(first - second), np.maximum(first, second) >= self.levels
        differs: np.ndarray = (distance > most) | (coded & (distance > 0))
        return differs

    def missed(self, given: Ints, agreed: Ints) -> np.ndarray:
        return self.apart(given, agreed, self.within)


def criteria_of(protocol: Protocol) -> tuple[Criterion, ...]:
    return tuple(_criterion(protocol, name) for name in protocol.rubric.categories)


def _criterion(protocol: Protocol, name: str) -> Criterion:
    scale, targets = protocol.rubric.scale_of(name), protocol.targets_of(name)
    values = scale.values
    if scale.continuous:
        values = tuple(np.linspace(values[0], values[-1], CONTINUOUS_STEPS + 1).round(9).tolist())
    ordered = scale.level != "nominal"
    long = ordered and len(values) > LONGEST_EXACT_SCALE
    reach = math.ceil((len(values) - 1) / 10) if long else 0
    gap = protocol.window.allowed_gap
    if gap is None:
        # On two levels every difference is the widest there can be.
        gap = max(reach, 1) if len(values) > 2 else 0
    return Criterion(
        name=name,
        label=protocol.rubric.label_of(name),
        values=values,
        labels=(*map(scale.label, values), *protocol.rubric.codes),
        ordered=ordered,
        optional=protocol.rubric.categories[name].optional,
        target=default_target(len(values)) if targets.exact is None else targets.exact,
        within=reach if targets.exact is None else 0,
        gap=gap if ordered else 0,
    )


def stop_rule(protocol: Protocol, criterion: Criterion) -> Cusum | Batches:
    rules = protocol.window
    if rules.stop_rule == "literal":
        return Batches(target=criterion.target, size=rules.batch)
    return design_cusum(
        criterion.target,
        criteria=len(protocol.rubric.categories),
        papers=rules.planned_checks,
        false_stops=rules.false_stops,
    )
