"""Columns of text, held as categoricals so that work is done once for each distinct value.

A column made here is tidy, and an empty cell is "".
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from secondpass.protocol.scale import format_number
from secondpass.protocol.settings import normalize_text
from secondpass.ratings import categorical

if TYPE_CHECKING:
    Column = pd.Categorical[str]
else:
    Column = pd.Categorical
_SAMPLE = 20_000
"""A column with few values has shown them all by this row, as a rule, which saves a full scan."""
_ZERO = pa.scalar(0)
_PADDING = " \t\r\n\v\f\0\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u2060\u3000\ufeff"


def text_of(value: Any) -> str:
    """A typed cell as its author would have typed it: `4`, not `4.0`."""
    if isinstance(value, str):
        return normalize_text(value.encode(errors="replace").decode()).strip(_PADDING)
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float):
        return "" if np.isnan(value) else format_number(value)
    return value.isoformat() if isinstance(value, date) else str(value)


def of_values(values: Iterable[Any]) -> Column:
    return of_arrow(pa.array([text_of(value) for value in values], pa.large_string()))


def of_arrow(array: Any, *, distinct: bool = False) -> Column:
    """With only the values that its cells have. `distinct` vouches for a dictionary of text."""
    if not pa.types.is_dictionary(array.type):
        array = pc.dictionary_encode(_encodable(array))
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    texts, codes = _as_text(array.dictionary), array.indices
    if codes.null_count:
        codes = codes.cast(pa.int32()).fill_null(len(texts))
        texts = pa.concat_arrays([texts, pa.array([""], texts.type)])
    keep = np.zeros(len(texts), dtype=bool)
    keep[codes.to_numpy()] = True
    kept = texts.filter(keep)
    clean, numbers = _tidied(kept), np.arange(len(kept))
    if not (distinct and clean.equals(kept)):
        encoded = pc.dictionary_encode(clean)
        clean, numbers = encoded.dictionary, encoded.indices.to_numpy()
    places = np.zeros(len(texts), dtype=np.min_scalar_type(-len(clean) - 2))
    places[keep] = numbers
    return categorical(pc.take(places, codes).to_numpy().copy(), clean)


def of_series(series: pd.Series) -> Column:
    if series.dtype == object:
        return of_values(series)
    try:
        return of_arrow(pa.array(series, from_pandas=True))
    except pa.ArrowException:
        return of_values(series)


def _encodable(array: Any) -> Any:
    if pa.types.is_nested(array.type) or pa.types.is_null(array.type):
        return pa.array(map(text_of, array.to_pylist()), pa.large_string())
    return array


def _as_text(distinct: Any) -> Any:
    kind = distinct.type
    if pa.types.is_floating(kind):
        distinct = pc.if_else(pc.is_nan(distinct), None, distinct)
        if pc.all(pc.and_(pc.equal(distinct, pc.floor(distinct)), _small(distinct))).as_py():
            distinct = distinct.cast(pa.int64())
    try:
        return distinct.cast(pa.large_string()).fill_null("")
    except pa.ArrowException:
        return pa.array(map(text_of, distinct.to_pylist()), pa.large_string())


def _small(numbers: Any) -> Any:
    return pc.less(pc.abs(numbers), 2.0**53)


def _tidied(texts: Any) -> Any:
    trimmed = pc.utf8_trim(texts, _PADDING)
    accented = pc.invert(pc.string_is_ascii(trimmed))
    if not pc.any(accented).as_py():
        return trimmed
    composed = pa.array(map(normalize_text, trimmed.filter(accented).to_pylist()), trimmed.type)
    return pc.replace_with_mask(trimmed, accented, composed)


def coded(codes: np.ndarray, texts: Iterable[str]) -> Column:
    """The column whose cells are `texts[codes]`, where `texts` may repeat."""
    encoded = pc.dictionary_encode(_arrow(texts))
    if len(encoded.dictionary) < len(encoded):
        codes = encoded.indices.to_numpy()[codes]
    return categorical(codes, encoded.dictionary)


def _arrow(texts: Iterable[str]) -> Any:
    values = texts.array if isinstance(texts, pd.Index | pd.Series) else list(texts)
    given = pa.array(values, pa.large_string())
    return given.combine_chunks() if isinstance(given, pa.ChunkedArray) else given


def constant(text: str, length: int) -> Column:
    return categorical(np.zeros(length, dtype=np.int8), [text])


def mapped(column: Column, change: Callable[[str], str]) -> Column:
    return coded(column.codes, map(change, column.categories.tolist()))


def renamed(column: Column, changes: dict[str, str]) -> Column:
    if not changes or not among(column, changes).any():
        return column
    return mapped(column, lambda text: changes.get(text, text))


def one_spelling(
    column: Column, plain: Callable[[str], str], *, apart: Collection[str] = ()
) -> Column:
    """`Sora` and `sora` under the commoner spelling. Those in `apart` stay as they are."""
    texts = column.categories.tolist()
    if len(set(map(plain, texts))) == len(texts):
        return column
    ranked = sorted(zip(counts(column).tolist(), texts, strict=True))
    best = {plain(text): text for _, text in ranked}
    return mapped(column, lambda text: text if text in apart else best[plain(text)])


def among(column: Column, texts: Iterable[str]) -> np.ndarray:
    """Whether each cell is one of `texts`."""
    wanted = _arrow(texts)
    return spread(column, pc.is_in(_arrow(column.categories), wanted))


def empty(column: Column) -> np.ndarray:
    return spread(column, pc.equal(pc.binary_length(_arrow(column.categories)), _ZERO))


def spread(column: Column, flags: Any) -> np.ndarray:
    """A flag for each distinct value, as a flag for each cell."""
    flags = np.asarray(flags, dtype=bool)
    if flags.all() or not flags.any():
        return np.full(len(column), flags.any())
    cells: np.ndarray = flags[column.codes]
    return cells


def counts(column: Column) -> np.ndarray:
    return np.bincount(column.codes, minlength=len(column.categories))


def filled(column: Column, other: Column) -> Column:
    """`column` with each empty cell taken from `other`."""
    gaps = empty(column)
    if gaps.all() or not gaps.any():
        return other if gaps.any() else column
    later = other.codes.astype(np.int32) + len(column.categories)
    return coded(np.where(gaps, later, column.codes), column.categories.append(other.categories))


def chained(columns: Sequence[Column]) -> Column:
    """Columns end to end."""
    if len(columns) == 1:
        return columns[0]
    starts = np.cumsum([0, *(len(column.categories) for column in columns)], dtype=np.int32)
    codes = [column.codes + start for column, start in zip(columns, starts, strict=False)]
    texts = columns[0].categories.append([column.categories for column in columns[1:]])
    return coded(np.concatenate(codes), texts)


def used(column: Column, *, drop_empty: bool = False) -> Column:
    """Without the values that no cell has. With `drop_empty`, an empty cell becomes missing."""
    keep = np.zeros(len(column.categories), dtype=bool)
    keep[column.codes[:_SAMPLE]] = True
    if not keep.all():
        keep[column.codes] = True
    if drop_empty:
        keep &= np.asarray(column.categories != "")
    if keep.all():
        return column
    places = np.where(keep, np.cumsum(keep) - 1, -1).astype(column.codes.dtype)
    codes = places[column.codes] if len(places) > 1 else places.repeat(len(column))
    return categorical(codes, column.categories[keep])


def column_of(frame: pd.DataFrame, name: str) -> Column:
    """A frame's column of text, or empty cells if it has none of that name."""
    if name not in frame:
        return constant("", len(frame))
    values = frame[name].array
    if isinstance(values, pd.Categorical) and values.codes.min(initial=0) >= 0:
        return values
    return of_series(frame[name])


def combinations(*parts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct combinations of small integers: each row's number, and a row for each."""
    encoded = pc.dictionary_encode(packed(*parts))
    groups = encoded.indices.to_numpy()
    # They are numbered as they first appear, which is mostly within the first rows.
    early = groups[:_SAMPLE].max(initial=-1) + 1 == len(encoded.dictionary)
    highest = np.maximum.accumulate(groups[:_SAMPLE] if early else groups)
    return groups, np.flatnonzero(np.diff(highest, prepend=-1))


def packed(*parts: np.ndarray) -> np.ndarray:
    """One integer for each row, the same where all of its small integers are."""
    key: np.ndarray = np.zeros(len(parts[0]), dtype=np.int8)
    size = 1
    for part in parts:
        low = int(part.min(initial=0))
        width = int(part.max(initial=0)) - low + 1
        if width == 1 or part.min() == part.max():
            continue
        if size * width >= 2**62:
            key, size = pd.factorize(key)[0], len(key)
        size *= width
        key = key.astype(np.min_scalar_type(-size - 1), copy=False)
        key *= width
        key += part
    return key
