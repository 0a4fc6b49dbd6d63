"""From the lists, arrays and Series that people have to the indices that statistics need."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count, pairwise
from typing import Any, Literal

import numpy as np

from secondpass.errors import InputError, counted, some_of
from secondpass.stats.arrays import Floats, Ints, mix

Column = Iterable[Any]
"""A list, a tuple, a numpy array or a pandas Series."""
ScaleLike = Iterable[float | str] | Literal["continuous"] | None
Levels = dict[float | str, float]
"""The value of each level, under the number or the label by which a score names it."""
MAX_LEVELS = 1001


def aligned(**columns: Column) -> list[Any]:
    """The columns, once it is known that their entries pair off by position."""
    listed = {name: _column(column, name) for name, column in columns.items()}
    (first, leader), *others = listed.items()
    for name, column in others:
        if len(column) != len(leader):
            raise InputError(
                f"{first} has {counted(len(leader), 'entry', 'entries')} and {name} has "
                f"{len(column):,}. Give both the same length, with None for a missing score."
            )
        if _reordered(leader, column):
            raise InputError(
                f"{first} and {name} have the same index in different orders, and entries are "
                f"paired by position. Use {name}.reindex({first}.index), or pass plain arrays."
            )
    return list(listed.values())


def read_ids(column: Any, name: str, rows: Ints) -> Ints:
    """An index for the id in each of `rows`, the same for equal ids."""
    kind = getattr(column, "dtype", None)
    if isinstance(kind, np.dtype) and kind.kind in "iu" and len(column):
        numbers = np.asarray(column)
        if numbers.min() >= 0 and numbers.max() < 4 * len(numbers):
            return numbers[rows].astype(np.intp, copy=False)
    codes, distinct = _factorize(column)
    gaps = np.r_[_missing_ids(distinct), True][codes[rows]]
    if gaps.any():
        raise InputError(f"{name}[{rows[gaps][0]}] is missing. Give every rating its id.")
    return codes[rows]


def read_scores(
    columns: dict[str, Any], scale: ScaleLike, *, ordered: bool
) -> tuple[list[Floats], Floats | None]:
    """Each column as numeric values with NaN for missing, and the scale's values if it has levels.

    Without a scale, numbers stand for themselves, and labels do only if order does not matter.
    """
    levels = None if scale is None or _is_continuous(scale) else _read_scale(scale)
    if scale is None and not ordered:
        seen = (key for column in columns.values() for key in _keys(_factorize(column)[1]))
        used = {_rounded(key) for key in seen if key is not None}
        levels = _numbered(sorted(used, key=lambda key: (isinstance(key, str), key)))
    scores = [_values(column, levels) for column in columns.values()]
    for (name, column), values in zip(columns.items(), scores, strict=True):
        if (wrong := np.isinf(values)).any():
            place = int(np.argmax(wrong))
            raise InputError(f'{name}[{place}]: "{list(column)[place]}" {_remedy(levels)}')
    return scores, None if levels is None else np.array(list(levels.values()) or [0.0])


def _values(column: Any, levels: Levels | None) -> Floats:
    """Infinite for an entry that is not a score."""
    if levels is None and getattr(column, "dtype", None) in (np.float64, np.int64):
        return np.asarray(column, dtype=float)
    codes, distinct = _factorize(column)
    found = [math.nan if key is None else _value(key, levels) for key in _keys(distinct)]
    values: Floats = np.array([*found, math.nan])[codes]
    return values


def _column(column: Any, name: str) -> Any:
    flat = isinstance(column, Iterable) and getattr(column, "ndim", 1) == 1
    if not flat or isinstance(column, str | bytes | dict | set):
        raise InputError(f"{name} is not one column. Give a list, a flat array or a Series.")
    if isinstance(column, np.ma.MaskedArray):
        return column.tolist()
    return column if hasattr(column, "dtype") or isinstance(column, list) else list(column)


def _reordered(first: Any, second: Any) -> bool:
    if not (hasattr(first, "iloc") and hasattr(second, "iloc")):
        return False
    return not first.index.equals(second.index) and bool(first.index.isin(second.index).all())


def _factorize(column: Any) -> tuple[Ints, Any]:
    """Each entry's place among the distinct entries. pandas gives -1 for its missing values."""
    if hasattr(column, "factorize"):
        codes, distinct = column.factorize()
        return np.asarray(codes), distinct
    if isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
        distinct = np.unique(column)
        return np.searchsorted(distinct, column), distinct
    if isinstance(column, np.ndarray) and column.dtype.kind == "U":
        return _factorize_text(column)
    places: dict[Any, int] = {}
    try:
        firsts = np.fromiter(map(places.setdefault, column, count()), np.intp, len(column))
    except TypeError:
        raise InputError("an entry is itself a list. Give one score or id per entry.") from None
    return (np.cumsum(firsts == np.arange(len(firsts))) - 1)[firsts], list(places)


