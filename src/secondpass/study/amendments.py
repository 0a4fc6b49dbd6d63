"""The amendments on the record as a report lists them, and the verdicts that they replaced."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from secondpass.errors import counted, some_of
from secondpass.study.changes import differences
from secondpass.study.log import Entry
from secondpass.study.record import Record

SCORER_SUBJECT = "scorer "
"""What precedes a scorer's name in the subject of a verdict."""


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
    """A verdict as the log keeps it, with the figure and the target that decided it."""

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
        current = self.now.verdict if self.now else None
        return next((old for old in earlier if old and old.verdict != current), None)


def list_amendments(record: Record) -> tuple[Amendment, ...]:
    """`amend` entries, a window's edits that needed a reason, changes of alias, and joins."""
    amendments = [
        _amendment(record, entry)
        for entry in record.entries
        if entry.kind in ("amend", "items", "key") and "reason" in entry.data
    ]
    amendments += [*_alias_changes(record), *_joins(record)]
    return tuple(sorted(amendments, key=lambda amendment: amendment.entry))


def _alias_changes(record: Record) -> Iterator[Amendment]:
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


def _joins(record: Record) -> Iterator[Amendment]:
    """What a join left out may have been a look at the results, so readers are told."""
    for entry in record.all("join"):
        changes = [
            "Joined another copy's log",
            *(f"left out its {act}" for act in entry.data["left_out"]),
        ]
        data = {"action": "join", "changes": changes, "reason": "Two copies had both gone on"}
        yield _amendment(record, replace(entry, data=data))


def _amendment(record: Record, entry: Entry) -> Amendment:
    earlier_kinds = {earlier.kind for earlier in record.entries[: entry.number - 1]}
    has_scores, after_first_read = "file" in earlier_kinds, "first_read" in earlier_kinds
    # Where the design is not blind, figures can be seen as soon as there are scores.
    after_interim = "interim" in earlier_kinds or (has_scores and not record.protocol.design.blind)
    if "look" in earlier_kinds:
        when = "after a rewrite was tested"
    elif after_first_read:
        when = "after the first read"
    elif after_interim:
        when = "after interim results"
    elif has_scores:
        when = "after scores arrived, before any result"
    else:
        when = "before any score"
    return Amendment(
        entry=entry.number,
        at=entry.at,
        action=entry.data.get("action", entry.kind),
        change=_describe_change(entry.data),
        reason=entry.data["reason"],
        when=when,
        after_results=after_interim or after_first_read,
    )


def _describe_change(data: Mapping[str, Any]) -> str:
    match data.get("action"):
        case None:  # an `items` or `key` entry
            return f"Edited {data['name']} at {some_of(path for path, *_ in data['changes'])}"
        case "exclude":
            return f"Left out of the headline: {', '.join(data['categories'])}"
        case "drop":
            return f"Dropped item {data['item']}"
        case "withdraw":
            return f"Withdrew {data['name']}, with {counted(data['scores'], 'score')}"
        case "correct":
            rating = "{item}, {category}, pass {pass}, by {rater}".format_map(data)
            return f"Corrected the score of {rating}"
        case "cut_short":
            return f"Left out row {data['row']} of an earlier, partial copy of {data['name']}"
        case "reopen":
            return "Reopened collection"
    return "; ".join(data["changes"])


def verdict_histories(
    record: Record,
    as_frozen: Mapping[str, RecordedVerdict] | None,
    now: Mapping[str, RecordedVerdict],
) -> tuple[VerdictHistory, ...]:
    """Each subject's verdict at every stage; empty while the verdicts are the registered ones.

    `as_frozen` is None where the protocol was never amended.
    """
    amended_early = next((entry for entry in record.all("amend") if "verdicts" in entry.data), None)
    interim, first = _logged_verdicts(amended_early), _logged_verdicts(record.earliest_read)
    moved = any(not _same_verdict(verdict, now.get(subject)) for subject, verdict in first.items())
    if as_frozen is None and not moved and not interim:
        return ()
    frozen = now if as_frozen is None else as_frozen
    return tuple(
        VerdictHistory(subject, *(stage.get(subject) for stage in (interim, first, frozen, now)))
        for subject in {**now, **frozen, **first, **interim}
    )


def _logged_verdicts(entry: Entry | None) -> dict[str, RecordedVerdict]:
    recorded = entry.data["verdicts"] if entry else {}
    return {subject: RecordedVerdict(**verdict) for subject, verdict in recorded.items()}


def _same_verdict(old: RecordedVerdict, new: RecordedVerdict | None) -> bool:
    if new is None or (old.verdict, old.target) != (new.verdict, new.target):
        return False
    return abs((old.value or 0) - (new.value or 0)) < 1e-9
