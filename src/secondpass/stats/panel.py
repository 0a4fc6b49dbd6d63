"""Agreement among any number of raters, each of whom may have scored any of the items."""

from dataclasses import dataclass, replace

import numpy as np

from secondpass.stats.alpha import krippendorff
from secondpass.stats.bootstrap import DEFAULT_BOOTSTRAP, Bootstrap
from secondpass.stats.chance_correction import add_disagreements
from secondpass.stats.estimate import NO_PAIRS, Estimate, estimate_coefficient, from_resamples
from secondpass.stats.fleiss_gwet import RatingCounts
from secondpass.stats.intraclass import NO_ITEM_VARIANCE, mean_squares
from secondpass.stats.multirater_kappa import multirater_disagreement
from secondpass.stats.resample import BootstrapSample, LongScores, resample
from secondpass.stats.two_raters import UNORDERED

CONTINUOUS = "the scores are continuous, so there are no levels to agree on"
ALL_OR_NONE = "no rating, or every rating, is at this level"


@dataclass(frozen=True)
class PanelAgreement:
    """Agreement on the `n` items that have two or more scores, `ratings` scores in all.

    `alpha` is at the category's level of measurement. `icc` is `icc_forms["icc_2_1"]` where every
    rater scored every item, and `icc_forms["icc_1_1"]` otherwise. `fleiss_by_level` follows the
    declared scale. `exact` is the mean over items of the share of their pairs that agree.
    `weighted_kappa` is that of an average pair of raters.
    """

    n: int
    ratings: int
    exact: Estimate
    alpha: Estimate
    weighted_kappa: Estimate
    fleiss_kappa: Estimate
    fleiss_by_level: tuple[Estimate, ...]
    ac1: Estimate
    ac2: Estimate
    icc: Estimate
    icc_forms: dict[str, Estimate]


def panel_agreement(
    ratings: LongScores, *, bootstrap: Bootstrap = DEFAULT_BOOTSTRAP
) -> PanelAgreement:
    """Every measure for one category."""
    pairable = keep_raters_if_crossed(ratings)
    n, ordered = pairable.count_items(), ratings.level != "nominal"
    anonymous = _resample_without_raters(pairable, bootstrap)
    crossed = anonymous if pairable.raters is None else resample([pairable], bootstrap=bootstrap)[0]
    forms = _estimate_icc_forms(crossed, n) if ordered else {}

    exact = fleiss = ac1 = ac2 = Estimate(None, reason=CONTINUOUS)
    fleiss_by_level: tuple[Estimate, ...] = ()
    if ratings.values is not None:
        # Items with one score count towards the chance terms of Fleiss and Gwet.
        has_singles = len(pairable.items) < len(ratings.items)
        all_items = _resample_without_raters(ratings, bootstrap) if has_singles else anonymous
        counts = RatingCounts.from_sample(all_items)
        by_level = counts.fleiss_by_level()
        fleiss_by_level = tuple(
            estimate_coefficient(sums.coefficient, n, ALL_OR_NONE) for sums in by_level
        )
        fleiss = estimate_coefficient(add_disagreements(by_level).coefficient, n)
        exact = from_resamples(counts.agreement("unweighted"), NO_PAIRS)
        ac1 = estimate_coefficient(counts.gwet("unweighted"), n)
        ac2 = estimate_coefficient(counts.gwet("quadratic"), n) if ordered else ac1

    return PanelAgreement(
        n=n,
        ratings=len(pairable.items),
        exact=exact,
        alpha=estimate_coefficient(krippendorff(anonymous, ratings.level).coefficient, n),
        weighted_kappa=estimate_coefficient(multirater_disagreement(crossed).coefficient, n),
        fleiss_kappa=fleiss,
        fleiss_by_level=fleiss_by_level,
        ac1=ac1,
        ac2=ac2,
        icc=default_icc(forms) if ordered else Estimate(None, reason=UNORDERED),
        icc_forms=forms,
    )


def panel_alpha(ratings: LongScores, *, bootstrap: Bootstrap = DEFAULT_BOOTSTRAP) -> Estimate:
    """Alpha alone, at `ratings.level`, with the same interval as in `panel_agreement`."""
    pairable = ratings.pairable()
    alpha = krippendorff(_resample_without_raters(pairable, bootstrap), ratings.level)
    return estimate_coefficient(alpha.coefficient, pairable.count_items())


def icc_forms(
    ratings: LongScores, *, bootstrap: Bootstrap = DEFAULT_BOOTSTRAP
) -> dict[str, Estimate]:
    """`icc_1_1` and `icc_1_k`, and in a fully crossed design `icc_2_1` to `icc_3_k` too."""
    pairable = keep_raters_if_crossed(ratings)
    (sample,) = resample([pairable], bootstrap=bootstrap)
    return _estimate_icc_forms(sample, pairable.count_items())


def default_icc(forms: dict[str, Estimate]) -> Estimate:
    """ICC(2,1) where the design allows it, and ICC(1,1) otherwise."""
    return forms.get("icc_2_1", forms["icc_1_1"])


def keep_raters_if_crossed(ratings: LongScores) -> LongScores:
    """The items with two or more scores, with raters only if each scored all of those items.

    Raters that are kept are numbered from 0 without gaps.
    """
    pairable = ratings.pairable()
    if pairable.raters is not None and len(pairable.items):
        present = np.bincount(pairable.raters) > 0
        if len(pairable.items) == pairable.count_items() * present.sum():
            return replace(pairable, raters=(present.cumsum() - 1)[pairable.raters])
    return replace(pairable, raters=None)


def _estimate_icc_forms(sample: BootstrapSample, n: int) -> dict[str, Estimate]:
    return {
        name: estimate_coefficient(replicates, n, NO_ITEM_VARIANCE)
        for name, replicates in mean_squares(sample).forms().items()
    }


def _resample_without_raters(ratings: LongScores, bootstrap: Bootstrap) -> BootstrapSample:
    return resample([replace(ratings, raters=None)], bootstrap=bootstrap)[0]
