"""The way in: a file's bytes, or a frame, to checked ratings and rejects."""

import io

import pandas as pd

from secondpass.files import decode
from secondpass.intake import names
from secondpass.intake.batch import Batch, Expected
from secondpass.intake.rejects import rejects_frame
from secondpass.ratings import UNNAMED, ratings_frame


def read_ratings(data: bytes, name: str, expected: Expected) -> Batch:
    table = pd.read_csv(io.StringIO(decode(data, name)), dtype=str, keep_default_na=False)
    return read_frame(table, expected, name)


def read_frame(frame: pd.DataFrame, expected: Expected, name: str = "frame") -> Batch:
    table = frame.astype(str).fillna("").assign(file=name, row=range(2, len(frame) + 2))
    defaults = {
        "rater": expected.default_rater or UNNAMED,
        "category": next(iter(expected.rubric.categories)) if expected.rubric else "score",
        "pass": names.pass_of_path(name) or 1,
        "version": names.version_of_path(name) or 1,
    }
    table = table.assign(**{key: value for key, value in defaults.items() if key not in table})
    table = table[table["score"] != ""]
    if "scored_at" in table:
        table["scored_at"] = pd.to_datetime(table["scored_at"], utc=True, format="ISO8601")
    score = pd.to_numeric(table["score"], errors="coerce")
    bad = table[score.isna()].assign(
        column="score", value=table["score"], problem="this is not a score.", remedy="Correct it."
    )
    good = table.assign(score=score)[score.notna()]
    return Batch(ratings_frame(good), rejects_frame(bad[bad["row"].notna()]), len(table))
