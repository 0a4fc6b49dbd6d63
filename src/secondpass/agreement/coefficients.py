"""Every figure for one set of marks, read against its targets."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from secondpass.agreement.category_scores import CategoryScores
from secondpass.agreement.results import Decision, Headline, TargetCheck
from secondpass.protocol.rubric import Targets
from secondpass.stats import tables
from secondpass.stats.arrays import divide
from secondpass.stats.bootstrap import Bootstrap
from secondpass.stats.estimate import NO_PAIRS, Estimate, from_resamples, rounded_figure
from secondpass.stats.moments import continuous_kappa
from secondpass.stats.pairs import UNORDERED, pair_agreement, table_kappa
from secondpass.stats.panel import CONTINUOUS, icc_forms, panel_agreement
from secondpass.stats.resample import resample_items
from secondpass.stats.shares import share
from secondpass.stats.verdict import band, compare_with_target

NO_SIDES = Estimate(None, reason="this compares exactly two sets of scores")
_NO_LEVELS = Estimate(None, reason=CONTINUOUS)


@dataclass(frozen=True, kw_only=True)
class Coefficients:
    """The figures that take resampling, under the names that `CategoryResult` gives them."""

    kappa: Estimate
    weighted_kappa: Estimate
    linear_kappa: Estimate = NO_SIDES
    bias: Estimate = NO_SIDES
    alpha: Estimate
    icc: Estimate
    fleiss_kappa: Estimate
    ac1: Estimate
    ac2: Estimate
    chance: float | None = None
    fleiss_by_level: Mapping[str, Estimate] = field(default_factory=dict)
    icc_forms: Mapping[str, Estimate] = field(default_factory=dict)


def coefficients(marks: CategoryScores, bootstrap: Bootstrap) -> Coefficients:
    """Items with a lone score count only towards chance in a panel's Fleiss and Gwet figures."""
    if not marks.sided:
        return _of_panel(marks, bootstrap)
    paired = marks.paired
    if paired.values is None:
        return _of_continuous_pairs(paired, bootstrap)
    table = paired.table.astype(np.int64)
    found = pair_agreement(table, paired.values, level=paired.scale.level, bootstrap=bootstrap)
    shared = ("kappa", "weighted_kappa", "linear_kappa", "bias", "alpha", "icc", "ac1", "ac2")
    return Coefficients(
        **{name: getattr(found, name) for name in shared},
        chance=found.chance.value,
        fleiss_kappa=Estimate(None, reason="for two sets of scores, `kappa` is Cohen's"),
    )


def all_icc_forms(marks: CategoryScores, bootstrap: Bootstrap) -> Mapping[str, Estimate]:
    """For two sets of scores, whose sides stand in for raters."""
    if marks.scale.level == "nominal":
        return {}
    return icc_forms(marks.paired.as_pairs().long(), bootstrap=bootstrap)


def _of_panel(marks: CategoryScores, bootstrap: Bootstrap) -> Coefficients:
    given = marks.paired.as_pairs().long() if marks.sided else marks.as_scores()
    found = panel_agreement(given, bootstrap=bootstrap)
    return Coefficients(
        kappa=found.fleiss_kappa,
        weighted_kappa=found.weighted_kappa,
        alpha=found.alpha,
        icc=found.icc,
        fleiss_kappa=found.fleiss_kappa,
        ac1=found.ac1,
        ac2=found.ac2,
        fleiss_by_level=dict(zip(marks.scale.labels, found.fleiss_by_level, strict=False)),
        icc_forms=found.icc_forms,
    )


def _of_continuous_pairs(paired: CategoryScores, bootstrap: Bootstrap) -> Coefficients:
    both = paired.scores.reshape(-1, 2)
    drawn = resample_items(both, bootstrap=bootstrap)
    first, second = drawn.columns.T
    shift = divide(drawn.sums(second - first), drawn.sums(np.ones(len(first))))
    return replace(
        _of_panel(paired, bootstrap),
        weighted_kappa=continuous_kappa(both[:, 0], both[:, 1], bootstrap=bootstrap),
        linear_kappa=_NO_LEVELS,
        bias=from_resamples(shift, NO_PAIRS),
    )


