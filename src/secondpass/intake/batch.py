"""What goes into reading a file, and what comes out."""

from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import pandas as pd

from secondpass.protocol.inputs import InputSettings
from secondpass.protocol.rubric import Rubric
from secondpass.ratings import Reject

RAW_TEXT = [
    *("item", "rater", "category", "pass", "version", "score"),
    *("scored_at", "note", "role", "noprefill", "link", "column"),
]


@dataclass(frozen=True)
class IntakeRules:
    """What a file may hold. None leaves a thing open.

    `items` maps each version of the anchors to the items that may be scored under it, and
    `default_rater` stands in where a file names none. `seed` opens a scoring page's blind ids.
    `seen` are raters known already, whose spelling holds for later files.
    """

    rubric: Rubric | None = None
    settings: InputSettings = field(default_factory=InputSettings)
    study: str | None = None
    items: Mapping[int, Collection[str] | None] | None = None
    raters: Collection[str] | None = None
    default_rater: str | None = None
    passes: Collection[int] | None = None
    needs_pass: bool = False
    machines: Collection[str] = ()
    timezone: str = "UTC"
    seed: int | None = None
    seen: Collection[str] = ()

    @cached_property
    def every_item(self) -> Set[str] | None:
        """The items of all versions, quick to look up, or None if any item may come."""
        lists = list((self.items or {}).values())
        if not lists or any(each is None for each in lists):
            return None
        if len(lists) == 1 and isinstance(lists[0], Set):
            return lists[0]
        return dict.fromkeys(chain.from_iterable(filter(None, lists))).keys()


@dataclass(frozen=True)
class Raw:
    """A file's entries as they were written, before any is checked.

    `entries` has a row per score: an integer `row`, and any of the text columns `RAW_TEXT`, plain
    or categorical. A column left out, like an empty text, is unknown: the pass and version then
    come from the file's name. `column` is the place to name in a message about the score.
    `rejects` are the parts of the file that gave no entries, and each counts as one thing read.
    `timezone` is that of its times, where the file declares one.
    """

    entries: pd.DataFrame
    rejects: tuple[Reject, ...] = ()
    notes: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    timezone: str | None = None


@dataclass(frozen=True)
class Batch:
    """One file, read. Each entry of it is a row of `ratings` or of `rejects`, never both.

    `ratings` has the shape of `secondpass.ratings`, and `rejects` has `REJECT_COLUMNS`.
    `notes` say what was assumed or passed over; `exclude` is a dataset's `excludeFromHeadline`.
    """

    ratings: pd.DataFrame
    rejects: pd.DataFrame
    read: int
    duplicates: int = 0
    notes: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
