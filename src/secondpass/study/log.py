"""log.jsonl: everything that happened after freezing, as a hash chain of entries.

The first entry is chained to the manifest's digest. The log is written before the database, which
can always be made again from it.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from secondpass.errors import InputError
from secondpass.protocol.manifest import digest_of

Kind = Literal[
    "input",  # the `input` section changed
    "file",  # a ratings file was read
    "items",  # a window's items.csv changed
    "key",  # a window's key.csv changed
    "queue",  # a window's work was handed out
    "interim",  # figures were first shown
    "close",  # collection was ended by hand
    "first_read",  # the first analysis after collection ended
    "resumed",  # an amendment left collection unfinished again
    "amend",  # a change with a reason; `action` says which
    "rewrite",  # new anchors were registered
    "look",  # a rewrite was tested, or its round was closed
]

_RESTORE = "Restore the original; changes are made with `secondpass amend`."


@dataclass(frozen=True)
class Entry:
    """One line of the log. `number` counts from 1, and `previous` is the digest before it."""

    number: int
    at: datetime
    kind: Kind
    data: Mapping[str, Any]
    previous: str

    def _body(self) -> dict[str, Any]:
        return {**vars(self), "at": self.at.isoformat()}

    @property
    def digest(self) -> str:
        return digest_of(self._body())

    @property
    def line(self) -> str:
        return json.dumps({**self._body(), "digest": self.digest}, ensure_ascii=False)


def log_text(entries: Sequence[Entry]) -> str:
    return "".join(entry.line + "\n" for entry in entries)


def parse_log(content: bytes, start: str, name: str = "log.jsonl") -> tuple[Entry, ...]:
    """The entries, provided that the chain from the digest `start` is unbroken."""
    entries: list[Entry] = []
    for number, line in enumerate(filter(None, content.splitlines()), start=1):
        try:
            fields = json.loads(line)
            digest = fields.pop("digest")
            entry = Entry(**{**fields, "at": datetime.fromisoformat(fields["at"])})
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise InputError(f"{name} line {number} is damaged. {_RESTORE}") from None
        if entry.digest != digest:
            raise InputError(f"{name} line {number} ({entry.kind}) was altered. {_RESTORE}")
        if entry.previous != start:
            before = f"line {number - 1}" if entries else "manifest.json"
            raise InputError(f"{name} line {number} does not follow from {before}. {_RESTORE}")
        entries.append(entry)
        start = digest
    return tuple(entries)
