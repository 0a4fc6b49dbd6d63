"""Where published files differ from the same files made again."""

import html
import json
import math
import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from secondpass.report.csvs import from_csv


def compare(root: Path, expected: Mapping[str, bytes], *, drawings: bool) -> Iterator[str]:
    """Each difference in words. With `drawings`, the page must match to the last stroke."""
    for name in sorted(expected, key=lambda each: (each != "results.json", each == "index.html")):
        path = root / name
        if not path.is_file():
            yield f"{name} is missing."
        elif (found := path.read_bytes()) != expected[name]:
            yield from _differences(name, found, expected[name], drawings)
    for path in sorted(root.glob("tables/*.csv")):
        if f"tables/{path.name}" not in expected:
            yield f"tables/{path.name} is not a table of this report."


def count_numbers(value: Any) -> int:
    if isinstance(value, dict | list):
        return sum(map(count_numbers, value.values() if isinstance(value, dict) else value))
    return int(isinstance(value, int | float) and not isinstance(value, bool))


def _differences(name: str, found: bytes, expected: bytes, drawings: bool) -> Iterator[str]:
    if name == "index.html":
        yield from _in_page(found, expected, drawings)
        return
    read = _results if name == "results.json" else _cells
    said, recomputed = read(found), read(expected)
    for place in {**recomputed, **said}:
        one, other = said.get(place, "nothing"), recomputed.get(place, "nothing")
        if not _alike(one, other):
            yield f"{name}, {place}: it says {one}; recomputed, it is {other}."


def _alike(one: Any, other: Any) -> bool:
    """Processors may differ in a sum's last digits."""
    if one == other:
        return True
    try:
        return math.isclose(float(one), float(other), rel_tol=1e-12, abs_tol=1e-12)
    except (TypeError, ValueError):
        return False


def _results(data: bytes) -> dict[str, Any]:
    return dict(_leaves({**json.loads(data), "software": None}, ""))


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, entry in value.items():
            yield from _leaves(entry, f"{path}.{key}".lstrip("."))
    elif isinstance(value, list):
        for place, entry in enumerate(value):
            keys = ("machine", "rater", "item", "category") if isinstance(entry, dict) else ()
            label = " ".join([str(place), *(str(entry[key]) for key in keys if key in entry)])
            yield from _leaves(entry, f"{path}[{label}]")
    else:
        yield path, value


def _cells(data: bytes) -> dict[str, Any]:
    table = from_csv(data.replace(b"\r\n", b"\n"))
    return {
        f"row {place} ({row[0]}), {column}": cell
        for place, row in enumerate(table.itertuples(index=False), start=2)
        for column, cell in zip(table.columns, row, strict=True)
    }


def _in_page(found: bytes, expected: bytes, drawings: bool) -> Iterator[str]:
    said, recomputed = _passages(found), _passages(expected)
    for kind, start, end, other_start, other_end in SequenceMatcher(
        None, said, recomputed
    ).get_opcodes():
        if kind != "equal":
            one, other = " ".join(said[start:end]), " ".join(recomputed[other_start:other_end])
            after = " ".join(said[max(0, start - 4) : start])[-60:]
            yield f'index.html, after "{after}": it says "{one:.200}"; recomputed, "{other:.200}".'
    if drawings and said == recomputed and found.splitlines() != expected.splitlines():
        yield "index.html was altered outside its text: in a drawing, a style or a script."


def _passages(page: bytes) -> list[str]:
    parts = re.split(r"<style.*?</style>|<[^>]*>", page.decode(errors="replace"), flags=re.DOTALL)
    return [" ".join(html.unescape(part).split()) for part in parts if part.strip()]
