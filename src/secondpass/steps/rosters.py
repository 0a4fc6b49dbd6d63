"""The tables that a study holds beside its ratings: items and, in a window, the key and queue."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from secondpass.protocol.log import Kind
from secondpass.protocol.manifest import Order
from secondpass.protocol.record import Record
from secondpass.steps.folder import Folder


@dataclass
class Rosters:
    """Each table as it stood at the end of the record that is passed in."""

    folder: Folder

    def changed(self, record: Record) -> list[tuple[Kind, Path, bytes]]:
        """A window's items.csv and key.csv where they differ from the record, once checked."""
        return []

    def items(self, record: Record) -> pd.DataFrame:
        return pd.DataFrame(record.pool, dtype="str")

    def key(self, record: Record) -> pd.DataFrame:
        return pd.DataFrame(columns=["item", "category", "score", "use"])

    def queue(self, record: Record) -> pd.DataFrame:
        return pd.DataFrame(columns=["rater", "item"])

    def queued_orders(self, record: Record) -> tuple[Order, ...]:
        return ()

    def scorable(self, record: Record) -> Collection[str] | None:
        """The items that may be scored under the original anchors; None allows any."""
        return None if record.protocol.design == "window" else tuple(record.manifest.splits)
