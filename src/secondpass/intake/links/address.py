"""A pasted link to the JSON that it carries. Nothing is ever fetched."""

import json
import re
import zlib
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from secondpass.files import sha256
from secondpass.intake.links.encodings import START, DamagedError, Payload, payload_at
from secondpass.intake.links.faults import LinkError

MAX_LINK_LENGTH = 200_000
CHECKSUM_FIELD = "sp_crc"
"""The value in our own links that holds the CRC-32 of the JSON, since base64 has no checksum."""

SCHEME = re.compile(r"[a-z]{3}(?:://|%3A%2F%2F)", re.IGNORECASE)
_MOST_WRAPPERS = 5
_MOST_STARTS = 8
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060\ufeff\r\n"))
_WRAPPED = re.compile(r"[?&](?:url|u|q)=(https?(?:%3A|:)[^&#]*)[^#]*(#.*)?", re.IGNORECASE)
_AFTER_PATH = re.compile("[#?]|%23|%3[Ff]")
_VALUE = re.compile(r"(?:^|[?#&])([\w-]+)=([^?#&\s]*)")
_TOKENS = ("eyJhbGci", "eyJ0eXAi", "eyJraWQi", "eyJTdGF0ZW1lbnQi")
"""How the signatures on media addresses start. They are JSON too, and hold no scores."""


@dataclass(frozen=True)
class Link:
    """`values` are the plain ones before the payload; a later one could have been cut short."""

    document: Any
    encoding: str
    values: dict[str, str]
    noprefill: bool
    checked: bool
    wrapped: bool

    @property
    def digest(self) -> str:
        """The same for the same payload, however it was packed, wrapped or mended."""
        return sha256(json.dumps(self.document, sort_keys=True).encode())[:12]


def carries_payload(text: str) -> bool:
    """Whether `text` has the start of a payload, whole or not."""
    link = _unwrapped(_cleaned(text[:MAX_LINK_LENGTH]))
    starts = _starts(link, 0)
    if SCHEME.search(link) or re.match(r"[\w./-]*[#?][^\s]{16}", link):
        return starts is not None
    packed = starts and starts.start() == 0 and link[0] not in "{["
    return bool(packed and re.fullmatch(r"[\w+/=%$., :-]{20,}", link) and " " not in link[:6])


def open_link(text: str) -> Link:
    """Raises LinkError unless the link holds complete JSON that passes any checksum it has."""
    if len(text) > MAX_LINK_LENGTH:
        raise LinkError(f"the link is longer than the limit of {MAX_LINK_LENGTH:,} characters.")
    pasted = _cleaned(text)
    link = _unwrapped(pasted)
    found = _payloads(link)
    first, last = min(found), found[max(found)]
    before = _values(link[:first])
    around = before | _values(link[last.end :])
    if CHECKSUM_FIELD in before and before[CHECKSUM_FIELD] != checksum(found[first].text):
        raise LinkError("the link fails its checksum, so it was altered on the way.")
    named = {_name_before(link, start): each.document for start, each in found.items()}
    return Link(
        document=last.document if len(found) == 1 else named,
        encoding=last.encoding,
        values={name: value for name, value in before.items() if value},
        noprefill=re.match(r"(1|true)\b", around.get("noprefill", "")) is not None,
        checked=CHECKSUM_FIELD in before,
        wrapped=link != pasted,
    )


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def _cleaned(text: str) -> str:
    plain = text.translate(_INVISIBLE).replace("\xa0", " ").replace("&amp;", "&")
    return plain.strip().lstrip("<(\"'“‘`")


def _unwrapped(link: str) -> str:
    """The address inside a Safe Links or similar redirect, without the wrapper's own values."""
    for _ in range(_MOST_WRAPPERS):
        if not (wrapper := _WRAPPED.search(link)):
            break
        inner = unquote(wrapper[1])
        if not (_starts(inner, 0) or _WRAPPED.search(inner) or "safelinks." in link.lower()):
            break
        link = inner + (wrapper[2] or "")
    return link


def _starts(link: str, place: int) -> re.Match[str] | None:
    """The first start of a payload from `place` on, past the host and any signature."""
    if host := re.match(r"[^/?#]*://[^/?#%]*", link):
        place = max(place, host.end())
    while (start := START.search(link, place)) and link.startswith(_TOKENS, start.start()):
        place = start.start() + len(re.split("[&#]", link[start.start() :], maxsplit=1)[0])
    return start


def _payloads(link: str) -> dict[int, Payload]:
    """Each payload by where it starts. Part of a damaged one is never taken for a whole."""
    found: dict[int, Payload] = {}
    doubt, place = None, 0
    for _ in range(_MOST_STARTS):
        if not (start := _starts(link, place)):
            break
        try:
            found[start.start()] = payload = payload_at(link, start)
            place = payload.end
        except DamagedError as error:
            # A word in the path, or one that merely starts like zlib, may be no payload at all.
            in_path = not _AFTER_PATH.search(link, 0, start.start())
            if start["percent"] or not (start["zlib"] or in_path):
                raise
            doubt, place = error, start.start() + 1
    if found:
        return found
    raise doubt or LinkError(
        "the link carries no scores that can be read.",
        "Copy it with the page's share button. A short link has to be opened in a browser first.",
    )


def _values(text: str) -> dict[str, str]:
    plain = re.sub("%(23|26|3[DdFf])", lambda escape: unquote(escape[0]), text)
    return {name.lower(): unquote(value) for name, value in _VALUE.findall(plain)}


def _name_before(link: str, start: int) -> str:
    name = re.search(r"(\w+)=$", link[max(0, start - 40) : start])
    return name[1] if name else str(start)
