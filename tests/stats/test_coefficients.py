"""The public functions, on inputs as people have them."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from secondpass import stats
from secondpass.errors import InputError
from secondpass.result import to_jsonable

FIVE = [1, 2, 3, 4, 5]
LABELS = ["poor", "fair", "good"]


@pytest.mark.parametrize(
    ("a", "b", "scale", "expected"),
    [
        ("1,1,2,2,5,5", "1,2,1,5,2,5", FIVE, 0.423077),
        (
            "poor,fair,fair,good,good,poor,fair",
            "poor,Fair ,good,good,fair,poor,poor",
            LABELS,
            2 / 3,
        ),
        ("8,9,10,10,9,8", "8,10,9,10,9,9", ["8", "9", "10"], 0.571429),
        ("1.5,2.5,3.5,2,3", "2,2,4,2,3", np.arange(1, 5.5, 0.5), 0.869565),
        ("0,0,1,2,3,4", "4,3,1,2,3,4", range(5), 0.117647),
        ("1,2,3,4", "1.2,2.4,2.6,3.7", "continuous", 0.944785),
    ],
    ids=["unused levels", "labels", "numbers as text", "half points", "zero", "continuous"],
)
def test_weighted_kappa_where_other_tools_slip(a, b, scale, expected):
    estimate = stats.weighted_kappa(a.split(","), b.split(","), scale=scale)
    assert estimate.value == approx(expected, abs=1e-6)
    assert estimate.low < estimate.value < estimate.high


def test_one_score_throughout_is_not_estimable():
    reason = "every score is the same, so agreement cannot be told from chance"
    items, scores = [1, 1, 2, 2], [4] * 4
    for estimate in [
        stats.weighted_kappa(scores, scores, scale=FIVE),
        stats.weighted_kappa([0.1] * 7, [0.1] * 7, scale="continuous"),
        stats.cohen_kappa(scores, scores),
        stats.fleiss_kappa(items, scores),
        *(
            stats.krippendorff_alpha(items, scores, level=level, scale=FIVE)
            for level in ("nominal", "ordinal", "interval", "ratio")
        ),
    ]:
        assert to_jsonable(estimate) == {"value": None, "low": None, "high": None, "reason": reason}
    assert stats.icc(items, scores).reason == "the items' mean scores do not differ"


@pytest.mark.parametrize(
    ("scores", "reason"),
    [
        ([], "no item has two scores"),
        ([None, None], "no item has two scores"),
        ([1, None], "no item has two scores"),
        ([1, 2], "only one item has two scores"),
    ],
)
def test_too_few_items(scores, reason):
    items = ["x"] * len(scores)
    estimates = [
        stats.weighted_kappa(scores[:1], scores[1:], scale=FIVE),
        stats.weighted_kappa(scores[:1], scores[1:], scale="continuous"),
        stats.cohen_kappa(scores[:1], scores[1:]),
        stats.krippendorff_alpha(items, scores),
        stats.krippendorff_alpha(items, scores, level="nominal"),
        stats.fleiss_kappa(items, scores),
        stats.gwet_ac(items, scores, scale=FIVE),
        stats.icc(items, scores, raters=range(len(scores))),
    ]
    assert set(estimates) == {stats.Estimate(None, reason=reason)}


def test_alpha_on_small_cases():
    assert stats.krippendorff_alpha([1, 2, 1, 2], [1, 2, 2, 1]).value == -0.5
    gaps = [1, 1, 2, 1, 1, None, None, 1, 2]
    assert stats.krippendorff_alpha([1, 2, 3] * 3, gaps).value == 1
    measured = [1, 2, 3, 4, 1.2, 2.4, 2.6, 3.7]
    alpha = stats.krippendorff_alpha([1, 2, 3, 4] * 2, measured, level="interval")
    assert alpha.value == approx(0.951680, abs=1e-6)


def test_icc_is_one_way_when_raters_change():
    long = [1, 1, 2, 2, 3, 3, 4, 4], [1, 2, 3, 3, 5, 4, 2, 2]
    raters = list("ABBCACAB")
    assert stats.icc(*long, raters=raters).value == approx(0.866667, abs=1e-6)
    assert "each scored every item" in stats.icc(*long, raters=raters, form="2,1").reason


@pytest.mark.parametrize(
    "column",
    [
        [1, None, 2, 2, 4, 3],
        (1.0, float("nan"), 2.0, 2.0, 4.0, 3.0),
        ["1", "", "2.0", " 2", "4", "3"],
        [1, pd.NA, 2, 2, 4, 3],
        np.array([1, np.nan, 2, 2, 4, 3], dtype=np.float32),
        np.array(["1", "", "2", "2", "4", "3"]),
        np.ma.masked_equal([1, 9, 2, 2, 4, 3], 9),
        pd.Series([1, None, 2, 2, 4, 3]),
        pd.Series([1, None, 2, 2, 4, 3], dtype="Int64"),
        pd.Series([1, None, 2, 2, 4, 3], dtype="category"),
        pd.Series(["1", None, "2", "2", "4", "3"]),
    ],
)
@pytest.mark.parametrize("scale", [FIVE, "continuous"])
def test_every_container_drops_missing_scores_pairwise(column, scale):
    complete = stats.weighted_kappa([1, 2, 2, 4], [1, 3, 2, 5], scale=scale)
    assert stats.weighted_kappa(column, [1, 5, 3, 2, 5, None], scale=scale) == complete


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical])
def test_ids_are_compared_as_text(container):
    items, scores = ["007", "07", "7", "NA"] * 2, [1, 3, 5, 2, 1, 4, 5, 2]
    by_number = stats.krippendorff_alpha(np.array([-5, 1, 2, 10**12] * 2), scores)
    assert stats.krippendorff_alpha(container(items), scores) == by_number


def test_decimal_levels_match_whatever_their_rounding():
    scale, a, b = np.arange(5) * 0.1, [0.3, 0.1, 0.4], np.array([0.3, 0.2, 0.4], dtype=np.float32)
    whole = stats.weighted_kappa([3, 1, 4], [3, 2, 4], scale=range(5))
    assert stats.weighted_kappa(a, b, scale=scale).value == whole.value


def test_unordered_labels_need_no_scale():
    # Observed 3/4; chance (2 * 1 + 2 * 3) / 16.
    assert stats.cohen_kappa(["cat", "dog"] * 2, ["cat", "dog", "dog", "dog"]).value == 0.5
    assert stats.cohen_kappa([True, False] * 2, [True, False, False, False]).value == 0.5


@pytest.mark.parametrize(
    ("a", "options", "message"),
    [
        ([1, 2, 55], {}, 'a[2]: "55" is not on the scale 1, 2, 3, 4, 5. Correct it, or add it'),
        ([1, 2.5, 3], {}, 'a[1]: "2.5" is not on the scale'),
        (LABELS, {"scale": None}, 'a[0]: "poor" is not a finite number. For labels, give their'),
        (np.array([1, np.inf, 2]), {"scale": "continuous"}, 'a[1]: "inf" is not a finite'),
        ([1, 2], {}, "a has 2 entries and b has 3."),
        (np.ones((3, 2)), {}, "a is not one column."),
        ([[1], [2], [3]], {}, "an entry is itself a list."),
        (pd.Series([3, 2, 1], index=[2, 1, 0]), {}, "a and b have the same index in different"),
        ([1, 2, 3], {"scale": [3, 2, 1]}, "the numbers of scale are out of order."),
        ([1, 2, 3], {"scale": [1, 2, 2, 3]}, "scale needs two or more levels, each once"),
        ([1, 2, 3], {"scale": "1-5"}, 'scale is "1-5". Give a list'),
        ([1, 2, 3], {"scale": 5}, "scale is not one column."),
        ([1, 2, 3], {"scale": range(5000)}, "5,000 levels are past the limit of 1,001."),
        ([1, 2, 3], {"weights": "cubic"}, 'weights is "cubic". Use one of'),
        ([1, 2, 3], {"weights": "linear", "scale": "continuous"}, "linear kappa needs levels."),
        ([1, 2, 3], {"interval": "bca"}, 'interval is "bca".'),
        ([1, 2, 3], {"resamples": 10**9}, "resamples is 1000000000. Use"),
        ([1, 2, 3], {"seed": None}, "seed is None. Use"),
    ],
)
def test_bad_input_is_named(a, options, message):
    with pytest.raises(InputError) as caught:
        stats.weighted_kappa(a, pd.Series([1, 2, 3]), **{"scale": FIVE, **options})
    assert str(caught.value).startswith(message)


def test_bad_long_data_is_named():
    with pytest.raises(InputError, match=r"items\[1\] is missing"):
        stats.krippendorff_alpha(pd.Series(["a", None, "b"]), [1, 2, 3])
    with pytest.raises(InputError, match="no negative scores"):
        stats.krippendorff_alpha([1, 1], [-1, 2], level="ratio")
    with pytest.raises(InputError, match=r"scores\[2\] is a rater's second"):
        stats.icc([1, 1, 1], [1, 2, 3], raters=["A", "B", "A"])


def test_importing_needs_numpy_alone():
    code = "import sys, secondpass.stats; print({'pandas', 'pydantic', 'scipy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
