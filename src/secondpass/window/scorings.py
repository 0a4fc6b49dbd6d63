"""A window's ratings as integers, with a column for each time that someone scored a paper."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from enum import IntEnum
from functools import cached_property

import numpy as np
import pandas as pd

from secondpass.ratings import positions
from secondpass.stats.arrays import Ints
from secondpass.study.record import Record
from secondpass.window.criteria import NONE, Criterion

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
NEVER = np.iinfo(np.int64).min
"""Before every time. It is also how a missing time is stored."""


class Role(IntEnum):
    """What a score was for."""

    UNSTATED = 0
    ORIGINAL = 1  # a first score, a randomly chosen second, or the replacement of either
    TARGETED = 2  # asked for because of the response, as near the pass line
    BACK_READ = 3
    ADJUDICATION = 4
    CHECK = 5
    QUALIFY = 6
    REPEAT = 7  # the same scorer on the same response again


_ROLE_WORDS = {
    Role.UNSTATED: "",
    Role.ORIGINAL: "(r|read|rater)?[12]|(first|second|double)(score|read)?|primary|secondary"
    "|original|random|randomsecond|reliability|rescore|live|operational",
    Role.BACK_READ: "backread.*|readbehind",
    Role.ADJUDICATION: "adjudicat.*|resol.*|third(score|read)?|(r|read|rater)?3",
    Role.CHECK: "check.*|seed.*|validity|qualif.*|calibrat.*|train.*|practice",
    Role.TARGETED: "nearline|borderline|targeted",
}


def role_named(text: str) -> Role | None:
    word = re.sub(r"[\W_]+", "", text.casefold())
    return next((role for role, words in _ROLE_WORDS.items() if re.fullmatch(words, word)), None)


@dataclass(frozen=True, kw_only=True)
class Scorings:
    """In the order of item, rater and pass, where `items` and `raters` are sorted.

    `places` has a row for each criterion. `at` is in microseconds: the time of the last score,
    or, where there is none, a time that keeps the order in which files and rows were read.
    `of_rating` gives each rating's scoring.
    """

    items: pd.Index
    raters: pd.Index
    item: Ints
    rater: Ints
    pass_: Ints
    at: Ints
    dated: np.ndarray
    role: Ints
    places: Ints
    of_rating: Ints
    timezone: str

    def __len__(self) -> int:
        return len(self.item)

    @cached_property
    def day(self) -> Ints:
        """Days since 1970 in the study's time zone; `NEVER` without a date."""
        return local_days(np.where(self.dated, self.at, NEVER), self.timezone)

    @cached_property
    def by_rater(self) -> list[Ints]:
        size = len(self.raters)
        order = self.rater.astype(np.min_scalar_type(size)).argsort(kind="stable")
        return [*np.split(order, np.bincount(self.rater, minlength=size).cumsum())[:size]]

    def when(self, scoring: int) -> datetime | None:
        return (
            EPOCH + timedelta(microseconds=int(self.at[scoring])) if self.dated[scoring] else None
        )


def local_days(micros: Ints, timezone: str) -> Ints:
    local = pd.DatetimeIndex(micros.view("M8[us]"), tz="UTC").tz_convert(timezone)
    return local.tz_localize(None).to_numpy().astype("M8[D]").view(np.int64)


def date_of(day: int) -> date:
    return EPOCH.date() + timedelta(days=int(day))


def micros(moment: datetime) -> int:
    return (moment - EPOCH) // timedelta(microseconds=1)


def times_of(ratings: pd.DataFrame) -> Ints:
    return ratings["scored_at"].to_numpy("M8[us]").view(np.int64)


def scorings_of(ratings: pd.DataFrame, criteria: Sequence[Criterion], record: Record) -> Scorings:
    with ThreadPoolExecutor(1) as beside:
        placed = beside.submit(places_of, ratings, criteria, record.protocol.rubric.codes)
        items, item = _in_order(ratings["item"])
        raters, rater = _in_order(ratings["rater"])
        of_rating, sample = _group(item, rater, ratings["pass"].to_numpy())
        size = len(sample)
        latest = beside.submit(_largest, times_of(ratings), of_rating, size, NEVER)
        places, at = (
            place_table(*placed.result(), of_rating, (len(criteria), size)),
            latest.result(),
        )
    dated = at != NEVER
    if not dated.all():
        at = np.where(dated, at, _largest(_reading_order(ratings, record), of_rating, size, NEVER))
    return Scorings(
        items=items,
        raters=raters,
        item=item[sample].astype(np.int32),
        rater=rater[sample].astype(np.int32),
        pass_=ratings["pass"].to_numpy()[sample],
        at=at,
        dated=dated,
        role=_roles(ratings["role"], of_rating, size),
        places=places,
        of_rating=of_rating,
        timezone=record.protocol.timezone,
    )


