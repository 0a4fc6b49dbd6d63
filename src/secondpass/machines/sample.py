"""The responses on which a machine is judged: held out, scored by people, and in which group."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from secondpass.errors import InputError, did_you_mean, some_of
from secondpass.machines.results import Failures
from secondpass.machines.scales import off_scale, why_own_scale
from secondpass.protocol.model import Protocol
from secondpass.protocol.scale import Scale
from secondpass.ratings import FAILED
from secondpass.stats.arrays import Floats, Ints, Mask
from secondpass.stats.machine import Responses
from secondpass.study.item_groups import BLANK, MAX_GROUPS, columns_of, group_items

_YES = {"1", "1.0", "true", "t", "yes", "y", "x", "test", "holdout", "heldout"}
_NO = {BLANK, "", "0", "0.0", "false", "f", "no", "n", "train", "training"}
_NO |= {"dev", "development", "val", "valid", "validation"}


class ScoreState(IntEnum):
    SCORED = 0
    FAILED = 1
    DECLINED = 2
    OFF_SCALE = 3
    MISSING = 4


@dataclass(frozen=True)
class Run:
    """One pass of a machine: a state for every item, and a score where it is usable."""

    pass_: int
    state: Ints
    scores: Floats


@dataclass(frozen=True, kw_only=True)
class MachineSample:
    """One machine in one category. Masks and `groups` have an entry for every item.

    `people` holds the human scores of `item_ids`, the held-out items that have any. `own_scale`
    says why the machine is not taken to score on the rubric's scale, if it is not.
    """

    machine: str
    category: str
    scale: Scale
    own_scale: str | None
    runs: tuple[Run, ...]
    people: Responses
    item_ids: Ints
    held: Mask
    groups: Ints
    group_names: tuple[str, ...]

    @cached_property
    def double_scored(self) -> bool:
        return bool((self.people.counts > 1).any())

    @cached_property
    def due(self) -> Mask:
        """The human sample: the double-scored responses, or whatever comes nearest to that."""
        if not len(self.item_ids):
            asked: Mask = self.held & (self.runs[0].state != ScoreState.MISSING)
            return asked
        due = np.zeros(len(self.held), dtype=bool)
        due[self.item_ids] = self.people.counts > self.double_scored
        return due

    def responses(self, among: Mask) -> tuple[Responses, Ints]:
        """Those of the items `among` that both sides scored, and their item numbers."""
        machine = self.runs[0].scores[self.item_ids]
        keep = among[self.item_ids] & ~np.isnan(machine)
        return replace(self.people, machine=machine).where(keep), self.item_ids[keep]

    def failures(self, among: Mask) -> Failures:
        state = self.runs[0].state
        due, held = (
            np.bincount(state[among & each], minlength=len(ScoreState)).tolist()
            for each in (self.due, self.held)
        )
        return Failures(
            due=sum(due),
            failed=due[ScoreState.FAILED],
            declined=due[ScoreState.DECLINED],
            off_scale=due[ScoreState.OFF_SCALE],
            missing=due[ScoreState.MISSING],
            all_rows=sum(held) - held[ScoreState.MISSING],
            all_failed=held[ScoreState.FAILED] + held[ScoreState.OFF_SCALE],
        )


def machine_samples(
    protocol: Protocol, ratings: pd.DataFrame, items: pd.DataFrame | None
) -> Iterator[MachineSample]:
    """A sample for each category that machines are meant to score, and each machine."""
    rules, names = protocol.machines, ratings["item"].cat.categories
    held = _held_out(rules.held_out, items, names)
    groups, group_names = _groups(rules.group, items, names, held)
    table = ratings[["item", "rater", "pass", "score", "code"]]
    for category in rules.categories or protocol.rubric.categories:
        rows = table[(ratings["category"] == category).to_numpy()]
        people, item_ids = _people(rows[~rows["rater"].isin(rules.names)], held)
        scale = protocol.rubric.scale_of(category)
        for machine in rules.names:
            own = rows[rows["rater"] == machine]
            stated = rules.scales.get(machine)
            metric = "the protocol says so" if stated == "own" else None
            if stated is None:
                first = own["score"][own["pass"] == own["pass"].min()].dropna().to_numpy()
                metric = why_own_scale(first, people.humans, scale)
            yield MachineSample(
                machine=machine,
                category=category,
                scale=scale,
                own_scale=metric,
                runs=_runs(own, None if metric else scale, len(names)),
                people=people,
                item_ids=item_ids,
                held=held,
                groups=groups,
                group_names=group_names,
            )


def _people(rows: pd.DataFrame, held: Mask) -> tuple[Responses, Ints]:
    """Each person's first score of each held-out item. A repeat is not a second person."""
    if rows["pass"].nunique() > 1:
        rows = rows.sort_values("pass").drop_duplicates(["item", "rater"])
    item, rater = (rows[name].cat.codes.to_numpy().astype(np.intp) for name in ("item", "rater"))
    score = rows["score"].to_numpy()
    kept = np.flatnonzero(held[item] & ~np.isnan(score))
    levels, level = np.unique(score[kept], return_inverse=True)
    kept = kept[np.argsort(item[kept] * len(levels) + level)]
    present = np.bincount(item[kept], minlength=len(held)) > 0
    people = Responses(
        machine=np.zeros(present.sum()),
        items=(np.cumsum(present) - 1)[item[kept]],
        humans=score[kept],
        raters=rater[kept],
    )
    return people, np.flatnonzero(present)


