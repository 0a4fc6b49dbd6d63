"""What `monitor`, `queue` and `finals` answer with. The fields are the JSON keys."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Literal

import pandas as pd

from secondpass.machines.results import MachineResult
from secondpass.protocol.window import WindowRules
from secondpass.result import UNLISTED, Result
from secondpass.stats.estimate import Estimate
from secondpass.window.criteria import Criterion

Status = Literal["unqualified", "active", "watch", "stopped"]
Period = Literal["day", "to_date"]
Fault = Literal["low", "lenient", "severe"]
Cause = Literal["drift", "fatigue", "contrast"]
Measure = Literal["leniency", "error", "agreement"]
Source = Literal["check", "double"]


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """One go at a qualifying set. `agreement` is the share matched on each criterion.

    `short` names the criteria under target. `repeat` says that the scorer had seen the set before.
    """

    rater: str
    number: int
    set: str
    papers: int
    of: int
    at: datetime | None
    agreement: Mapping[str, float]
    short: tuple[str, ...]
    outcome: Literal["passed", "failed", "unfinished"]
    repeat: bool


@dataclass(frozen=True, kw_only=True)
class Stop:
    """A scorer's `number`th stop. `id` stays the same when a late file moves the stop's time.

    `checks` counts the check papers seen up to it. The evidence is `missed` of the last `of`.
    """

    id: str
    rater: str
    number: int
    category: str
    at: datetime | None
    checks: int
    missed: int
    of: int
    reason: str
    requalified: bool


@dataclass(frozen=True, kw_only=True)
class Review:
    """A check paper that the scorer missed on the way to a stop."""

    rater: str
    stop: int
    item: str
    category: str
    given: str
    agreed: str
    at: datetime | None


@dataclass(frozen=True, kw_only=True)
class Change:
    at: datetime | None
    status: Status
    reason: str


@dataclass(frozen=True, kw_only=True)
class Cell:
    """One scorer on one criterion. `n` counts papers, and `leniency` is in the scale's units.

    `agreement` is the share held against `target`: exact agreement, but on a long scale.
    `others` is the same share among the other scorers. `z` is the strength of the evidence that
    the cell is out of line, and `faults` says how it is. After a requalification the figures
    still hold every paper, but only those since then can put a cell out of line.
    """

    rater: str
    category: str
    source: Source
    period: Period
    n: int
    exact: float
    adjacent: float | None
    weighted_kappa: float | None
    leniency: float | None
    agreement: Estimate
    target: float
    others: float | None
    thin: bool
    out_of_line: bool
    faults: tuple[Fault, ...]
    z: float


@dataclass(frozen=True, kw_only=True)
class Point:
    day: date
    n: int
    agreement: Estimate
    leniency: float | None


@dataclass(frozen=True, kw_only=True)
class Trend:
    """`rater` is None for all scorers together, where `n` counts each side of a pair."""

    rater: str | None
    category: str
    source: Source
    points: tuple[Point, ...]


@dataclass(frozen=True, kw_only=True)
class MachineDay:
    """`bias` is the machine's mean less people's. `slipped`: the difference is past its gate."""

    day: date
    n: int
    machine_kappa: Estimate
    human_kappa: Estimate
    difference: Estimate
    bias: float | None
    failure_rate: float | None
    slipped: bool


@dataclass(frozen=True, kw_only=True)
class MachineTrack:
    """`days` leaves out the responses whose human scores carry no date; `to_date` has them all."""

    to_date: MachineResult
    days: tuple[MachineDay, ...]

    @property
    def falls_short(self) -> bool:
        return self.to_date.falls_short


@dataclass(frozen=True, kw_only=True)
class Pointer:
    """`rater` is None where the cause is the rubric; `category` where it shows across them all.

    `effect` rests on `n` papers. It is a change in points, or for the rubric a share that agree.
    """

    kind: Cause | Literal["rubric"]
    rater: str | None
    category: str | None
    measure: Measure
    effect: Estimate
    n: int
    finding: str
    fix: str


@dataclass(frozen=True, kw_only=True)
class Pointers:
    """`examined` counts the scorers looked at for each cause, and `notes` say who was not."""

    found: tuple[Pointer, ...]
    examined: dict[Cause, int]
    notes: tuple[str, ...]

    def of(self, rater: str) -> tuple[Pointer, ...]:
        return tuple(each for each in self.found if each.rater == rater)


@dataclass(frozen=True, kw_only=True)
class ScorerSummary:
    """`checks_at_stop` counts the check papers seen when first stopped.

    `scored` and `scored_on_day` count live responses, and `set_aside` those of them that were
    scored while unqualified or stopped. `history` holds the last 100 of `changes`.
    """

    rater: str
    status: Status
    reason: str
    checks: int
    checks_at_stop: int | None
    scored: int
    scored_on_day: int
    set_aside: int
    out_of_line: int
    cells: tuple[Cell, ...]
    attempts: tuple[Attempt, ...]
    history: tuple[Change, ...]
    changes: int


@dataclass(frozen=True, kw_only=True)
class SetAside:
    item: str
    rater: str
    status: Status
    at: datetime | None
    rescored: bool


@dataclass(frozen=True, kw_only=True)
class Monitor(Result):
    """`day` is None where no score has a date. Scorers and cells come most urgent first.

    `out_of_line` and `set_aside` hold the first 100, with their totals beside them.
    """

    name: str
    description: str | None
    digest: str
    day: date | None
    timezone: str
    responses: int
    double_scored: int
    awaiting_adjudication: int
    awaiting_rescore: int
    scorers: tuple[ScorerSummary, ...]
    out_of_line: tuple[Cell, ...]
    out_of_line_total: int
    stops: tuple[Stop, ...]
    review: tuple[Review, ...]
    set_aside: tuple[SetAside, ...]
    set_aside_total: int
    trends: tuple[Trend, ...]
    pointers: Pointers
    machines: tuple[MachineTrack, ...]
    notes: tuple[str, ...]
    rules: WindowRules
    criteria: tuple[Criterion, ...] = field(metadata=UNLISTED)

    @property
    def falls_short(self) -> bool:
        stopped = any(scorer.status == "stopped" for scorer in self.scorers)
        return stopped or any(track.falls_short for track in self.machines)


@dataclass(frozen=True, kw_only=True)
class WorkList:
    """What a scorer was handed just now, by purpose, and how many papers they had `open` before."""

    rater: str
    status: Status
    file: str | None = None
    papers: int
    purposes: Mapping[str, int]
    open: int


@dataclass(frozen=True, kw_only=True)
class Queued(Result):
    """`waiting` counts the scores that are needed and went to nobody."""

    name: str
    handed_out: int
    waiting: int
    lists: tuple[WorkList, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Open:
    item: str
    waiting_for: str
    categories: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Finals(Result):
    """`how` counts scores, one for each response and criterion. `open` holds the first 100.

    `scores` is the whole export, which `to_frame` also returns.
    """

    name: str
    digest: str
    rule: str
    path: Path | None = None
    responses: int
    settled: int
    how: Mapping[str, int]
    open: tuple[Open, ...]
    open_total: int
    scores: pd.DataFrame = field(metadata=UNLISTED, repr=False, compare=False)

    def to_frame(self, table: str | None = None) -> pd.DataFrame:
        return self.scores if table is None else super().to_frame(table)


@dataclass(frozen=True, kw_only=True)
class StopChances:
    """A scorer who truly matches at `agreement`, on every criterion or, under `one_`, on one.

    A median is None where fewer than half are stopped within the planned check papers.
    """

    agreement: float
    qualifies: float
    stopped: float
    median_checks: int | None
    one_stopped: float
    one_median_checks: int | None


@dataclass(frozen=True, kw_only=True)
class Limit:
    """A criterion's rule: `up` points for a miss, `down` off for a match, a stop at `limit`."""

    category: str
    target: float
    up: int
    down: int
    limit: int


@dataclass(frozen=True, kw_only=True)
class StopCurve:
    """Exact chances, taking criteria as independent. Rates are those of the first criterion."""

    rule: str
    target: float
    same_targets: bool
    planned_checks: int
    qualifying_papers: int
    points: tuple[StopChances, ...]
    limits: tuple[Limit, ...]
    summary: str
