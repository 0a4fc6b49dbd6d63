"""Observed agreement, and the reading of every figure against its target.

Categories, groups and the pooled result all share the fields of `AgreementFigures`. The
functions that end in `_fields` return those fields as keyword arguments.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from secondpass.agreement.category_scores import CategoryScores
from secondpass.agreement.coefficients import NO_LEVELS, Coefficients, estimate_coefficients
from secondpass.agreement.results import Decision, Headline, TargetCheck
from secondpass.protocol.rubric import Targets
from secondpass.protocol.scale import Scale
from secondpass.stats import tables
from secondpass.stats.bootstrap import Bootstrap
from secondpass.stats.estimate import Estimate, rounded_figure
from secondpass.stats.pooled import PooledAgreement
from secondpass.stats.shares import share
from secondpass.stats.two_raters import UNORDERED, table_kappa
from secondpass.stats.verdict import band, compare_with_target


def figure_fields(
    paired: CategoryScores,
    coefficients: Coefficients,
    headline: Headline,
    targets: Targets,
    decision: Decision | None = None,
) -> dict[str, Any]:
    """All the fields of `AgreementFigures`."""
    main = coefficient_fields(coefficients)
    exact, adjacent = _agreement_within(paired, 0), _agreement_within(paired, 1)
    estimates = main | {"exact": exact, "adjacent": adjacent}
    if decision:
        estimates |= {"decision": decision.agreement, "near_line": decision.near_line}
    return {
        "n": paired.n,
        "exact": exact.value,
        "adjacent": adjacent.value,
        "mean_abs_diff": _mean_abs_diff(paired),
        **main,
        **target_fields(estimates, headline, targets),
    }


def coefficient_fields(coefficients: Coefficients | PooledAgreement) -> dict[str, Any]:
    return {
        "kappa": coefficients.kappa,
        "weighted_kappa": coefficients.weighted_kappa,
        "alpha": coefficients.alpha,
        "icc": coefficients.icc,
    }


def target_fields(
    estimates: Mapping[str, Estimate], headline: Headline, targets: Targets
) -> dict[str, Any]:
    """How `estimates` stand against the targets that are set. The headline's check is first."""
    checks = []
    for measure in (headline, "exact", "adjacent", "decision", "near_line"):
        target = getattr(targets, measure)
        if measure in estimates and target is not None:
            outcome = compare_with_target(estimates[measure], target)
            checks.append(
                TargetCheck(measure, estimates[measure], target, outcome.flagged, outcome.certain)
            )
    missed = [check for check in checks if check.flagged]
    if missed:
        certain = any(check.certain for check in missed)
    else:
        # A target that does not apply, such as `adjacent` on a nominal scale, leaves no doubt.
        applicable = [check for check in checks if check.estimate.value is not None]
        certain = checks[0].certain and all(check.certain for check in applicable)
    return {
        "headline": headline,
        "target": checks[0].target,
        "band": band(estimates[headline].value),
        "flagged": bool(missed),
        "certain": certain,
        "targets": tuple(checks),
    }


def decision_consistency(
    paired: CategoryScores, pass_mark: float, bootstrap: Bootstrap
) -> Decision:
    """Do raters reach the same pass or fail, and do they agree exactly beside the pass mark?"""
    scale = paired.scale
    outcomes = replace(
        paired,
        scale=Scale.of([0, 1], "nominal"),
        scores=(paired.scores >= pass_mark).astype(float),
    )
    if paired.sided:
        kappa = table_kappa(outcomes.table.astype(np.int64), (0, 1), bootstrap=bootstrap)
    else:
        kappa = estimate_coefficients(outcomes, bootstrap).fleiss_kappa
    near_line, near_line_n = NO_LEVELS, 0
    if not scale.continuous:
        pass_level = scale.values.index(pass_mark)
        beside_mark = np.isin(paired.levels, (pass_level - 1, pass_level))
        borderline = paired.where_units(paired.unit_sums(beside_mark) > 0)
        near_line_n = borderline.n
        matches = float(borderline.table.trace())
        near_line = share(matches, near_line_n, "no score is beside the pass mark")
    agreement = _agreement_within(outcomes, 0)
    return Decision(scale.label(pass_mark), agreement, kappa, near_line, near_line_n)


def _agreement_within(paired: CategoryScores, levels: int) -> Estimate:
    """The share of pairs of scores at most `levels` apart: 0 is exact and 1 adjacent agreement."""
    if paired.scale.continuous:
        return NO_LEVELS
    if levels and paired.scale.level == "nominal":
        return Estimate(None, reason=UNORDERED)
    table: Any = paired.table
    return share(float(tables.agreeing(table, within=levels)), paired.n)


def _mean_abs_diff(paired: CategoryScores) -> float | None:
    """The mean absolute difference between two scores of a unit, with every unit counting alike."""
    if not paired.n or paired.scale.level == "nominal":
        return None
    if not paired.scale.continuous:
        table: Any = paired.table
        return rounded_figure(float(tables.mean_abs_diff(table, paired.scale.values)))
    # Gini's mean difference: of k sorted scores, the one of rank i (from 0) is the larger in i
    # pairs and the smaller in the other k - 1 - i.
    ascending = paired.scores[np.lexsort((paired.scores, paired.units))]
    k = np.repeat(paired.sizes, paired.sizes)
    rank = np.arange(len(ascending)) - np.repeat(paired.starts, paired.sizes)
    terms = ascending * (2 * rank - k + 1) * 2 / (k * (k - 1))
    return rounded_figure(float(terms.sum() / paired.n))
