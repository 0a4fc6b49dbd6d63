"""A category's result, and the figure pooled over several."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np

from secondpass.agreement import coefficients as figures
from secondpass.agreement.category_scores import CategoryScores
from secondpass.agreement.comparison import FEW, Comparison
from secondpass.agreement.results import (
    CategoryResult,
    Confusion,
    Dominant,
    PooledResult,
    Quarantine,
)
from secondpass.protocol.model import Protocol
from secondpass.ratings import among
from secondpass.stats.estimate import Estimate, rounded_figure
from secondpass.stats.pooled import Pooled, pooled_pairs, pooled_panels

DOMINANT = 0.7
TOO_FEW = f"fewer than {FEW} items have been compared, and a figure could give their scores away"
_FEWEST_SEALED = 3
T = TypeVar("T", CategoryResult, PooledResult)


def category_result(protocol: Protocol, comparison: Comparison, name: str) -> CategoryResult:
    rubric, marks = protocol.rubric, comparison.scores[name]
    n, ratings = marks.paired.n, len(marks.paired.rows)
    withheld = _withheld(comparison, n)
    if comparison.blind:
        marks = marks.paired.of_units(np.full(n, not withheld))
    bootstrap, mark = protocol.bootstrap("agreement", name), rubric.pass_mark_of(name)
    found = figures.coefficients(marks, bootstrap)
    if marks.sided and not found.icc_forms:
        forms = figures.all_icc_forms(marks, bootstrap)
        found = replace(found, icc_forms={**forms, "icc_2_1": found.icc} if forms else {})
    if comparison.blind:
        found = replace(found, fleiss_by_level={})
    decided = None if mark is None else figures.decision(marks.paired, mark, bootstrap)
    quarantine, shown = _quarantine(protocol, comparison, name), comparison.shown(marks.paired)
    result = CategoryResult(
        **vars(found) | figures.summary(marks, found, protocol.targets_of(name), decided),
        category=name,
        label=rubric.label_of(name),
        scale=str(marks.scale),
        level=marks.scale.level,
        optional=rubric.categories[name].optional,
        quarantined=quarantine is not None,
        quarantine=quarantine,
        ratings=ratings,
        decision=decided,
        dominant=_dominant(shown),
        # With one or two items sealed, the coefficients less the table would tell their scores.
        confusion=None if 0 < n - shown.n < _FEWEST_SEALED else _confusion(shown),
        anchors=rubric.anchors_of(name),
    )
    return _blanked(result, n) if withheld else result


def poolable(comparison: Comparison, categories: Sequence[CategoryResult]) -> list[CategoryResult]:
    return [each for each in categories if each.n and not _withheld(comparison, each.n)]


def pooled_result(
    protocol: Protocol, comparison: Comparison, categories: Sequence[CategoryResult]
) -> PooledResult:
    used = poolable(comparison, categories)
    pooled = _pooled(protocol, comparison, used)
    main = {name: getattr(pooled, name) for name in ("kappa", "weighted_kappa", "alpha", "icc")}
    result = PooledResult(
        n=pooled.n,
        exact=_mean(used, "exact"),
        adjacent=_mean(used, "adjacent"),
        mean_abs_diff=_mean(used, "mean_abs_diff"),
        **main,
        **figures.read(figures.headline_of(comparison.sided), main, protocol.targets),
        categories=tuple(each.category for each in used),
        stacked=pooled.stacked,
    )
    most = max((each.n for each in categories), default=0)
    return _blanked(result, most) if most and not used else result


def _pooled(protocol: Protocol, comparison: Comparison, used: Sequence[CategoryResult]) -> Pooled:
    if len(used) == 1:
        (one,) = used
        return Pooled(one.n, one.kappa, one.weighted_kappa, one.alpha, one.icc, one.estimate.value)
    bootstrap = protocol.bootstrap("pooled")
    marks = [comparison.scores[each.category].paired for each in used]
    if comparison.sided:
        return pooled_pairs([each.as_pairs() for each in marks], bootstrap=bootstrap)
    return pooled_panels([each.as_scores() for each in marks], bootstrap=bootstrap)


def _mean(categories: Sequence[CategoryResult], name: str) -> float | None:
    known = [(value, each.n) for each in categories if (value := getattr(each, name)) is not None]
    return (
        rounded_figure(sum(v * n for v, n in known) / sum(n for _, n in known)) if known else None
    )


def _withheld(comparison: Comparison, n: int) -> bool:
    return comparison.blind and 0 < n < FEW


def _blanked(result: T, n: int) -> T:
    """A result that was computed on nothing, with its true count and the true reason."""
    blank = Estimate(None, reason=TOO_FEW)
    names = [each.name for each in fields(result) if each.type is Estimate]
    changes: dict[str, Any] = dict.fromkeys(names, blank)
    checks = tuple(replace(check, estimate=blank) for check in result.targets)
    return replace(result, n=n, targets=checks, **changes)


def _quarantine(protocol: Protocol, comparison: Comparison, name: str) -> Quarantine | None:
    if name in protocol.exclude_from_headline:
        return "excluded"
    if not (protocol.rubric.categories[name].prefilled and protocol.prefill):
        return None
    ratings = comparison.ratings
    own = among(ratings["category"], (name,)) & ~among(ratings["rater"], protocol.machines.names)
    return None if own.any() and ratings["noprefill"].to_numpy()[own].all() else "prefilled"


def _dominant(shown: CategoryScores) -> Dominant | None:
    if shown.values is None or not shown.n:
        return None
    counts = shown.table.sum(axis=0) + shown.table.sum(axis=1)
    share = rounded_figure(counts.max() / counts.sum())
    return Dominant(shown.scale.labels[counts.argmax()], share) if share >= DOMINANT else None


def _confusion(shown: CategoryScores) -> Confusion | None:
    if shown.values is None or not shown.n:
        return None
    counts = shown.table if shown.sided else shown.table.round(6) + 0.0
    return Confusion(shown.scale.labels, tuple(map(tuple, counts.tolist())))
