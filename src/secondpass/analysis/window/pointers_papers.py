"""Compared papers in the order they were scored, each with what might explain its error."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from secondpass.analysis.window.criteria import Criterion
from secondpass.analysis.window.scorings import NEVER, local_days, positions, times_of
from secondpass.ratings import date_only, ids
from secondpass.stats.arrays import Floats, Ints, divide, sum_by
from secondpass.stats.machine import Mask

MINUTE = 60_000_000
BREAK_MINUTES = 30
"""A longer pause ends a sitting."""
_SAME_MOMENT = 3
"""More papers than this under one time were stamped together, as at a sitting's end."""


@dataclass(frozen=True, kw_only=True)
class View:
    """One criterion, or with `category` None their mean, in points. NaN where not compared.

    `lean` is the score less its reference and `error` the distance between them. `level` is how
    good the response is, and `previous` how the scorer rated the one before.
    """

    category: str | None
    lean: Floats
    error: Floats
    level: Floats
    previous: Floats


@dataclass(frozen=True, kw_only=True)
class Papers:
    """An entry for each dated paper that a scorer was compared on, by scorer and then by time.

    `partner` is -1 on a check paper or where unknown. `minutes` into the sitting may be NaN.
    """

    rater: Ints
    partner: Ints
    check: Mask
    day: Ints
    minutes: Floats
    views: tuple[View, ...]

    def by_rater(self) -> Iterator[tuple[int, Ints]]:
        for rows in np.split(np.arange(len(self.rater)), np.flatnonzero(np.diff(self.rater)) + 1):
            if len(rows):
                yield int(self.rater[rows[0]]), rows


def papers_of(
    comparisons: pd.DataFrame, ratings: pd.DataFrame, criteria: Sequence[Criterion], timezone: str
) -> Papers:
    of_comparison, of_rating, item, rater, at = _number(comparisons, ratings)
    order = np.argsort(at)
    order = order[np.argsort(rater[order], kind="stable")]
    order = order[at[order] != NEVER]
    minutes, follows = _sittings(rater[order], at[order])
    kept = np.flatnonzero(np.bincount(of_comparison, minlength=len(at))[order])
    papers, size = order[kept], len(kept)

    # The spare last place takes what belongs to no compared paper.
    place, place_of_next = np.full((2, len(at)), size)
    place[papers] = np.arange(size)
    place_of_next[order[kept[follows[kept]] - 1]] = np.flatnonzero(follows[kept])
    check = np.zeros(size + 1, dtype=bool)
    check[place[of_comparison]] = (comparisons["source"] == "check").to_numpy()
    score, reference = _spread(
        comparisons, ("score", "reference"), criteria, place[of_comparison], size
    )
    [previous] = _spread(ratings, ("score",), criteria, place_of_next[of_rating], size)
    return Papers(
        rater=rater[papers],
        partner=_partners(item[papers], rater[papers], check[:-1]),
        check=check[:-1],
        day=local_days(at[papers], timezone),
        minutes=minutes[kept],
        views=_views(criteria, score, reference, previous, check[:-1]),
    )


