"""What can happen to a scorer: attempts to qualify, stops, and changes of status."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Status = Literal["unqualified", "active", "watch", "stopped"]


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
