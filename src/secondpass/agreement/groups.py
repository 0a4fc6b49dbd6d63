"""Agreement within groups of items, such as the clips of each generator."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from secondpass.agreement.blinding import may_count
from secondpass.agreement.category_scores import CategoryScores
from secondpass.agreement.coefficients import estimate_coefficients
from secondpass.agreement.comparison import Comparison
from secondpass.agreement.figures import figure_fields
from secondpass.agreement.results import GroupResult
from secondpass.protocol.study_yaml import Protocol
from secondpass.stats.arrays import Ints
from secondpass.study.item_groups import MAX_GROUPS, group_columns, group_items


def group_results(
    protocol: Protocol, comparison: Comparison, items: pd.DataFrame
) -> tuple[tuple[GroupResult, ...], list[str]]:
    """The figures by each of the protocol's `by` columns, and a note on each that gives none."""
    results: list[GroupResult] = []
    notes = []
    for by in protocol.by:
        if not {"item", *group_columns(by, items)} <= set(items):
            notes.append(f'There are no figures by "{by}": the items have no such column.')
            continue
        groups, labels = group_items(by, items, comparison.item_names)
        if len(labels) > MAX_GROUPS:
            notes.append(f'There are no figures by "{by}": it makes more than {MAX_GROUPS} groups.')
            continue
        results += _measure_groups(protocol, comparison, by, groups, labels)
    return tuple(results), notes


def _measure_groups(
    protocol: Protocol, comparison: Comparison, by: str, groups: Ints, labels: list[str]
) -> Iterator[GroupResult]:
    headline = comparison.structure.headline
    for category, scores in comparison.scores.items():
        # Resampling is seeded by category alone, so that renaming a group changes nothing.
        bootstrap, targets = protocol.bootstrap("group", category), protocol.targets_of(category)
        countable = _countable_scores(comparison, scores, groups)
        for label, group in zip(labels, _split(countable, groups, len(labels)), strict=False):
            if group.paired.n:
                coefficients = estimate_coefficients(group, bootstrap)
                fields = figure_fields(group.paired, coefficients, headline, targets)
                yield GroupResult(column=by, group=label, category=category, **fields)


def _countable_scores(
    comparison: Comparison, scores: CategoryScores, groups: Ints
) -> CategoryScores:
    """Leave out the scores that a group's figures could reveal."""
    if not comparison.hidden.any():
        return scores
    items = scores.paired.items[scores.paired.starts]
    return scores.paired.where_units(may_count(comparison, items, groups[items]))


def _split(scores: CategoryScores, groups: Ints, group_count: int) -> Iterator[CategoryScores]:
    """Each group's scores, with its units numbered from 0."""
    score_groups = groups[scores.items]
    order = np.argsort(score_groups, kind="stable")
    for rows in np.split(order, np.searchsorted(score_groups[order], np.arange(1, group_count))):
        group = scores.where(rows)
        yield replace(group, units=np.repeat(np.arange(group.n), group.sizes))
