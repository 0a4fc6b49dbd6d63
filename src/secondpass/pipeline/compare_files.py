"""Where published files differ from the same files recomputed."""

import html
import json
import math
import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any

from secondpass.report.csvs import from_csv

# A list entry that has one of these keys is named by it, so that a reader can find the entry.
_NAMING_KEYS = ("machine", "rater", "item", "category")


def compare_file(
    name: str, published: bytes, recomputed: bytes, *, drawings: bool
) -> Iterator[str]:
    """Each difference in words. With `drawings`, a page must also match outside its text."""
    if published == recomputed:
        return
    if name == "index.html":
        yield from _compare_pages(published, recomputed, drawings=drawings)
    elif name == "results.json":
        yield from _compare_values(name, _json_values(published), _json_values(recomputed))
    else:
        yield from _compare_values(name, _csv_values(published), _csv_values(recomputed))


def count_numbers(document: Any) -> int:
    """How many numbers a JSON document holds."""
    if isinstance(document, dict):
        return sum(map(count_numbers, document.values()))
    if isinstance(document, list):
        return sum(map(count_numbers, document))
    return int(isinstance(document, int | float) and not isinstance(document, bool))


def _compare_values(
    name: str, published: Mapping[str, Any], recomputed: Mapping[str, Any]
) -> Iterator[str]:
    for place in {**recomputed, **published}:
        stated, expected = published.get(place, "nothing"), recomputed.get(place, "nothing")
        if not _nearly_equal(stated, expected):
            yield f"{name}, {place}: it says {stated}; recomputed, it is {expected}."


def _nearly_equal(stated: Any, expected: Any) -> bool:
    """Numbers get a tolerance, since processors may differ in a sum's last digits."""
    if stated == expected:
        return True
    try:
        return math.isclose(float(stated), float(expected), rel_tol=1e-12, abs_tol=1e-12)
    except (TypeError, ValueError):
        return False


def _json_values(content: bytes) -> dict[str, Any]:
    """Every value by its path. The software's versions are allowed to differ."""
    return dict(_leaves({**json.loads(content), "software": None}, ""))


def _leaves(node: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(node, dict):
        for key, child in node.items():
            yield from _leaves(child, f"{path}.{key}".lstrip("."))
    elif isinstance(node, list):
        for index, child in enumerate(node):
            keys = _NAMING_KEYS if isinstance(child, dict) else ()
            label = " ".join([str(index), *(str(child[key]) for key in keys if key in child)])
            yield from _leaves(child, f"{path}[{label}]")
    else:
        yield path, node


def _csv_values(content: bytes) -> dict[str, Any]:
    """Every cell by its row and column."""
    table = from_csv(content.replace(b"\r\n", b"\n"))
    return {
        f"row {number} ({row[0]}), {column}": cell
        for number, row in enumerate(table.itertuples(index=False), start=2)
        for column, cell in zip(table.columns, row, strict=True)
    }


def _compare_pages(published: bytes, recomputed: bytes, *, drawings: bool) -> Iterator[str]:
    stated, expected = _passages(published), _passages(recomputed)
    opcodes = SequenceMatcher(None, stated, expected).get_opcodes()
    for operation, start, end, expected_start, expected_end in opcodes:
        if operation != "equal":
            context = " ".join(stated[max(0, start - 4) : start])[-60:]
            old = " ".join(stated[start:end])
            new = " ".join(expected[expected_start:expected_end])
            yield f'index.html, after "{context}": it says "{old:.200}"; recomputed, "{new:.200}".'
    if drawings and stated == expected and published.splitlines() != recomputed.splitlines():
        yield "index.html was altered outside its text: in a drawing, a style or a script."


def _passages(page: bytes) -> list[str]:
    """The runs of text between a page's tags."""
    parts = re.split(r"<style.*?</style>|<[^>]*>", page.decode(errors="replace"), flags=re.DOTALL)
    return [" ".join(html.unescape(part).split()) for part in parts if part.strip()]
