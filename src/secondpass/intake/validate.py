"""Prepared entries as ratings and rejects. Each field is parsed, then checked by its model."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from itertools import count
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from secondpass.errors import did_you_mean, some_of
from secondpass.intake import cells, names, scores, times
from secondpass.intake.batch import RAW_TEXT, Batch, Raw
from secondpass.intake.cells import Column
from secondpass.intake.faults import Fault, id_faults, rejects_of, shown
from secondpass.intake.reading import Reading
from secondpass.intake.rejects import joined, listed
from secondpass.protocol.rubric import Rubric
from secondpass.ratings import FAILED, ratings_frame

_YES = {"1", "true", "yes", "y", "x"}
_PANDERA = Lock()
"""It registers its parts on first use and keeps its settings in a global: one thread at a time."""
_HINT_WORK = 50_000
"""Comparisons spent on finding the nearest known id, for a file in which every id is wrong."""


def warm_up() -> None:
    """Load pandera, and the parts that it loads only on its first use."""
    with _PANDERA:
        from secondpass.schemas.entries import Numbers

        Numbers.validate(pd.DataFrame({"id": [1], "known": True}))


def failures(model: str, columns: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """The checks of a pandera model that fail, with a flag for each row."""
    with _PANDERA:
        from secondpass.schemas import entries

        return entries.failures(getattr(entries, model), columns)


def _known(values: Any, allowed: Collection[Any] | None) -> Any:
    return allowed is None or np.array([each in allowed for each in values.tolist()], dtype=bool)


def validated(raw: Raw, reading: Reading, rubric: Rubric) -> Batch:
    text = {name: cells.column_of(raw.entries, name) for name in RAW_TEXT}
    rows, faults = raw.entries["row"].to_numpy(), list[Fault]()
    category = cells.mapped(text["category"], lambda name: names.category_of(name, rubric) or name)
    text["category"] = category
    faults += _id_faults(text, reading, rubric)
    scored_at = _times(text["scored_at"], rows, raw.timezone, reading, faults)
    numbers = {
        "pass": _passes(text, scored_at, reading, faults),
        "version": _versions(text, reading, faults),
    }
    score, code = _scores(text, reading, rubric, faults)
    bad = np.logical_or.reduce([np.zeros(len(rows), dtype=bool), *(each.rows for each in faults)])
    good: Any = ~bad if bad.any() else slice(None)
    words = {name: text[name] for name in ("item", "rater", "category", "note", "role", "link")}
    words |= {"code": code, "file": cells.constant(reading.name, len(rows))}
    yes = [word for word in text["noprefill"].categories if word.casefold() in _YES]
    rest = {**numbers, "score": score, "scored_at": scored_at, "row": rows}
    rest["noprefill"] = cells.among(text["noprefill"], yes)
    ratings = ratings_frame(
        {name: cells.used(column[good], drop_empty=True) for name, column in words.items()}
        | {name: values[good] for name, values in rest.items()}
    )
    rejects = [
        listed(raw.rejects),
        rejects_of(faults, bad, {**text, **numbers}, rows, reading.name),
    ]
    return Batch(
        ratings, joined(rejects), len(rows) + len(raw.rejects), notes=raw.notes, exclude=raw.exclude
    )


def _id_faults(text: dict[str, Column], reading: Reading, rubric: Rubric) -> Iterator[Fault]:
    def advice(known: Collection[str], place: str) -> Callable[[str], str]:
        asked = count(1)

        def remedy(name: str) -> str:
            near = did_you_mean(name[:200], known) if next(asked) * len(known) <= _HINT_WORK else ""
            alias = reading.setting(f"aliases.{shown(name)}", "ID")
            return f"{near} Correct it{place}, or map it with {alias}.".strip()

        return remedy

    raters = reading.raters if reading.expected.raters else None
    fields: dict[str, tuple[Collection[str] | None, Callable[[str], str], Callable[[str], str]]] = {
        "item": (
            reading.items,
            lambda name: f'"{shown(name)}" is not one of the items to be scored.',
            advice(reading.items or (), ""),
        ),
        "rater": (
            raters,
            lambda name: f'"{shown(name)}" is not one of the raters ({some_of(raters or ())}).',
            advice(raters or (), " (or the column's header)"),
        ),
        "category": (
            list(rubric.categories),
            lambda name: rubric.unknown(shown(name)),
            lambda name: (
                f"Correct it, or pass over a column with {reading.setting('ignore', shown(name))}."
            ),
        ),
    }
    for field, (allowed, problem, remedy) in fields.items():
        column = text[field]
        failed = failures(
            "Ids", {"id": column.categories, "known": _known(column.categories, allowed)}
        )
        yield from id_faults(field, column, failed, unknown=(problem, remedy))


def _times(
    column: Column, rows: np.ndarray, zone: str | None, reading: Reading, faults: list[Fault]
) -> Any:
    column = cells.renamed(column, dict.fromkeys(("NA", "NaT", "NaN", "null", "N/A", "n/a"), ""))
    given = np.asarray(column.categories != "")
    if not given.any():
        return pd.array([pd.NaT], dtype="datetime64[us, UTC]").repeat(len(column))
    moments = times.times_of(column, rows, zone or reading.expected.timezone, reading)
    years = np.where(given, moments.dt.year.fillna(0), 2000).astype(np.int64)
    for flags in failures("Times", {"year": years}).values():
        faults.append(
            Fault.of(
                "scored_at",
                column,
                flags,
                lambda text: f'"{shown(text)}" is not a date that can be read.',
                "Write it as 2027-01-31 or 2027-01-31 14:30, or empty the cell.",
            )
        )
    return moments.array[column.codes]


def _numbered(
    field: str,
    column: Column,
    allowed: Collection[int] | None,
    reading: Reading,
    faults: list[Fault],
) -> np.ndarray:
    """Each entry's pass or version: 0 where none is given, and -1 where it is at fault."""
    if not any(column.categories):
        return np.zeros(len(column), dtype=np.int16)
    named = names.pass_in if field == "pass" else names.version_in
    texts = column.categories.tolist()
    plain = (re.fullmatch(r"(\d{1,4})(?:[.,]0+)?", text) for text in texts)
    numbers = np.array(
        [
            int(found[1]) if found else named(text) or named(f"{text} {field}") or 0
            for text, found in zip(texts, plain, strict=True)
        ],
        dtype=np.int64,
    )
    given = np.asarray(column.categories != "")
    failed = failures("Numbers", {"id": numbers, "known": _known(numbers, allowed)})
    unread = failed.get("not_a_number", False) & given
    unknown = failed.get("unknown", False) & given & ~unread
    ignore = reading.setting("ignore", field)
    problems = {
        f"is not a {field}, which is a whole number from 1.": (
            unread,
            f"Correct it. If the column means something else, pass over it with {ignore}.",
        ),
        f"is not a {field} of this study, which has {some_of(sorted(allowed or ()))}.": (
            unknown,
            "Correct the cell, or the name of the file, folder or sheet that gave it.",
        ),
    }
    for problem, (flags, remedy) in problems.items():
        if flags.any():
            faults.append(Fault.of(field, column, flags, partial(_quoting, problem), remedy))
    entries: np.ndarray = np.where(unread | unknown, -1, numbers).astype(np.int16)[column.codes]
    return entries


