"""What `monitor`, `queue` and `finals` return, and the stop rule's part of `plan`.

Field names are the keys of the JSON. Other packages import this module for a type or two, so it
loads neither pandas nor the protocol.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from secondpass.result import UNLISTED, Result

if TYPE_CHECKING:
    import pandas as pd

    from secondpass.machines.results import MachineResult
    from secondpass.protocol.window import WindowRules
    from secondpass.stats.estimate import Estimate
    from secondpass.window.criteria import Criterion

MAX_LISTED = 100
"""Lists that grow with the window are cut to this length, and have a total beside them."""

ScorerStatus = Literal["unqualified", "active", "watch", "stopped"]
Source = Literal["check", "double"]
"""What a scorer is compared with: the key on check papers, or a partner on double scores."""
Period = Literal["day", "to_date"]
CellFault = Literal["low", "lenient", "severe"]
Cause = Literal["drift", "fatigue", "contrast"]
Measure = Literal["leniency", "error", "agreement"]


@dataclass(frozen=True, kw_only=True)
class Monitor(Result):
    """What `monitor` returns. Scorers and cells come most urgent first.

    `day` is None where no score has a date. `out_of_line` and `set_aside` hold the first 100,
    with their totals beside them.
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
    review: tuple[MissedCheck, ...]
    set_aside: tuple[SetAside, ...]
    set_aside_total: int
    trends: tuple[Trend, ...]
    pointers: Pointers
    machines: tuple[MachineTrack, ...]
    notes: tuple[str, ...]
    rules: WindowRules
    criteria: tuple[Criterion, ...] = field(metadata=UNLISTED)

    @property
    def lacks_figures(self) -> bool:
        """Whether no check paper or double score has come in at all, or on a required criterion."""
        compared = {cell.category for scorer in self.scorers for cell in scorer.cells}
        required = {criterion.name for criterion in self.criteria if not criterion.optional}
        return not (compared and compared >= required)

    @property
    def falls_short(self) -> bool:
        stopped = any(scorer.status == "stopped" for scorer in self.scorers)
        return stopped or self.lacks_figures or any(track.falls_short for track in self.machines)


@dataclass(frozen=True, kw_only=True)
class ScorerSummary:
    """`checks_at_stop` counts the check papers seen when first stopped.

    `scored` and `scored_on_day` count live responses, and `set_aside` those of them that were
    scored while unqualified or stopped. `history` holds the last 100 of `changes`.
    """

    rater: str
    status: ScorerStatus
    reason: str
    checks: int
    checks_at_stop: int | None
    scored: int
    scored_on_day: int
    set_aside: int
    out_of_line: int
    cells: tuple[Cell, ...]
    attempts: tuple[Attempt, ...]
    history: tuple[StatusChange, ...]
    changes: int


