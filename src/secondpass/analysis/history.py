"""Changes on the record, and the verdicts that they replaced."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from secondpass.errors import some_of
from secondpass.protocol.log import Entry
from secondpass.protocol.record import Record
from secondpass.result import Result


@dataclass(frozen=True)
class Amendment:
    """`change` names what was changed and never a score, so that it may be shown at any time."""

    entry: int
    at: datetime
    action: str
    change: str
    reason: str
    when: str
    after_results: bool


@dataclass(frozen=True)
class Amended(Result):
    study: str
    amendments: tuple[Amendment, ...]


@dataclass(frozen=True)
class Verdict:
    verdict: str
    value: float | None = None
    target: float | None = None


@dataclass(frozen=True)
class VerdictHistory:
    """One verdict at the first read, with today's scores under the frozen protocol, and now."""

    subject: str
    first_read: Verdict | None
    as_frozen: Verdict | None
    now: Verdict | None

    @property
    def changed(self) -> bool:
        verdicts = (self.first_read, self.as_frozen, self.now)
        return len({each.verdict for each in verdicts if each}) > 1


def amendments(record: Record) -> tuple[Amendment, ...]:
    """`amend` entries, and a window's edits of its items or key that needed a reason."""
    amending = (e for e in record.entries if e.kind in ("amend", "items", "key"))
    return tuple(_amendment(record, entry) for entry in amending if "reason" in entry.data)


def _amendment(record: Record, entry: Entry) -> Amendment:
    before = {each.kind for each in record.entries[: entry.number - 1]}
    # A window's lead sees figures from the first day on.
    interim = "interim" in before or (record.protocol.design == "window" and "file" in before)
    if "look" in before:
        when = "after a rewrite was tested"
    elif "first_read" in before:
        when = "after the first read"
    elif interim:
        when = "after interim results"
    else:
        when = "after scores arrived, before any result" if "file" in before else "before any score"
    seen = interim or "first_read" in before
    action, reason = entry.data.get("action", entry.kind), entry.data["reason"]
    return Amendment(entry.number, entry.at, action, _change(entry.data), reason, when, seen)


def _change(data: Mapping[str, Any]) -> str:
    match data.get("action"):
        case None:
            return f"Edited {data['name']} at {some_of(place for place, *_ in data['changes'])}"
        case "exclude":
            return f"Left out of the headline: {', '.join(data['categories'])}"
        case "drop":
            return f"Dropped item {data['item']}"
        case "withdraw":
            return f"Withdrew {data['name']}"
        case "correct":
            return "Corrected the score of {item}, {category}, pass {pass}, by {rater}".format(
                **data
            )
        case "reopen":
            return "Reopened collection"
    return "; ".join(data["changes"])


def verdict_histories(
    first_read: Entry | None, as_frozen: Mapping[str, Verdict] | None, now: Mapping[str, Verdict]
) -> tuple[VerdictHistory, ...]:
    """Empty while the verdicts are still the registered ones."""
    recorded = first_read.data["verdicts"] if first_read else {}
    first = {subject: Verdict(**verdict) for subject, verdict in recorded.items()}
    moved = any(not _same(verdict, now.get(subject)) for subject, verdict in first.items())
    if as_frozen is None and not moved:
        return ()
    frozen = as_frozen or now
    return tuple(
        VerdictHistory(subject, first.get(subject), frozen.get(subject), now.get(subject))
        for subject in {**now, **frozen, **first}
    )


def _same(one: Verdict, other: Verdict | None) -> bool:
    if other is None or (one.verdict, one.target) != (other.verdict, other.target):
        return False
    return abs((one.value or 0) - (other.value or 0)) < 1e-9
