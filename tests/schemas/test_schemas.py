"""Each schema, given typed rows, names the checks that they fail."""

import numpy as np
import pandas as pd
import pytest
from pandera.errors import SchemaError, SchemaErrors

from secondpass.intake.rejects import listed
from secondpass.protocol.scale import Scale
from secondpass.ratings import Reject
from secondpass.schemas.checks import failed_checks
from secondpass.schemas.items import ITEMS
from secondpass.schemas.key import KEY_ROWS
from secondpass.schemas.ratings import ratings_schema
from secondpass.schemas.rejects import Rejects

SCHEMA = ratings_schema(
    scales={"motion": Scale.of([1, 2, 3]), "light": Scale.between(0, 1)},
    codes=["off_task"],
    optional=["light"],
    items={"a", "b"},
    versions={1: {"a", "b"}, 2: {"b"}},
    raters={"ana", "model"},
    passes={1, 2},
    machines=["model"],
)
VALID = {
    "item": ("a", "category"),
    "rater": ("ana", "category"),
    "category": ("motion", "category"),
    "pass": (1, "Int16"),
    "version": (1, "int16"),
    "score": (2, "float64"),
    "code": (None, "category"),
    "skipped": (False, "bool"),
    "scored_at": (None, "datetime64[us, UTC]"),
    "dated": (False, "bool"),
}


def after_a_valid_rating(changes):
    return pd.DataFrame(
        {
            name: pd.Series([value, changes.get(name, value)], dtype=dtype)
            for name, (value, dtype) in VALID.items()
        }
    )


def failures(schema, frame):
    return {check: rows.tolist() for check, rows in failed_checks(schema, frame).items()}


@pytest.mark.parametrize(
    ("changes", "checks"),
    [
        ({}, ""),
        ({"item": "c"}, "item.known"),
        ({"item": None}, "item.present item.known"),
        ({"item": "x" * 2001}, "item.short item.known"),
        ({"rater": "#REF!"}, "rater.legible rater.known"),
        ({"category": "sound", "score": np.nan}, "category.known"),
        ({"pass": 3}, "pass.known"),
        ({"pass": 0}, "pass.in_range pass.known"),
        ({"pass": None}, "pass.present pass.known"),
        ({"version": 2}, "version.has_item"),
        ({"version": 2, "item": "b"}, ""),
        ({"version": 3}, "version.known version.has_item"),
        ({"score": 2.5}, "score.on_scale"),
        ({"score": 2.5, "rater": "model"}, ""),
        ({"score": 0.25, "category": "light"}, ""),
        ({"score": 2, "category": "light"}, "score.on_scale"),
        ({"score": np.nan}, "score.present"),
        ({"score": np.nan, "code": "off_task"}, ""),
        ({"score": np.nan, "code": "failed"}, "score.present"),
        ({"score": np.nan, "code": "failed", "rater": "model"}, ""),
        ({"score": np.nan, "skipped": True}, "score.present"),
        ({"score": np.nan, "skipped": True, "category": "light"}, ""),
        ({"dated": True}, "scored_at.plausible"),
        ({"dated": True, "scored_at": "1949-12-31"}, "scored_at.plausible"),
        ({"dated": True, "scored_at": "2150-12-31"}, ""),
    ],
)
def test_a_rating(changes, checks):
    assert failures(SCHEMA, after_a_valid_rating(changes)) == {name: [1] for name in checks.split()}


def test_without_lists_any_id_or_number_will_do():
    schema = ratings_schema(scales={"motion": Scale.of([1, 2, 3])})
    ratings = after_a_valid_rating({"item": "z", "rater": "zed", "pass": 7, "version": 9})
    assert failures(schema, ratings) == {}


def test_a_column_of_the_wrong_type_is_a_bug_and_no_reject():
    with pytest.raises(SchemaErrors):
        failed_checks(SCHEMA, after_a_valid_rating({}).astype({"version": "float64"}))


def test_items():
    items = pd.DataFrame({"item": ["a", None, "a", "b\nc", None]}, dtype="str")
    assert failures(ITEMS, items) == {
        "item.present": [1, 4],
        "item.unique": [2],
        "item.legible": [3],
    }


def test_the_key():
    rows = [
        ("a", "check", "", None),
        ("a", "qualify", "", None),
        ("a", "qualify", "", None),
        ("b", "test", "", None),
        ("b", "check", "", "off_task"),
    ]
    key = pd.DataFrame(rows, columns=["item", "use", "set", "code"]).astype({"code": "category"})
    assert failures(KEY_ROWS, key) == {"use.consistent": [1], "use.known": [3], "code.absent": [4]}


def test_rejects_have_exactly_their_columns():
    rejects = listed([Reject("a.csv", None, "", "", "it is empty.", "Fill it.")])
    Rejects.validate(rejects.assign(source=np.int32(0)))
    with pytest.raises(SchemaError):
        Rejects.validate(rejects)
