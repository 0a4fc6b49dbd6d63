"""What goes into reading a file, and what comes out of each step."""

from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from secondpass.intake import cells, names
from secondpass.intake.cells import Column
from secondpass.protocol.inputs import InputSettings
from secondpass.protocol.rubric import Rubric
from secondpass.ratings import Reject

RAW_TEXT = [
    *("item", "rater", "category", "pass", "version", "score"),
    *("scored_at", "note", "role", "noprefill", "link", "column"),
]
"""The fields of an entry. `column` is the place to name in a message about its score."""
PARSED_TEXT = [*RAW_TEXT, "item_written", "rater_written", "iso_time", "timezone"]
"""The `_written` ids are empty where they equal `item` and `rater`. `iso_time` is `scored_at` in
ISO 8601, and is local to `timezone` unless it has an offset."""

ItemsByVersion = Mapping[int, Collection[str] | None]


@dataclass(frozen=True)
class ItemIndex:
    """Lookups over a study's items, each built once however many files are read."""

    listed: ItemsByVersion | None = None

    @cached_property
    def by_version(self) -> dict[int, Set[str] | None]:
        return {
            version: ids if ids is None or isinstance(ids, Set) else dict.fromkeys(ids).keys()
            for version, ids in (self.listed or {}).items()
        }

    @cached_property
    def ids(self) -> Set[str] | None:
        """The items of all versions, or None if any item may come."""
        lists = [ids for ids in self.by_version.values() if ids is not None]
        if not lists or len(lists) < len(self.by_version):
            return None
        return lists[0] if len(lists) == 1 else dict.fromkeys(chain.from_iterable(lists)).keys()

    @cached_property
    def by_case(self) -> dict[str, str | None]:
        return names.by_spelling(str.casefold, self.ids or ())


@dataclass(frozen=True)
class IntakeRules:
    """What a file may hold. None leaves a thing open.

    `items` maps each version of the anchors to the items that may be scored under it, and
    `default_rater` stands in where a file names none. `seed` opens a scoring page's blind ids.
    `seen` are raters known already, whose spelling holds for later files. With `keep_skips`, an
    explicit skip of an optional category is a rating with neither score nor code.

    Make the next file's rules with `dataclasses.replace`, which carries `item_index` over.
    """

    rubric: Rubric | None = None
    settings: InputSettings = field(default_factory=InputSettings)
    study: str | None = None
    items: ItemsByVersion | None = None
    raters: Collection[str] | None = None
    default_rater: str | None = None
    passes: Collection[int] | None = None
    needs_pass: bool = False
    machines: Collection[str] = ()
    timezone: str = "UTC"
    seed: int | None = None
    seen: Collection[str] = ()
    keep_skips: bool = False
    item_index: ItemIndex = field(default=ItemIndex(), repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.item_index.listed is not self.items:
            object.__setattr__(self, "item_index", ItemIndex(self.items))

    @property
    def every_item(self) -> Set[str] | None:
        return self.item_index.ids

    @cached_property
    def skippable(self) -> list[str]:
        """The categories whose skips are kept."""
        if not (self.keep_skips and self.rubric):
            return []
        return [name for name, category in self.rubric.categories.items() if category.optional]


@dataclass(frozen=True)
class Raw:
    """A file's entries as they were written, one for each score.

    `entries` has any of the columns `RAW_TEXT`, and `rows` says where each entry stands. A column
    left out, like an empty text, is unknown: the pass and version then come from the file's name.
    `rejects` are the parts of the file that gave no entries. `tables` has the mapping of each table
    that was read. `timezone` is that of the file's times, where it declares one.
    """

    entries: Mapping[str, Column]
    rows: np.ndarray
    rejects: tuple[Reject, ...] = ()
    notes: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    tables: tuple[dict[str, Any], ...] = ()
    timezone: str | None = None

    def column(self, name: str) -> Column:
        """A field of the entries, with empty cells if the file does not have it."""
        return self.entries[name] if name in self.entries else cells.constant("", len(self.rows))


@dataclass(frozen=True)
class ParsedFile:
    """One file, read but not yet validated.

    Attributes:
        mapping: Under `tables`, where each table's fields came from, as plain JSON values.
        notes: What was assumed or passed over.
        exclude: The categories that a dataset leaves out of the headline.
        raters: The raters that it names, as the study spells them.
        from_name: The fields that the file's, folder's or sheet's name gave, alike for all tables.
        entries: The columns `PARSED_TEXT`, with an entry for each score.
        rows: The row of the file that each entry stands in.
        rejects: The parts of the file that gave no entries.
    """

    name: str
    mapping: dict[str, Any]
    notes: tuple[str, ...]
    exclude: tuple[str, ...]
    raters: tuple[str, ...]
    from_name: dict[str, str]
    entries: Mapping[str, Column]
    rows: np.ndarray
    rejects: tuple[Reject, ...]


@dataclass(frozen=True)
class Validated:
    """The entries of several files. Each is a row of `ratings` or of `rejects`, never both.

    `ratings` has the columns of `secondpass.ratings`, then `item_written` and `rater_written`: the
    id before aliases and respelling, or null where that is the same. `rejects` has
    `REJECT_COLUMNS`. Both end with `source`, the index of the file, and are in that order.
    """

    ratings: pd.DataFrame
    rejects: pd.DataFrame


@dataclass(frozen=True)
class Batch:
    """Ratings read outside a study's record, for `agree`, `inspect` and the key.

    `read` counts the entries: the ratings, the rejects and the `duplicates` that were taken out.
    """

    ratings: pd.DataFrame
    rejects: pd.DataFrame
    read: int
    duplicates: int = 0
    notes: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
