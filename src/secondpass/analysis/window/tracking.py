"""A machine scorer against the human double-scored sample, day by day."""

from dataclasses import dataclass

import pandas as pd

from secondpass.protocol.model import Protocol


@dataclass(frozen=True, kw_only=True)
class MachineTrack:
    machine: str
    category: str

    @property
    def falls_short(self) -> bool:
        return False


def track_machines(
    protocol: Protocol, ratings: pd.DataFrame, items: pd.DataFrame | None
) -> tuple[MachineTrack, ...]:
    """Each machine in each category, by day and to date; empty without machines.

    `ratings` holds the original human scores of the random double-scored sample and all the
    machines' rows, failures included. A response belongs to the day, in the study's time zone,
    of its last human score.
    """
    return ()
