"""The window as it stands: who may score, which scores are valid, and what each was for.

The daily table, the queue and the final scores all start from here.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from secondpass.protocol.study_yaml import Protocol
from secondpass.ratings import by_humans, human_ratings
from secondpass.stats.arrays import Ints, Mask
from secondpass.study.data import StudyData
from secondpass.study.record import Record
from secondpass.window.criteria import NOT_GIVEN, Criterion, build_criteria
from secondpass.window.key import AnswerKey, KeyMarker, build_key
from secondpass.window.qualifying import judge_attempts, qualifying_required_from
from secondpass.window.roles import Role, infer_roles, known_roles, stated_roles
from secondpass.window.scorings import Scorings, build_scorings, max_by
from secondpass.window.statuses import ScorerHistory, replay_scorer
from secondpass.window.times import local_days, rating_times, to_day_number


@dataclass(frozen=True, kw_only=True)
class ItemScores:
    """One criterion, with an entry for each scored item."""

    count: Ints
    """How many valid original or targeted scores it has."""
    discrepant: Mask
    adjudicated: Mask


@dataclass(frozen=True, kw_only=True)
class WindowState:
    data: StudyData
    criteria: tuple[Criterion, ...]
    key: AnswerKey
    human_ratings: pd.DataFrame
    machine_ratings: pd.DataFrame
    scorings: Scorings
    """People's only."""
    histories: tuple[ScorerHistory, ...]
    """One for each of `scorings.raters`."""

    # The rest have an entry for each scoring.
    key_paper: Ints
    """The index among the key's papers, or -1."""
    stated_role: Ints
    """The `Role` that the file gave, which `role` overrides or fills in."""
    role: Ints
    set_aside: Mask
    """A live scoring by someone who was unqualified or stopped at the time."""

    @property
    def protocol(self) -> Protocol:
        return self.data.protocol

    @cached_property
    def is_live(self) -> Mask:
        """Whether each scoring is a person's first reading of a live response."""
        return self.role < Role.CHECK

    def valid_rows(self, *roles: Role) -> Ints:
        """The scorings that have one of these roles and are not set aside."""
        return np.flatnonzero(np.isin(self.role, roles) & ~self.set_aside)

    @cached_property
    def is_original(self) -> Mask:
        """Whether each scoring counts towards agreement.

        Key papers, adjudications, back-reads and second scores that were not drawn at random do
        not, nor does whatever was scored while unqualified or stopped.
        """
        return np.asarray((self.role == Role.ORIGINAL) & ~self.set_aside)

    def original_ratings(self) -> pd.DataFrame:
        """People's ratings that count towards agreement."""
        original = self.is_original[self.scorings.of_rating]
        return self.human_ratings if original.all() else self.human_ratings[original]

    @cached_property
    def item_scores(self) -> tuple[ItemScores, ...]:
        """One for each criterion."""
        scores = self.valid_rows(Role.ORIGINAL, Role.TARGETED)
        adjudications = self.valid_rows(Role.ADJUDICATION)
        return tuple(self._item_scores(c, scores, adjudications) for c in range(len(self.criteria)))

    def _item_scores(self, c: int, scores: Ints, adjudications: Ints) -> ItemScores:
        levels, n_items = self.scorings.levels[c], len(self.scorings.items)
        rows = scores[levels[scores] != NOT_GIVEN]
        item, given = self.scorings.item[rows], levels[rows]
        highest = max_by(item, given, n_items, 0)
        lowest = highest.copy()
        np.minimum.at(lowest, item, given)
        adjudicated = np.zeros(n_items, dtype=bool)
        adjudicated[self.scorings.item[adjudications[levels[adjudications] != NOT_GIVEN]]] = True
        return ItemScores(
            count=np.bincount(item, minlength=n_items).astype(np.int32),
            discrepant=self.criteria[c].discrepant(lowest, highest),
            adjudicated=adjudicated,
        )

    @cached_property
    def awaits_adjudication(self) -> Mask:
        """For each scored item, whether it has discrepant scores that nobody has adjudicated."""
        by_criterion = [scores.discrepant & ~scores.adjudicated for scores in self.item_scores]
        return np.asarray(np.any(by_criterion, axis=0))

    @cached_property
    def n_scores(self) -> Ints:
        """For each scored item, how many valid scores it has on every required criterion.

        If every criterion is optional, a score on any of them counts.
        """
        counts = np.array([scores.count for scores in self.item_scores])
        required = [not criterion.optional for criterion in self.criteria]
        return np.asarray(counts[required].min(axis=0) if any(required) else counts.max(axis=0))


def build_state(data: StudyData, *, until: date | None = None) -> WindowState:
    """`until` leaves out what was scored after that day."""
    protocol, ratings = data.protocol, data.version(1)
    if until is not None:
        days = local_days(rating_times(ratings), protocol.timezone)
        ratings = ratings[days <= to_day_number(until)]
    humans = human_ratings(ratings, protocol.machines.names)
    criteria = build_criteria(protocol)
    scorings = build_scorings(humans, criteria, data.record)
    marker = KeyMarker(scorings, build_key(data, criteria), criteria)
    stated_role = stated_roles(humans, scorings)
    known_role = known_roles(stated_role, marker, data.queue)
    histories = tuple(_replay_scorers(marker, known_role, data.record))
    set_aside = (known_role < Role.CHECK) & ~_scored_while_active(scorings, histories)
    return WindowState(
        data=data,
        criteria=criteria,
        key=marker.key,
        human_ratings=humans,
        machine_ratings=ratings[~by_humans(ratings, protocol.machines.names)],
        scorings=scorings,
        histories=histories,
        key_paper=marker.paper,
        stated_role=stated_role,
        role=infer_roles(known_role, set_aside, marker, data.queue),
        set_aside=set_aside,
    )


def _replay_scorers(marker: KeyMarker, role: Ints, record: Record) -> Iterator[ScorerHistory]:
    scorings, rules = marker.scorings, record.protocol.window
    required_from = qualifying_required_from(marker.key, scorings.at[role == Role.QUALIFY], record)
    for name, rows in zip(scorings.raters, scorings.rows_by_rater.values(), strict=True):
        keyed = rows[marker.paper[rows] >= 0]
        keyed = keyed[np.lexsort((marker.paper[keyed], scorings.pass_[keyed], scorings.at[keyed]))]
        qualifying = role[keyed] == Role.QUALIFY
        attempts = judge_attempts(name, keyed[qualifying], marker, rules)
        exempt = name in rules.leads or scorings.at[rows].min() < required_from
        yield replay_scorer(name, attempts, keyed[~qualifying], marker, record, exempt=exempt)


def _scored_while_active(scorings: Scorings, histories: tuple[ScorerHistory, ...]) -> Mask:
    active = np.zeros(len(scorings), dtype=bool)
    for rater, rows in scorings.rows_by_rater.items():
        active[rows] = histories[rater].was_active(scorings.at[rows])
    return active
