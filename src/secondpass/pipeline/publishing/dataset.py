"""dataset.csv: every rating that counts, written so that it reads back exactly."""

import hashlib
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from secondpass.errors import InputError
from secondpass.files import sha256
from secondpass.protocol.rubric import Rubric
from secondpass.protocol.scale import Scale
from secondpass.ratings import DTYPES, category_codes, ratings_frame, stack
from secondpass.report.csvs import csv_pieces, to_csv

_MAX_ROWS_NAMED = 20
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio


@dataclass(frozen=True)
class Dataset:
    ratings: pd.DataFrame
    rubric: Rubric

    @cached_property
    def checksums(self) -> np.ndarray:
        return row_hashes(self.ratings)

    @property
    def digest(self) -> str:
        """Covers every row and their order, however the file's text is quoted or its lines end."""
        return sha256(self.checksums.tobytes())

    def to_csv(self) -> bytes:
        """Scores are written as on the scale, and each row ends with its checksum, `check`."""
        labels = _score_labels(self.ratings, self.rubric)
        return to_csv(self.ratings.assign(score=labels, check=self.checksums))


class ReadDataset(NamedTuple):
    """`digest` is that of the rows as they are now. `altered` describes the first that were."""

    ratings: pd.DataFrame
    digest: str
    altered: list[str]


def row_hashes(ratings: pd.DataFrame) -> np.ndarray:
    """A 32-bit multiply-and-shift hash of each row, which locates an edit.

    It is not cryptographic. It is written out here because published datasets hold it, and
    pandas does not promise that its own row hashes stay the same between versions.
    """
    hashes = np.zeros(len(ratings), dtype=np.uint64)
    for name in filter(ratings.__contains__, DTYPES):
        hashes = (hashes ^ _as_integers(ratings[name])) * _HASH_MULTIPLIER
        hashes ^= hashes >> np.uint64(29)
    return hashes.astype("<u4")


def read_dataset(path: Path, rubric: Rubric) -> ReadDataset:
    with path.open("rb") as file:
        # A checkout that changed the ends of the lines changed those inside notes too.
        crlf = file.readline().endswith(b"\r\n")
    pieces, altered, digest, first_row = [], list[str](), hashlib.sha256(), 2
    for table in csv_pieces(path, numbers=("pass", "version", "row", "check")):
        ratings = _parse_rows(table, rubric, crlf=crlf)
        checksums = row_hashes(ratings[[name for name in DTYPES if name in table]])
        digest.update(checksums.tobytes())
        rows = np.flatnonzero(table["check"] != checksums)[: _MAX_ROWS_NAMED - len(altered)]
        altered += [
            f"dataset.csv row {first_row + row} was altered: it now reads "
            + "item {item}, {category}, pass {pass}, {rater}, score {score}.".format_map(cells)
            for row, cells in zip(rows, table.iloc[rows].to_dict("records"), strict=True)
        ]
        pieces.append(ratings if "date_only" in table else _with_date_only(ratings))
        first_row += len(table)
    return ReadDataset(stack(pieces), digest.hexdigest(), altered)


def _parse_rows(table: pd.DataFrame, rubric: Rubric, *, crlf: bool) -> pd.DataFrame:
    if missing := [name for name in (*DTYPES, "check") if name not in (*table, "date_only")]:
        raise InputError(f"dataset.csv has lost its column {missing[0]}.")
    if crlf:
        for name, column in table.select_dtypes("category").items():
            texts = column.cat.categories.astype("str").str.replace("\r\n", "\n")
            table[name] = column.cat.rename_categories(texts.tolist())
    names = (name for name in DTYPES if name in table and name != "score")
    columns = {name: _parse_column(table[name], name) for name in names}
    return ratings_frame(columns | {"score": _parse_scores(table, rubric)})


def _with_date_only(ratings: pd.DataFrame) -> pd.DataFrame:
    """Release 0.1.0 had no such column, and wrote a bare date as a microsecond past noon."""
    times = ratings["scored_at"]
    bare = (times.dt.microsecond == 1) & (times.dt.second == 0)
    return ratings.assign(scored_at=times.mask(bare, times.dt.floor("s")), date_only=bare)


def _as_integers(column: pd.Series) -> np.ndarray:
    """Each cell as a 64-bit integer that depends on its value alone."""
    if column.dtype == "category":
        crcs = [zlib.crc32(text.encode()) for text in column.cat.categories.tolist()]
        # A missing cell has the code -1, which takes the 0 at the end.
        integers: np.ndarray = np.array([*crcs, 0], dtype=np.uint64)[category_codes(column)]
        return integers
    if column.dtype == "float64":
        # NaN has many bit patterns, and zero has two. Adding 0.0 turns -0.0 into 0.0.
        return (column.fillna(np.inf).to_numpy() + 0.0).view(np.uint64)
    if column.name == "scored_at":
        return np.asarray(column.dt.tz_localize(None)).view(np.uint64)
    return column.to_numpy().astype(np.uint64)


def _score_labels(ratings: pd.DataFrame, rubric: Rubric) -> pd.Categorical:
    """Each score's label, looked up once for each distinct pair of category and score."""
    score_codes, scores = pd.factorize(ratings["score"], use_na_sentinel=False)
    pair_codes, pairs = pd.factorize(
        category_codes(ratings["category"]) * len(scores) + score_codes
    )
    scales = [rubric.scale_of(name) for name in ratings["category"].cat.categories]
    labels = [
        "" if np.isnan(scores[score]) else scales[category].label(float(scores[score]))
        for category, score in (divmod(pair, len(scores)) for pair in pairs)
    ]
    label_codes, distinct = pd.factorize(pd.Index(labels, dtype="str"))
    return pd.Categorical.from_codes(label_codes[pair_codes], distinct)


def _parse_scores(table: pd.DataFrame, rubric: Rubric) -> np.ndarray:
    scores = np.full(len(table), np.nan)
    for name in set(table["category"].cat.categories).intersection(rubric.categories):
        scale, rows = rubric.scale_of(name), (table["category"] == name).to_numpy()
        labels = table["score"][rows].cat.remove_unused_categories()
        values = [_parse_score(label, scale) for label in labels.cat.categories]
        scores[rows] = np.array(values, dtype=float)[category_codes(labels)]
    return scores


def _parse_score(text: str, scale: Scale) -> float:
    """A label of the scale, or any number: a machine's score need not be on the scale."""
    try:
        return float(text) if (value := scale.value(text)) is None else value
    except ValueError:
        return np.nan


def _parse_column(column: pd.Series, name: str) -> Any:
    """What cannot be read becomes missing or 0, so that the row then fails its checksum."""
    if column.dtype != "category":
        return column.fillna(0)
    texts = column.cat.categories
    if DTYPES[name] == "category":
        return column.cat.set_categories(texts[texts != ""].sort_values())
    if name == "scored_at":
        times = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")
        return times[category_codes(column)]
    return (texts.str.lower() == "true")[category_codes(column)]