def _quoting(problem: str, text: str) -> str:
    return f'"{shown(text)}" {problem}'


def _passes(
    text: dict[str, Column], scored_at: Any, reading: Reading, faults: list[Fault]
) -> np.ndarray:
    expected = reading.expected
    if reading.settings.repeats == "passes" and cells.empty(text["pass"]).all():
        text["pass"] = _sittings(text, scored_at)
        if (undated := cells.empty(text["pass"])).any():
            problem = "this is one of several sittings, and not all have a time to order them by."
            faults.append(
                Fault.plain("scored_at", undated, problem, "Add times, or a pass column.")
            )
        return _numbered("pass", text["pass"], expected.passes, reading, faults)
    passes = _numbered("pass", text["pass"], expected.passes, reading, faults)
    unknown = passes == 0
    if expected.needs_pass:
        unknown &= ~cells.among(text["rater"], expected.machines)
    if expected.needs_pass and unknown.any():
        remedy = (
            "Name the file or its folder for the pass, as in pass1.csv or pass-2/monday.csv, "
            'or add a column headed "pass".'
        )
        faults.append(Fault.plain("pass", unknown, "nothing says which pass this is.", remedy))
        passes[unknown] = -1
    passes[passes == 0] = 1
    return passes


def _sittings(text: dict[str, Column], scored_at: Any) -> Column:
    """A rater's scores of one thing, numbered by their times. Row order is no evidence."""
    keys = cells.combinations(*(text[name].codes for name in ("item", "rater", "category")))[0]
    grouped = pd.Series(scored_at).groupby(keys)
    size, dated = grouped.transform("size"), grouped.transform("count")
    ranks = grouped.rank(method="dense").where(size == dated).mask(size == 1, 1)
    return cells.of_series(ranks)