@dataclass(frozen=True, kw_only=True)
class Cell:
    """One scorer on one criterion. `n` counts papers, and `leniency` is in the scale's units.

    `agreement` is the share of matches, which is held against `target`. It equals `exact` except
    on a long scale, where a near score matches too. `others` is that share among the other
    scorers. `faults` says in what way the cell is out of line, and `z` is the strongest of its
    test statistics. After a requalification the figures still hold every paper, but only the
    papers since then can put a cell out of line.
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
    faults: tuple[CellFault, ...]
    z: float


@dataclass(frozen=True, kw_only=True)
class Event:
    """`at` is None without a dated paper. With `date_only`, its time of day is a stand-in."""

    at: datetime | None
    date_only: bool = False


@dataclass(frozen=True, kw_only=True)
class Attempt(Event):
    """One attempt at a qualifying set, of which `papers` out of `of` have been scored.

    `agreement` is the share matched on each criterion, and `short` names those under target.
    `repeat` says that the scorer had seen some of the papers before.
    """

    rater: str
    number: int
    set: str
    papers: int
    of: int
    agreement: Mapping[str, float]
    short: tuple[str, ...]
    outcome: Literal["passed", "failed", "unfinished"]
    repeat: bool


@dataclass(frozen=True, kw_only=True)
class StatusChange(Event):
    status: ScorerStatus
    reason: str


@dataclass(frozen=True, kw_only=True)
class Stop(Event):
    """A scorer's `number`th stop. `id` stays the same when a late file moves the stop's time.

    `checks` counts the check papers seen up to the stop. Of the last `of` of them, the scorer
    missed `missed`.
    """

    id: str
    rater: str
    number: int
    category: str
    checks: int
    missed: int
    of: int
    reason: str
    requalified: bool


@dataclass(frozen=True, kw_only=True)
class MissedCheck(Event):
    """A check paper that the scorer missed on the way to a stop."""

    rater: str
    stop: int
    item: str
    category: str
    given: str
    agreed: str


@dataclass(frozen=True, kw_only=True)
class SetAside(Event):
    """A score that does not count, because its scorer was unqualified or stopped at the time."""

    item: str
    rater: str
    status: ScorerStatus
    rescored: bool


@dataclass(frozen=True, kw_only=True)
class Trend:
    """`rater` is None for all scorers together, where `n` counts each side of a pair."""

    rater: str | None
    category: str
    source: Source
    points: tuple[TrendPoint, ...]


@dataclass(frozen=True, kw_only=True)
class TrendPoint:
    """One day of a trend. `leniency` is given for a single scorer on an ordered scale."""

    day: date
    n: int
    agreement: Estimate
    leniency: float | None


@dataclass(frozen=True, kw_only=True)
class Pointers:
    """`examined` counts the scorers looked at for each cause, and `notes` say who was not."""

    found: tuple[Pointer, ...]
    examined: dict[Cause, int]
    notes: tuple[str, ...]

    def of(self, rater: str) -> tuple[Pointer, ...]:
        return tuple(pointer for pointer in self.found if pointer.rater == rater)


@dataclass(frozen=True, kw_only=True)
class Pointer:
    """A likely cause of disagreement. `effect` rests on `n` papers.

    For a scorer, `effect` is a change in points, and `category` is None if it shows across all
    the criteria. For the rubric, `rater` is None and `effect` is the share of scores that match.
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
class MachineTrack:
    """`days` leaves out the responses whose human scores carry no date; `to_date` has them all."""

    to_date: MachineResult
    days: tuple[MachineDay, ...]

    @property
    def falls_short(self) -> bool:
        return self.to_date.falls_short


@dataclass(frozen=True, kw_only=True)
class MachineDay:
    """`difference` is the machine-human kappa minus the human-human kappa.

    `slipped` says that it is clearly past its gate. `bias` is the machine's mean minus people's.
    """

    day: date
    n: int
    machine_kappa: Estimate
    human_kappa: Estimate
    difference: Estimate
    bias: float | None
    failure_rate: float | None
    slipped: bool


@dataclass(frozen=True, kw_only=True)
class Queued(Result):
    """What `queue` returns. `waiting` counts the scores that are needed and went to nobody."""

    name: str
    handed_out: int
    waiting: int
    lists: tuple[WorkList, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class WorkList:
    """What a scorer has just been handed, by purpose. `open` counts what they held before."""

    rater: str
    status: ScorerStatus
    file: str | None = None
    papers: int
    purposes: Mapping[str, int]
    open: int


@dataclass(frozen=True, kw_only=True)
class Finals(Result):
    """What `finals` returns. `how` counts the scores, one for each response and criterion.

    `open` holds the first 100. `scores` is the whole export, which `to_frame` also returns.
    """

    name: str
    digest: str
    rule: str
    path: Path | None = None
    responses: int
    settled: int
    how: Mapping[str, int]
    open: tuple[OpenResponse, ...]
    open_total: int
    scores: pd.DataFrame = field(metadata=UNLISTED, repr=False, compare=False)

    def to_frame(self, table: str | None = None) -> pd.DataFrame:
        return self.scores if table is None else super().to_frame(table)


@dataclass(frozen=True, kw_only=True)
class OpenResponse:
    """A response that has no final score yet in `categories`."""

    item: str
    waiting_for: str
    categories: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class StopCurve:
    """The stop rule's operating characteristic, for `plan`. Rates are the first criterion's."""

    rule: str
    target: float
    same_targets: bool
    planned_checks: int
    qualifying_papers: int
    points: tuple[StopChances, ...]
    limits: tuple[CusumLimit, ...]
    summary: str


@dataclass(frozen=True, kw_only=True)
class StopChances:
    """The prospects of a scorer whose true share of matches is `agreement` on every criterion.

    The `one_` fields are for the first criterion alone. A median is None where fewer than half
    are stopped within the planned check papers.
    """

    agreement: float
    qualifies: float
    stopped: float
    median_checks: int | None
    one_stopped: float
    one_median_checks: int | None


@dataclass(frozen=True, kw_only=True)
class CusumLimit:
    """A criterion's rule: `up` points for a miss, `down` off for a match, a stop at `limit`."""

    category: str
    target: float
    up: int
    down: int
    limit: int