def _factorize_text(column: Any) -> tuple[Ints, Any]:
    """Sorting hashes of the characters is several times quicker than sorting the text."""
    letters = np.ascontiguousarray(column).view(np.uint32).reshape(-1, column.itemsize // 4)
    keys = np.einsum("ij,j->i", letters, mix(np.arange(letters.shape[1], dtype=np.uint64)))
    hashes, codes = np.unique(keys, return_inverse=True)
    example = np.empty(len(hashes), dtype=np.intp)
    example[codes] = np.arange(len(codes))
    return codes, column[example]


def _missing_ids(distinct: Any) -> Any:
    if isinstance(distinct, list):
        if set(map(type, distinct)) <= {str, int} and "" not in distinct:
            return np.zeros(len(distinct), dtype=bool)
        return np.array([_is_missing(each) for each in distinct], dtype=bool)
    if distinct.dtype.kind in "UO":
        return np.asarray(distinct == "")
    return np.asarray(distinct != distinct, dtype=bool)


def _is_missing(entry: Any) -> bool:
    if isinstance(entry, str):
        return not entry
    # pandas' NA refuses to say whether it equals itself, so these go by their text.
    return entry is None or str(entry) in ("nan", "NaN", "<NA>", "NaT")


def _keys(entries: Any) -> list[float | str | None]:
    """Entries as they are compared: numbers by value, labels whatever their case and padding."""
    if isinstance(getattr(entries, "dtype", None), np.dtype):
        # Through its text, a float32 0.1 is 0.1.
        short = entries.dtype in (np.float16, np.float32)
        entries = (np.asarray(entries).astype(str).astype(float) if short else entries).tolist()
    return [_key(entry) for entry in entries]


def _key(entry: Any) -> float | str | None:
    if isinstance(entry, str):
        entry = entry.strip()
        if "_" in entry or not any(map(str.isdigit, entry)):
            return entry.casefold() or None
    elif _is_missing(entry):
        return None
    with suppress(TypeError, ValueError):
        return float(entry)
    return str(entry).casefold()


def _rounded(key: float | str) -> float | str:
    """3 * 0.1 is the level 0.3."""
    return key if isinstance(key, str) else float(f"{key:.15g}")


def _is_continuous(scale: ScaleLike) -> bool:
    if isinstance(scale, str) and scale != "continuous":
        raise InputError(f'scale is "{scale}". Give a list such as [1, 2, 3], or "continuous".')
    return isinstance(scale, str)


def _read_scale(scale: Any) -> Levels:
    given = _keys(_column(scale, "scale"))
    keys = [_rounded(key) for key in given if key is not None]
    if len(keys) < 2 or len(set(keys)) < len(given):
        raise InputError("scale needs two or more levels, each once, from low to high.")
    levels = _numbered(keys)
    if not all(-math.inf < low < high < math.inf for low, high in pairwise(levels.values())):
        raise InputError("the numbers of scale are out of order. List them from low to high.")
    return levels


def _numbered(keys: Sequence[float | str]) -> Levels:
    if len(keys) > MAX_LEVELS:
        raise InputError(
            f"{len(keys):,} levels are past the limit of {MAX_LEVELS:,}. "
            'For measurements, use scale="continuous".'
        )
    if any(isinstance(key, str) for key in keys):
        return {key: float(place) for place, key in enumerate(keys, start=1)}
    return {key: float(key) for key in keys}


def _value(key: float | str, levels: Levels | None) -> float:
    if levels is None:
        return math.inf if isinstance(key, str) else key
    return levels.get(_rounded(key), math.inf)


def _remedy(levels: Levels | None) -> str:
    if levels is None:
        return (
            "is not a finite number. For labels, give their order as scale=[lowest, ..., highest]."
        )
    names = (key if isinstance(key, str) else f"{key:g}" for key in levels)
    return f"is not on the scale {some_of(names, 12)}. Correct it, or add it to the scale."