def _versions(text: dict[str, Column], reading: Reading, faults: list[Fault]) -> np.ndarray:
    listed, item = reading.expected.items, text["item"]
    versions = _numbered("version", text["version"], listed or None, reading, faults)
    versions[versions == 0] = 1
    if not listed or list(listed) == [1]:
        return versions
    holds = {
        version: np.ones(len(item), dtype=bool) if ids is None else cells.among(item, ids)
        for version, ids in listed.items()
    }
    anywhere = np.any(list(holds.values()), axis=0)
    for version in np.unique(versions[versions > 0]).tolist():
        strays = (versions == version) & anywhere & ~holds.get(version, np.False_)
        if strays.any():
            problem = f"this item is not to be scored under version {version} of the anchors."
            remedy = "Correct the item, or name the file or its folder for its version, as in v2/."
            faults.append(Fault.plain("version", strays, problem, remedy))
    return versions


def _scores(
    text: dict[str, Column], reading: Reading, rubric: Rubric, faults: list[Fault]
) -> tuple[np.ndarray, Column]:
    """Each entry's score and code, worked out once for each category, text and kind of rater."""
    machine = cells.among(text["rater"], reading.expected.machines)
    groups, firsts = cells.combinations(text["category"].codes, text["score"].codes, machine)
    category, written, machine = text["category"][firsts], text["score"][firsts], machine[firsts]
    parsed = scores.parsed(written, category, machine, reading, rubric)
    known = cells.among(category, rubric.categories)
    failed = machine & parsed["score"].isna().to_numpy() & (parsed["code"] == "").to_numpy()
    code = cells.of_series(parsed.pop("code").mask(failed, FAILED))
    checked = {**parsed, "coded": ~cells.empty(code), "machine": machine}
    for check, flags in failures("Scores", checked).items():
        if not (flags := flags & known).any():
            continue
        scales = {name: rubric.scale_of(name) for name in rubric.categories}
        pairs = zip(
            map(scales.__getitem__, category[flags].tolist()), written[flags].tolist(), strict=True
        )
        linked = any(text["link"].categories)
        said = {
            place: scores.fault(check, *pair, linked=linked)
            for place, pair in zip(np.flatnonzero(flags), pairs, strict=True)
        }
        rows = flags[groups]
        problems, remedies = zip(*(said[group] for group in groups[rows]), strict=True)
        values = cells.mapped(text["score"][rows], shown).tolist()
        faults.append(Fault(rows, text["column"][rows].tolist(), values, problems, remedies))
    return parsed["score"].to_numpy()[groups], code[groups]