def _number(
    comparisons: pd.DataFrame, ratings: pd.DataFrame
) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """Each comparison's paper and each rating's; then each paper's item, rater and time.

    A check paper that comes round again on another day is another paper.
    """
    frames, items = (comparisons, ratings), len(ratings["item"].cat.categories)
    at = np.concatenate([times_of(frame) for frame in frames])
    who = np.concatenate([ids(frame["rater"]) * items + ids(frame["item"]) for frame in frames])
    key = (who << 17) + (at // (24 * 60 * MINUTE) & (2**17 - 1))
    # A paper's scores mostly stand together, so only the first of each run is looked up.
    runs = np.flatnonzero(np.diff(key, prepend=-1))
    numbers, keys = pd.factorize(key[runs])
    paper = np.repeat(numbers, np.diff(runs, append=len(key)))
    last = np.full(len(keys), NEVER)
    np.maximum.at(last, paper, at)
    rater, item = np.divmod(keys >> 17, items)
    rater = rater.astype(ratings["rater"].cat.codes.dtype)
    return paper[: len(comparisons)], paper[len(comparisons) :], item, rater, last


def _sittings(rater: Ints, at: Ints) -> tuple[Floats, Mask]:
    """For papers in order: minutes into the sitting, and whether the one before is known."""
    pause = np.diff(at, prepend=0)
    begins = (np.diff(rater, prepend=-1) != 0) | (pause > BREAK_MINUTES * MINUTE)
    moment = np.cumsum(begins | (pause > 0))
    clockless = date_only(pd.Series(at.view("M8[us]"))).to_numpy()
    sharing = np.bincount(moment)[moment] + clockless * _SAME_MOMENT
    minutes = (at - at[begins][np.cumsum(begins) - 1]) / MINUTE
    follows = ~begins & (sharing == 1) & (np.roll(sharing, 1) == 1)
    return np.where(sharing > _SAME_MOMENT, np.nan, minutes), follows


def _spread(
    frame: pd.DataFrame, columns: Sequence[str], criteria: Sequence[Criterion], at: Ints, size: int
) -> Floats:
    """Long columns as (columns, criteria, papers)."""
    row = positions(frame["category"], [each.name for each in criteria]).astype(np.intp)
    wide = np.full((len(columns), len(criteria) + 1, size + 1), np.nan)
    for table, column in zip(wide, columns, strict=True):
        table[row, at] = frame[column].to_numpy()
    return wide[:, :-1, :-1]


def _partners(item: Ints, rater: Ints, check: Mask) -> Ints:
    pair = ~check & (np.bincount(item, ~check)[item] == 2)
    return np.where(pair, np.bincount(item, rater * pair)[item] - rater, -1).astype(np.intp)


def _views(
    criteria: Sequence[Criterion], score: Floats, reference: Floats, previous: Floats, check: Mask
) -> tuple[View, ...]:
    ordered = np.array([[each.ordered] for each in criteria])
    step = np.where(ordered, [[each.step] for each in criteria], np.nan)
    apart = score - reference
    # A partner's score has an error of its own, which the mean of the two does not take sides on.
    level = (reference + apart * ~check / 2) / step
    parts = (
        apart / step,
        np.where(ordered, np.abs(apart) / step, np.sign(np.abs(apart))),
        level - _mean(level, axis=1)[:, None],
        (previous - _mean(previous, axis=1)[:, None]) / step,
    )
    names: list[str | None] = [each.name for each in criteria]
    rows = [*zip(*parts, strict=True), tuple(_mean(part, axis=0) for part in parts)]
    views = [
        View(category=name, lean=np.nan_to_num(lean), error=error, level=level, previous=previous)
        for name, (lean, error, level, previous) in zip([*names, None], rows, strict=True)
    ]
    return (views[-1], *views[:-1]) if len(criteria) > 1 else (views[0],)


def _mean(values: Floats, *, axis: int) -> Floats:
    known = ~np.isnan(values)
    return divide(values.sum(axis=axis, where=known), known.sum(axis=axis))


def partner_habits(papers: Papers) -> list[Floats]:
    """For each view, the lean and error of each paper's partner when paired with other people.

    Who is on shift changes from day to day, and a harsh partner makes anyone look lenient.
    """
    people = int(papers.rater.max(initial=0)) + 2
    rater = papers.rater.astype(np.intp)
    mine, theirs = (
        (rater + 1) * people + papers.partner + 1,
        (papers.partner + 1) * people + rater + 1,
    )
    numbers, pairs = pd.factorize(np.r_[mine, theirs])
    mine, theirs = numbers[: len(rater)], numbers[len(rater) :]
    owner = pairs // people

    def elsewhere(amounts: Floats) -> Floats:
        by_pair = sum_by(mine, amounts, len(pairs))
        rest: Floats = sum_by(owner, by_pair, people)[owner] - by_pair
        return rest

    habits = []
    for view in papers.views:
        known = ~np.isnan(view.error)
        totals = [elsewhere(each) for each in (view.lean, np.where(known, view.error, 0))]
        habits.append(divide(totals, elsewhere(1.0 * known))[:, theirs])
    return habits
