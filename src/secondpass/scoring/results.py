"""What `sheet` answers with. The fields are the JSON keys."""

from dataclasses import dataclass

from secondpass.result import Result


@dataclass(frozen=True)
class Sheet:
    file: str
    rater: str | None
    pass_: int
    version: int
    items: int
    bytes: int


@dataclass(frozen=True)
class Sheets(Result):
    """`columns` are those of items.csv that the pages show."""

    study: str
    sheets: tuple[Sheet, ...]
    columns: tuple[str, ...]
    warnings: tuple[str, ...]
