"""What is wrong with which entries, and the one reject that each such entry becomes."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from secondpass.intake import cells
from secondpass.intake.cells import Column
from secondpass.intake.rejects import rejects_frame

Wording = str | Callable[[str], str]
_ID_FAULTS = {
    "missing": ("there is no {field}.", "Fill in the cell, or remove the row."),
    "too_long": ("this is too long to be an id.", "Use a column of short ids for the {field}."),
    "garbled": (
        '"{text}" holds a line break, a control character or a failed formula.',
        "Type the id again.",
    ),
}


def shown(text: str) -> str:
    """A cell for a message: short, on one line, and without a link's scores."""
    plain = re.sub(r"(://[^?#]*)[?#].*", r"\1…", text[:200], flags=re.DOTALL)
    plain = re.sub(r"[\x00-\x1f\x7f-\x9f]", "␣", plain)
    return plain if len(plain) <= 80 else plain[:79] + "…"


@dataclass(frozen=True)
class Fault:
    """`rows` flags the entries. Each other field is one text, or one for each flagged entry."""

    rows: np.ndarray
    column: str | Sequence[str]
    value: str | Sequence[str]
    problem: str | Sequence[str]
    remedy: str | Sequence[str]

    @classmethod
    def plain(cls, field: str, rows: np.ndarray, problem: str, remedy: str) -> Self:
        return cls(rows, field, "", problem, remedy)

    @classmethod
    def of(cls, field: str, column: Column, flags: Any, problem: Wording, remedy: Wording) -> Self:
        """The fault of the cells whose distinct value is flagged."""
        rows = cells.spread(column, flags)
        faulty = cells.used(column[rows])
        value, problems, remedies = (
            each if isinstance(each, str) else cells.mapped(faulty, each).tolist()
            for each in (shown, problem, remedy)
        )
        return cls(rows, field, value, problems, remedies)


def id_faults(
    field: str,
    column: Column,
    failed: Mapping[str, np.ndarray],
    *,
    unknown: tuple[Wording, Wording] = ("", ""),
) -> Iterator[Fault]:
    """An id that is missing or garbled is not also reported as unknown."""
    told = np.zeros(len(column.categories), dtype=bool)
    for check, (problem, remedy) in _ID_FAULTS.items():
        if check in failed:
            said = partial(_worded, problem, field)
            yield Fault.of(field, column, failed[check] & ~told, said, remedy.format(field=field))
            told |= failed[check]
    if "unknown" in failed:
        yield Fault.of(field, column, failed["unknown"] & ~told, *unknown)


def _worded(problem: str, field: str, text: str) -> str:
    return problem.format(field=field, text=shown(text))


def rejects_of(
    faults: Sequence[Fault], bad: np.ndarray, key: Mapping[str, Any], rows: np.ndarray, name: str
) -> pd.DataFrame:
    """A reject for each bad entry. It stands at its first fault, and tells of them all."""
    if not bad.any():
        return rejects_frame()
    told = np.full((4, int(bad.sum())), "", dtype=object)
    for fault in faults:
        places = np.flatnonzero(fault.rows[bad])
        new = np.empty((4, len(places)), dtype=object)
        new[0], new[1], new[2], new[3] = fault.column, fault.value, fault.problem, fault.remedy
        again = told[2, places] != ""
        new[:2, again] = told[:2, places[again]]
        new[2:, again] = told[2:, places[again]] + np.array([[" Also, "], [" "]]) + new[2:, again]
        told[:, places] = new
    ids = {
        field: cells.used(key[field][bad], drop_empty=True)
        for field in ("item", "rater", "category")
    }
    numbers = {
        field: pd.Series(key[field][bad]).where(lambda n: n > 0) for field in ("pass", "version")
    }
    said = dict(zip(("column", "value", "problem", "remedy"), told, strict=True))
    return rejects_frame({"file": name, "row": rows[bad], **said, **ids, **numbers})