def shares(paired: CategoryScores) -> dict[str, Estimate]:
    """`exact` and `adjacent`."""
    if paired.values is None:
        return {"exact": _NO_LEVELS, "adjacent": _NO_LEVELS}
    table: Any = paired.table
    found = {
        name: share(float(tables.agreeing(table, within=within)), paired.n)
        for within, name in enumerate(("exact", "adjacent"))
    }
    unordered = {"adjacent": Estimate(None, reason=UNORDERED)}
    return found | unordered if paired.scale.level == "nominal" else found


def mean_gap(paired: CategoryScores) -> float | None:
    """The mean absolute difference between two of an item's scores."""
    if not paired.n or paired.scale.level == "nominal":
        return None
    if paired.values is not None:
        table: Any = paired.table
        return rounded_figure(float(tables.mean_abs_diff(table, paired.values)))
    # Among k sorted scores, number i is the larger in i pairs and the smaller in the rest.
    ordered = paired.scores[np.lexsort((paired.scores, paired.units))]
    k = np.repeat(paired.sizes, paired.sizes)
    place = np.arange(len(ordered)) - np.repeat(paired.starts, paired.sizes)
    return rounded_figure(
        float((ordered * (2 * place - k + 1) * 2 / (k * (k - 1))).sum() / paired.n)
    )


def decision(paired: CategoryScores, pass_mark: float, bootstrap: Bootstrap) -> Decision:
    scale = paired.scale
    outcomes = replace(
        paired,
        scale=scale.of([0, 1], "nominal"),
        scores=(paired.scores >= pass_mark).astype(float),
    )
    if paired.sided:
        kappa = table_kappa(outcomes.table.astype(np.int64), (0, 1), bootstrap=bootstrap)
    else:
        kappa = _of_panel(outcomes, bootstrap).fleiss_kappa
    near, near_n = _NO_LEVELS, 0
    if not scale.continuous:
        line = scale.values.index(pass_mark)
        close = paired.of_units(paired.totals(np.isin(paired.levels, (line - 1, line))) > 0)
        near_n = close.n
        near = share(float(close.table.trace()), near_n, "no score is beside the pass mark")
    return Decision(scale.label(pass_mark), shares(outcomes)["exact"], kappa, near, near_n)


def read(headline: Headline, figures: Mapping[str, Estimate], targets: Targets) -> dict[str, Any]:
    """The fields of `Figures` that say how `figures` stand against the targets that are set."""
    measures = (headline, "exact", "adjacent", "decision", "near_line")
    checks = tuple(
        TargetCheck(name, figures[name], target, **vars(compare_with_target(figures[name], target)))
        for name in measures
        if name in figures and (target := getattr(targets, name)) is not None
    )
    missed = [check for check in checks if check.flagged]
    # A target that does not apply, such as `adjacent` on a nominal scale, leaves no doubt.
    applied = [checks[0], *(check for check in checks if check.estimate.value is not None)]
    return {
        "headline": headline,
        "target": checks[0].target,
        "band": band(figures[headline].value),
        "flagged": bool(missed),
        "certain": any(c.certain for c in missed) if missed else all(c.certain for c in applied),
        "targets": checks,
    }


def summary(
    marks: CategoryScores, found: Coefficients, targets: Targets, decided: Decision | None = None
) -> dict[str, Any]:
    """All the fields of `Figures`."""
    paired = marks.paired
    agreeing = shares(paired)
    main = {name: getattr(found, name) for name in ("kappa", "weighted_kappa", "alpha", "icc")}
    passing = {"decision": decided.agreement, "near_line": decided.near_line} if decided else {}
    return {
        "n": paired.n,
        **{name: each.value for name, each in agreeing.items()},
        "mean_abs_diff": mean_gap(paired),
        **main,
        **read(headline_of(marks.sided), main | agreeing | passing, targets),
    }


def headline_of(sided: bool) -> Headline:
    return "weighted_kappa" if sided else "alpha"
