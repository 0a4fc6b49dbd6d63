"""Read the lists, arrays and Series given to the public functions into numbers and indices.

pandas is never imported, so that `secondpass.stats` loads quickly. A Series is duck-typed.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from secondpass.errors import InputError, counted, some_of
from secondpass.stats.arrays import Floats, Ints, Mask

Column = Iterable[Any]
"""A list, a tuple, a numpy array or a pandas Series."""
ScaleLike = Iterable[float | str] | Literal["continuous"] | None
_Key = float | str
"""An entry as it is compared: a number by value, a label whatever its case and padding."""
_LevelValues = dict[_Key, float]
MAX_LEVELS = 1001


def align_columns(columns: Mapping[str, Column]) -> dict[str, Any]:
    """Check that the entries of the named columns pair off by position."""
    aligned = {name: _as_column(column, name) for name, column in columns.items()}
    (first_name, first), *others = aligned.items()
    for name, column in others:
        if len(column) != len(first):
            raise InputError(
                f"{first_name} has {counted(len(first), 'entry', 'entries')} and {name} has "
                f"{len(column):,}. Give both the same length, with None for a missing score."
            )
        if _has_reordered_index(first, column):
            raise InputError(
                f"{first_name} and {name} have the same index in different orders, and entries are "
                f"paired by position. Use {name}.reindex({first_name}.index), or pass plain arrays."
            )
    return aligned


def read_ids(column: Any, name: str, rows: Ints) -> Ints:
    """An index for the id in each of `rows`, the same for equal ids."""
    dtype = getattr(column, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in "iu" and len(column):
        # Small whole numbers are indices already. Factorizing would add over half to alpha's time.
        numbers = np.asarray(column)
        if numbers.min() >= 0 and numbers.max() < 4 * len(numbers):
            return numbers[rows].astype(np.intp, copy=False)
    codes, distinct = _factorize(column)
    missing = np.append(_missing_ids(distinct), True)[codes[rows]]
    if missing.any():
        raise InputError(f"{name}[{rows[missing][0]}] is missing. Give every rating its id.")
    return codes[rows]


def read_scores(
    columns: Mapping[str, Any], scale: ScaleLike, *, ordered: bool
) -> tuple[list[Floats], Floats | None]:
    """Each column as numeric values with NaN for missing, and the scale's values if it has levels.

    Without a scale, numbers stand for themselves. Labels need a scale unless order does not matter.
    """
    levels = _declared_levels(scale)
    if scale is None and not ordered:
        levels = _levels_in_use(columns.values())
    scores = [_score_values(column, levels) for column in columns.values()]
    for (name, column), values in zip(columns.items(), scores, strict=True):
        invalid = np.flatnonzero(np.isinf(values))
        if invalid.size:
            row = int(invalid[0])
            raise InputError(f'{name}[{row}]: "{list(column)[row]}" {_explain_invalid(levels)}')
    if levels is None:
        return scores, None
    # Columns without any score still need a level, or their count table would have no shape.
    return scores, np.array(list(levels.values()) or [0.0])


def _as_column(column: Any, name: str) -> Any:
    is_flat = isinstance(column, Iterable) and getattr(column, "ndim", 1) == 1
    if not is_flat or isinstance(column, str | bytes | dict | set):
        raise InputError(f"{name} is not one column. Give a list, a flat array or a Series.")
    if isinstance(column, np.ma.MaskedArray):
        return column.tolist()
    return column if hasattr(column, "dtype") or isinstance(column, list) else list(column)


def _has_reordered_index(first: Any, second: Any) -> bool:
    if not (hasattr(first, "iloc") and hasattr(second, "iloc")):
        return False
    return not first.index.equals(second.index) and bool(first.index.isin(second.index).all())


def _factorize(column: Any) -> tuple[Ints, Any]:
    """Each entry's position among the distinct entries, and those entries.

    pandas gives a missing value the code -1, so callers append a value for it to their lookup.
    """
    if hasattr(column, "factorize"):
        codes, distinct = column.factorize()
        return np.asarray(codes), distinct
    if isinstance(column, np.ndarray) and column.dtype.kind in "biufU":
        distinct, codes = np.unique(column, return_inverse=True)
        return codes, distinct
    positions: dict[Any, int] = {}
    try:
        codes = [positions.setdefault(entry, len(positions)) for entry in column]
    except TypeError:
        raise InputError("an entry is itself a list. Give one score or id per entry.") from None
    return np.array(codes, dtype=np.intp), list(positions)


def _missing_ids(distinct: Any) -> Mask:
    if isinstance(distinct, list):
        return np.array([_is_missing(entry) for entry in distinct], dtype=bool)
    if distinct.dtype.kind in "UO":
        return np.asarray(distinct == "")
    if distinct.dtype.kind == "f":
        return np.asarray(np.isnan(distinct), dtype=bool)
    return np.zeros(len(distinct), dtype=bool)


def _is_missing(entry: Any) -> bool:
    if isinstance(entry, str):
        return not entry
    # pandas' NA and NaT can be known by their text without importing pandas.
    return entry is None or str(entry) in ("nan", "NaN", "<NA>", "NaT")


def _score_values(column: Any, levels: _LevelValues | None) -> Floats:
    """The value of each entry: NaN if it is missing, and infinite if it is not a valid score."""
    if levels is None and getattr(column, "dtype", None) in (np.float64, np.int64):
        return np.asarray(column, dtype=float)
    codes, distinct = _factorize(column)
    lookup = [_score_value(key, levels) for key in _to_keys(distinct)]
    values: Floats = np.array([*lookup, math.nan])[codes]
    return values


def _score_value(key: _Key | None, levels: _LevelValues | None) -> float:
    if key is None:
        return math.nan
    if levels is None:
        return math.inf if isinstance(key, str) else key
    return levels.get(_round_key(key), math.inf)


def _explain_invalid(levels: _LevelValues | None) -> str:
    if levels is None:
        return (
            "is not a finite number. For labels, give their order as scale=[lowest, ..., highest]."
        )
    names = (key if isinstance(key, str) else f"{key:g}" for key in levels)
    return f"is not on the scale {some_of(names, 12)}. Correct it, or add it to the scale."


def _to_keys(entries: Any) -> list[_Key | None]:
    """The key of each entry, or None where it is missing."""
    if isinstance(getattr(entries, "dtype", None), np.dtype):
        if entries.dtype in (np.float16, np.float32):
            # Going through text makes a float32 0.1 equal to the float 0.1.
            entries = np.asarray(entries).astype(str).astype(float)
        entries = entries.tolist()
    return [_to_key(entry) for entry in entries]


def _to_key(entry: Any) -> _Key | None:
    if isinstance(entry, str):
        entry = entry.strip()
        # float() would read the labels "1_0", "inf" and "nan" as numbers.
        if "_" in entry or not any(map(str.isdigit, entry)):
            return entry.casefold() or None
    elif _is_missing(entry):
        return None
    with suppress(TypeError, ValueError):
        return float(entry)
    return str(entry).casefold()


def _round_key(key: _Key) -> _Key:
    """Round a number to 15 digits, so that 3 * 0.1 is the level 0.3."""
    return key if isinstance(key, str) else float(f"{key:.15g}")


def _declared_levels(scale: ScaleLike) -> _LevelValues | None:
    if isinstance(scale, str) and scale != "continuous":
        raise InputError(f'scale is "{scale}". Give a list such as [1, 2, 3], or "continuous".')
    if scale is None or isinstance(scale, str):
        return None
    entries = _to_keys(_as_column(scale, "scale"))
    keys = [_round_key(key) for key in entries if key is not None]
    if len(keys) < 2 or len(set(keys)) < len(entries):
        raise InputError("scale needs two or more levels, each once, from low to high.")
    levels = _assign_values(keys)
    if not all(-math.inf < low < high < math.inf for low, high in pairwise(levels.values())):
        raise InputError("the numbers of scale are out of order. List them from low to high.")
    return levels


def _levels_in_use(columns: Iterable[Any]) -> _LevelValues:
    keys = (key for column in columns for key in _to_keys(_factorize(column)[1]))
    used = {_round_key(key) for key in keys if key is not None}
    return _assign_values(sorted(used, key=lambda key: (isinstance(key, str), key)))


def _assign_values(keys: Sequence[_Key]) -> _LevelValues:
    """Numbers are their own values. If any level is a label, all are counted from 1."""
    if len(keys) > MAX_LEVELS:
        raise InputError(
            f"{len(keys):,} levels are past the limit of {MAX_LEVELS:,}. "
            'For measurements, use scale="continuous".'
        )
    if any(isinstance(key, str) for key in keys):
        return {key: float(position) for position, key in enumerate(keys, start=1)}
    return {key: float(key) for key in keys}
