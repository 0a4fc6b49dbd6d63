"""The public coefficients, as functions of plain columns of scores.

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
from secondpass.stats.columns import Column, ScaleLike, align_columns, read_ids, read_scores
from secondpass.stats.estimate import Estimate, estimate_coefficient
from secondpass.stats.fleiss_gwet import RatingCounts
from secondpass.stats.kappa import continuous_kappa
from secondpass.stats.panel import default_icc, icc_forms, panel_alpha
from secondpass.stats.resample import LongScores, resample
from secondpass.stats.tables import count_table, level_index
from secondpass.stats.two_raters import table_kappa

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
    _check_choice("weights", weights, get_args(Weights))
    columns = align_columns({"a": a, "b": b})
    (first, second), values = read_scores(columns, scale, ordered=weights != "unweighted")
    if values is None:
        if weights != "quadratic":
            raise InputError(f"{weights} kappa needs levels. List them as scale=[low, ..., high].")
        return continuous_kappa(first, second, bootstrap=bootstrap)
    has_both = ~np.isnan(first + second)
    table = count_table(
        level_index(first[has_both], values), level_index(second[has_both], values), len(values)
    )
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
    _check_choice("level", level, get_args(Level))
    ratings = _read_ratings(items, scores, scale, ordered=level != "nominal")
    lowest = ratings.scores.min(initial=0) if ratings.values is None else ratings.values[0]
    if level == "ratio" and lowest < 0:
        raise InputError('a ratio scale has no negative scores. Use level="interval".')
    if level == "nominal":
        _require_levels(ratings)
    return panel_alpha(replace(ratings, level=level), bootstrap=bootstrap)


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
    ratings = _read_ratings(items, scores, scale, ordered=False)
    replicates = _count_ratings(ratings, bootstrap).fleiss().coefficient
    return estimate_coefficient(replicates, ratings.pairable().count_items())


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
    _check_choice("weights", weights, get_args(Weights))
    ratings = _read_ratings(items, scores, scale, ordered=True)
    replicates = _count_ratings(ratings, bootstrap).gwet(weights)
    return estimate_coefficient(replicates, ratings.pairable().count_items())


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
    _check_choice("form", form or "1,1", get_args(Form))
    ratings = _read_ratings(items, scores, scale, ordered=True, raters=raters)
    forms = icc_forms(ratings, bootstrap=bootstrap)
    if form is None:
        return default_icc(forms)
    incomplete = Estimate(None, reason=f"ICC({form}) needs named raters who each scored every item")
    return forms.get("icc_" + form.replace(",", "_"), incomplete)


def _read_ratings(
    items: Column, scores: Column, scale: ScaleLike, *, ordered: bool, raters: Column | None = None
) -> LongScores:
    """Check columns that have an entry for each rating, and drop the missing scores."""
    columns = {"items": items, "scores": scores}
    if raters is not None:
        columns["raters"] = raters
    columns = align_columns(columns)
    (numbers,), values = read_scores({"scores": columns["scores"]}, scale, ordered=ordered)
    rows = np.flatnonzero(~np.isnan(numbers))
    item_codes, rater_codes = read_ids(columns["items"], "items", rows), None
    if raters is not None:
        rater_codes = read_ids(columns["raters"], "raters", rows)
        cells = item_codes * (rater_codes.max(initial=0) + 1) + rater_codes
        _, first_rows = np.unique(cells, return_index=True)
        if len(first_rows) < len(rows):
            row = np.delete(rows, first_rows)[0]
            raise InputError(f"scores[{row}] is a rater's second for that item. Keep one of them.")
    return LongScores(items=item_codes, raters=rater_codes, scores=numbers[rows], values=values)


def _count_ratings(ratings: LongScores, bootstrap: Bootstrap) -> RatingCounts:
    _require_levels(ratings)
    return RatingCounts.from_sample(resample([ratings], bootstrap=bootstrap)[0])


def _require_levels(ratings: LongScores) -> None:
    if ratings.values is None:
        raise InputError("this coefficient needs levels. List them as scale=[low, ..., high].")


def _check_choice(parameter: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        quoted = ", ".join(f'"{choice}"' for choice in choices)
        raise InputError(f'{parameter} is "{value}". Use one of {quoted}.')
