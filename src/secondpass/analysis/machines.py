"""Is a machine as good as a second person?"""

from dataclasses import dataclass

import pandas as pd

from secondpass.protocol.model import Protocol


@dataclass(frozen=True, kw_only=True)
class MachineResult:
    machine: str
    category: str
    verdict: str | None

    @property
    def falls_short(self) -> bool:
        return self.verdict != "meets"


def judge(
    protocol: Protocol, ratings: pd.DataFrame, items: pd.DataFrame | None
) -> tuple[MachineResult, ...]:
    """Each machine in each category. `ratings` are of one version, humans and machines alike."""
    return ()
