"""Panels and pools: any number of raters, with missing ratings."""

from dataclasses import dataclass, replace

import numpy as np

from secondpass.stats.bootstrap import DEFAULT, Bootstrap
from secondpass.stats.disagreement import krippendorff, pool
from secondpass.stats.estimate import NO_PAIRS, Estimate, coefficient, from_resamples
from secondpass.stats.fleiss_gwet import RatingCounts
from secondpass.stats.intraclass import ALIKE, mean_squares
from secondpass.stats.pairs import UNORDERED
from secondpass.stats.pairwise import among_raters
from secondpass.stats.resample import BootstrapSample, Scores, pairable, resample

CONTINUOUS = "the scores are continuous, so there are no levels to agree on"
ALL_OR_NONE = "no rating, or every rating, is at this level"


@dataclass(frozen=True)
class PanelAgreement:
    """Agreement on the `n` items that have two or more scores, `ratings` scores in all.

    `alpha` is at the category's level of measurement. `icc` is `icc_forms["icc_2_1"]` where every
    rater scored every item, and `icc_forms["icc_1_1"]` otherwise. `fleiss_by_level` follows the
    declared scale. `exact` is the mean over items of the share of their pairs that agree.
    `weighted_kappa` is that of a pair of raters, on average.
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


def panel_agreement(given: Scores, *, bootstrap: Bootstrap = DEFAULT) -> PanelAgreement:
    """Every figure for one category. For alpha at another level, see `panel_alpha`."""
    paired = pairable(given)
    n = count_items(paired)
    ordered, drawn = given.level != "nominal", _anonymous(paired, bootstrap)
    complete = for_icc(paired)
    seated = drawn if complete.raters is None else resample([complete], bootstrap=bootstrap)[0]
    forms = _forms(seated, n) if ordered else {}
    exact = fleiss = ac1 = ac2 = Estimate(None, reason=CONTINUOUS)
    by_level: tuple[Estimate, ...] = ()
    if given.values is not None:
        # Items scored once say nothing of agreement, but do count towards these two's chance.
        votes = RatingCounts.of(drawn if paired is given else _anonymous(given, bootstrap))
        parts = votes.fleiss_by_level()
        by_level = tuple(coefficient(part.coefficient, n, ALL_OR_NONE) for part in parts)
        fleiss = coefficient(pool(parts).coefficient, n)
        exact = from_resamples(votes.agreement("unweighted"), NO_PAIRS)
        ac1 = coefficient(votes.gwet("unweighted"), n)
        ac2 = coefficient(votes.gwet("quadratic"), n) if ordered else ac1
    return PanelAgreement(
        n=n,
        ratings=len(paired.items),
        exact=exact,
        alpha=coefficient(krippendorff(drawn, given.level).coefficient, n),
        weighted_kappa=coefficient(among_raters(seated).coefficient, n),
        fleiss_kappa=fleiss,
        fleiss_by_level=by_level,
        ac1=ac1,
        ac2=ac2,
        icc=forms.get("icc_2_1", forms.get("icc_1_1", Estimate(None, reason=UNORDERED))),
        icc_forms=forms,
    )


def panel_alpha(given: Scores, *, bootstrap: Bootstrap = DEFAULT) -> Estimate:
    """Alpha alone, at `given.level`, with the same interval as in `panel_agreement`."""
    paired = pairable(given)
    draws = krippendorff(_anonymous(paired, bootstrap), given.level).coefficient
    return coefficient(draws, count_items(paired))


def icc_forms(given: Scores, *, bootstrap: Bootstrap = DEFAULT) -> dict[str, Estimate]:
    """`icc_1_1` and `icc_1_k`; in a complete design `icc_2_1` to `icc_3_k` too."""
    paired = for_icc(given)
    return _forms(resample([paired], bootstrap=bootstrap)[0], count_items(paired))


def _forms(drawn: BootstrapSample, n: int) -> dict[str, Estimate]:
    forms = mean_squares(drawn).forms()
    return {name: coefficient(draws, n, ALIKE) for name, draws in forms.items()}


def for_icc(given: Scores) -> Scores:
    """The items with two or more scores, keeping their raters only if each scored them all."""
    paired = pairable(given)
    if paired.raters is None or not len(paired.items):
        return replace(paired, raters=None)
    present = np.bincount(paired.raters) > 0
    complete = len(paired.items) == count_items(paired) * present.sum()
    return replace(paired, raters=(present.cumsum() - 1)[paired.raters] if complete else None)


def count_items(given: Scores) -> int:
    return int(np.count_nonzero(np.bincount(given.items)))


def _anonymous(given: Scores, bootstrap: Bootstrap) -> BootstrapSample:
    return resample([replace(given, raters=None)], bootstrap=bootstrap)[0]
