"""pandera models for what is read from a file.

They see each distinct value once, already parsed: pandera's own coercion would turn 2.5 into 2,
and a batch of millions of rows has few distinct values. A check is named for the fault it finds, by
its method: pandera forgets a `name=` once a model is inherited.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pa
from pandera.config import config_context
from pandera.errors import SchemaErrors

MAX_ID_LENGTH = 2_000
MAX_NUMBER = 999
"""The highest pass or version."""


class _Listed(pa.DataFrameModel):
    """`known` says that the study has this value, or lets any in."""

    known: bool

    @pa.check("known")
    def unknown(cls, known: pd.Series) -> pd.Series:
        return known


class Ids(_Listed):
    """Items, raters or categories."""

    id: str

    @pa.check("id")
    def missing(cls, ids: pd.Series) -> pd.Series:
        return ids != ""

    @pa.check("id")
    def too_long(cls, ids: pd.Series) -> pd.Series:
        return ids.str.len() <= MAX_ID_LENGTH

    @pa.check("id")
    def garbled(cls, ids: pd.Series) -> pd.Series:
        """Control characters, or what a spreadsheet leaves of a failed formula."""
        return ~ids.str.contains(r"[\x00-\x1f\x7f]|^#(?:N/A|UNCALCULATED|[A-Z/0]+[!?])$")


class Numbers(_Listed):
    """Passes or versions. Text that is no number arrives as 0."""

    id: int

    @pa.check("id")
    def not_a_number(cls, numbers: pd.Series) -> pd.Series:
        return numbers.between(1, MAX_NUMBER)


class Scores(pa.DataFrameModel):
    """`low` and `high` bound a continuous scale; `nearest` is the closest level of any other."""

    score: float = pa.Field(nullable=True)
    coded: bool
    machine: bool
    low: float
    high: float
    nearest: float = pa.Field(nullable=True)

    @pa.dataframe_check(ignore_na=False, n_failure_cases=1)
    def unreadable(cls, rows: pd.DataFrame) -> pd.Series:
        return rows["coded"] | (rows["score"].abs() < np.inf)

    @pa.dataframe_check(ignore_na=False, n_failure_cases=1)
    def off_scale(cls, rows: pd.DataFrame) -> pd.Series:
        score, nearest = rows["score"], rows["nearest"]
        inside = score.between(rows["low"], rows["high"]) & (nearest.isna() | (score == nearest))
        return inside | rows["machine"] | score.isna()


class Times(pa.DataFrameModel):
    """The year of each time that was given. Text that is no time arrives as 0."""

    year: int

    @pa.check("year")
    def not_a_time(cls, years: pd.Series) -> pd.Series:
        return years.between(1950, 2150)


class Uses(pa.DataFrameModel):
    """What a paper of key.csv is for."""

    id: str

    @pa.check("id")
    def unknown(cls, uses: pd.Series) -> pd.Series:
        return uses.isin(["qualify", "check"])


class Roster(Ids):
    """The ids of items.csv, one for each row."""

    @pa.check("id")
    def repeated(cls, ids: pd.Series) -> pd.Series:
        return ~ids.duplicated() | (ids == "")


def failures(model: type[pa.DataFrameModel], columns: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """Every failed check, with a flag for each row."""
    frame = pd.DataFrame(columns).reset_index(drop=True)
    schema = model.to_schema()
    try:
        # The environment could otherwise switch validation off without a word.
        with config_context(validation_enabled=True, validation_depth="SCHEMA_AND_DATA"):
            schema.validate(frame, lazy=True, inplace=True)
    except SchemaErrors as errors:
        if any(error.check_output is None for error in errors.schema_errors):
            raise
        return {
            error.check.name: ~np.asarray(error.check_output, dtype=bool)
            for error in errors.schema_errors
        }
    return {}
