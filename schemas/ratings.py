"""What a valid rating is, given a study's rubric, items, raters, passes and machines."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial
from typing import Protocol

import numpy as np
import pandas as pd
import pandera.pandas as pa

from secondpass.ratings import FAILED
from secondpass.schemas.checks import id_checks, is_one_of, require

MAX_NUMBER = 999
"""The highest pass or version."""
EARLIEST = pd.Timestamp("1950-01-01", tz="UTC")
LATEST = pd.Timestamp("2151-01-01", tz="UTC")


class AllowedScores(Protocol):
    """A scale: its levels from low to high or, if it is continuous, its two ends."""

    @property
    def values(self) -> tuple[float, ...]: ...

    @property
    def continuous(self) -> bool: ...


def ratings_schema(
    *,
    scales: Mapping[str, AllowedScores],
    codes: Collection[str] = (),
    optional: Collection[str] = (),
    items: Collection[str] | None = None,
    versions: Mapping[int, Collection[str] | None] | None = None,
    raters: Collection[str] | None = None,
    passes: Collection[int] | None = None,
    machines: Collection[str] = (),
) -> pa.DataFrameSchema:
    """The schema of parsed ratings. Where a list is None, any value is allowed.

    Text that could not be parsed arrives as 0 in `pass` and `version`, and as null in `score` and
    `scored_at`. `dated` says that the file gave a time, and `skipped` that it gave "N/A" or "skip"
    for the score. Columns are nullable so that a gap fails a named check, like any other fault.

    Args:
        scales: The rubric's categories, each with its scale.
        codes: What the rubric allows in place of a score.
        optional: The categories that a rater may skip.
        items: The items of all versions together.
        versions: Each version of the anchors, with the items to be scored under it.
        machines: The raters who may score off the scale, or fail to score.
    """
    return pa.DataFrameSchema(
        {
            # Also categorical, but pandera's test of that copies every category: 0.3 s for 500,000.
            "item": pa.Column(None, id_checks("item", items), nullable=True),
            "rater": pa.Column("category", id_checks("rater", raters), nullable=True),
            "category": pa.Column("category", id_checks("category", scales), nullable=True),
            "pass": pa.Column(
                "Int16",
                [require("pass.present", pd.notna), *_number_checks("pass", passes)],
                nullable=True,
            ),
            "version": pa.Column("int16", _number_checks("version", versions)),
            "score": pa.Column("float64", nullable=True),
            "code": pa.Column("category", nullable=True),
            "skipped": pa.Column("bool"),
            "scored_at": pa.Column(pd.DatetimeTZDtype("us", "UTC"), nullable=True),
            "dated": pa.Column("bool"),
        },
        checks=[
            require("scored_at.plausible", _has_plausible_time),
            require("version.has_item", partial(_is_in_its_version, versions or {})),
            require("score.present", partial(_has_outcome, scales, codes, optional, machines)),
            require("score.on_scale", partial(_is_on_scale, scales, machines)),
        ],
        name="ratings",
    )


def _number_checks(field: str, known: Collection[int] | None) -> list[pa.Check]:
    """A pass or version counts from 1 and, where the study lists them, is one of the study's."""

    def in_range(numbers: pd.Series) -> pd.Series:
        return numbers.between(1, MAX_NUMBER).fillna(True)

    checks = [require(f"{field}.in_range", in_range)]
    if known is not None:
        checks.append(require(f"{field}.known", lambda numbers: numbers.isin(list(known))))
    return checks


def _has_plausible_time(ratings: pd.DataFrame) -> pd.Series:
    """A time is optional, but one that is given is a real moment in a plausible year."""
    undated = ~ratings["dated"]
    if undated.all():
        return undated
    return undated | ratings["scored_at"].between(EARLIEST, LATEST, inclusive="left")


def _is_in_its_version(
    versions: Mapping[int, Collection[str] | None], ratings: pd.DataFrame
) -> np.ndarray:
    """An item is scored under a version that lists it. One that none lists fails `item.known`."""
    in_any, in_own = np.zeros((2, len(ratings)), dtype=bool)
    if list(versions) != [1]:
        for version, items in versions.items():
            listed = True if items is None else is_one_of(ratings["item"], items)
            in_any |= listed
            in_own |= listed & (ratings["version"].to_numpy() == version)
    valid: np.ndarray = in_own | ~in_any
    return valid


def _has_outcome(
    categories: Collection[str],
    codes: Collection[str],
    optional: Collection[str],
    machines: Collection[str],
    ratings: pd.DataFrame,
) -> np.ndarray:
    """A rating is a score, a code of the rubric, a machine's failure or an optional one's skip."""
    valid: np.ndarray = np.isfinite(ratings["score"].to_numpy())
    others = ratings.loc[~valid, ["rater", "category", "code", "skipped"]]
    valid[~valid] = (
        is_one_of(others["code"], codes)
        | (is_one_of(others["code"], [FAILED]) & is_one_of(others["rater"], machines))
        | (others["skipped"].to_numpy() & is_one_of(others["category"], optional))
        # An unknown category has no scale to read a label by, and fails `category.known`.
        | ~is_one_of(others["category"], categories)
    )
    return valid


def _is_on_scale(
    scales: Mapping[str, AllowedScores], machines: Collection[str], ratings: pd.DataFrame
) -> np.ndarray:
    """A person's score is a level of its category's scale, or within a continuous scale's ends."""
    categories_on = defaultdict(list)
    for category, scale in scales.items():
        categories_on[scale].append(category)
    score = ratings["score"].to_numpy()
    off_scale = np.zeros(len(ratings), dtype=bool)
    for scale, categories in categories_on.items():
        if scale.continuous:
            allowed = (scale.values[0] <= score) & (score <= scale.values[-1])
        else:
            allowed = np.isin(score, scale.values)
        if not allowed.all():
            off_scale |= ~allowed & is_one_of(ratings["category"], categories)
    valid: np.ndarray = ~off_scale | np.isnan(score) | is_one_of(ratings["rater"], machines)
    return valid
