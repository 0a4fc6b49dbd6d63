"""One coefficient for several categories: 1 - Σ observed / Σ expected disagreement.

Chance is taken within each category, and distances in units of the category's own scale length,
so that a long scale does not outweigh a short one. Whole items are resampled, so an item index
must mean the same item in every category.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from secondpass.stats.alpha import krippendorff
from secondpass.stats.arrays import Floats, Ints, Level, Values
from secondpass.stats.bootstrap import DEFAULT_BOOTSTRAP, Bootstrap
from secondpass.stats.chance_correction import DisagreementSums, add_disagreements
from secondpass.stats.estimate import NO_PAIRS, NO_VARIANCE, Estimate, estimate_coefficient
from secondpass.stats.fleiss_gwet import RatingCounts
from secondpass.stats.intraclass import NO_ITEM_VARIANCE, mean_squares
from secondpass.stats.kappa import cohen, column_kappa, quadratic_disagreement
from secondpass.stats.multirater_kappa import multirater_disagreement
from secondpass.stats.panel import CONTINUOUS, keep_raters_if_crossed
from secondpass.stats.patterns import sort_categories
from secondpass.stats.resample import BootstrapSample, LongScores, resample
from secondpass.stats.two_raters import UNORDERED

_Measure = Callable[[BootstrapSample], DisagreementSums]


@dataclass(frozen=True, kw_only=True)
class PairedScores:
    """One category's two scores, as numeric values, for each of the items that have both."""

    items: Ints
    first: Floats
    second: Floats
    values: Values | None = None
    level: Level = "ordinal"

    def long(self) -> LongScores:
        """The same scores in long form, as those of raters 0 and 1."""
        return LongScores(
            items=np.tile(self.items, 2),
            raters=np.repeat([0, 1], len(self.items)),
            scores=np.concatenate([self.first, self.second]),
            values=self.values,
            level=self.level,
        )


@dataclass(frozen=True)
class PooledAgreement:
    """Coefficients over the `n` items that were compared in any category.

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


def pooled_pairs(
    categories: Sequence[PairedScores], *, bootstrap: Bootstrap = DEFAULT_BOOTSTRAP
) -> PooledAgreement:
    """Pool two sets of scores. One category alone gives its own figures, continuous ones too."""
    return _pool_categories(
        [pairs.long() for pairs in categories],
        bootstrap,
        kappa=lambda sample: cohen(sample, "unweighted"),
        weighted_kappa=_weighted_cohen,
        headline=lambda sample: column_kappa(sample, 0, 1),
    )


def pooled_panels(
    categories: Sequence[LongScores], *, bootstrap: Bootstrap = DEFAULT_BOOTSTRAP
) -> PooledAgreement:
    """Pool the scores of any number of raters, over the items that have two or more."""
    return _pool_categories(
        [keep_raters_if_crossed(ratings) for ratings in categories],
        bootstrap,
        kappa=lambda sample: RatingCounts.from_sample(sample).fleiss(),
        weighted_kappa=multirater_disagreement,
        headline=lambda sample: krippendorff(sample, sample.level).coefficient,
    )


def _pool_categories(
    categories: Sequence[LongScores],
    bootstrap: Bootstrap,
    *,
    kappa: _Measure,
    weighted_kappa: _Measure,
    headline: Callable[[BootstrapSample], Floats],
) -> PooledAgreement:
    scored = [ratings for ratings in categories if len(ratings.items)]
    if not scored:
        missing = Estimate(None, reason=NO_PAIRS)
        return PooledAgreement(0, missing, missing, missing, missing, None)
    n = _count_items(scored)
    samples = resample(sort_categories(scored), bootstrap=bootstrap)

    def pool(parts: list[DisagreementSums], reason: str = NO_VARIANCE) -> Estimate:
        return estimate_coefficient(add_disagreements(parts).coefficient, n, reason)

    kappas = [kappa(sample) for sample in samples if sample.values is not None]
    iccs = [mean_squares(sample).disagreement() for sample in samples if sample.level != "nominal"]
    return PooledAgreement(
        n=n,
        kappa=pool(kappas) if kappas else Estimate(None, reason=CONTINUOUS),
        weighted_kappa=pool([weighted_kappa(sample) for sample in samples]),
        alpha=pool([krippendorff(sample, sample.level) for sample in samples]),
        icc=pool(iccs, NO_ITEM_VARIANCE) if iccs else Estimate(None, reason=UNORDERED),
        stacked=estimate_coefficient(headline(_stack(samples)), n).value,
    )


def _weighted_cohen(sample: BootstrapSample) -> DisagreementSums:
    if sample.level == "nominal":
        return cohen(sample, "unweighted")
    first, second = sample.columns.T / sample.scale_length()
    return quadratic_disagreement(sample, first, second)


def _stack(samples: Sequence[BootstrapSample]) -> BootstrapSample:
    """Treat each item in each category as an item of its own, and drop the resamples."""
    offsets = np.cumsum([0, *(sample.n_rows for sample in samples[:-1])])
    items = [sample.items + offset for sample, offset in zip(samples, offsets, strict=True)]
    raters = [sample.raters for sample in samples if sample.raters is not None]
    return replace(
        samples[0],
        items=np.concatenate(items),
        scores=np.concatenate([sample.scores for sample in samples]),
        raters=np.concatenate(raters) if len(raters) == len(samples) else None,
        values=None,
        unit=np.concatenate([sample.unit for sample in samples]),
        repeats=np.concatenate([sample.repeats for sample in samples]),
        weights=samples[0].weights[:1],
    )


def _count_items(categories: Sequence[LongScores]) -> int:
    """The number of items that are scored in any category."""
    scored = np.zeros(max(int(ratings.items.max()) for ratings in categories) + 1, dtype=bool)
    for ratings in categories:
        scored[ratings.items] = True
    return int(scored.sum())
