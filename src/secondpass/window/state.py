"""The window as it stands: who may score, which scores count, and what each was for.

The daily table, the queue and the final scores all start from here.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from secondpass.protocol.model import Protocol
from secondpass.ratings import positions
from secondpass.stats.arrays import Ints
from secondpass.study.data import StudyData
from secondpass.window.criteria import NONE, Criterion, criteria_of
from secondpass.window.key import Key, key_of
from secondpass.window.qualifying import Marking, sittings_of
from secondpass.window.scorings import (
    EPOCH,
    NEVER,
    Role,
    Scorings,
    local_days,
    micros,
    scorings_of,
    times_of,
)
from secondpass.window.standing import Standing, newcomer, standing_of

UNQUALIFIED, STOPPED = 1, 2


@dataclass(frozen=True, kw_only=True)
class Spread:
    """One criterion, by item: how many scores stand, and what is to be done about them."""

    count: Ints
    apart: np.ndarray
    adjudicated: np.ndarray


@dataclass(frozen=True, kw_only=True)
class WindowState:
    """`ratings` are people's and `machines` the rest. `role` and `aside` run along `scorings`.

    `aside` is 0 for a score that stands, else `UNQUALIFIED` or `STOPPED`.
    """

    evidence: StudyData
    criteria: tuple[Criterion, ...]
    ratings: pd.DataFrame
    machines: pd.DataFrame
    scorings: Scorings
    key: Key
    paper: Ints
    standings: tuple[Standing, ...]
    role: Ints
    aside: Ints

    @property
    def protocol(self) -> Protocol:
        return self.evidence.protocol

    def standing(self, *roles: Role) -> Ints:
        """The scorings in these roles whose scores stand."""
        return np.flatnonzero(np.isin(self.role, roles) & (self.aside == 0))

    @cached_property
    def by_item_and_time(self) -> Ints:
        return np.lexsort((self.scorings.at, self.scorings.item))

    @cached_property
    def spreads(self) -> tuple[Spread, ...]:
        rows, rulings = (
            self.standing(Role.ORIGINAL, Role.TARGETED),
            self.standing(Role.ADJUDICATION),
        )
        return tuple(self._spread(c, rows, rulings) for c in range(len(self.criteria)))

    def _spread(self, c: int, rows: Ints, rulings: Ints) -> Spread:
        places, size = self.scorings.places[c], len(self.scorings.items)
        rows = rows[places[rows] != NONE]
        item, given = self.scorings.item[rows], places[rows]
        low, high = np.full(size, 2**14, dtype=np.int16), np.zeros(size, dtype=np.int16)
        np.minimum.at(low, item, given)
        np.maximum.at(high, item, given)
        count = np.bincount(item, minlength=size).astype(np.int32)
        adjudicated = np.zeros(size, dtype=bool)
        adjudicated[self.scorings.item[rulings[places[rulings] != NONE]]] = True
        apart = (count > 1) & self.criteria[c].apart(low, high, self.criteria[c].gap)
        return Spread(count=count, apart=apart, adjudicated=adjudicated)

    @cached_property
    def disputed(self) -> np.ndarray:
        """By item: it waits for an adjudicator."""
        return np.asarray(np.any([each.apart & ~each.adjudicated for each in self.spreads], axis=0))

    @cached_property
    def complete(self) -> Ints:
        """By item: how many standing scores each required criterion has, at the least."""
        pairs = zip(self.spreads, self.criteria, strict=True)
        if required := [spread.count for spread, criterion in pairs if not criterion.optional]:
            return np.asarray(np.min(required, axis=0))
        return np.asarray(np.max([spread.count for spread in self.spreads], axis=0))


def state_of(evidence: StudyData, *, until: date | None = None) -> WindowState:
    """`until` leaves out what was scored after that day."""
    protocol, ratings = evidence.protocol, evidence.version(1)
    if until is not None:
        days = local_days(times_of(ratings), protocol.timezone)
        ratings = ratings[days <= (until - EPOCH.date()).days]
    people, machines = ratings, ratings[:0]
    if protocol.machines.names:
        by_machine = positions(ratings["rater"], protocol.machines.names) >= 0
        people, machines = ratings[~by_machine], ratings[by_machine]
    criteria = criteria_of(protocol)
    scorings = scorings_of(people, criteria, evidence.record)
    key = key_of(
        evidence.key[~evidence.key["item"].isin(evidence.record.dropped)], protocol, criteria
    )
    paper_of = np.full(len(scorings.items), -1, dtype=np.int32)
    keyed = np.flatnonzero(scorings.items.isin(key.papers))
    paper_of[keyed] = key.papers.get_indexer(scorings.items[keyed])
    marking = Marking(scorings=scorings, key=key, paper=paper_of[scorings.item], criteria=criteria)
    role = _stated_roles(marking, evidence.queue)
    standings = _standings(marking, role, evidence)
    aside = _set_aside(scorings, role, standings)
    return WindowState(
        evidence=evidence,
        criteria=criteria,
        ratings=people,
        machines=machines,
        scorings=scorings,
        key=key,
        paper=marking.paper,
        standings=standings,
        role=_inferred_roles(marking, role, aside, evidence.queue),
        aside=aside,
    )


def handed_out(scorings: Scorings, queue: pd.DataFrame, rows: Ints) -> np.ndarray:
    """Whether each of these scorings answers a row of `queue`."""
    if not len(rows) or queue.empty:
        return np.zeros(len(rows), dtype=bool)
    items, item = np.unique(scorings.item[rows], return_inverse=True)
    listed = positions(queue["item"], scorings.items[items]).astype(np.int64)
    rater, width = positions(queue["rater"], scorings.raters), len(scorings.raters)
    asked = (listed * width + rater)[(listed >= 0) & (rater >= 0)]
    return np.isin(item * width + scorings.rater[rows], asked)


def _stated_roles(marking: Marking, queue: pd.DataFrame) -> Ints:
    """The key speaks first, then a file's own `role`, then the queue."""
    scorings = marking.scorings
    role = scorings.role.copy()
    if (asked := queue["purpose"] == "adjudicate").any():
        crowded = np.bincount(scorings.item)[scorings.item] > 1
        rows = np.flatnonzero(crowded & (role == Role.UNSTATED))
        role[rows[handed_out(scorings, queue[asked], rows)]] = Role.ADJUDICATION
    again = (np.diff(scorings.item, prepend=-1) == 0) & (np.diff(scorings.rater, prepend=-1) == 0)
    role[again] = Role.REPEAT
    keyed = np.flatnonzero(marking.paper >= 0)
    role[keyed] = np.where(marking.key.set_of[marking.paper[keyed]] < 0, Role.CHECK, Role.QUALIFY)
    return role


