"""The morning's view of a window: each scorer's status and cells, and what needs a look."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import numpy as np
import pandas as pd

from secondpass.errors import some_of
from secondpass.protocol.rubric import Rubric
from secondpass.ratings import stack
from secondpass.study.data import StudyData
from secondpass.window.comparisons import compare
from secondpass.window.daily_table import cells_of
from secondpass.window.machine_tracking import track_machines
from secondpass.window.notes import notes_on
from secondpass.window.pointers import Pointers, pointers
from secondpass.window.results import (
    Attempt,
    Cell,
    Monitor,
    ScorerSummary,
    SetAside,
    Status,
    Stop,
)
from secondpass.window.scorings import EPOCH, NEVER, Role, date_of
from secondpass.window.standing import Standing
from secondpass.window.state import STOPPED, WindowState, roster, state_of
from secondpass.window.trends import trends_of

LISTED = 100
FOLLOWED = 6
_URGENCY: dict[Status, int] = {"stopped": 0, "watch": 1, "unqualified": 2, "active": 3}


def monitor(evidence: StudyData, *, day: date | None = None) -> Monitor:
    """The window at the end of `day`; by default, of the last day on which anything was scored."""
    return _monitor(state_of(evidence, until=day), day)


def monitor_and_ratings(evidence: StudyData) -> tuple[Monitor, pd.DataFrame]:
    """The window as it stands, and the ratings from which its agreement is measured."""
    state = state_of(evidence)
    return _monitor(state, None), _for_reliability(state)


def _monitor(state: WindowState, day: date | None) -> Monitor:
    evidence, protocol = state.evidence, state.protocol
    if day is None and (last := state.scorings.day.max(initial=NEVER)) != NEVER:
        day = date_of(last)
    today = None if day is None else (day - EPOCH.date()).days
    compared = compare(state)
    with ThreadPoolExecutor(1) as beside:
        search = beside.submit(pointers, state, *compared)
        cells, disputes = cells_of(state, compared, today), int(state.disputed.sum())
        scorers, found = _scorers(state, cells, today), search.result()
    flagged = sorted((cell for cell in cells if cell.out_of_line), key=lambda cell: -cell.z)
    stops = tuple(stop for standing in state.standings for stop in standing.stops)
    live, aside = state.role < Role.CHECK, np.flatnonzero(state.aside)
    return Monitor(
        name=protocol.name,
        description=protocol.description,
        digest=evidence.record.manifest.digest,
        day=day,
        timezone=protocol.timezone,
        responses=_distinct(state.scorings.item[live]),
        double_scored=_distinct(state.scorings.item[compared[1].own]),
        awaiting_adjudication=disputes,
        awaiting_rescore=_distinct(state.scorings.item[aside[~_rescored(state, aside)]]),
        scorers=scorers,
        out_of_line=tuple(flagged[:LISTED]),
        out_of_line_total=len(flagged),
        stops=stops,
        review=tuple(paper for standing in state.standings for paper in standing.review),
        set_aside=tuple(_set_aside(state, aside)),
        set_aside_total=len(aside),
        trends=tuple(trends_of(state, compared, _followed(stops, flagged, found))),
        pointers=found,
        machines=track_machines(protocol, _for_reliability(state), evidence.items)
        if protocol.machines.names
        else (),
        notes=tuple(notes_on(state, today)),
        rules=protocol.window,
        criteria=state.criteria,
    )


def _distinct(items: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(items)))


def _followed(
    stops: Sequence[Stop], flagged: Sequence[Cell], found: Pointers
) -> list[tuple[str, str]]:
    """The scorers and criteria that get a trend of their own."""
    places = [(stop.rater, stop.category) for stop in stops if not stop.requalified]
    places += [(cell.rater, cell.category) for cell in flagged]
    places += [(each.rater, each.category) for each in found.found if each.rater and each.category]
    return list(dict.fromkeys(places))[:FOLLOWED]


def _for_reliability(state: WindowState) -> pd.DataFrame:
    """The original scores that stand, on live responses, and the machines' scores of those.

    Key papers, adjudications, back-reads and second scores that were not drawn at random are left
    out, as is whatever was scored while unqualified or stopped.
    """
    kept = ((state.role == Role.ORIGINAL) & (state.aside == 0))[state.scorings.of_rating]
    people = state.ratings if kept.all() else state.ratings[kept]
    # Other systems number the second scorer's read as pass 2.
    people = people.assign(**{"pass": np.int16(1)})
    if state.machines.empty:
        return people
    return stack([people, state.machines[~state.machines["item"].isin(state.key.papers)]])


def _scorers(
    state: WindowState, cells: Sequence[Cell], today: int | None
) -> tuple[ScorerSummary, ...]:
    scorings, live = state.scorings, state.role < Role.CHECK
    tallies = [
        pd.Series(
            np.bincount(scorings.rater[rows], minlength=len(scorings.raters)), scorings.raters
        )
        for rows in (live, live & (scorings.day == today), state.aside > 0)
    ]
    own: dict[str, list[Cell]] = {}
    for cell in cells:
        own.setdefault(cell.rater, []).append(cell)
    scorers = [
        _scorer(state, each, own.get(name, []), *(int(tally.get(name, 0)) for tally in tallies))
        for name, each in roster(state).items()
    ]
    return tuple(sorted(scorers, key=_urgency))


def _urgency(scorer: ScorerSummary) -> tuple[int, float, str]:
    """By status, then by the worst cell; active scorers, who need no look, by name."""
    worst = max((cell.z for cell in scorer.cells if scorer.status != "active"), default=0.0)
    return _URGENCY[scorer.status], -worst, scorer.rater


def _scorer(
    state: WindowState,
    standing: Standing,
    cells: Sequence[Cell],
    scored: int,
    on_day: int,
    aside: int,
) -> ScorerSummary:
    rubric = state.protocol.rubric
    status, flagged = standing.status, [cell for cell in cells if cell.out_of_line]
    reason = (
        standing.history[-1].reason if standing.history else _unqualified(standing.attempts, rubric)
    )
    if status == "active" and flagged:
        labels = dict.fromkeys(rubric.label_of(cell.category) for cell in flagged)
        status, reason = "watch", f"Out of line on {some_of(labels)}."
    return ScorerSummary(
        rater=standing.rater,
        status=status,
        reason=reason,
        checks=standing.checks,
        checks_at_stop=standing.stops[0].checks if standing.stops else None,
        scored=scored,
        scored_on_day=on_day,
        set_aside=aside,
        out_of_line=len(flagged),
        cells=tuple(cells),
        attempts=standing.attempts,
        history=tuple(standing.history[-LISTED:]),
        changes=len(standing.history),
    )


def _unqualified(attempts: Sequence[Attempt], rubric: Rubric) -> str:
    if not attempts:
        return "Has scored no qualifying paper."
    last = attempts[-1]
    if last.outcome == "unfinished":
        return f"Has scored {last.papers} of the {last.of} papers of attempt {last.number}."
    short = (f"{last.agreement[name]:.0%} on {rubric.label_of(name)}" for name in last.short)
    return f"Did not pass attempt {last.number}: {some_of(short)}."


def _rescored(state: WindowState, rows: np.ndarray) -> np.ndarray:
    """Whether each of these scorings' responses has a final score without it."""
    item = state.scorings.item[rows]
    return np.asarray((state.complete[item] > 0) & ~state.disputed[item])


def _set_aside(state: WindowState, rows: np.ndarray) -> Iterator[SetAside]:
    """Those still to be scored again come first, then the latest."""
    scorings, rescored = state.scorings, _rescored(state, rows)
    for place in np.lexsort((-scorings.at[rows], rescored))[:LISTED]:
        row = rows[place]
        yield SetAside(
            item=scorings.items[scorings.item[row]],
            rater=scorings.raters[scorings.rater[row]],
            status="stopped" if state.aside[row] == STOPPED else "unqualified",
            at=scorings.when(row),
            rescored=bool(rescored[place]),
        )
