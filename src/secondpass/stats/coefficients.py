"""The coefficients as functions of plain columns of scores.

All of them take lists, numpy arrays or pandas Series. None, NaN and empty text are missing
scores. `scale` lists every level, used or not, from low to high: numbers, whose values give the
distances, or labels, which are one step apart. A score off the scale raises InputError.
"""

from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from secondpass.errors import InputError
from secondpass.stats.arrays import Level, Weights
from secondpass.stats.bootstrap import Bootstrap, Interval
from secondpass.stats.coding import Column, ScaleLike, aligned, read_ids, read_scores
from secondpass.stats.estimate import Estimate, coefficient
from secondpass.stats.fleiss_gwet import RatingCounts
from secondpass.stats.moments import continuous_kappa
from secondpass.stats.pairs import table_kappa
from secondpass.stats.panel import count_items, icc_forms, panel_alpha
from secondpass.stats.resample import Scores, pairable, resample
from secondpass.stats.tables import count_table, level_index

Form = Literal["1,1", "2,1", "3,1", "1,k", "2,k", "3,k"]


def weighted_kappa(
    a: Column,
    b: Column,
    *,
    scale: ScaleLike,
    weights: Weights = "quadratic",
    resamples: int = 2000,
    seed: int = 0,
    interval: Interval = "smoothed",
) -> Estimate:
    """How well do two sets of scores agree, beyond chance, when near misses count for less?

    1 - observed / expected disagreement, where a disagreement is the squared distance between
    two scores (or, with `weights="linear"`, the distance) and chance pairs `a` with `b` at
    random. From -1 to 1: 0 is chance and 1 is perfect. Source: Cohen (1968).

    Items that lack either score are left out. `scale="continuous"` takes any numbers.

    >>> round(weighted_kappa([1, 1, 2, 2, 5, 5], [1, 2, 1, 5, 2, 5], scale=range(1, 6)).value, 3)
    0.423
    """
    bootstrap = Bootstrap(resamples=resamples, seed=seed, interval=interval)
    _choice("weights", weights, get_args(Weights))
    columns = dict(zip("ab", aligned(a=a, b=b), strict=True))
    (first, second), values = read_scores(columns, scale, ordered=weights != "unweighted")
    if values is None:
        if weights != "quadratic":
            raise InputError(f"{weights} kappa needs levels. List them as scale=[low, ..., high].")
        return continuous_kappa(first, second, bootstrap=bootstrap)
    both = ~np.isnan(first + second)
    of_a, of_b = level_index(first[both], values), level_index(second[both], values)
    table = count_table(of_a, of_b, len(values))
    return table_kappa(table, values, weights=weights, bootstrap=bootstrap)


def cohen_kappa(
    a: Column,
    b: Column,
    *,
    scale: ScaleLike = None,
    resamples: int = 2000,
    seed: int = 0,
    interval: Interval = "smoothed",
) -> Estimate:
    """How often do two sets of scores agree exactly, beyond chance?

    (p_o - p_e) / (1 - p_e), where p_o is the share of items that agree and p_e the share that
    would if `a` and `b` were paired at random. From -1 to 1. Source: Cohen (1960).
    """
    return weighted_kappa(
        a, b, scale=scale, weights="unweighted", resamples=resamples, seed=seed, interval=interval
    )


def krippendorff_alpha(
    items: Column,
    scores: Column,
    *,
    scale: ScaleLike = None,
    level: Level = "ordinal",
    resamples: int = 2000,
    seed: int = 0,
    interval: Interval = "smoothed",
) -> Estimate:
    """How well do any number of raters agree, beyond chance, whoever scored which item?

    1 - D_o / D_e, the mean distance between two scores of one item over that between any two
    scores. `level` chooses the distance: nominal, ordinal, interval or ratio. From -1 to 1.
    Source: Krippendorff (2011).

    `items` and `scores` have one entry for each rating. Items with one score are left out.

    >>> krippendorff_alpha(["x", "x", "y", "y"], [1, 2, 2, 1]).value
    -0.5
    """
    bootstrap = Bootstrap(resamples=resamples, seed=seed, interval=interval)
    _choice("level", level, get_args(Level))
    given = _long(items, scores, scale, ordered=level != "nominal")
    lowest = min(given.scores.min(initial=0), 0 if given.values is None else given.values[0])
    if level == "ratio" and lowest < 0:
        raise InputError('a ratio scale has no negative scores. Use level="interval".')
    if level == "nominal":
        _need_levels(given)
    return panel_alpha(replace(given, level=level), bootstrap=bootstrap)


