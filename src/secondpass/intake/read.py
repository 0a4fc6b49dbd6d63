"""The way in: `parse_file` reads one file, and `validate_files` checks any number of them at once.

`read_ratings` and `read_unplanned` take both steps, for ratings that no study is to store.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa

from secondpass.errors import InputError
from secondpass.intake import copies, infer_rubric, names
from secondpass.intake.batch import Batch, IntakeRules, ParsedFile, Validated
from secondpass.intake.deduplicate import deduplicate
from secondpass.intake.lookalikes import check_items
from secondpass.intake.prepare import prepared
from secondpass.intake.reading import Reading
from secondpass.intake.sources import Content, raw_of
from secondpass.intake.validate import load_pandera_meanwhile, validate_files
from secondpass.protocol.rubric import Rubric, Span
from secondpass.protocol.scale import Level
from secondpass.ratings import DTYPES, REJECT_COLUMNS

__all__ = [
    "ParsedFile",
    "Unplanned",
    "Validated",
    "parse_file",
    "read_ratings",
    "read_unplanned",
    "validate_as_batch",
    "validate_files",
]

Levels = str | Sequence[float | str] | Span
_LARGE = 2**22
"""From this size on, a file takes long enough to parse for pandera to be loaded meanwhile."""


def parse_file(content: Content, name: str, rules: IntakeRules) -> ParsedFile:
    """A file in any format and layout, or a frame. The result depends on the arguments alone.

    `name` is the path as users see it, and may give the pass, version and rater. A fault of the
    whole file raises `InputError`; the faults of single entries are left to `validate_files`.
    """
    return _parse(content, Reading(name, rules, names.parts(name)))


def _parse(content: Content, reading: Reading, *, seen: Collection[str] = ()) -> ParsedFile:
    """`seen` are earlier files' raters, who count for spelling but not for guessing the layout."""
    if is_large := len(content) > _LARGE:
        load_pandera_meanwhile()
    raw = raw_of(content, reading)
    if is_large:
        # Arrow keeps the parser's buffers for reuse: about 250 MB after five million rows.
        pa.default_memory_pool().release_unused()
    if seen:
        reading = replace(reading, rules=replace(reading.rules, seen=tuple(seen)))
    copies.check_new_rater(raw, reading)
    return prepared(raw, reading)


def validate_as_batch(files: Sequence[ParsedFile], rules: IntakeRules) -> Batch:
    """`validate_files`, with the files' notes and without the columns that only a study needs."""
    validated = validate_files(files, rules)
    return Batch(
        validated.ratings[list(DTYPES)],
        validated.rejects[REJECT_COLUMNS],
        read=len(validated.ratings) + len(validated.rejects),
        notes=tuple(note for file in files for note in file.notes),
        exclude=tuple(dict.fromkeys(category for file in files for category in file.exclude)),
    )


def read_ratings(content: Content, name: str, rules: IntakeRules) -> Batch:
    """One file, parsed and validated, with no skips. A rubric that `rules` lack is inferred."""
    rules = replace(rules, keep_skips=False)
    file = parse_file(content, name, rules)
    if rules.rubric is None:
        rubric, assumed = infer_rubric.rubric_for([(file, Reading(name, rules))])
        file, rules = replace(file, notes=(*file.notes, *assumed)), replace(rules, rubric=rubric)
    return validate_as_batch([file], rules)


@dataclass(frozen=True)
class Unplanned:
    """Ratings read with no study. `batch.notes` say how each file was read, `assumed` the rest.

    `items` has `item` and the columns that were to be kept, where the files have any.
    """

    rubric: Rubric
    batch: Batch
    assumed: tuple[str, ...]
    items: pd.DataFrame | None = None


def read_unplanned(
    sources: Sequence[tuple[str, Content] | pd.DataFrame],
    rules: IntakeRules,
    *,
    scale: Levels | None = None,
    scales: Mapping[str, Levels] | None = None,
    level: Level | None = None,
    codes: Sequence[str] = (),
    keep: Sequence[str] = (),
) -> Unplanned:
    """Named files and frames as one batch with no duplicates, and the rubric that they imply.

    `scales` gives categories their own scale. `keep` lists columns that describe the items.
    """
    named = [
        source if isinstance(source, tuple) else (f"frame {n}" if sources[1:] else "frame", source)
        for n, source in enumerate(sources, start=1)
    ]
    if not named:
        raise InputError("No ratings were given. Name at least one file.")
    declared = infer_rubric.given_rubric(scale, level, codes)
    readings = infer_rubric.readings([name for name, _ in named], rules, declared, codes)
    files, seen = [], dict[str, None]()
    for (_, content), reading in zip(named, readings, strict=True):
        files.append(_parse(content, replace(reading, keep=keep), seen=seen))
        seen |= dict.fromkeys(files[-1].raters)
    copies.check_siblings(files, readings)
    rubric, assumed = infer_rubric.rubric_for(
        list(zip(files, readings, strict=True)),
        given=declared,
        scales=scales,
        level=level,
        codes=codes,
    )
    notes = dict.fromkeys(
        note if note.startswith(file.name) else f"{file.name}: {note}"
        for file in files
        for note in file.notes
    )
    batch = replace(validate_as_batch(files, replace(rules, rubric=rubric)), notes=tuple(notes))
    items = infer_rubric.items_of(files, keep)
    del files  # Their columns would add to the peak of memory while duplicates are found.
    remedy = (
        'Keep one of them. If they are two sittings, add a column headed "pass", or number them by '
        f"their times with {readings[0].setting('repeats', 'passes')}."
    )
    return Unplanned(
        rubric,
        deduplicate(batch, remedy=remedy),
        (*assumed, *check_items(batch.ratings, readings[0])),
        items,
    )
