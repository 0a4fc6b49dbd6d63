"""CSV files that a spreadsheet opens without running anything, and that read back exactly."""

import codecs
import io
import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as pacsv

# Text that a spreadsheet would take for a formula gets an apostrophe in front, as does text that
# starts with one, so that taking one away always gives back the original.
_FORMULA = r"^(\s*[=+\-@]|[\t\r'])"
_NEGATIVE_NUMBER = r"^-[0-9]+(\.[0-9]+)?$"
_PIECE_BYTES = 4 * 2**20


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the byte-order mark that Excel needs."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    names = _escape_formulas(pa.array(table.column_names, pa.string())).to_pylist()
    columns = [_in_utc(_escape_formulas(column.combine_chunks())) for column in table.columns]
    out = io.BytesIO()
    out.write(codecs.BOM_UTF8)
    pacsv.write_csv(pa.table(columns, names), out, pacsv.WriteOptions(batch_size=65536))
    return out.getvalue()


def from_csv(content: bytes, *, numbers: Collection[str] = ()) -> pd.DataFrame:
    """Read a file that `to_csv` wrote.

    The columns in `numbers` are integers. The rest are categorical text, with "" for empty cells.
    """
    options = _read_options(pa.BufferReader(content), numbers)
    return _to_frame(pacsv.read_csv(pa.BufferReader(content), **options))


def csv_pieces(path: Path, *, numbers: Collection[str] = ()) -> Iterator[pd.DataFrame]:
    """As `from_csv`, in pieces, so that a large file is never in memory as text.

    The first piece has the columns and no rows.
    """
    reading = pacsv.ReadOptions(block_size=_PIECE_BYTES)
    with path.open("rb") as file:
        options = _read_options(pa.BufferReader(file.readline()), numbers)
    with pacsv.open_csv(path, read_options=reading, **options) as batches:
        yield _to_frame(batches.schema.empty_table())
        for batch in batches:
            yield _to_frame(pa.Table.from_batches([batch]))


def _read_options(start: pa.BufferReader, numbers: Collection[str]) -> dict[str, Any]:
    """`start` has the file's header, at least."""
    parsing = pacsv.ParseOptions(newlines_in_values=True)
    names = pacsv.open_csv(start, parse_options=parsing).schema.names
    text = pa.dictionary(pa.int32(), pa.string())
    types = {name: pa.int64() if name in numbers else text for name in names}
    return {"parse_options": parsing, "convert_options": pacsv.ConvertOptions(column_types=types)}


def _to_frame(table: pa.Table) -> pd.DataFrame:
    columns = [_unescape_formulas(column.combine_chunks()) for column in table.columns]
    header = _unescape_formulas(pa.array(table.column_names)).to_pylist()
    frame: pd.DataFrame = pa.table(columns, header).to_pandas()
    return frame


def _in_utc(column: pa.Array) -> pa.Array:
    """Zoned times as text. Arrow would need a time zone database, which Windows may lack."""
    if not (pa.types.is_timestamp(column.type) and column.type.tz):
        return column
    texts = column.cast(pa.timestamp(column.type.unit)).cast(pa.string())
    return pc.binary_join_element_wise(texts, "Z", "")


def _unescape_formulas(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        # Two spellings may come to the same text, so the dictionary is made distinct again.
        texts = _unescape_formulas(column.dictionary).dictionary_encode()
        return pa.DictionaryArray.from_arrays(texts.indices.take(column.indices), texts.dictionary)
    is_text = pa.types.is_string(column.type)
    return pc.replace_substring_regex(column, "^'", "", max_replacements=1) if is_text else column


def _escape_formulas(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        return pa.DictionaryArray.from_arrays(column.indices, _escape_formulas(column.dictionary))
    if pa.types.is_nested(column.type) or pa.types.is_interval(column.type):
        # Arrow cannot write these types to CSV.
        column = pa.array(
            [json.dumps(cell, default=str) for cell in column.to_pylist()], pa.string()
        )
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return column
    risky = pc.and_not(
        pc.match_substring_regex(column, _FORMULA),
        pc.match_substring_regex(column, _NEGATIVE_NUMBER),
    )
    return pc.if_else(risky, pc.utf8_replace_slice(column, 0, 0, "'"), column)
