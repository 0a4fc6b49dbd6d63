"""The chance-corrected coefficients of one category's scores, with bootstrap intervals.

The formulas are in `secondpass.stats`. This module chooses those that suit the scores.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from secondpass.agreement.category_scores import CategoryScores
from secondpass.stats.arrays import divide
from secondpass.stats.bootstrap import Bootstrap
from secondpass.stats.estimate import NO_PAIRS, Estimate, from_resamples
from secondpass.stats.kappa import continuous_kappa
from secondpass.stats.panel import CONTINUOUS, icc_forms, panel_agreement
from secondpass.stats.resample import resample_items
from secondpass.stats.two_raters import pair_agreement

NO_LEVELS = Estimate(None, reason=CONTINUOUS)
_NO_SIDES = Estimate(None, reason="this compares exactly two sets of scores")


@dataclass(frozen=True, kw_only=True)
class Coefficients:
    """The figures that need resampling, under the names that `CategoryResult` gives them."""

    kappa: Estimate
    weighted_kappa: Estimate
    linear_kappa: Estimate = _NO_SIDES
    bias: Estimate = _NO_SIDES
    alpha: Estimate
    icc: Estimate
    fleiss_kappa: Estimate
    ac1: Estimate
    ac2: Estimate
    chance: float | None = None
    fleiss_by_level: Mapping[str, Estimate] = field(default_factory=dict)
    icc_forms: Mapping[str, Estimate] = field(default_factory=dict)


def estimate_coefficients(scores: CategoryScores, bootstrap: Bootstrap) -> Coefficients:
    """An item with one score counts only towards chance in a panel's Fleiss and Gwet figures."""
    if not scores.sided:
        return _panel_coefficients(scores, bootstrap)
    if scores.scale.continuous:
        return _continuous_pair_coefficients(scores.paired, bootstrap)
    return _pair_coefficients(scores.paired, bootstrap)


def add_icc_forms(
    coefficients: Coefficients, scores: CategoryScores, bootstrap: Bootstrap
) -> Coefficients:
    """Fill in all forms of the ICC for two sets of scores, whose sides stand in for raters."""
    if not scores.sided or coefficients.icc_forms or scores.scale.level == "nominal":
        return coefficients
    forms = icc_forms(scores.paired.as_pairs().long(), bootstrap=bootstrap)
    if not forms:
        return coefficients
    return replace(coefficients, icc_forms={**forms, "icc_2_1": coefficients.icc})


def _pair_coefficients(paired: CategoryScores, bootstrap: Bootstrap) -> Coefficients:
    table, scale = paired.table.astype(np.int64), paired.scale
    pair = pair_agreement(table, scale.values, level=scale.level, bootstrap=bootstrap)
    return Coefficients(
        kappa=pair.kappa,
        weighted_kappa=pair.weighted_kappa,
        linear_kappa=pair.linear_kappa,
        bias=pair.bias,
        alpha=pair.alpha,
        icc=pair.icc,
        fleiss_kappa=Estimate(None, reason="for two sets of scores, `kappa` is Cohen's"),
        ac1=pair.ac1,
        ac2=pair.ac2,
        chance=pair.chance.value,
    )


def _panel_coefficients(scores: CategoryScores, bootstrap: Bootstrap) -> Coefficients:
    long_form = scores.paired.as_pairs().long() if scores.sided else scores.as_scores()
    panel = panel_agreement(long_form, bootstrap=bootstrap)
    return Coefficients(
        kappa=panel.fleiss_kappa,
        weighted_kappa=panel.weighted_kappa,
        alpha=panel.alpha,
        icc=panel.icc,
        fleiss_kappa=panel.fleiss_kappa,
        ac1=panel.ac1,
        ac2=panel.ac2,
        fleiss_by_level=dict(zip(scores.scale.labels, panel.fleiss_by_level, strict=False)),
        icc_forms=panel.icc_forms,
    )


def _continuous_pair_coefficients(paired: CategoryScores, bootstrap: Bootstrap) -> Coefficients:
    pairs = paired.scores.reshape(-1, 2)
    sample = resample_items(pairs, bootstrap=bootstrap)
    first, second = sample.columns.T
    bias = divide(sample.sums(second - first), sample.sums(np.ones(len(first))))
    return replace(
        _panel_coefficients(paired, bootstrap),
        weighted_kappa=continuous_kappa(pairs[:, 0], pairs[:, 1], bootstrap=bootstrap),
        linear_kappa=NO_LEVELS,
        bias=from_resamples(bias, NO_PAIRS),
    )
