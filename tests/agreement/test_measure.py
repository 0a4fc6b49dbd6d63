"""`measure_agreement` on simulated scores: whose scores are compared, and invariances."""

import numpy as np
import pandas as pd
import pytest

from support.agreement import measure, simulate, sklearn_kappa, wide


def test_a_retest_matches_scikit_learn():
    frame = simulate(raters=1, passes=2)
    result = measure(frame, design="retest")
    first, second = wide(frame, "motion", "pass").to_numpy().T
    category = result.category("motion")
    assert category.weighted_kappa.value == pytest.approx(sklearn_kappa(first, second))
    assert category.linear_kappa.value == pytest.approx(
        sklearn_kappa(first, second, weights="linear")
    )
    assert category.exact == np.mean(first == second)
    assert category.adjacent == np.mean(abs(first - second) <= 1)
    assert category.bias.value == pytest.approx(np.mean(second - first))
    assert category.confusion.counts[2][3] == np.sum((first == 3) & (second == 4))
    assert (result.sides, result.raters, result.stability) == (("pass 1", "pass 2"), (), ())


def test_a_retest_never_pairs_one_rater_with_another():
    frame = simulate(raters=2, passes=2, leniency={1: 2})
    result = measure(frame, design="retest")
    both = frame.query("category == 'look'").pivot(index=["item", "rater"], columns="pass")["score"]
    assert result.category("look").weighted_kappa.value == pytest.approx(
        sklearn_kappa(both[1], both[2])
    )
    passes = both.xs("r1", level="rater")
    (stable,) = (row for row in result.stability if (row.rater, row.category) == ("r1", "look"))
    assert stable.weighted_kappa.value == pytest.approx(sklearn_kappa(passes[1], passes[2]))


def test_repeats_and_machines_never_count_as_raters():
    frame = simulate(raters=3, passes=2)
    result = measure(frame, machines={"names": ["r2"]})
    plain = measure(frame.query("rater != 'r2' and `pass` == 1"))
    assert result.design == "two_raters"
    assert (result.categories, result.pooled) == (plain.categories, plain.pooled)
    assert {row.rater for row in result.stability} == {"r0", "r1"}


def test_named_raters_fix_the_headline_before_all_have_scored():
    assert measure(simulate(), raters=["r0", "r1", "r2"]).pooled.headline == "alpha"


@pytest.mark.parametrize("design", ["retest", "raters", "window"])
@pytest.mark.parametrize("rows", [0, 1, 2, 7])
@pytest.mark.parametrize("rubric", [{}, {"level": "nominal"}, {"scale": {"low": 0, "high": 5}}])
def test_next_to_no_scores_still_make_a_page(design, rows, rubric):
    frame = simulate(raters=3, passes=2)[:rows]
    items = pd.DataFrame({"item": ["c000"], "kind": ["a"]})
    result = measure(
        frame, design=design, rubric=rubric | {"pass_mark": 3}, items=items, by=["kind"]
    )
    assert "Reliability is not validity" in result.to_html()
    assert len(result.to_frame()) == 2


DESIGNS = [
    ({"raters": 1, "passes": 2}, "retest"),
    ({"raters": 2}, "raters"),
    ({"raters": 4}, "raters"),
    ({"raters": 7, "per_item": 2}, "raters"),
]


def figures(result):
    """Every coefficient with its interval."""
    named = {row.category: row for row in result.categories} | {"pooled": result.pooled}
    return {
        (name, key, end): getattr(getattr(row, key), end)
        for name, row in named.items()
        for key in ("kappa", "weighted_kappa", "alpha", "icc")
        for end in ("value", "low", "high")
    }


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("shape", "design"), DESIGNS)
def test_row_order_ids_and_swapped_sides_change_nothing(seed, shape, design):
    frame = simulate(seed, **shape).sample(frac=0.9, random_state=seed)
    result = measure(frame, design=design)
    shuffled = frame.sample(frac=1, random_state=9)
    for column in ("item", "rater", "category"):
        shuffled[column] = pd.Categorical(shuffled[column], [*shuffled[column].unique(), "unused"])
    assert measure(shuffled, design=design).to_dict() == result.to_dict()

    swapped = frame.assign(
        item=frame["item"].str[::-1],
        rater=frame["rater"].map(lambda name: f"x{9 - int(name[1])}"),
        **({"pass": 3 - frame["pass"]} if design == "retest" else {}),
    )
    relabelled = measure(swapped, design=design)
    assert figures(relabelled) == pytest.approx(figures(result))
    assert relabelled.disagreements_total == result.disagreements_total
    if result.sides:
        assert relabelled.category("look").bias.value == pytest.approx(
            -result.category("look").bias.value
        )
    leniencies = [
        sorted(row.leniency.value for row in agreement.raters) for agreement in (relabelled, result)
    ]
    assert leniencies[0] == pytest.approx(leniencies[1])
