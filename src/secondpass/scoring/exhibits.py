"""What a scoring page may show of an item, and what would give the item away."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal
from urllib.parse import unquote

from secondpass.errors import InputError, did_you_mean

Kind = Literal["video", "image", "audio", "text", "link"]
Row = Mapping[str, str]

MEDIA_TYPES = {
    **dict.fromkeys((".mp4", ".m4v", ".mov"), "video/mp4"),
    **{".webm": "video/webm", ".ogv": "video/ogg", ".mkv": "video/x-matroska"},
    **{f".{name}": f"image/{name}" for name in ("png", "jpeg", "gif", "webp", "avif", "bmp")},
    **{".jpg": "image/jpeg", ".svg": "image/svg+xml", ".mp3": "audio/mpeg", ".m4a": "audio/mp4"},
    **{f".{name}": f"audio/{name}" for name in ("wav", "ogg", "flac", "aac")},
    **{".opus": "audio/ogg", ".txt": "text/plain", ".md": "text/plain"},
}
_KINDS: dict[str, Kind] = {"video": "video", "image": "image", "audio": "audio", "text": "text"}
_MEDIA_COLUMN = re.compile(
    r"(media|video|image|audio|clip|file)[ _-]?(url|path|file|name|link)?|url|path|src|link", re.I
)
_TEXT_COLUMN = re.compile(
    r"(prompt|question|passage|response|essay|transcript)([ _-]?text)?|text|content", re.I
)
_TELLING = re.compile(r"check|gold|key|anchor|validity|calibration|qualify\w*|holdout|reserve")


@dataclass(frozen=True)
class Exhibit:
    """One thing shown of an item. `source` is text, an address, or a file's content as base64.

    `media_type` is set for the last of these alone.
    """

    label: str
    kind: Kind
    source: str
    media_type: str = ""


def is_address(cell: str) -> bool:
    return re.fullmatch(r"https?://\S+", cell, re.IGNORECASE) is not None


def media_type(cell: str) -> str:
    path = re.split("[?#]", cell)[0] if is_address(cell) else cell
    return "" if "\n" in cell else MEDIA_TYPES.get(PurePosixPath(path).suffix.lower(), "")


def kind_of(column: str, cell: str) -> Kind | None:
    """What a cell points to, or None if it is itself the text to show."""
    if _TEXT_COLUMN.fullmatch(column):
        return None
    if known := _KINDS.get(media_type(cell).partition("/")[0]):
        return "link" if known == "text" and is_address(cell) else known
    named = _KINDS.get(column[:5].lower())
    if is_address(cell):
        return named or "link"
    return "link" if _MEDIA_COLUMN.fullmatch(column) else None


def columns_to_show(columns: Sequence[str], rows: Sequence[Row], asked: Sequence[str]) -> list[str]:
    """Those asked for. Otherwise only the ones whose names say that they hold the item itself."""
    for column in asked:
        if column not in columns:
            hint = did_you_mean(column, columns) or f" It has {', '.join(columns)}."
            raise InputError(f'--show: items.csv has no column "{column}".{hint}')
    if asked:
        return list(dict.fromkeys(asked))
    media = [
        column
        for column in columns
        if _MEDIA_COLUMN.fullmatch(column)
        and any(media_type(row[column]) or is_address(row[column]) for row in rows)
    ]
    return media[:1] + [column for column in columns if _TEXT_COLUMN.fullmatch(column)]


def giveaways(
    paths: Mapping[str, str],
    rows: Mapping[str, Row],
    hidden: Sequence[str],
    checks: Collection[str],
) -> list[str]:
    """What can be told from `paths`, the address that a page holds for each item."""
    words = {item: _words(path) for item, path in paths.items()}
    everywhere = set.intersection(*map(set, words.values())) if words else set()
    told = [
        f"its {column}"
        for column in hidden
        if len({rows[item][column] for item in paths}) > 1
        and any(_spells(words[item], rows[item][column], everywhere) for item in paths)
    ]
    of_checks = [set(words[item]) for item in paths if item in checks]
    of_others = {word for item in paths if item not in checks for word in words[item]}
    marks = set.intersection(*of_checks) - of_others if of_checks and of_others else set()
    telling = {word for each in words.values() for word in each if _TELLING.fullmatch(word)}
    if telling - everywhere or (len(of_checks) > 1 and any(map(str.isalpha, marks))):
        told.append("whether it is a check paper" if checks else "its part in the study")
    return told


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", unquote(text).casefold())


def _spells(words: Sequence[str], value: str, everywhere: Collection[str]) -> bool:
    """Whether neighbouring words make up `value`, however it is punctuated: `genA` is `gen-a`."""
    wanted = "".join(_words(value))
    if len(wanted) < 2 or wanted.isdigit() or wanted in everywhere:
        return False
    runs = (words[start : start + n] for start in range(len(words)) for n in range(1, 7))
    return any("".join(run) == wanted for run in runs)
