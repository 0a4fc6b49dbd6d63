"""Decoding text, and writing files atomically."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from secondpass.errors import InputError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_OPENING_BYTES = 1024


class Export(NamedTuple):
    """A kind of file that a command writes where the user says, and a pattern for how it opens."""

    name: str
    opening: bytes


PAGE = Export(
    "a page",
    rb"(?s)<!doctype html>.*default-src 'none'; style-src 'unsafe-inline'; img-src data:\">",
)


def decode(data: bytes, name: str) -> str:
    """The text of a file saved as UTF-8, UTF-16 or Windows-1252, without its byte-order mark."""
    return str(_detect_encoding(data, name))


def as_utf8(data: bytes, name: str) -> bytes:
    """As `decode`, but encoded as UTF-8. Data that is UTF-8 already is not copied."""
    text = _detect_encoding(data, name)
    return data if text.encoding == "utf_8" and not text.bom else str(text).encode()


def _detect_encoding(data: bytes, name: str) -> "CharsetMatch":
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if best is None:
        raise InputError(f"{name} is not text that can be read. Save it as UTF-8 and try again.")
    return best


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write, which is then synced to disk and renamed to `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.unlink(missing_ok=True)
    try:
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write(path: Path, content: str | bytes) -> None:
    """Replace `path` atomically, or leave it untouched if it already holds `content`."""
    data = content.encode() if isinstance(content, str) else content
    if not has_content(path, data):
        with replacing(path) as draft:
            draft.write_bytes(data)


def file_name(text: str) -> str:
    """A user's text as a file name: safe everywhere, and distinct even where case is ignored."""
    plain = re.sub(r"[^a-z0-9_-]+", "-", text.lower()).strip("-")[:60]
    return plain if plain == text else f"{plain}-{sha256(text.encode())[:6]}".lstrip("-")


def has_content(path: Path, content: str | bytes) -> bool:
    """Whether `path` is a file with exactly this content."""
    data = content.encode() if isinstance(content, str) else content
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def check_destination(path: Path, export: Export) -> None:
    """Refuse to replace anything but an empty file or an earlier export of the same kind."""
    if path.is_file():
        with path.open("rb") as existing:
            opening = existing.read(_OPENING_BYTES)
        if not opening or re.match(export.opening, opening):
            return
    if path.exists():
        raise InputError(
            f"That would replace {path}, which is not {export.name} that secondpass wrote. Give "
            "another name, or delete it first."
        )
