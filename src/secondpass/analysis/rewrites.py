"""Whether rewritten anchors reach the target on items that their author never studied."""

from dataclasses import dataclass

import pandas as pd

from secondpass.analysis.evidence import Evidence
from secondpass.result import Result


@dataclass(frozen=True, kw_only=True)
class Validation(Result):
    study: str

    @property
    def falls_short(self) -> bool:
        return True


def validation(evidence: Evidence) -> Validation | None:
    return Validation(study=evidence.protocol.name) if evidence.record.rounds else None


def withheld(evidence: Evidence) -> pd.DataFrame:
    return evidence.ratings
