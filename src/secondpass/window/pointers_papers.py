"""Compared papers in the order they were scored, each with what might explain its error."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from secondpass.ratings import date_only
from secondpass.stats.arrays import Floats, Ints, Mask, divide, sum_by
from secondpass.window.comparisons import Compared
from secondpass.window.criteria import Criterion
from secondpass.window.state import WindowState

MINUTE = 60_000_000
BREAK_MINUTES = 30
"""A longer pause ends a sitting."""
_SAME_MOMENT = 3
"""More papers than this under one time were stamped together, as at a sitting's end."""


@dataclass(frozen=True, kw_only=True)
class Papers:
    """An entry for each dated paper that a scorer was compared on, by scorer and then by time.

    `partner` is -1 on a check paper or where unknown. `minutes` into the sitting may be NaN.

    The last four have a row for each of `views`: a criterion, or None for the mean of them all.
    They are in points. `lean` is the score less its reference, and `error` the distance between
    them, or NaN where they were not compared. `level` is how good the response is, and `previous`
    how the scorer rated the one before.
    """

    rater: Ints
    partner: Ints
    check: Mask
    day: Ints
    minutes: Floats
    views: tuple[str | None, ...]
    lean: Floats
    error: Floats
    level: Floats
    previous: Floats

    def by_rater(self) -> Iterator[tuple[int, Ints]]:
        for rows in np.split(np.arange(len(self.rater)), np.flatnonzero(np.diff(self.rater)) + 1):
            if len(rows):
                yield int(self.rater[rows[0]]), rows


def papers_of(state: WindowState, checks: Compared, doubles: Compared) -> Papers:
    scorings, criteria = state.scorings, state.criteria
    own = np.r_[checks.own, doubles.own]
    given, reference, scored = map(
        np.hstack, zip(*(each.sides(state) for each in (checks, doubles)), strict=True)
    )
    usable = np.flatnonzero(scored.any(axis=0) & scorings.dated[own])
    column = np.full(len(scorings), -1, dtype=np.int32)
    column[own[usable]] = usable
    sittings = [_sittings(state, rows, column) for rows in scorings.by_rater]
    papers, minutes, before = map(np.concatenate, zip(*sittings, strict=True))
    clockless = date_only(pd.Series(scorings.at[papers].view("M8[us]"))).to_numpy()
    minutes[clockless], before[clockless] = np.nan, -1
    kept, rater = column[papers], scorings.rater[papers]
    check, scored = kept < len(checks.own), scored.take(kept, axis=1)
    score, other = (
        _scores(criteria, side.take(kept, axis=1), scored) for side in (given, reference)
    )
    previous = _scores(criteria, scorings.places.take(before, axis=1), before >= 0)
    lean, error, level, previous = _views(criteria, score, other, previous, check)
    return Papers(
        rater=rater,
        partner=_partners(scorings.item[papers], rater, check),
        check=check,
        day=scorings.day[papers],
        minutes=minutes,
        views=(None,) * (len(criteria) > 1) + tuple(each.name for each in criteria),
        lean=np.where(np.isnan(lean), 0, lean),
        error=error,
        level=level,
        previous=previous,
    )


def _sittings(state: WindowState, rows: Ints, column: Ints) -> tuple[Ints, Floats, Ints]:
    """Those of one scorer's `rows` that have a `column`, in order of time.

    With each go the minutes into its sitting, and the scoring before it, or -1 if that is unknown.
    """
    rows = rows[state.scorings.dated[rows]]
    at = state.scorings.at[rows]
    order = at.argsort()
    rows, at = rows[order], at[order]
    pause = np.diff(at, prepend=at[:1] - (BREAK_MINUTES + 1) * MINUTE)
    begins, moment = pause > BREAK_MINUTES * MINUTE, np.cumsum(pause > 0)
    kept, sharing = np.flatnonzero(column[rows] >= 0), np.bincount(moment)
    began = at[begins][np.cumsum(begins)[kept] - 1]
    together = sharing[moment[kept]]
    follows = ~begins[kept] & (together == 1) & (sharing[moment[kept] - 1] == 1)
    minutes = np.where(together > _SAME_MOMENT, np.nan, (at[kept] - began) / MINUTE)
    return rows[kept], minutes, np.where(follows, rows[kept - 1], -1)


def _scores(criteria: Sequence[Criterion], places: Ints, known: Mask) -> Floats:
    scores = [each.scores(row) for each, row in zip(criteria, places, strict=True)]
    return np.where(known, scores, np.nan)


def _partners(item: Ints, rater: Ints, check: Mask) -> Ints:
    pair = ~check & (np.bincount(item, ~check)[item] == 2)
    return np.where(pair, np.bincount(item, rater * pair)[item] - rater, -1).astype(np.intp)


def _views(
    criteria: Sequence[Criterion], score: Floats, reference: Floats, previous: Floats, check: Mask
) -> list[Floats]:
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
    if len(criteria) == 1:
        return list(parts)
    return [np.vstack([_mean(part, axis=0), part]) for part in parts]


def _mean(values: Floats, *, axis: int) -> Floats:
    known = ~np.isnan(values)
    return divide(np.where(known, values, 0).sum(axis=axis), np.count_nonzero(known, axis=axis))


def partner_habits(papers: Papers) -> Floats:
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
    for lean, error in zip(papers.lean, papers.error, strict=True):
        known = ~np.isnan(error)
        totals = [elsewhere(each) for each in (lean, np.where(known, error, 0))]
        habits.append(divide(totals, elsewhere(1.0 * known)))
    return np.take(habits, theirs, axis=2)