def _runs(rows: pd.DataFrame, scale: Scale | None, size: int) -> tuple[Run, ...]:
    runs = []
    for number in sorted(rows["pass"].unique()) or [1]:
        run = rows[rows["pass"] == number]
        item, given = run["item"].cat.codes.to_numpy(), run["score"].to_numpy()
        declined = (run["code"].notna() & (run["code"] != FAILED)).to_numpy()
        state, scores = np.full(size, ScoreState.MISSING, dtype=np.int8), np.full(size, np.nan)
        state[item] = np.where(declined, ScoreState.DECLINED, ScoreState.FAILED)
        item, given = item[~np.isnan(given)], given[~np.isnan(given)]
        off = off_scale(given, scale) if scale else np.zeros(len(given), dtype=bool)
        state[item] = np.where(off, ScoreState.OFF_SCALE, ScoreState.SCORED)
        scores[item[~off]] = given[~off]
        runs.append(Run(int(number), state, scores))
    return tuple(runs)


def _column(
    key: str, column: str, items: pd.DataFrame | None, names: pd.Index
) -> tuple[Ints, list[str]]:
    """A column of the items, lined up with the ratings' item numbers; blank where unlisted."""
    known = [] if items is None else [str(name) for name in items.columns]
    if items is None or not set(columns_of(column, items)) <= set(known):
        hint = did_you_mean(column, known) or " Give an items file that has it."
        raise InputError(f'machines.{key}: the items have no column "{column}".{hint}')
    return group_items(column, items, names)


def _held_out(column: str | None, items: pd.DataFrame | None, names: pd.Index) -> Mask:
    if column is None:
        return np.ones(len(names), dtype=bool)
    codes, cells = _column("held_out", column, items, names)
    words = {cell: re.sub(r"[-_\s]", "", cell.lower()) for cell in cells}
    if unknown := [cell for cell, word in words.items() if word not in _YES and word not in _NO]:
        raise InputError(
            f'The held-out column "{column}" holds {some_of(unknown, 3)}. Write yes or '
            "test for a response held out from the machine's training, and no or train otherwise."
        )
    held: Mask = np.array([word in _YES for word in words.values()], dtype=bool)[codes]
    return held


def _groups(
    column: str | None, items: pd.DataFrame | None, names: pd.Index, held: Mask
) -> tuple[Ints, tuple[str, ...]]:
    if column is None:
        return np.zeros(len(names), dtype=np.intp), ()
    codes, labels = _column("group", column, items, names)
    used = np.bincount(codes[held], minlength=len(labels)) > 0
    if used.sum() > MAX_GROUPS:
        raise InputError(
            f'The group column "{column}" has {used.sum():,} values, and the limit is '
            f"{MAX_GROUPS}. Name a column of candidate groups, or merge the small ones."
        )
    return np.where(held, (np.cumsum(used) - 1)[codes], -1), tuple(compress(labels, used))
