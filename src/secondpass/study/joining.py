"""Making one log out of copies that have each gone on by themselves.

One history stays as it is, and the entries that only the other has are chained on after it. Which
one stays follows from the entries alone, so two people who join the same copies get the same log.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from secondpass.protocol.manifest import Manifest
from secondpass.study.log import Entry, log_text
from secondpass.study.record import Record

History = tuple[Entry, ...]

# These mean the same wherever they stand in the log. Any other entry, such as a rewrite's draw or
# a first read, follows from all that came before it, and cannot be moved.
_MOVABLE_KINDS = ("file", "input", "interim", "migration", "join")
_MOVABLE_ACTIONS = ("drop", "withdraw", "cut_short", "correct", "exclude")


def join_histories(
    manifest: Manifest, entries: Iterable[Entry], archive: Callable[[bytes], str]
) -> Record:
    """One record with all of `entries`. `archive` keeps the log that gives way, for its digest."""
    record, *others = (Record(manifest, chain) for chain in _chains(entries, manifest.digest))
    for other in others:
        if other.accounted_for >= record.accounted_for:
            record = other
        elif not record.accounted_for >= other.accounted_for:
            first, second = sorted((record, other), key=_precedence(record, other))
            record = _append(first, second, archive(log_text(second.entries).encode()))
    return record


def _chains(entries: Iterable[Entry], start: str) -> list[History]:
    """Each history that leads from the manifest to an entry that nothing follows."""
    by_digest = {entry.digest: entry for entry in entries}
    chains = []
    for digest in sorted(by_digest.keys() - {entry.previous for entry in by_digest.values()}):
        chain = [by_digest[digest]]
        while chain[-1].previous in by_digest:
            chain.append(by_digest[chain[-1].previous])
        if chain[-1].previous == start:
            chains.append(tuple(reversed(chain)))
    return chains or [()]


def _precedence(*records: Record) -> Callable[[Record], tuple[Any, ...]]:
    """The history with more entries that cannot move goes first, and else the earlier one."""
    shared = frozenset.intersection(*(record.accounted_for for record in records))

    def rank(record: Record) -> tuple[Any, ...]:
        own = [entry for entry in record.entries if entry.digest not in shared]
        return -sum(not _is_movable(entry) for entry in own), [e.at for e in own[:1]], record.head

    return rank


def _is_movable(entry: Entry) -> bool:
    if entry.kind == "amend":
        return entry.data["action"] in _MOVABLE_ACTIONS
    return entry.kind in _MOVABLE_KINDS


def _append(first: Record, second: Record, archived: str) -> Record:
    entries, left_out = list(first.entries), []
    # Both copies may have read the same file or dropped the same item.
    numbers_by_subject = {_subject(entry): entry.number for entry in first.entries}
    numbers: dict[int, int] = {}
    for entry in second.entries:
        if entry.number <= len(first.entries) and first.entries[entry.number - 1] == entry:
            numbers[entry.number] = entry.number
        elif _subject(entry) in numbers_by_subject:
            numbers[entry.number] = numbers_by_subject[_subject(entry)]
        elif entry.digest in first.accounted_for:
            continue
        elif _is_movable(entry):
            numbers[entry.number] = len(entries) + 1
            data = _renumbered(entry.data, numbers)
            entries.append(
                replace(entry, number=len(entries) + 1, data=data, previous=entries[-1].digest)
            )
        else:
            action = entry.data.get("action", "")
            left_out.append(f"{entry.kind} {action}".strip() + f" of {entry.at:%Y-%m-%d %H:%M} UTC")
    data = {
        "name": "a joined log",
        "sha256": archived,
        "digests": sorted(second.accounted_for - first.accounted_for),
        "left_out": left_out,
    }
    at = max(entry.at for entry in (*first.entries, *second.entries))
    entries.append(Entry(len(entries) + 1, at, "join", data, entries[-1].digest))
    return Record(first.manifest, tuple(entries))


def _subject(entry: Entry) -> tuple[Any, ...]:
    """What makes two entries of different copies one and the same act."""
    if entry.kind == "file":
        return entry.kind, entry.data["name"], entry.data["sha256"]
    if entry.kind in ("items", "key"):
        return entry.kind, entry.data["sha256"]
    if entry.data.get("action") == "drop":
        return "drop", entry.data["item"]
    return (entry.digest,)


def _renumbered(data: Mapping[str, Any], numbers: Mapping[int, int]) -> dict[str, Any]:
    """An entry's data, with the new numbers of the entries that it points at."""

    def moved(old: Sequence[int]) -> list[int]:
        return [numbers.get(number, 0) for number in old]

    data = dict(data)
    if "entries" in data:
        data["entries"] = moved(data["entries"])
    if "reading" in data:
        data["reading"] = numbers.get(data["reading"], 0)
    for name in data.keys() & {"tables", "corrections"}:
        data[name] = {
            str(numbers[int(number)]): [*moved(value[:1]), value[1]]
            if name == "corrections"
            else value
            for number, value in data[name].items()
            if int(number) in numbers
        }
    return data
