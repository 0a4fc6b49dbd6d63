"""Everything that a study's results are computed from."""

from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from secondpass.protocol.study_yaml import Protocol
from secondpass.ratings import human_ratings
from secondpass.study.progress import Progress, collection_progress
from secondpass.study.record import Record


@dataclass(frozen=True)
class StudyData:
    """Loaded from the study by the commands, and from a reports folder by `verify`.

    `ratings` holds every version, with corrections applied and without dropped items. `items` is
    items.csv as text. `key` and `queue` are empty outside a window.
    """

    record: Record
    ratings: pd.DataFrame
    items: pd.DataFrame
    key: pd.DataFrame
    queue: pd.DataFrame

    @property
    def protocol(self) -> Protocol:
        return self.record.protocol

    def version(self, version: int) -> pd.DataFrame:
        """The ratings made under one version of the anchors."""
        wanted = self.ratings["version"] == version
        return self.ratings if wanted.all() else self.ratings[wanted]

    def human_ratings(self, version: int | None = None) -> pd.DataFrame:
        """People's ratings, under one version of the anchors or under all."""
        ratings = self.ratings if version is None else self.version(version)
        return human_ratings(ratings, self.protocol.machines.names)

    @cached_property
    def progress(self) -> Progress | None:
        """How far the sample has been scored under the original anchors, if there is a sample."""
        if not self.protocol.design.draws_sample:
            return None
        return collection_progress(self.protocol, self.version(1), self.record.sample)

    @property
    def collection_ended(self) -> bool:
        """Whether every required score is in, or the study was closed."""
        return bool(self.record.closing or (self.progress and self.progress.complete))

    def with_record(self, record: Record) -> "StudyData":
        """The same ratings, once more entries have gone on the record."""
        return self if record is self.record else replace(self, record=record)
