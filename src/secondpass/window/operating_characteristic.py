"""Whom the stop rule stops, worked out before anyone scores."""

from collections.abc import Sequence

import numpy as np

from secondpass.errors import counted
from secondpass.protocol.model import Protocol
from secondpass.stats.cusum import Cusum, chance_to_meet
from secondpass.window.criteria import Criterion, criteria_of, stop_rule
from secondpass.window.results import Limit, StopChances, StopCurve

_AT_SEVENTY = (0.9, 0.85, 0.8, 0.75, 0.7, 0.65, 0.6, 0.55, 0.5, 0.4)
"""The scorers shown at a target of 70%. Other targets get those with the same odds against it."""
_GOOD, _WEAK = _AT_SEVENTY.index(0.8), _AT_SEVENTY.index(0.6)


def stop_curve(protocol: Protocol) -> StopCurve:
    criteria, rules = criteria_of(protocol), protocol.window
    points = tuple(_odds(protocol, criteria, rate) for rate in _AT_SEVENTY)
    good, weak, target = points[_GOOD], points[_WEAK], criteria[0].target
    charts = ((each, stop_rule(protocol, each)) for each in criteria)
    return StopCurve(
        rule=rules.stop_rule,
        target=target,
        same_targets=all(each.target == target for each in criteria),
        planned_checks=rules.planned_checks,
        qualifying_papers=rules.qualifying_papers,
        points=points,
        limits=tuple(
            Limit(category=c.name, target=c.target, up=rule.up, down=rule.down, limit=rule.limit)
            for c, rule in charts
            if isinstance(rule, Cusum)
        ),
        summary=f"Against a target of {target:.0%}, over "
        f"{counted(rules.planned_checks, 'check paper')}, the {rules.stop_rule} rule stops "
        f"{good.stopped:.1%} of scorers who are truly at {good.agreement:.0%} and "
        f"{weak.stopped:.1%} of those at {weak.agreement:.0%}.",
    )


def _odds(protocol: Protocol, criteria: Sequence[Criterion], at_seventy: float) -> StopChances:
    rules, ratio = protocol.window, at_seventy / (1 - at_seventy) * 3 / 7
    by_target = {each.target: each for each in criteria}
    rates = {t: t * ratio / (t * ratio + 1 - t) for t in by_target}
    curves = {
        target: stop_rule(protocol, each).survival(rates[target], rules.planned_checks)
        for target, each in by_target.items()
    }
    every, one = np.prod([curves[c.target] for c in criteria], axis=0), curves[criteria[0].target]
    parts = [(c.target, rates[c.target], rules.qualifying_papers) for c in criteria]
    if rules.qualify_on == "overall":
        target, rate, _ = np.mean(parts, axis=0)
        parts = [(target, rate, rules.qualifying_papers * len(criteria))]
    return StopChances(
        agreement=round(rates[criteria[0].target], 9),
        qualifies=round(float(np.prod([chance_to_meet(*part) for part in parts])), 9),
        stopped=round(float(1 - every[-1]), 9),
        median_checks=_median(every),
        one_stopped=round(float(1 - one[-1]), 9),
        one_median_checks=_median(one),
    )


def _median(survival: np.ndarray) -> int | None:
    return int(np.argmax(survival <= 0.5)) + 1 if survival[-1] <= 0.5 else None
