"""How well people agree: one measurement for retests, two raters, panels and pools."""

from collections.abc import Iterator, Set
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from secondpass.agreement import raters
from secondpass.agreement.categories import TOO_FEW, category_result, poolable, pooled_result
from secondpass.agreement.comparison import FEW, Comparison, build_comparison
from secondpass.agreement.disagreements import code_counts, largest
from secondpass.agreement.groups import group_results
from secondpass.agreement.results import Agreement, CategoryResult, GroupResult
from secondpass.errors import counted, some_of
from secondpass.machines.judge import judge_machines
from secondpass.machines.results import MachineResult
from secondpass.protocol.model import Protocol
from secondpass.ratings import among
from secondpass.study.item_groups import MAX_GROUPS, columns_of, group_items
from secondpass.threads import parallel_calls, parallel_map


def measure_agreement(
    protocol: Protocol,
    ratings: pd.DataFrame,
    items: pd.DataFrame,
    *,
    hidden: Set[str] = frozenset(),
    blind: bool = False,
) -> Agreement:
    """Every figure for the ratings of one version of the anchors, machines' included.

    `hidden` items count in the coefficients and appear in no list or table of scores. `blind`
    hides every item in that way, and withholds any figure that rests on very few.
    """
    comparison = build_comparison(protocol, ratings, hidden=hidden, blind=blind)
    rows, names = len(ratings), protocol.rubric.categories
    results = parallel_map(partial(category_result, protocol, comparison), names, rows=rows)
    counting = [each for each in results if not each.quarantined]
    ranked = sorted(results, key=_divergence)
    pooled, by_rater, pairs, (listed, own, total) = parallel_calls(
        partial(pooled_result, protocol, comparison, counting),
        partial(raters.rater_results, comparison),
        partial(
            raters.rater_pairs, comparison, [c.category for c in poolable(comparison, counting)]
        ),
        partial(largest, comparison, [each.category for each in ranked]),
        rows=rows,
    )
    everything = pooled_result(protocol, comparison, results) if counting != results else None
    groups, passed_over = _groups(protocol, comparison, items)
    machines, withheld = _machines(protocol, comparison, items)
    return Agreement(
        name=protocol.name,
        design=comparison.design,
        interim=blind,
        assumptions=(*_assumptions(protocol, comparison), *passed_over, *withheld),
        interval=protocol.interval,
        resamples=protocol.resamples,
        seed=protocol.seed,
        sides=_sides(comparison),
        people=comparison.people,
        categories=tuple(replace(each, largest=own[each.category]) for each in ranked),
        pooled=pooled,
        pooled_with_quarantined=everything,
        disagreements=listed,
        disagreements_total=total,
        sealed=len(hidden),
        raters=by_rater,
        rater_pairs=pairs,
        stability=raters.stability(comparison),
        groups=groups,
        codes=tuple(code_counts(comparison)),
        machines=_with_quarantine(machines, results),
    )


def _divergence(result: CategoryResult) -> tuple[bool, float]:
    return result.estimate.value is None, result.estimate.value or 0.0


def _sides(comparison: Comparison) -> tuple[str, ...]:
    if comparison.design == "retest":
        return tuple(f"pass {number}" for number in comparison.passes)
    return comparison.people if comparison.sided else ()


def _groups(
    protocol: Protocol, comparison: Comparison, items: pd.DataFrame
) -> tuple[tuple[GroupResult, ...], list[str]]:
    """The groups' figures, and a sentence for each column that gives none."""
    results: list[GroupResult] = []
    passed_over = []
    for by in protocol.by:
        if not {"item", *columns_of(by, items)} <= set(items):
            passed_over.append(f'There are no figures by "{by}": the items have no such column.')
            continue
        groups, labels = group_items(by, items, comparison.item_names)
        if len(labels) > MAX_GROUPS:
            passed_over.append(
                f'There are no figures by "{by}": it makes more than {MAX_GROUPS} groups.'
            )
            continue
        results += group_results(protocol, comparison, by, groups, labels)
    return tuple(results), passed_over


def _machines(
    protocol: Protocol, comparison: Comparison, items: pd.DataFrame
) -> tuple[tuple[MachineResult, ...], list[str]]:
    """A machine's scores are no secret, so a figure on a few items would tell a person's."""
    ratings = comparison.ratings
    results = judge_machines(protocol, ratings, items)
    if not comparison.hidden.any():
        return results, []
    few = (each for each in results if 0 < each.n < FEW or 0 < each.n_scored < FEW)
    exposed = tuple(dict.fromkeys(each.category for each in few if comparison.blind))
    if exposed:
        human = ~among(ratings["rater"], protocol.machines.names)
        results = judge_machines(
            protocol, ratings[~(human & among(ratings["category"], exposed))], items
        )
        waiting: dict[str, Any] = {"problems": ("too few so far",), "reason": f"So far, {TOO_FEW}."}
        results = tuple(replace(r, **waiting) if r.category in exposed else r for r in results)
    guarded = tuple(
        replace(
            each,
            groups=tuple(group for group in each.groups if group.n >= FEW),
            levels=() if comparison.blind else each.levels,
        )
        for each in results
    )
    said = f"People's scores for {some_of(exposed)} are kept from the machines' figures: {TOO_FEW}."
    return guarded, [said] if exposed else []


def _with_quarantine(
    machines: tuple[MachineResult, ...], categories: list[CategoryResult]
) -> tuple[MachineResult, ...]:
    apart = {each.category for each in categories if each.quarantined}
    return tuple(replace(each, quarantined=each.category in apart) for each in machines)


def _assumptions(protocol: Protocol, comparison: Comparison) -> Iterator[str]:
    retest, (first, second) = comparison.design == "retest", comparison.passes
    if retest and len(comparison.people) > 1:
        yield (
            "Each rater is compared with themselves, and their pairs of passes are counted "
            "together. An item that two raters repeated counts twice, and raters who differ in "
            "leniency raise the joint figure, so read each rater's own figure too."
        )
    if not retest and comparison.repeats:
        yield (
            "Where a rater scored an item more than once, only the earliest pass is compared with "
            "other raters. The repeat measures that rater's stability."
        )
    ratings = comparison.ratings
    later = ratings["pass"].to_numpy() > second
    if comparison.repeats and later.any():
        unused = np.count_nonzero(later & ~among(ratings["rater"], protocol.machines.names))
        if unused:
            yield (
                f"Pass {first} is compared with pass {second}; that comparison leaves out "
                f"{counted(int(unused), 'score')} from later passes."
            )
    if not comparison.sided and not raters.has_pairs(comparison):
        yield "There are too many pairs of raters to list; each rater is shown against partners."
    if comparison.hidden.any() and (protocol.by or not comparison.sided):
        yield (
            f"A figure for a group or a rater leaves out sealed items where fewer than {FEW} of "
            "them would count in it, since it could give their scores away."
        )
