"""JSON and JSON Lines: parsing within limits, and records as a table."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from secondpass.errors import InputError, some_of
from secondpass.intake import cells, headers
from secondpass.intake.limits import MAX_JSON_BYTES, MAX_JSON_DEPTH, MAX_SHEET_CELLS
from secondpass.intake.table import Table, check_size
from secondpass.ratings import Reject

_STRING = re.compile(rb'"(?:[^"\\\n]++|\\.)*+"?')
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


@dataclass(frozen=True)
class Document:
    """For JSON Lines, `value` lists the lines that parsed and `rows` has their numbers."""

    value: Any
    rows: Sequence[int] | None = None
    rejects: tuple[Reject, ...] = ()


def parse(data: bytes, name: str) -> Document:
    """`data` is UTF-8: one JSON value, or one on each line."""
    if len(data) > MAX_JSON_BYTES:
        raise InputError(
            f"{name} is past the limit of {MAX_JSON_BYTES // 2**20} MB for JSON. "
            "Split it, or save it as CSV or Parquet."
        )
    lines = data.splitlines()
    whole = [line for line in lines[:20] if re.fullmatch(rb"\{.*\}\s*", line)]
    by_line = len(whole) > 1 or (name.lower().endswith((".jsonl", ".ndjson")) and whole)
    if by_line and not data.lstrip().startswith(b"["):
        return _lines(lines, name)
    try:
        return Document(loaded(data))
    except ValueError as error:
        line = f" line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{name}{line}: {_fault(error)} Correct it, or export it again.") from None


def _lines(lines: list[bytes], name: str) -> Document:
    values, rows, rejects = [], [], []
    for row, line in enumerate(lines, start=1):
        if line.strip() and not line.startswith(b"```"):
            try:
                values.append(loaded(line))
                rows.append(row)
            except ValueError as error:
                rejects.append(Reject(name, row, "", "", _fault(error), "Correct the line."))
    return Document(values, rows, tuple(rejects))


def loaded(data: bytes) -> Any:
    """One JSON value. Bad syntax, too much nesting and a repeated key raise ValueError."""
    if data.count(b"[") + data.count(b"{") > MAX_JSON_DEPTH:
        brackets = np.frombuffer(_STRING.sub(b"", data).translate(None, _NOT_BRACKETS), np.uint8)
        steps = np.where(brackets & 2, np.int8(1), np.int8(-1))
        if np.cumsum(steps, dtype=np.int32).max(initial=0) > MAX_JSON_DEPTH:
            raise ValueError(f"it is nested deeper than the limit of {MAX_JSON_DEPTH} levels")
    return _DECODER.decode(data.decode())


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f'the key "{key:.60}" is given twice in one object')
    return value


_DECODER = json.JSONDecoder(object_pairs_hook=_object, strict=False)


def _fault(error: ValueError) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return f"{str(error).partition(';')[0]}."
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if after.startswith(("//", "/*", "#")):
        return "JSON allows no comments."
    if before.endswith(",") and after.startswith(("]", "}")):
        return "JSON allows no comma after the last entry."
    cause = error.msg.lower().removesuffix(" at") if after else "it ends too early"
    return f"this is not valid JSON ({cause})."


def table_of_document(document: Document, name: str) -> Table:
    """A row for each record. Records count from 1, or by their line in JSON Lines."""
    values = _records(document.value, name)
    rejects, rows, records = list(document.rejects), [], []
    for row, value in zip(document.rows or range(1, len(values) + 1), values, strict=True):
        try:
            if not isinstance(value, dict):
                raise ValueError("this is not an object with named fields.")
            flat = list(_flattened(value))
        except ValueError as error:
            rejects.append(Reject(name, row, "", "", str(error), "Give one object per rating."))
            continue
        records += flat
        rows += [row] * len(flat)
    return table_of_records(records, rows, name, tuple(rejects))


def table_of_records(
    records: Sequence[dict[str, Any]], rows: Sequence[int], name: str, rejects: tuple[Reject, ...]
) -> Table:
    keys = list(dict.fromkeys(key for record in records for key in record))
    check_size(name, len(records), len(keys))
    if len(records) * len(keys) > MAX_SHEET_CELLS:
        raise InputError(f"{name} has more than {MAX_SHEET_CELLS:,} fields. Save it as CSV.")
    columns = [cells.of_values(record.get(key) for record in records) for key in keys]
    header = [cells.text_of(key) for key in keys]
    return Table(header, columns, np.array(rows, dtype=np.int32), rejects=rejects)


def _records(value: Any, name: str) -> list[Any]:
    """The records of a list, of an object that wraps one list, or of pandas' other shapes."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        return [value]
    try:
        if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
            titles = list(map(str, value["columns"]))
            return [dict(zip(titles, row, strict=True)) for row in value["data"]]
        if value and all(
            isinstance(each, list) and not _are_records(each) for each in value.values()
        ):
            return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    except (ValueError, TypeError):
        raise InputError(f"{name} has columns of different lengths. Export it again.") from None
    if value and all(isinstance(each, dict) for each in value.values()):
        if not any(map(headers.role_of, value)):
            return [each if "item" in each else {"": key, **each} for key, each in value.items()]
        index = dict.fromkeys(key for each in value.values() for key in each)
        check_size(name, len(index), len(value))
        return [{title: each.get(key) for title, each in value.items()} for key in index]
    return _wrapped(value, name)


def _wrapped(value: dict[str, Any], name: str) -> list[Any]:
    lists = [key for key, each in value.items() if _are_records(each)]
    if len(lists) > 1:
        lists = [key for key in lists if key in ("ratings", "scores")] or lists
    if len(lists) > 1:
        raise InputError(f"{name} has several lists ({some_of(lists)}). Name yours `ratings`.")
    if not lists:
        return [value]
    shared = {key: value[key] for key in ("item", "rater", "category", "pass") if key in value}
    return [shared | record for record in value[lists[0]]]


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(e, dict) for e in value)


def _flattened(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """`scores: {motion: 4}` becomes a column, and `ratings: [...]` a row for each."""
    flat: dict[str, Any] = {}
    nested = []
    for key, value in record.items():
        if isinstance(value, dict):
            lead = "" if key in ("scores", "ratings") else f"{key}."
            inner = {lead + name: each for name, each in value.items()}
            if both := inner.keys() & record.keys():
                raise ValueError(f'"{min(both)}" is given both inside and outside "{key}".')
            flat |= inner
        elif key in ("scores", "ratings") and _are_records(value):
            nested += value
        else:
            flat[key] = value
    if not nested:
        yield flat
    for each in nested:
        yield from (flat | inner for inner in _flattened(each))
