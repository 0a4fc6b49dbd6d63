"""log.jsonl: everything that happened after freezing, as a hash chain of entries.

The first entry is chained to the manifest's digest. Entries are only ever appended, and the log is
written before the database, which can always be made again from it.
"""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from secondpass.errors import InputError
from secondpass.protocol.manifest import digest_of
from secondpass.study.entries import Kind

FORMAT = 2
"""The format of the entries that this release writes."""

_RESTORE = "Restore the original; changes are made with `secondpass amend`."
JOIN_ADVICE = "Run `secondpass join` on the study, which keeps the entries of both."


@dataclass(frozen=True)
class Entry:
    """One line of the log. `number` counts from 1, and `previous` is the digest before it."""

    number: int
    at: datetime
    kind: Kind
    data: Mapping[str, Any]
    previous: str
    format: int = FORMAT

    def _body(self) -> dict[str, Any]:
        body = {field.name: getattr(self, field.name) for field in fields(self)}
        if self.format == 1:
            del body["format"]  # lines of format 1 do not state it
        return body | {"at": self.at.isoformat()}

    @cached_property
    def digest(self) -> str:
        return digest_of(self._body())

    @property
    def line(self) -> str:
        return json.dumps({**self._body(), "digest": self.digest}, ensure_ascii=False)


def log_text(entries: Sequence[Entry]) -> str:
    return "".join(entry.line + "\n" for entry in entries)


def parse_entry(line: bytes | str, place: str) -> Entry:
    """One line, provided that it matches its digest. `place` names it in an error."""
    try:
        written: dict[str, Any] = {"format": 1, **json.loads(line)}
        newer = written["format"] > FORMAT
        if not newer:
            digest = written.pop("digest")
            written["at"] = datetime.fromisoformat(written["at"])
            entry = Entry(**written)
    except (ValueError, TypeError, KeyError, RecursionError):
        raise InputError(f"{place} is damaged. {_RESTORE}") from None
    if newer:
        raise InputError(f"{place} comes from a newer secondpass. Upgrade to open this study.")
    if entry.digest != digest:
        raise InputError(f"{place} ({entry.kind}) was altered. {_RESTORE}")
    return entry


def parse_log(content: bytes, start: str, name: str = "log.jsonl") -> tuple[Entry, ...]:
    """The entries, provided that the chain from the digest `start` is unbroken.

    A torn last line is passed over. It was never a whole entry, so no command acted on it.
    """
    entries: list[Entry] = []
    digests = {start}
    lines = content[: whole_length(content)].splitlines()
    for number, line in enumerate(filter(None, lines), start=1):
        if line.startswith(b"<<<<<<<"):
            raise InputError(f"{name} line {number} begins a merge conflict. {JOIN_ADVICE}")
        entry = parse_entry(line, f"{name} line {number}")
        if entry.previous != (entries[-1].digest if entries else start):
            if entry.previous in digests:
                raise InputError(f"{name} holds two histories from line {number}. {JOIN_ADVICE}")
            before = f"line {number - 1}" if entries else "manifest.json"
            raise InputError(f"{name} line {number} does not follow from {before}. {_RESTORE}")
        entries.append(entry)
        digests.add(entry.digest)
    return tuple(entries)


def whole_length(content: bytes) -> int:
    """The length of a log without its last line, if a crash or a full disk has torn that."""
    last_line_start = content.rstrip().rfind(b"\n") + 1
    try:
        json.loads(content[last_line_start:])
    except (ValueError, RecursionError):
        return last_line_start
    return len(content)


def append_entries(path: Path, entries: Sequence[Entry]) -> None:
    """Add entries after the last whole line, and return once they are on disk."""
    with path.open("a+b") as log:
        log.seek(0)
        content = log.read()
        content = content[: whole_length(content)]
        log.truncate(len(content))
        if content and not content.endswith(b"\n"):
            log.write(b"\n")
        log.write(log_text(entries).encode())
        log.flush()
        os.fsync(log.fileno())
