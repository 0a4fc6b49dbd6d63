"""One figure for several categories: 1 - Σ observed / Σ expected disagreement.

Chance is taken within each category, and distances in units of the category's own scale length,
so that a long scale does not outweigh a short one. Whole items are resampled, so an item index
must mean the same item in every category.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from secondpass.stats.arrays import Floats, Ints, Level, Values
from secondpass.stats.chance import fleiss_by_level
from secondpass.stats.disagreement import Disagreement, cohen, krippendorff, pool
from secondpass.stats.draws import DEFAULT, Resampling
from secondpass.stats.estimate import NO_PAIRS, Estimate, from_draws
from secondpass.stats.intraclass import mean_squares
from secondpass.stats.moments import continuous_kappa, quadratic
from secondpass.stats.pairs import UNORDERED, why_undefined
from secondpass.stats.panel import CONTINUOUS, for_icc, panel_alpha
from secondpass.stats.resample import Drawn, Scores, resample

_VALUE_ONLY = Resampling(resamples=0)


@dataclass(frozen=True, kw_only=True)
class Pairs:
    """One category's two scores, as numeric values, for each of the items that have both."""

    items: Ints
    first: Floats
    second: Floats
    values: Values | None = None
    level: Level = "ordinal"

    def long(self) -> Scores:
        return Scores(
            items=np.tile(self.items, 2),
            raters=np.repeat([0, 1], len(self.items)),
            scores=np.r_[self.first, self.second],
            values=self.values,
            level=self.level,
        )


@dataclass(frozen=True)
class Pooled:
    """Figures over the `n` items that were compared in any category.

    For two sets of scores `kappa` is Cohen's; for panels it is Fleiss', and `weighted_kappa` is
    N/A. `stacked` is the headline coefficient (weighted kappa, or alpha for panels) with all
    categories thrown into one, which credits their differences as agreement.
    """

    n: int
    kappa: Estimate
    weighted_kappa: Estimate
    alpha: Estimate
    icc: Estimate
    stacked: float | None


def pooled_pairs(categories: Sequence[Pairs], *, how: Resampling = DEFAULT) -> Pooled:
    """Pool two sets of scores. One category alone gives its own figures, continuous ones too."""
    given = [each.long() for each in categories if len(each.items)]
    if not given:
        return _nothing()
    drawn, n = resample(given, how=how), _count(given)
    first, second = np.hstack([(each.first, each.second) for each in categories])
    return Pooled(
        n=n,
        kappa=_pooled((cohen(d, "unweighted") for d in drawn if d.values is not None), n),
        weighted_kappa=_pooled(map(_weighted, drawn), n),
        alpha=_pooled((krippendorff(d, d.level) for d in drawn), n),
        icc=_icc(drawn, n),
        stacked=continuous_kappa(first, second, how=_VALUE_ONLY).value,
    )


def pooled_panels(categories: Sequence[Scores], *, how: Resampling = DEFAULT) -> Pooled:
    """Pool panels or pools of raters, over the items that have two or more scores."""
    given = [each for each in map(for_icc, categories) if len(each.items)]
    if not given:
        return _nothing()
    drawn, n = resample(given, how=how), _count(given)
    return Pooled(
        n=n,
        kappa=_pooled((pool(fleiss_by_level(d)) for d in drawn if d.values is not None), n),
        weighted_kappa=Estimate(None, reason="weighted kappa compares exactly two sets of scores"),
        alpha=_pooled((krippendorff(d, d.level) for d in drawn), n),
        icc=_icc(drawn, n),
        stacked=panel_alpha(_stack(given), how=_VALUE_ONLY).value,
    )


def _weighted(drawn: Drawn) -> Disagreement:
    if drawn.level == "nominal":
        return cohen(drawn, "unweighted")
    length = np.ptp(drawn.scores if drawn.values is None else drawn.values) or 1
    first, second = drawn.columns.T / length
    return quadratic(drawn, first, second)


def _icc(drawn: Sequence[Drawn], n: int) -> Estimate:
    parts = (mean_squares(d).disagreement() for d in drawn if d.level != "nominal")
    return _pooled(parts, n, UNORDERED)


def _pooled(parts: Iterable[Disagreement], n: int, if_none: str = CONTINUOUS) -> Estimate:
    if not (listed := list(parts)):
        return Estimate(None, reason=if_none)
    return from_draws(pool(listed).coefficient, why_undefined(n))


def _stack(given: Sequence[Scores]) -> Scores:
    stride = max(int(each.items.max()) for each in given) + 1
    items = [each.items.astype(np.intp) + place * stride for place, each in enumerate(given)]
    scores = np.concatenate([each.scores for each in given])
    return replace(given[0], items=np.concatenate(items), scores=scores, raters=None, values=None)


def _count(given: Sequence[Scores]) -> int:
    seen = np.zeros(max(int(each.items.max()) for each in given) + 1, dtype=bool)
    for each in given:
        seen[each.items] = True
    return int(seen.sum())


def _nothing() -> Pooled:
    missing = Estimate(None, reason=NO_PAIRS)
    return Pooled(0, missing, missing, missing, missing, None)