def places_of(
    scores: pd.DataFrame, criteria: Sequence[Criterion], codes: Sequence[str]
) -> tuple[Ints, Ints]:
    """Each score's criterion, or -1, and its place."""
    row = positions(scores["category"], [criterion.name for criterion in criteria])
    code, given = positions(scores["code"], codes), scores["score"].to_numpy()
    places = np.full(len(scores), NONE, dtype=np.int16)
    blank = np.flatnonzero(np.isnan(given))
    scales = {criterion.values: criterion for criterion in criteria}
    for values, criterion in scales.items():
        own = np.array([each.values == values for each in criteria] + [False])
        rows = slice(None) if len(scales) == 1 else np.flatnonzero(own[row])
        places[rows] = criterion.places(given[rows])
        unscored = blank[own[row[blank]]]
        places[unscored] = np.where(code[unscored] < 0, NONE, criterion.levels + code[unscored])
    return row, places


def place_table(row: Ints, places: Ints, column: Ints, shape: tuple[int, int]) -> Ints:
    # The spare last row takes the scores of a category that an amendment removed.
    table = np.full((shape[0] + 1, shape[1]), NONE, dtype=np.int16)
    table[row, column] = places
    return table[:-1]


def _in_order(column: pd.Series) -> tuple[pd.Index, Ints]:
    """The names in use, sorted, and each row's place among them."""
    names, codes = column.cat.categories, column.cat.codes.to_numpy()
    used = np.zeros(len(names), dtype=bool)
    used[codes[np.diff(codes, prepend=codes.dtype.type(-1)) != 0]] = True
    if used.all() and (names[1:] > names[:-1]).all():
        return names, codes
    order = np.flatnonzero(used)[names[used].argsort()]
    place = np.zeros(len(names), dtype=codes.dtype)
    place[order] = np.arange(len(order))
    return names[order], place[codes]


def _group(*columns: Ints) -> tuple[Ints, Ints]:
    """Each row's group in sorted order, and a row of each group.

    A paper's scores mostly stand together, so only the first of each run is sorted.
    """
    begins = np.zeros(len(columns[0]), dtype=bool)
    begins[:1] = True
    for column in columns:
        begins[1:] |= column[1:] != column[:-1]
    runs = np.flatnonzero(begins)
    key = np.zeros(len(runs), dtype=np.int64)
    for column in columns:
        key *= int(column.max(initial=0)) + 1
        key += column[runs]
    order = key.argsort()
    first = np.diff(key[order], prepend=-1) != 0
    group = np.empty(len(runs), dtype=np.int32)
    group[order] = np.cumsum(first) - 1
    return np.repeat(group, np.diff(runs, append=len(begins))), runs[order[first]]


def _largest(amounts: Ints, groups: Ints, size: int, least: int) -> Ints:
    found = np.full(size, least, dtype=amounts.dtype)
    np.maximum.at(found, groups, amounts)
    return found


def _roles(column: pd.Series, of_rating: Ints, size: int) -> Ints:
    """A role that is not known is taken as targeted, which keeps it out of reliability."""
    if not len(column.cat.categories):
        return np.zeros(size, dtype=np.int8)
    named = (role_named(text) for text in column.cat.categories)
    roles = [Role.TARGETED if role is None else role for role in named]
    given = np.array([*roles, Role.UNSTATED], dtype=np.int8)[column.cat.codes]
    return _largest(given, of_rating, size, Role.UNSTATED)


def _reading_order(ratings: pd.DataFrame, record: Record) -> Ints:
    """For each rating, a time for its file that leaves room for the rows before, plus its row.

    A corrected score has no file of its own, and takes its place from the paper's other scores.
    """
    files, rows = ratings["file"].cat, ratings["row"].to_numpy()
    codes, names = files.codes.to_numpy(), files.categories
    lengths = dict(zip(names, _largest(rows, codes, len(names) + 1, 0).tolist(), strict=False))
    start = clock = micros(record.manifest.frozen_at)
    read: dict[str, int] = {}
    for entry in record.all("file"):
        if (name := entry.data["name"]) not in read:
            read[name] = max(clock, micros(entry.at))
            clock = read[name] + lengths.get(name, 0) + 1
    times: Ints = np.array([*(read.get(name, start) for name in names), start])[codes] + rows
    return times
