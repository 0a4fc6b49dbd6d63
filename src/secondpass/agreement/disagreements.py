"""The judgements that lie furthest apart, and the codes that stand in for scores."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from secondpass.agreement.category_scores import CategoryScores
from secondpass.agreement.comparison import Comparison
from secondpass.agreement.results import CodeCount, Disagreement, Judgement
from secondpass.stats.arrays import Floats, Ints, clean_difference
from secondpass.stats.estimate import rounded_figure

LISTED = 100
FOR_EACH_CATEGORY = 5
_MOST_SCORES = 12


def largest(
    comparison: Comparison, categories: Sequence[str]
) -> tuple[tuple[Disagreement, ...], dict[str, tuple[Disagreement, ...]], int]:
    """The largest of all, the largest of each category, and how many there are.

    Equal ones follow the order of `categories`, then that of the items' names.
    """
    ranked, own, total = [], {}, 0
    shown = [comparison.shown(comparison.scores[name].paired) for name in categories]
    for place, (name, marks) in enumerate(zip(categories, shown, strict=True)):
        spread = _spread(marks)
        top = _top(spread)
        total += int(np.count_nonzero(spread))
        ranked += [(-spread[unit], place, unit) for unit in top]
        own[name] = tuple(_told(comparison, name, marks, unit) for unit in top[:FOR_EACH_CATEGORY])
    listed = (
        _told(comparison, categories[place], shown[place], unit)
        for _, place, unit in sorted(ranked)[:LISTED]
    )
    return tuple(listed), own, total


def _spread(marks: CategoryScores) -> Floats:
    """What each unit adds to the observed disagreement, on a scale of length 1."""
    if marks.scale.level == "nominal":
        return (1 - marks.totals(marks.alike()) / marks.sizes).round(12)
    length = marks.scale.values[-1] - marks.scale.values[0]
    if marks.twos:
        return (((marks.scores[::2] - marks.scores[1::2]) / length) ** 2).round(12)
    k = marks.sizes
    apart = (marks.scores - np.repeat(marks.scores[marks.starts], k)) / length
    squares = clean_difference(k * marks.totals(apart**2), marks.totals(apart) ** 2)
    return (2 * squares / (k * (k - 1))).round(12)


def _top(spread: Floats) -> list[int]:
    least = np.sort(spread)[-LISTED:][0] if len(spread) else 0
    units = np.flatnonzero((spread >= least) & (spread > 0))
    top: list[int] = units[np.argsort(-spread[units], kind="stable")[:LISTED]].tolist()
    return top


def _told(comparison: Comparison, category: str, marks: CategoryScores, unit: int) -> Disagreement:
    places = marks.starts[unit] + np.arange(marks.sizes[unit])
    if len(places) > _MOST_SCORES:
        order = np.argsort(marks.scores[places], kind="stable")
        places = np.sort(places[order[np.r_[: _MOST_SCORES // 2, -_MOST_SCORES // 2 : 0]]])
    passes, notes = comparison.ratings["pass"].array, comparison.ratings["note"].array
    scores = marks.scores[places].tolist()
    judgements = tuple(
        Judgement(
            rater=comparison.rater_names[rater],
            pass_=int(passes[row]),
            score=score,
            label=marks.scale.label(score),
            note=None if pd.isna(notes[row]) else notes[row] or None,
        )
        for rater, row, score in zip(marks.raters[places], marks.rows[places], scores, strict=True)
    )
    return Disagreement(
        item=comparison.item_names[marks.items[places[0]]],
        category=category,
        gap=1.0 if marks.scale.level == "nominal" else rounded_figure(max(scores) - min(scores)),
        scores=tuple(scores),
        judgements=judgements,
        raters=int(marks.sizes[unit]),
    )


def code_counts(comparison: Comparison) -> Iterator[CodeCount]:
    """Among the items that may be shown, since a code is a judgement like any other."""
    column = comparison.ratings["code"]
    for category, entries in comparison.coded.items():
        shown = comparison.shown(entries)
        codes: Ints = column.cat.codes.to_numpy()[shown.rows]
        scored = shown.totals(codes < 0) > 0
        for code, index in sorted((column.cat.categories[i], i) for i in set(codes[codes >= 0])):
            given = shown.totals(codes == index)
            yield CodeCount(
                category=category,
                code=code,
                ratings=int(given.sum()),
                items=int(np.count_nonzero(given)),
                disputed=int(np.count_nonzero(given[scored])),
            )
