"""Each rater against their partners, and against their own second pass.

A rater "stands out" here in a different sense from "out of line" in a live window's daily table.
That table tests shares of agreement against a fixed target, on as few as five papers a day. Here
there is no target for a rater: kappa and leniency over the whole study are held against the other
raters'. The two share only the Bonferroni family-wise error rate, from `stats.screening`.
"""

from dataclasses import replace

import numpy as np

from secondpass.agreement.blinding import may_count
from secondpass.agreement.category_scores import CategoryScores
from secondpass.agreement.comparison import Comparison
from secondpass.agreement.results import RaterResult, RaterStability, Trait
from secondpass.stats import screening
from secondpass.stats.arrays import Floats, Mask, divide, sum_by
from secondpass.stats.estimate import Estimate
from secondpass.stats.rater_stats import (
    PartnerScores,
    RaterStats,
    optional_figure,
    rater_stats,
    single_partner_scores,
)
from secondpass.stats.two_raters import UNORDERED

MIN_ITEMS_TO_STAND_OUT = 10
_MIN_LENIENCY = 0.25
"""The smallest leniency or severity that matters, in standard deviations of the scores."""
_MIN_KAPPA_SHORTFALL = 0.1
_TAILS_PER_CELL = 4
"""Each rater has two intervals in each category: one for kappa and one for leniency."""


def rater_results(comparison: Comparison) -> tuple[RaterResult, ...]:
    """Each rater against their partners. Two sets of scores give none: neither is the norm."""
    if comparison.sided:
        return ()
    names = comparison.rater_names
    by_category = {
        category: rater_stats(_partner_scores(comparison, scores.paired), len(names), scores.scale)
        for category, scores in comparison.scores.items()
        if scores.paired.n
    }
    cells = sum(int(np.count_nonzero(stats.n)) for stats in by_category.values())
    tail = screening.FAMILYWISE_ERROR_RATE / (_TAILS_PER_CELL * max(cells, 1))
    results = []
    for category, stats in by_category.items():
        paired = comparison.scores[category].paired
        kappas, leniencies = stats.kappa_estimates(), stats.leniency_estimates()
        if paired.scale.level == "nominal":
            leniencies = [Estimate(None, reason=UNORDERED)] * len(names)
        traits = _screen_raters(stats, paired, tail)
        results += [
            RaterResult(
                rater=names[rater],
                category=category,
                n=int(stats.n[rater]),
                exact=optional_figure(stats.exact[rater]),
                weighted_kappa=kappas[rater],
                leniency=leniencies[rater],
                stands_out=tuple(trait for trait, raters in traits.items() if raters[rater]),
            )
            for rater in np.flatnonzero(stats.n)
        ]
    return tuple(sorted(results, key=lambda result: result.rater))


def _partner_scores(comparison: Comparison, paired: CategoryScores) -> PartnerScores:
    """Every score beside its partners', with a cell for each rater."""
    scale, keep = paired.scale, may_count(comparison, paired.items, paired.raters)
    raters = paired.raters[keep]
    if paired.two_per_unit:
        points = paired.levels_or_scores
        partner_points = points.reshape(-1, 2)[:, ::-1].ravel()
        return single_partner_scores(raters, points[keep], partner_points[keep], scale)

    scores = paired.scores - scale.values[0]
    entries = PartnerScores(
        cell=raters,
        count=np.ones(len(raters)),
        score=scores[keep],
        partner_mean=paired.partner_means(scores)[keep],
        partner_mean_square=paired.partner_means(scores**2)[keep],
        match_share=np.zeros(len(raters)) if scale.continuous else paired.match_shares()[keep],
    )
    if scale.level != "nominal":
        return entries
    level_totals = [
        sum_by(raters, paired.partner_means((paired.scores == value).astype(float))[keep], 0)
        for value in scale.values
    ]
    return replace(entries, partner_levels=np.column_stack(level_totals))


def _screen_raters(stats: RaterStats, paired: CategoryScores, tail: float) -> dict[Trait, Mask]:
    """Which raters have each trait. It takes a gap that matters and that luck cannot explain."""
    eligible = stats.n >= MIN_ITEMS_TO_STAND_OUT
    lenient, severe = _lenient_and_severe(stats, paired, eligible, tail)
    return {
        "lenient": eligible & lenient,
        "severe": eligible & severe,
        "agrees less": eligible & _agrees_less(stats, paired, eligible, tail),
    }


def _lenient_and_severe(
    stats: RaterStats, paired: CategoryScores, eligible: Mask, tail: float
) -> tuple[Mask, Mask]:
    """Leniency must differ both from zero and from the median rater's.

    Zero alone would not do, because one lenient rater makes every partner look a little severe.
    """
    median = _median(stats.leniency[eligible])
    upper, lower = max(median, 0), min(median, 0)
    margin = _MIN_LENIENCY * paired.scores.std()
    low, high = stats.leniency_interval(tail)
    lenient = (low > upper) & (stats.leniency >= upper + margin)
    severe = (high < lower) & (stats.leniency <= lower - margin)
    return lenient, severe


def _agrees_less(stats: RaterStats, paired: CategoryScores, eligible: Mask, tail: float) -> Mask:
    """Kappa must be under both the median rater's and the mean of the rater's own partners.

    The second spares a team that shares hard items, whose kappas are low all round.
    """
    median = _median(stats.kappa[eligible])
    _, high = stats.kappa_interval(tail)
    if not (high < median).any():
        # This is the usual case, and it needs no pass over the scores.
        return np.zeros(len(high), dtype=bool)
    kappas = np.nan_to_num(stats.kappa, nan=median)
    reference = np.minimum(median, _mean_over_partners(paired, kappas))
    # An erratic rater lowers the others' kappas too. Among three raters that hides half the gap.
    shortfall = _MIN_KAPPA_SHORTFALL * (1 - 1 / max(int(eligible.sum()) - 1, 2))
    agrees_less: Mask = (high < reference) & (stats.kappa <= reference - shortfall)
    return agrees_less


def _mean_over_partners(paired: CategoryScores, by_rater: Floats) -> Floats:
    """For each rater, the mean of a figure over their partners, weighted by shared items."""
    totals = sum_by(paired.raters, paired.partner_means(by_rater[paired.raters]), len(by_rater))
    return divide(totals, sum_by(paired.raters, None, len(by_rater)))


def _median(values: Floats) -> float:
    """Like `np.nanmedian`, but without its warning when no value is known."""
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else np.nan


def rater_stability(comparison: Comparison) -> tuple[RaterStability, ...]:
    """Each rater's intra-rater agreement. A lone rater's retest has it in the categories."""
    if comparison.structure.compares_passes and len(comparison.people) < 2:
        return ()
    names, results = comparison.rater_names, []
    for category, repeats in comparison.repeats.items():
        pairs = repeats.where_units(may_count(comparison, repeats.items[::2], repeats.raters[::2]))
        points = pairs.levels_or_scores
        entries = single_partner_scores(pairs.raters[::2], points[::2], points[1::2], pairs.scale)
        stats = rater_stats(entries, len(names), pairs.scale)
        kappas = stats.kappa_estimates()
        results += [
            RaterStability(
                rater=names[rater],
                category=category,
                n=int(stats.n[rater]),
                exact=optional_figure(stats.exact[rater]),
                weighted_kappa=kappas[rater],
            )
            for rater in np.flatnonzero(stats.n)
        ]
    return tuple(sorted(results, key=lambda result: result.rater))
