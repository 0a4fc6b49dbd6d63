"""A category's figures, targets and quarantine, and pooling, against plain loops."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from support.agreement import LEVELS, measure, simulate, sklearn_kappa, wide


def test_pooling_takes_chance_within_each_category():
    frame = simulate()
    frame["score"] = np.where(
        frame["category"] == "look", frame["score"].clip(1, 2), frame["score"].clip(4, 5)
    )
    tables = [wide(frame, name).to_numpy().T for name in ("look", "motion")]
    observed = sum(np.mean((a - b) ** 2) for a, b in tables)
    expected = sum(np.mean(np.subtract.outer(a, b) ** 2) for a, b in tables)
    result = measure(frame)
    assert result.pooled.weighted_kappa.value == pytest.approx(1 - observed / expected)
    assert result.pooled.stacked == pytest.approx(sklearn_kappa(*np.hstack(tables)))
    assert f"{result.pooled.stacked:.2f}" not in str(result)


@pytest.mark.parametrize("scale", [LEVELS, {"low": 0, "high": 6}])
def test_a_panel_counts_each_item_once(scale):
    frame = simulate(raters=5).sample(frac=0.6, random_state=1)
    rows = [row.dropna() for _, row in wide(frame, "look").iterrows() if row.count() > 1]
    gaps = [np.array([abs(a - b) for a, b in combinations(row, 2)]) for row in rows]
    category = measure(frame, rubric={"scale": scale}).category("look")
    assert category.n == len(rows)
    assert category.mean_abs_diff == pytest.approx(
        np.mean([item_gaps.mean() for item_gaps in gaps])
    )
    if scale == LEVELS:
        assert category.exact == pytest.approx(
            np.mean([np.mean(item_gaps == 0) for item_gaps in gaps])
        )
        assert category.adjacent == pytest.approx(
            np.mean([np.mean(item_gaps <= 1) for item_gaps in gaps])
        )


def test_the_pass_mark_and_its_targets():
    pairs = [(1, 1), (5, 4), (5, 5), (2, 3), (3, 3), (2, 2), (3, 4), (1, 4)]
    rows = [
        (str(i), r, "look", s)
        for i, pair in enumerate(pairs)
        for r, s in zip("ab", pair, strict=True)
    ]
    frame = pd.DataFrame(rows, columns=["item", "rater", "category", "score"])
    targets = {"weighted_kappa": 0.1, "decision": 0.75, "near_line": 0.8}
    category = measure(frame, rubric={"pass_mark": 3}, targets=targets).category("look")
    assert (category.decision.agreement.value, category.decision.near_line.value) == (0.75, 0.5)
    assert category.decision.near_line_n == 4
    assert category.decision.kappa.value == pytest.approx(0.5)
    assert [check.measure for check in category.targets if check.flagged] == ["near_line"]
    assert category.flagged


def test_a_category_has_its_own_targets_and_its_own_n():
    frame = simulate().query("category == 'look' or item < 'c010'")
    categories = {"look": {"targets": {"exact": 0.99}}, "motion": {"optional": True}}
    result = measure(frame, rubric={"categories": categories}, targets={"weighted_kappa": 0.1})
    assert [(category.category, category.n, category.certain) for category in result.flagged] == [
        ("look", 40, True)
    ]
    assert result.category("motion").n == 10


@pytest.mark.parametrize(
    ("off", "prefill", "quarantine"),
    [("all", True, None), ("most", True, "prefilled"), ("none", False, None)],
)
def test_the_prefill_check(off, prefill, quarantine):
    frame = simulate()
    frame["noprefill"] = {"all": True, "none": False, "most": frame["item"] != "c007"}[off]
    categories = {"look": {}, "motion": {"prefilled": True}}
    result = measure(frame, rubric={"categories": categories}, prefill=prefill)
    assert result.category("motion").quarantine == quarantine


def test_quarantine_adds_nothing_to_the_pooled_figure_or_the_verdict():
    frame = simulate()
    frame.loc[(frame["category"] == "motion") & (frame["rater"] == "r0"), "score"] = 3
    result = measure(frame, exclude_from_headline=["motion"])
    assert result.category("motion").flagged
    assert not result.falls_short
    assert result.pooled.weighted_kappa == result.category("look").weighted_kappa
    assert result.pooled_with_quarantined == measure(frame).pooled
    assert set(result.to_frame()["category"]) == {"look", "motion"}


@pytest.mark.parametrize(
    ("motion", "settings", "falls_short"),
    [
        ("scored once", {}, True),
        ("scored once", {"exclude_from_headline": ["motion"]}, False),
        (
            "scored once",
            {"rubric": {"categories": {"look": {}, "motion": {"optional": True}}}},
            False,
        ),
        ("on one item", {}, True),
        ("constant", {}, False),
        ("constant", {"exclude_from_headline": ["look"]}, True),
    ],
)
def test_a_gate_needs_a_coefficient_and_every_required_category_measured(
    motion, settings, falls_short
):
    frame = simulate()
    is_motion = frame["category"] == "motion"
    frame.loc[is_motion, "score"] = 3
    left_out = {"scored once": frame["rater"] != "r0", "on one item": frame["item"] != "c007"}
    result = measure(frame[~(is_motion & left_out.get(motion, False))], **settings)
    assert (result.flagged, result.falls_short) == ((), falls_short)
