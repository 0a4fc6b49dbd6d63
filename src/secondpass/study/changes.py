"""Describing what differs between two protocols, manifests or tables."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from secondpass.errors import some_of

Change = tuple[str, Any, Any]
"""The dotted path of a value, what it was and what it is, as `differences` gives them."""


def describe_changes(changes: Iterable[Change], max_lines: int = 20) -> str:
    """A line for each change: `  path: old -> new`."""
    lines = [f"  {path}: {_abbreviate(old)} -> {_abbreviate(new)}" for path, old, new in changes]
    if len(lines) > max_lines:
        lines[max_lines:] = [f"  and {len(lines) - max_lines:,} more"]
    return "\n".join(lines)


def _abbreviate(value: Any) -> str:
    if isinstance(value, list):
        return f"[{some_of(value)}]"
    return "(none)" if value is None else json.dumps(value, ensure_ascii=False)[:200]


def keyed_by_item(document: Any) -> Any:
    """A manifest with its items keyed by id, so that a difference names the item."""
    try:
        return {**document, "items": {entry["item"]: entry["split"] for entry in document["items"]}}
    except (KeyError, TypeError):
        return document


def differences(old: Any, new: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Each dotted path at which two JSON documents differ, with the old and the new value."""
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        for key in {**old, **new}:
            yield from differences(old.get(key), new.get(key), f"{path}.{key}".lstrip("."))
    elif old != new:
        yield path, old, new
