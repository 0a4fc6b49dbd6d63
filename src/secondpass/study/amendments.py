"""Changes on the record, and the verdicts that they replaced."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from secondpass.errors import counted, some_of
from secondpass.protocol.model import differences
from secondpass.study.log import Entry
from secondpass.study.record import Record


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
class RecordedVerdict:
    verdict: str
    value: float | None = None
    target: float | None = None


@dataclass(frozen=True)
class VerdictHistory:
    """One verdict through the study. `as_frozen` is today's scores under the frozen protocol.

    `interim` is how it stood before the first amendment that followed interim results.
    """

    subject: str
    interim: RecordedVerdict | None
    first_read: RecordedVerdict | None
    as_frozen: RecordedVerdict | None
    now: RecordedVerdict | None

    @property
    def replaced(self) -> RecordedVerdict | None:
        """An earlier verdict that differs from today's."""
        earlier = (self.first_read, self.as_frozen, self.interim)
        now = self.now and self.now.verdict
        return next((each for each in earlier if each and each.verdict != now), None)


def list_amendments(record: Record) -> tuple[Amendment, ...]:
    """`amend` entries, and a window's edits of its items or key that needed a reason."""
    amending = (e for e in record.entries if e.kind in ("amend", "items", "key"))
    found = [_amendment(record, entry) for entry in amending if "reason" in entry.data]
    return tuple(sorted([*found, *_renamings(record)], key=lambda each: each.entry))


def _renamings(record: Record) -> Iterator[Amendment]:
    """Aliases need no amendment, but they do rename what is stored, so readers are told."""
    aliases: Mapping[str, str] = {}
    for entry in record.all("input"):
        old, aliases = aliases, entry.data.get("aliases", {})
        if old != aliases and record.until(entry.number).all("file"):
            changes = [
                f"{name} is read as {new or name}" for name, _, new in differences(old, aliases)
            ]
            data = {"action": "aliases", "changes": changes, "reason": "input.aliases was edited"}
            yield _amendment(record, replace(entry, data=data))


def _amendment(record: Record, entry: Entry) -> Amendment:
    before = {each.kind for each in record.entries[: entry.number - 1]}
    # A window's lead sees figures from the first day on.
    interim = "interim" in before or (not record.protocol.design.blind and "file" in before)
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
            return f"Withdrew {data['name']}, with {counted(data['scores'], 'score')}"
        case "correct":
            return "Corrected the score of {item}, {category}, pass {pass}, by {rater}".format(
                **data
            )
        case "reopen":
            return "Reopened collection"
    return "; ".join(data["changes"])


def verdict_histories(
    record: Record,
    as_frozen: Mapping[str, RecordedVerdict] | None,
    now: Mapping[str, RecordedVerdict],
) -> tuple[VerdictHistory, ...]:
    """Empty while the verdicts are still the registered ones."""
    early = next((entry for entry in record.all("amend") if "verdicts" in entry.data), None)
    interim, first = _recorded(early), _recorded(record.earliest_read)
    moved = any(not _same(verdict, now.get(subject)) for subject, verdict in first.items())
    if as_frozen is None and not moved and not interim:
        return ()
    stages = interim, first, now if as_frozen is None else as_frozen, now
    return tuple(
        VerdictHistory(subject, *(stage.get(subject) for stage in stages))
        for subject in {**now, **stages[2], **first, **interim}
    )


def _recorded(entry: Entry | None) -> dict[str, RecordedVerdict]:
    recorded = entry.data["verdicts"] if entry else {}
    return {subject: RecordedVerdict(**verdict) for subject, verdict in recorded.items()}


def _same(one: RecordedVerdict, other: RecordedVerdict | None) -> bool:
    if other is None or (one.verdict, one.target) != (other.verdict, other.target):
        return False
    return abs((one.value or 0) - (other.value or 0)) < 1e-9
