"""Blind and sealed scores count in the figures, and cannot be read from them."""

import json

import pandas as pd

from support.agreement import measure, simulate


def test_hidden_items_count_and_never_show():
    frame, hidden = simulate(raters=3), {f"c{i:03}" for i in range(12)}
    result, whole = measure(frame, hidden=hidden), measure(frame)
    rest = measure(frame[~frame["item"].isin(hidden)])
    for name in ("look", "motion"):
        assert result.category(name).alpha == whole.category(name).alpha
        assert result.category(name).confusion == rest.category(name).confusion
    assert result.disagreements_total == rest.disagreements_total
    shown = json.dumps(result.to_dict()) + result.to_html()
    assert not [item for item in hidden if item in shown]
    assert "12 held-out items are sealed" in shown


def test_a_lone_hidden_item_cannot_be_worked_out():
    frame = simulate()
    items = pd.DataFrame({"item": frame["item"].unique(), "kind": ["rare"] * 3 + ["usual"] * 37})
    hidden = {"c000", *items["item"][-10:]}
    result = measure(frame, items=items, by=["kind"], hidden=hidden)
    rest = measure(frame[~frame["item"].isin(hidden)], items=items, by=["kind"])
    assert result.groups == rest.groups
    assert measure(frame, hidden={"c000"}).category("look").confusion is None


def test_blind_results_show_no_score():
    frame = simulate(raters=1, passes=2).query("`pass` == 1 or category == 'look' or item < 'c002'")
    result = measure(frame, design="retest", blind=True)
    assert "c00" not in json.dumps(result.to_dict()) + result.to_html()
    assert [category.confusion for category in result.categories] == [None, None]
    few = result.category("motion")
    assert (few.n, few.exact, few.mean_abs_diff, few.bias.value) == (2, None, None, None)
    assert "give their scores away" in few.weighted_kappa.reason
    assert result.pooled.exact == result.category("look").exact


def test_a_machine_does_not_give_a_blind_score_away():
    frame = simulate().query("rater == 'r1' or category == 'look' or item == 'c000'")
    result = measure(frame, machines={"names": ["r1"]}, blind=True)
    machines = {machine.category: machine for machine in result.machines}
    assert (machines["motion"].bias.value, machines["motion"].exact) == (None, None)
    assert (machines["look"].n, machines["look"].levels) == (40, ())
    assert "give their scores away" in result.to_html()
