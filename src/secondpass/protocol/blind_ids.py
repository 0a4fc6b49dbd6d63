"""Stand-ins for item ids on scoring pages, where an id could give away a generator or a check.

A blind id differs for each rater, pass and version, and its length says nothing about ids of up to
32 bytes. It opens with the study's seed alone, so no table has to be kept in step with the pages.
It prevents a glance from biasing a scorer; it is no secret from someone who has study.yaml.
"""

import base64
import hashlib
import json
import re

_TAG_BYTES = 7
_BLOCK = 32
_FORM = re.compile(r"~[A-Za-z0-9_-]{52,}")


def blind_id(item: str, *, seed: int, rater: str, pass_: int, version: int) -> str:
    tag = hashlib.sha256(json.dumps([seed, rater, pass_, version, item]).encode()).digest()
    plain = item.encode()
    body = _masked(plain + bytes(-len(plain) % _BLOCK), seed, tag[:_TAG_BYTES])
    return "~" + base64.urlsafe_b64encode(tag[:_TAG_BYTES] + body).decode().rstrip("=")


def is_blind(text: str) -> bool:
    return _FORM.fullmatch(text) is not None


def item_behind(blind: str, *, seed: int, rater: str, pass_: int, version: int) -> str | None:
    """The item, or None if the id was not made for this seed, rater, pass and version."""
    try:
        data = base64.urlsafe_b64decode(blind[1:] + "==")
        item = _masked(data[_TAG_BYTES:], seed, data[:_TAG_BYTES]).rstrip(b"\0").decode()
    except ValueError:
        return None
    again = blind_id(item, seed=seed, rater=rater, pass_=pass_, version=version)
    return item if again == blind else None


def _masked(data: bytes, seed: int, tag: bytes) -> bytes:
    mask = hashlib.shake_256(f"{seed}|blind|".encode() + tag).digest(len(data))
    return bytes(a ^ b for a, b in zip(data, mask, strict=True))
