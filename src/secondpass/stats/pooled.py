"""One figure for several categories: 1 - Σ observed / Σ expected disagreement.

Chance is taken within each category, and distances in units of the category's own scale length,
so that a long scale does not outweigh a short one. Whole items are resampled, so an item index
must mean the same item in every category.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from secondpass.stats.arrays import Floats, Ints, Level, Values
from secondpass.stats.bootstrap import DEFAULT, Bootstrap
from secondpass.stats.disagreement import Disagreement, cohen, krippendorff, pool, scale_length
from secondpass.stats.estimate import NO_PAIRS, NO_VARIANCE, Estimate, coefficient
from secondpass.stats.fleiss_gwet import RatingCounts
from secondpass.stats.intraclass import ALIKE, mean_squares
from secondpass.stats.moments import kappa_draws, quadratic
from secondpass.stats.pairs import UNORDERED
from secondpass.stats.pairwise import among_raters
from secondpass.stats.panel import CONTINUOUS, for_icc
from secondpass.stats.resample import BootstrapSample, Scores, by_content, resample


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

    For two sets of scores `kappa` is Cohen's; for panels it is Fleiss'. `stacked` is the headline
    coefficient (weighted kappa, or alpha for panels) with all categories thrown into one, which
    credits their differences as agreement.
    """

    n: int
    kappa: Estimate
    weighted_kappa: Estimate
    alpha: Estimate
    icc: Estimate
    stacked: float | None


def pooled_pairs(categories: Sequence[Pairs], *, bootstrap: Bootstrap = DEFAULT) -> Pooled:
    """Pool two sets of scores. One category alone gives its own figures, continuous ones too."""
    given = [each.long() for each in categories if len(each.items)]
    if not given:
        return _nothing()
    drawn, n = resample(by_content(given), bootstrap=bootstrap), _count(given)
    return Pooled(
        n=n,
        kappa=_pooled((cohen(d, "unweighted") for d in drawn if d.values is not None), n),
        weighted_kappa=_pooled(map(_weighted, drawn), n),
        alpha=_pooled((krippendorff(d, d.level) for d in drawn), n),
        icc=_icc(drawn, n),
        stacked=coefficient(kappa_draws(_stack(drawn), 0, 1), n).value,
    )


def pooled_panels(categories: Sequence[Scores], *, bootstrap: Bootstrap = DEFAULT) -> Pooled:
    """Pool panels or pools of raters, over the items that have two or more scores."""
    given = [each for each in map(for_icc, categories) if len(each.items)]
    if not given:
        return _nothing()
    drawn, n = resample(by_content(given), bootstrap=bootstrap), _count(given)
    return Pooled(
        n=n,
        kappa=_pooled((RatingCounts.of(d).fleiss() for d in drawn if d.values is not None), n),
        weighted_kappa=_pooled(map(among_raters, drawn), n),
        alpha=_pooled((krippendorff(d, d.level) for d in drawn), n),
        icc=_icc(drawn, n),
        stacked=coefficient(krippendorff(_stack(drawn), drawn[0].level).coefficient, n).value,
    )


def _weighted(drawn: BootstrapSample) -> Disagreement:
    if drawn.level == "nominal":
        return cohen(drawn, "unweighted")
    first, second = drawn.columns.T / scale_length(drawn)
    return quadratic(drawn, first, second)


def _icc(drawn: Sequence[BootstrapSample], n: int) -> Estimate:
    parts = (mean_squares(d).disagreement() for d in drawn if d.level != "nominal")
    return _pooled(parts, n, UNORDERED, ALIKE)


def _pooled(
    parts: Iterable[Disagreement], n: int, if_none: str = CONTINUOUS, reason: str = NO_VARIANCE
) -> Estimate:
    if not (listed := list(parts)):
        return Estimate(None, reason=if_none)
    return coefficient(pool(listed).coefficient, n, reason)


def _stack(drawn: Sequence[BootstrapSample]) -> BootstrapSample:
    """Each item and category as an item of its own, without the resamples."""
    first, raters = drawn[0], [each.raters for each in drawn if each.raters is not None]
    starts = np.cumsum([0, *(len(each.unit) for each in drawn)])
    return replace(
        first,
        items=np.concatenate(
            [each.items + start for each, start in zip(drawn, starts, strict=False)]
        ),
        scores=np.concatenate([each.scores for each in drawn]),
        raters=np.concatenate(raters) if len(raters) == len(drawn) else None,
        values=None,
        unit=np.concatenate([each.unit for each in drawn]),
        repeats=np.concatenate([each.repeats for each in drawn]),
        weights=first.weights[:1],
    )


def _count(given: Sequence[Scores]) -> int:
    seen = np.zeros(max(int(each.items.max()) for each in given) + 1, dtype=bool)
    for each in given:
        seen[each.items] = True
    return int(seen.sum())


def _nothing() -> Pooled:
    missing = Estimate(None, reason=NO_PAIRS)
    return Pooled(0, missing, missing, missing, missing, None)