def _inferred_roles(marking: Marking, stated: Ints, aside: Ints, queue: pd.DataFrame) -> Ints:
    """A third and last score, after two that are too far apart, is their adjudication.

    Where times are equal, the pass gives the order.
    """
    scorings, role = marking.scorings, stated.copy()
    rows = np.flatnonzero((role <= Role.TARGETED) & (aside == 0))
    rows = rows[np.bincount(scorings.item[rows])[scorings.item[rows]] == 3]
    rows = rows[np.lexsort((scorings.pass_[rows], scorings.at[rows], scorings.item[rows]))]
    first, second, third = rows.reshape(-1, 3).T
    apart = [
        criterion.apart(places[first], places[second], criterion.gap)
        & (np.minimum(places[first], places[second]) != NONE)
        for criterion, places in zip(marking.criteria, scorings.places, strict=True)
    ]
    later = (scorings.at[third] > scorings.at[second]) | (
        scorings.pass_[third] > scorings.pass_[second]
    )
    third = third[np.any(apart, axis=0) & later & (role[third] == Role.UNSTATED)]
    role[third[~handed_out(scorings, queue, third)]] = Role.ADJUDICATION
    role[role == Role.UNSTATED] = Role.ORIGINAL
    return role


def _standings(marking: Marking, role: Ints, evidence: StudyData) -> tuple[Standing, ...]:
    scorings, rules = marking.scorings, evidence.protocol.window
    opens = _qualifying_began(marking, role, evidence)
    found = []
    for name, own in zip(scorings.raters, scorings.by_rater, strict=True):
        keyed = own[marking.paper[own] >= 0]
        keyed = keyed[np.lexsort((marking.paper[keyed], scorings.pass_[keyed], scorings.at[keyed]))]
        qualifying = role[keyed] == Role.QUALIFY
        sittings = sittings_of(name, keyed[qualifying], marking, rules)
        exempt = opens is None or name in rules.leads or scorings.at[own].min() < opens
        checks = keyed[~qualifying]
        found.append(standing_of(name, sittings, checks, marking, evidence.record, exempt=exempt))
    return tuple(found)


def _qualifying_began(marking: Marking, role: Ints, evidence: StudyData) -> int | None:
    """A set that is added to a running window binds only those who start after it."""
    if not marking.key.sets:
        return None
    entry, record = marking.key.sets[0].entry, evidence.record
    if not any(each.number < entry for each in record.all("file")):
        return NEVER
    added = micros(record.entries[entry - 1].at)
    taken = marking.scorings.at[role == Role.QUALIFY]
    return int(taken.min(initial=added))


def _set_aside(scorings: Scorings, role: Ints, standings: tuple[Standing, ...]) -> Ints:
    aside = np.zeros(len(scorings), dtype=np.int8)
    for own, standing in zip(scorings.by_rater, standings, strict=True):
        if standing.spells != [NEVER]:
            spell = np.searchsorted(standing.spells, scorings.at[own], side="right")
            aside[own] = np.where(spell == 0, UNQUALIFIED, np.where(spell % 2, 0, STOPPED))
    aside[role >= Role.CHECK] = 0
    return aside


def roster(state: WindowState, joining: Iterable[str] = ()) -> dict[str, Standing]:
    """Everyone who has scored, is named in the protocol or was handed work, in order of name."""
    protocol = state.protocol
    known = {standing.rater: standing for standing in state.standings}
    named = {*known, *protocol.raters, *state.evidence.queue["rater"].unique(), *joining}
    return {
        name: known.get(name)
        or newcomer(name, exempt=not state.key.sets or name in protocol.window.leads)
        for name in sorted(named)
    }
