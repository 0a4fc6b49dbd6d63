"""What a simulation assumes about one category: its scale, its raters and its target."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from secondpass.agreement.results import Headline
from secondpass.protocol.scale import Level
from secondpass.protocol.study_yaml import Protocol
from secondpass.stats.arrays import Floats
from secondpass.stats.bootstrap import Interval
from secondpass.stats.simulate import Shape, level_shares
from secondpass.stats.tables import nearest_level

MAX_LEVELS = 11
MAX_RATERS = 5
DEFAULT_MARGIN = 0.1


@dataclass(frozen=True, kw_only=True)
class SimulationModel:
    """How a category is scored and judged. `shares` is the marginal distribution of `values`.

    A longer scale is simulated with `MAX_LEVELS` even levels, and a larger panel with `MAX_RATERS`.
    """

    headline: Headline
    target: float
    values: tuple[float, ...]
    level: Level
    shares: tuple[float, ...]
    raters: int
    interval: Interval
    seed: int

    @classmethod
    def from_protocol(
        cls, protocol: Protocol, category: str, *, shape: Shape = "bell", use_alpha: bool = False
    ) -> Self:
        """`use_alpha` is for a study whose scores come from more raters than the protocol names."""
        scale, targets = protocol.rubric.scale_of(category), protocol.targets_of(category)
        values = scale.values
        if scale.continuous or len(values) > MAX_LEVELS:
            values = tuple(np.linspace(values[0], values[-1], MAX_LEVELS).round(6).tolist())
        raters = 2 if protocol.design.compares_passes else max(len(protocol.raters), 2)
        use_alpha = use_alpha or raters > 2
        return cls(
            headline="alpha" if use_alpha else "weighted_kappa",
            target=targets.alpha if use_alpha else targets.weighted_kappa,
            values=values,
            level=scale.level,
            shares=tuple(level_shares(len(values), shape).tolist()),
            raters=min(raters, MAX_RATERS),
            interval=protocol.interval,
            seed=protocol.seed,
        )

    def spread_like(self, scores: Floats) -> Self:
        """The model with the marginal distribution of `scores`.

        One pseudo-count is spread over the levels, so that an unused level stays possible.
        """
        levels = nearest_level(scores[~np.isnan(scores)], self.values)
        counts = np.bincount(levels, minlength=len(self.values)) + 1 / len(self.values)
        return replace(self, shares=tuple((counts / counts.sum()).tolist()))

    def sound_and_weak(self, margin: float = DEFAULT_MARGIN) -> tuple[float, float]:
        """The true coefficients of two categories, `margin` above and below the target."""
        sound = min(self.target + margin, max(self.target, 0.99))
        return round(sound, 3), round(max(self.target - margin, 0.0), 3)

    def above_target(self, fraction: float) -> float:
        """The coefficient that lies `fraction` of the way from the target to perfect agreement."""
        return round(self.target + fraction * (1 - self.target), 2)

    @property
    def good_rewrite(self) -> float:
        """The true coefficient of a rewrite that a study ought to be able to validate."""
        return self.above_target(0.75)

    @property
    def fair_rewrite(self) -> float:
        """The true coefficient of a rewrite that helps, but takes more items to validate."""
        return self.above_target(0.5)


def choose_model(
    protocol: Protocol, *, category: str | None = None, shape: Shape = "bell"
) -> tuple[SimulationModel, tuple[str, ...]]:
    """The model of `category`, or else the commonest model, and the categories that share it."""
    categories: dict[SimulationModel, list[str]] = {}
    for name in protocol.rubric.categories:
        model = SimulationModel.from_protocol(protocol, name, shape=shape)
        categories.setdefault(model, []).append(name)
    model, names = max(categories.items(), key=lambda pair: (category in pair[1], len(pair[1])))
    return model, tuple(names)
