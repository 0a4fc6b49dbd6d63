"""Stand-ins for item ids on scoring pages, where an id could give away a generator or a check.

A blind id is a tag followed by the item id, padded and XORed with a key stream made from the seed
and the tag. The tag is a hash of the item, rater, pass and version, so the id differs for each.
The padding hides the length of ids of up to 32 bytes. The seed alone is enough to decode it, so no
table has to be kept in step with the pages.

This keeps a glance from biasing a scorer. It is no secret from someone who has study.yaml.
"""

import base64
import hashlib
import json
import re

_TAG_BYTES = 7
_PADDING_BYTES = 32
_BLIND_ID = re.compile(r"~[A-Za-z0-9_-]{52,}")


def blind_id(item: str, *, seed: int, rater: str, pass_: int, version: int) -> str:
    digest = hashlib.sha256(json.dumps([seed, rater, pass_, version, item]).encode()).digest()
    tag = digest[:_TAG_BYTES]
    plain = item.encode()
    body = _xor_with_key_stream(plain + bytes(-len(plain) % _PADDING_BYTES), seed, tag)
    return "~" + base64.urlsafe_b64encode(tag + body).decode().rstrip("=")


def is_blind(text: str) -> bool:
    return _BLIND_ID.fullmatch(text) is not None


def decode_blind_id(blind: str, *, seed: int, rater: str, pass_: int, version: int) -> str | None:
    """The item, or None if the id was not made for this seed, rater, pass and version."""
    try:
        data = base64.urlsafe_b64decode(blind[1:] + "==")
        tag, body = data[:_TAG_BYTES], data[_TAG_BYTES:]
        item = _xor_with_key_stream(body, seed, tag).rstrip(b"\0").decode()
    except ValueError:
        return None
    expected = blind_id(item, seed=seed, rater=rater, pass_=pass_, version=version)
    return item if expected == blind else None


def _xor_with_key_stream(data: bytes, seed: int, tag: bytes) -> bytes:
    key_stream = hashlib.shake_256(f"{seed}|blind|".encode() + tag).digest(len(data))
    return bytes(a ^ b for a, b in zip(data, key_stream, strict=True))
