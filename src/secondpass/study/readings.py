"""What the reader made of each file, kept so that no file has to be parsed again.

The files of one ingest are kept together, as three files in the study's archive: their valid rows
and their rejects as Parquet, and a JSON index with each file's mapping and the digests of those
two. The log holds the digest of the index, which pins all three.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from secondpass.ratings import categorical
from secondpass.study.folder import Folder
from secondpass.study.rejects import file_reject

# Large enough that a column of 500,000 ids stays dictionary-encoded, and reads back at once.
_DICTIONARY_BYTES = 2**30


@dataclass(frozen=True)
class FileReading:
    """How one file was read.

    `from_name` has the fields, such as the rater, that the file's name gave. `unkept` counts the
    repeated scores of a format 1 reading that its migration could not recover.
    """

    name: str
    mapping: Mapping[str, Any]
    notes: Sequence[str] = ()
    from_name: Mapping[str, str] = field(default_factory=dict)
    unkept: int = 0


@dataclass(frozen=True)
class Readings:
    """Some files as they were read, under these `aliases` and with these `machines`.

    In `rows` and `rejects`, the column `source` is the place in `files`, and is sorted. `rows` has
    the columns of a ratings frame, and `item_written` and `rater_written` where the file spelled
    an id otherwise. A row with neither a score nor a code is a category that the rater skipped.
    """

    files: Sequence[FileReading]
    rows: pd.DataFrame
    rejects: pd.DataFrame
    aliases: Mapping[str, str]
    machines: Sequence[str]

    def keep(self, folder: Folder) -> str:
        """Put the readings in the archive, and return the digest for the log."""
        index = {
            "rows": keep_table(folder, self.rows),
            "rejects": keep_table(folder, self.rejects),
            "aliases": self.aliases,
            "machines": self.machines,
            "files": [vars(file) for file in self.files],
        }
        return folder.archive(json.dumps(index, ensure_ascii=False).encode(), ".json")

    @classmethod
    def load(cls, folder: Folder, digest: str) -> Self:
        index = _index(folder, digest)
        return cls(
            files=[FileReading(**file) for file in index["files"]],
            rows=load_table(folder, index["rows"]),
            rejects=load_table(folder, index["rejects"]),
            aliases=index["aliases"],
            machines=index["machines"],
        )

    def with_refused(self, problems: Mapping[int, str]) -> Self:
        """These readings with some files refused whole, each with one reject and no rows."""
        if not problems:
            return self
        refusals = [
            file_reject(self.files[part].name, problem).assign(source=part)
            for part, problem in problems.items()
        ]
        others = self.rejects[~self.rejects["source"].isin(problems)]
        rejects = pd.concat([others, *refusals]).sort_values("source", kind="stable")
        return replace(self, rows=self.rows[~self.rows["source"].isin(problems)], rejects=rejects)

    def rows_of(self, parts: Sequence[int]) -> pd.DataFrame:
        """The rows of some files, each with its `position` in its file's reading."""
        source = self.rows["source"].to_numpy()
        starts = np.searchsorted(source, np.arange(len(self.files))).astype(np.int32)
        rows = self.rows.assign(position=np.arange(len(source), dtype=np.int32) - starts[source])
        return rows if len(parts) == len(self.files) else rows[np.isin(source, parts)]


def file_reading(folder: Folder, digest: str, part: int) -> FileReading:
    """How one file was read, without loading any rows."""
    return FileReading(**_index(folder, digest)["files"][part])


def _index(folder: Folder, digest: str) -> dict[str, Any]:
    return dict(json.loads(folder.archived("an index of readings", digest, ".json")))


def keep_table(folder: Folder, frame: pd.DataFrame) -> str:
    """Put a frame in the archive as Parquet, and return its digest."""
    import pyarrow.parquet as pq

    table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    # Row numbers and times rise in small steps. Left to Parquet, they take five times as long.
    counters = [
        name for name in ("row", "scored_at") if name in frame and frame[name].dtype.kind in "iM"
    ]
    repetitive = [name for name in frame if name not in counters and frame[name].dtype != "str"]
    content = pa.BufferOutputStream()
    pq.write_table(
        table,
        content,
        row_group_size=max(len(table), 1),
        dictionary_pagesize_limit=_DICTIONARY_BYTES,
        use_dictionary=repetitive,
        column_encoding=dict.fromkeys(counters, "DELTA_BINARY_PACKED"),
        compression="zstd",
        write_statistics=False,
    )
    return folder.archive(content.getvalue().to_pybytes(), ".parquet")


def load_table(folder: Folder, digest: str) -> pd.DataFrame:
    import pyarrow.parquet as pq

    content = folder.archived("a table of kept rows", digest, ".parquet")
    table = pq.ParquetFile(pa.BufferReader(content)).read()
    return pd.DataFrame({name: _to_pandas(table[name]) for name in table.column_names}, copy=False)


def _to_pandas(column: pa.ChunkedArray) -> Any:
    """Arrow's own conversion of a dictionary would make a Python string of every id."""
    if not pa.types.is_dictionary(column.type):
        return column.to_pandas()
    whole = column.unify_dictionaries().combine_chunks()
    return categorical(whole.indices.fill_null(-1).to_numpy(), whole.dictionary.to_pandas())
