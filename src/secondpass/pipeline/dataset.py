"""dataset.csv: every rating that counts, written so that it reads back exactly."""

import zlib
from typing import Any

import numpy as np
import pandas as pd

from secondpass.errors import InputError
from secondpass.files import sha256
from secondpass.protocol.rubric import Rubric
from secondpass.protocol.scale import Scale
from secondpass.ratings import DTYPES, category_codes, ratings_frame
from secondpass.report.csvs import from_csv

_NAMED = 20
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def to_dataset(ratings: pd.DataFrame, rubric: Rubric) -> pd.DataFrame:
    """Scores as people write them, each row with a check number that shows up an edit."""
    dataset = ratings.assign(score=_written_scores(ratings, rubric)).reset_index(drop=True)
    return dataset.assign(check=row_checks(ratings))


def from_dataset(data: bytes, rubric: Rubric) -> tuple[pd.DataFrame, list[str]]:
    """The ratings in dataset.csv, and a sentence for each of the first rows that were altered."""
    dataset = from_csv(data, numbers=("pass", "version", "row", "check"))
    if missing := [column for column in (*DTYPES, "check") if column not in dataset]:
        raise InputError(f"dataset.csv has lost its column {missing[0]}.")
    columns = {name: _parsed(dataset[name], name) for name in DTYPES if name != "score"}
    ratings = ratings_frame(columns | {"score": _read_scores(dataset, rubric)})
    altered = np.flatnonzero(dataset["check"] != row_checks(ratings))[:_NAMED]
    rating = "item {item}, {category}, pass {pass}, {rater}, score {score}"
    return ratings, [
        f"dataset.csv row {place + 2} was altered: it now reads {rating.format_map(row)}."
        for place, row in zip(altered, dataset.iloc[altered].to_dict("records"), strict=True)
    ]


def row_checks(ratings: pd.DataFrame) -> np.ndarray:
    """A 32-bit mix of each row's cells. It locates an edit; it does not hinder a forger."""
    mixed = np.zeros(len(ratings), dtype=np.uint64)
    for name in DTYPES:
        mixed = (mixed ^ _as_bits(ratings[name])) * _MIXER
        mixed ^= mixed >> np.uint64(29)
    return mixed.astype("<u4")


def dataset_digest(checks: Any) -> str:
    """Covers every row and their order, however the file's text is quoted or its lines end."""
    return sha256(np.asarray(checks, dtype="<u4").tobytes())


def _as_bits(column: pd.Series) -> np.ndarray:
    if column.dtype == "category":
        sums = [zlib.crc32(text.encode()) for text in column.cat.categories.tolist()]
        bits: np.ndarray = np.array([*sums, 0], dtype=np.uint64)[category_codes(column)]
        return bits
    if column.dtype == "float64":
        return (column.fillna(np.inf).to_numpy() + 0.0).view(np.uint64)
    if column.name == "scored_at":
        return np.asarray(column.dt.tz_localize(None)).view(np.uint64)
    return column.to_numpy().astype(np.uint64)


def _written_scores(ratings: pd.DataFrame, rubric: Rubric) -> pd.Categorical:
    score, values = pd.factorize(ratings["score"])
    pair, pairs = pd.factorize(category_codes(ratings["category"]) * (len(values) + 1) + score + 1)
    scales = [rubric.scale_of(name) for name in ratings["category"].cat.categories]
    texts = []
    for category, place in zip(*np.divmod(pairs, len(values) + 1), strict=True):
        scale, value = scales[category], float(values[place - 1]) if place else None
        texts.append("" if value is None else scale.label(value))
    codes, distinct = pd.factorize(pd.Index(texts, dtype="str"))
    return pd.Categorical.from_codes(codes[pair], distinct)


def _read_scores(dataset: pd.DataFrame, rubric: Rubric) -> np.ndarray:
    scores = np.full(len(dataset), np.nan)
    for name in set(dataset["category"].cat.categories).intersection(rubric.categories):
        scale, rows = rubric.scale_of(name), (dataset["category"] == name).to_numpy()
        column = dataset["score"][rows].cat.remove_unused_categories()
        values = [_value(text, scale) for text in column.cat.categories]
        scores[rows] = np.array(values, dtype=float)[category_codes(column)]
    return scores


def _value(text: str, scale: Scale) -> float:
    """A machine's score need not be on the scale."""
    try:
        return float(text) if (value := scale.value(text)) is None else value
    except ValueError:
        return np.nan


def _parsed(column: pd.Series, name: str) -> Any:
    """What cannot be read becomes missing or 0, and the row's check number then gives it away."""
    if column.dtype != "category":
        return column.fillna(0)
    texts = column.cat.categories
    if DTYPES[name] == "category":
        return column.cat.set_categories(texts[texts != ""].sort_values())
    if name == "scored_at":
        return pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")[
            category_codes(column)
        ]
    return (texts.str.lower() == "true")[category_codes(column)]
