"""Named checks that several schemas share, and running a schema to find the rows that fail it.

A check's name is `field.requirement`. The reader words a problem and a remedy for each name.
"""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pa
from pandera.config import config_context
from pandera.errors import SchemaErrors

MAX_ID_LENGTH = 2_000
_GARBLED = r"[\x00-\x1f\x7f]|^#(?:N/A|UNCALCULATED|[A-Z/0]+[!?])$"
"""A control character, or what a spreadsheet leaves of a failed formula."""


def require(name: str, holds: Callable[[Any], Any]) -> pa.Check:
    """A named check. `holds` takes a column or a frame and flags the rows that are valid."""

    def check(data: pd.Series | pd.DataFrame) -> bool | pd.Series:
        valid = np.asarray(holds(data), dtype=bool)
        # A plain True spares pandera its search of millions of rows for failures.
        return bool(valid.all()) or pd.Series(valid, data.index)

    return pa.Check(check, name=name, ignore_na=False, n_failure_cases=1)


def for_each_text(column: pd.Series, holds: Callable[[Any], Any], *, if_null: bool) -> np.ndarray:
    """`holds` for each row of a column of text. A categorical is tested on its categories."""
    if not isinstance(column.array, pd.Categorical):
        return np.where(column.isna(), if_null, holds(column))
    by_code = np.append(np.asarray(holds(column.array.categories), dtype=bool), if_null)
    if by_code.all() or not by_code.any():
        return np.full(len(column), if_null)
    by_row: np.ndarray = by_code[column.array.codes]
    return by_row


def is_one_of(column: pd.Series, names: Collection[str]) -> np.ndarray:
    """Whether each row holds one of `names`, which should be a set if it is long."""
    return for_each_text(column, lambda ids: [id_ in names for id_ in ids.tolist()], if_null=False)


def id_checks(field: str, known: Collection[str] | None = None) -> list[pa.Check]:
    """An id is present, short, free of debris and, where there is a list, on it."""

    def short(ids: pd.Series) -> np.ndarray:
        return for_each_text(ids, lambda texts: texts.str.len() <= MAX_ID_LENGTH, if_null=True)

    def legible(ids: pd.Series) -> np.ndarray:
        return for_each_text(ids, lambda texts: ~texts.str.contains(_GARBLED), if_null=True)

    checks = [
        require(f"{field}.present", pd.notna),
        require(f"{field}.short", short),
        require(f"{field}.legible", legible),
    ]
    if known is not None:
        checks.append(require(f"{field}.known", lambda ids: is_one_of(ids, known)))
    return checks


def failed_checks(schema: pa.DataFrameSchema, frame: pd.DataFrame) -> dict[str, np.ndarray]:
    """The positions of the rows that fail each named check.

    A missing column or a wrong type is the program's fault and not the file's, so it is raised.
    """
    try:
        # An environment variable could otherwise switch validation off without a word.
        with config_context(validation_enabled=True, validation_depth="SCHEMA_AND_DATA"):
            schema.validate(frame, lazy=True, inplace=True)
    except SchemaErrors as errors:
        if any(error.check_output is None for error in errors.schema_errors):
            raise
        return {
            error.check.name: np.flatnonzero(~np.asarray(error.check_output, dtype=bool))
            for error in errors.schema_errors
        }
    return {}
