"""The outcome of checking a reports folder."""

from dataclasses import dataclass

from secondpass.result import Result


@dataclass(frozen=True)
class Verification(Result):
    """`differences` say where each one is and what was found there."""

    study: str
    verified: bool
    digest: str
    ratings: int
    figures: int
    files: int
    differences: tuple[str, ...]
    notes: tuple[str, ...]
