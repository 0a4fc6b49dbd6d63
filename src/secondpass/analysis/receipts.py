"""What became of the files that were handed in."""

from dataclasses import dataclass

from secondpass.ratings import Reject
from secondpass.result import Result


@dataclass(frozen=True)
class Receipt:
    """One reading of one file: `read` is the sum of the three counts that follow it."""

    file: str
    read: int
    accepted: int
    duplicate: int
    rejected: int
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Intake:
    """Every reading so far, and the first of the rejects that are still open."""

    files: tuple[Receipt, ...]
    rejects: tuple[Reject, ...]
    open_rejects: int


@dataclass(frozen=True)
class Ingested(Result):
    """The files read just now, and the first of the rejects that are still open.

    Where files were named, the rejects are theirs alone. `waiting` files are still being written.
    """

    study: str
    files: tuple[Receipt, ...]
    accepted: int
    duplicate: int
    rejected: int
    waiting: tuple[str, ...]
    rejects: tuple[Reject, ...]
    open_rejects: int