def fleiss_kappa(
    items: Column,
    scores: Column,
    *,
    scale: ScaleLike = None,
    resamples: int = 2000,
    seed: int = 0,
    interval: Interval = "smoothed",
) -> Estimate:
    """How often do two raters of an item choose the same level, beyond chance?

    (p_a - p_e) / (1 - p_e), where p_a is the mean share of an item's pairs of ratings that agree
    and p_e the sum of the levels' squared shares. From -1 to 1. Source: Fleiss (1971).

    `items` and `scores` have one entry for each rating; items may differ in how many they have.
    For one level against the rest, pass `scores == level`.
    """
    bootstrap = Bootstrap(resamples=resamples, seed=seed, interval=interval)
    given = _need_levels(_long(items, scores, scale, ordered=False))
    draws = RatingCounts.of(resample([given], bootstrap=bootstrap)[0]).fleiss().coefficient
    return coefficient(draws, count_items(pairable(given)))


def gwet_ac(
    items: Column,
    scores: Column,
    *,
    scale: ScaleLike,
    weights: Weights = "unweighted",
    resamples: int = 2000,
    seed: int = 0,
    interval: Interval = "smoothed",
) -> Estimate:
    """How well do raters agree when one level dominates, which holds kappa down?

    AC1, or AC2 with linear or quadratic `weights`: (p_a - p_e) / (1 - p_e) with p_e =
    Σw / (q (q - 1)) Σ π (1 - π), for q levels with shares π and agreement weights w. At most 1,
    and usually above kappa, so kappa's thresholds do not apply. Source: Gwet (2008).

    `items` and `scores` have one entry for each rating. Unused levels of `scale` change the value.
    """
    bootstrap = Bootstrap(resamples=resamples, seed=seed, interval=interval)
    _choice("weights", weights, get_args(Weights))
    given = _need_levels(_long(items, scores, scale, ordered=True))
    draws = RatingCounts.of(resample([given], bootstrap=bootstrap)[0]).gwet(weights)
    return coefficient(draws, count_items(pairable(given)))


def icc(
    items: Column,
    scores: Column,
    *,
    raters: Column | None = None,
    form: Form | None = None,
    scale: ScaleLike = None,
    resamples: int = 2000,
    seed: int = 0,
    interval: Interval = "smoothed",
) -> Estimate:
    """What share of the variance in scores comes from the items, not from who scored them?

    Variance between items over total variance, from mean squares. At most 1. Source: Shrout and
    Fleiss (1979), whose numbering `form` follows: 1 is one-way, 2 absolute agreement and 3
    consistency, for a single score (1) or an item's mean score (k).

    `items`, `scores` and `raters` have one entry for each rating. Forms 2 and 3 need every rater
    to have scored every item. The default is "2,1" where they have, and "1,1" otherwise.
    """
    bootstrap = Bootstrap(resamples=resamples, seed=seed, interval=interval)
    _choice("form", form or "1,1", get_args(Form))
    forms = icc_forms(_long(items, scores, scale, ordered=True, raters=raters), bootstrap=bootstrap)
    if form is None:
        return forms.get("icc_2_1", forms["icc_1_1"])
    incomplete = Estimate(None, reason=f"ICC({form}) needs named raters who each scored every item")
    return forms.get("icc_" + form.replace(",", "_"), incomplete)


def _long(
    items: Column, scores: Column, scale: ScaleLike, *, ordered: bool, raters: Column | None = None
) -> Scores:
    named = {} if raters is None else {"raters": raters}
    items, scores, *rest = aligned(items=items, scores=scores, **named)
    (numbers,), values = read_scores({"scores": scores}, scale, ordered=ordered)
    kept = np.flatnonzero(~np.isnan(numbers))
    item, rater = read_ids(items, "items", kept), None
    if rest:
        rater = read_ids(rest[0], "raters", kept)
        _, firsts = np.unique(item * (rater.max(initial=0) + 1) + rater, return_index=True)
        if len(firsts) < len(kept):
            place = np.delete(kept, firsts)[0]
            raise InputError(
                f"scores[{place}] is a rater's second for that item. Keep one of them."
            )
    return Scores(items=item, raters=rater, scores=numbers[kept], values=values)


def _need_levels(given: Scores) -> Scores:
    if given.values is None:
        raise InputError("this coefficient needs levels. List them as scale=[low, ..., high].")
    return given


def _choice(name: str, given: str, known: tuple[str, ...]) -> None:
    if given not in known:
        quoted = ", ".join(f'"{each}"' for each in known)
        raise InputError(f'{name} is "{given}". Use one of {quoted}.')
