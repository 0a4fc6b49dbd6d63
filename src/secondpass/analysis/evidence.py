"""All that a study's results are computed from."""

from dataclasses import dataclass

import pandas as pd

from secondpass.protocol.model import Protocol
from secondpass.protocol.record import Record


@dataclass(frozen=True)
class Evidence:
    """Loaded from the study by the steps, and from a reports folder by `verify`.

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
