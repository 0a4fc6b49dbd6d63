"""The way in: a file's bytes, or a frame, to checked ratings and rejects."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from threading import Thread

import pandas as pd

from secondpass.errors import InputError
from secondpass.intake import infer_rubric as unplanned
from secondpass.intake import names
from secondpass.intake.batch import Batch, IntakeRules, Raw
from secondpass.intake.deduplicate import deduplicate
from secondpass.intake.lookalikes import check_items
from secondpass.intake.prepare import prepared
from secondpass.intake.reading import Reading
from secondpass.intake.rejects import joined
from secondpass.intake.sources import Content, raw_of
from secondpass.intake.validate import validated, warm_up
from secondpass.protocol.rubric import Rubric, Span
from secondpass.protocol.scale import Level
from secondpass.ratings import stack

Levels = str | Sequence[float | str] | Span
_LARGE = 2**22
"""From this size on, a file takes long enough to parse for pandera to be loaded meanwhile."""


def read_ratings(content: Content, name: str, expected: IntakeRules) -> Batch:
    """A file in any format and layout, or a frame. The result depends on the arguments alone.

    `name` is the path as users see it, and may give the pass, version and rater. The ratings are
    in file order and may repeat. A fault of the whole file raises `InputError`.
    """
    reading = Reading(name, expected, names.parts(name))
    raw = _entries(content, reading)
    if rubric := reading.expected.rubric:
        return validated(raw, reading, rubric)
    rubric, assumed = unplanned.rubric_for([(raw, reading)])
    return validated(replace(raw, notes=(*raw.notes, *assumed)), reading, rubric)


def _entries(content: Content, reading: Reading, *, seen: Collection[str] = ()) -> Raw:
    """`seen` are the raters of the files before, whose spelling holds."""
    if len(content) > _LARGE:
        Thread(target=warm_up).start()
    raw = raw_of(content, reading)
    if seen:
        reading = replace(reading, expected=replace(reading.expected, seen=tuple(seen)))
    return prepared(raw, reading)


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
    expected: IntakeRules,
    *,
    scale: Levels | None = None,
    scales: Mapping[str, Levels] | None = None,
    level: Level | None = None,
    codes: Sequence[str] = (),
    keep: Sequence[str] = (),
) -> Unplanned:
    """Named files and frames as one settled batch, with the rubric that they imply.

    `scales` gives categories their own scale. `keep` lists columns that describe the items.
    """
    named = [
        source if isinstance(source, tuple) else (f"frame {n}" if sources[1:] else "frame", source)
        for n, source in enumerate(sources, start=1)
    ]
    if not named:
        raise InputError("No ratings were given. Name at least one file.")
    given = unplanned.given_rubric(scale, level, codes)
    readings = unplanned.readings([name for name, _ in named], expected, given, codes)
    read, seen = [], dict[str, None]()
    for (_, content), given_reading in zip(named, readings, strict=True):
        reading = replace(given_reading, keep=keep)
        raw = _entries(content, reading, seen=seen)
        seen |= dict.fromkeys(filter(None, raw.entries["rater"].cat.categories))
        read.append((raw, reading))
    rubric, assumed = unplanned.rubric_for(
        read, given=given, scales=scales, level=level, codes=codes
    )
    batches = [validated(raw, reading, rubric) for raw, reading in read]
    items = unplanned.items_of([raw for raw, _ in read], keep)
    del read, raw
    notes = (
        note if note.startswith(name) else f"{name}: {note}"
        for (name, _), batch in zip(named, batches, strict=True)
        for note in batch.notes
    )
    whole = Batch(
        stack([batch.ratings for batch in batches]),
        joined([batch.rejects for batch in batches]),
        sum(batch.read for batch in batches),
        notes=tuple(dict.fromkeys(notes)),
        exclude=tuple(dict.fromkeys(name for batch in batches for name in batch.exclude)),
    )
    remedy = (
        'Keep one of them. If they are two sittings, add a column headed "pass", or number them by '
        f"their times with {readings[0].setting('repeats', 'passes')}."
    )
    return Unplanned(
        rubric,
        deduplicate(whole, remedy=remedy),
        (*assumed, *check_items(whole.ratings, readings[0])),
        items,
    )
