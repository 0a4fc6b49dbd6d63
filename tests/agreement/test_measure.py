"""The one measurement, on simulated scores, against scikit-learn and plain loops."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from secondpass.agreement.measure import measure_agreement
from secondpass.protocol.model import Protocol
from secondpass.ratings import ratings_frame

LEVELS = [1, 2, 3, 4, 5]


def simulate(seed=0, *, items=40, raters=2, each=None, passes=1, lean=None, noise=None):
    rng, rows = np.random.default_rng(seed), []
    for item in range(items):
        chosen = np.sort(rng.permutation(raters)[:each])
        for category in ("look", "motion"):
            true = rng.normal(3, 1)
            for rater in chosen:
                for number in range(1, passes + 1):
                    seen = true + rng.normal(
                        (lean or {}).get(rater, 0), (noise or {}).get(rater, 0.5)
                    )
                    score = float(np.clip(round(seen), 1, 5))
                    rows.append((f"c{item:03}", f"r{rater}", category, number, score))
    return pd.DataFrame(rows, columns=["item", "rater", "category", "pass", "score"])


def measured(frame, *, items=None, hidden=(), blind=False, rubric=None, **keys):
    rubric = {"scale": LEVELS, "categories": ["look", "motion"], **(rubric or {})}
    given = {"name": "t", "seed": 1, "design": "raters", "rubric": rubric, "resamples": 200}
    table = pd.DataFrame() if items is None else items
    protocol = Protocol.model_validate(given | keys)
    return measure_agreement(
        protocol, ratings_frame(frame), table, hidden=frozenset(hidden), blind=blind
    )


def wide(frame, category, columns="rater"):
    return frame[frame["category"] == category].pivot(index="item", columns=columns, values="score")


def quadratic(a, b, **more):
    return cohen_kappa_score(a, b, labels=LEVELS, **{"weights": "quadratic", **more})


def test_a_retest_matches_scikit_learn():
    frame = simulate(raters=1, passes=2)
    result = measured(frame, design="retest")
    first, second = wide(frame, "motion", "pass").to_numpy().T
    found = result.category("motion")
    assert found.weighted_kappa.value == pytest.approx(quadratic(first, second))
    assert found.linear_kappa.value == pytest.approx(quadratic(first, second, weights="linear"))
    assert found.exact == np.mean(first == second)
    assert found.adjacent == np.mean(abs(first - second) <= 1)
    assert found.bias.value == pytest.approx(np.mean(second - first))
    assert found.confusion.counts[2][3] == np.sum((first == 3) & (second == 4))
    assert (result.sides, result.raters, result.stability) == (("pass 1", "pass 2"), (), ())


def test_a_retest_never_pairs_one_rater_with_another():
    frame = simulate(raters=2, passes=2, lean={1: 2})
    result = measured(frame, design="retest")
    both = frame.query("category == 'look'").pivot(index=["item", "rater"], columns="pass")["score"]
    assert result.category("look").weighted_kappa.value == pytest.approx(
        quadratic(both[1], both[2])
    )
    own = both.xs("r1", level="rater")
    (stable,) = (s for s in result.stability if (s.rater, s.category) == ("r1", "look"))
    assert stable.weighted_kappa.value == pytest.approx(quadratic(own[1], own[2]))


def test_repeats_and_machines_never_count_as_raters():
    frame = simulate(raters=3, passes=2)
    result = measured(frame, machines={"names": ["r2"]})
    plain = measured(frame.query("rater != 'r2' and `pass` == 1"))
    assert result.design == "two_raters"
    assert (result.categories, result.pooled) == (plain.categories, plain.pooled)
    assert {each.rater for each in result.stability} == {"r0", "r1"}


def test_named_raters_fix_the_headline_before_all_have_scored():
    assert measured(simulate(), raters=["r0", "r1", "r2"]).pooled.headline == "alpha"


def test_pooling_takes_chance_within_each_category():
    frame = simulate()
    frame["score"] = np.where(
        frame["category"] == "look", frame["score"].clip(1, 2), frame["score"].clip(4, 5)
    )
    tables = [wide(frame, name).to_numpy().T for name in ("look", "motion")]
    observed = sum(np.mean((a - b) ** 2) for a, b in tables)
    expected = sum(np.mean(np.subtract.outer(a, b) ** 2) for a, b in tables)
    result = measured(frame)
    assert result.pooled.weighted_kappa.value == pytest.approx(1 - observed / expected)
    assert result.pooled.stacked == pytest.approx(quadratic(*np.hstack(tables)))
    assert f"{result.pooled.stacked:.2f}" not in str(result)


@pytest.mark.parametrize("scale", [LEVELS, {"low": 0, "high": 6}])
def test_a_panel_counts_each_item_once(scale):
    frame = simulate(raters=5).sample(frac=0.6, random_state=1)
    rows = [row.dropna() for _, row in wide(frame, "look").iterrows() if row.count() > 1]
    gaps = [np.array([abs(a - b) for a, b in combinations(row, 2)]) for row in rows]
    found = measured(frame, rubric={"scale": scale}).category("look")
    assert found.n == len(rows)
    assert found.mean_abs_diff == pytest.approx(np.mean([each.mean() for each in gaps]))
    if scale == LEVELS:
        assert found.exact == pytest.approx(np.mean([np.mean(each == 0) for each in gaps]))
        assert found.adjacent == pytest.approx(np.mean([np.mean(each <= 1) for each in gaps]))


@pytest.mark.parametrize("each", [2, 3])
@pytest.mark.parametrize(("level", "weights"), [("ordinal", "quadratic"), ("nominal", None)])
def test_raters_and_pairs_match_scikit_learn(each, level, weights):
    frame = simulate(items=80, raters=4, each=each).sample(frac=0.95, random_state=0)
    table, result = wide(frame, "look"), measured(frame, rubric={"level": level})
    met = [
        (row["r1"], other, 1 / (row.count() - 1))
        for _, row in table.dropna(subset="r1").iterrows()
        for other in row.drop("r1").dropna()
    ]
    own, other, weight = np.array(met).T
    (found,) = (r for r in result.raters if (r.rater, r.category) == ("r1", "look"))
    expected = quadratic(own, other, weights=weights, sample_weight=weight)
    assert found.weighted_kappa.value == pytest.approx(expected)
    assert found.exact == pytest.approx(np.average(own == other, weights=weight))
    lean = pytest.approx(np.average(own - other, weights=weight)) if weights else None
    assert found.leniency.value == lean
    a, b = table[["r1", "r3"]].dropna().to_numpy().T
    (pair,) = (
        p for p in result.rater_pairs if (p.first, p.second, p.category) == ("r1", "r3", "look")
    )
    assert pair.n == len(a)
    assert pair.weighted_kappa.value == pytest.approx(quadratic(a, b, weights=weights))


def test_only_the_rater_at_fault_stands_out():
    def traits(**faults):
        result = measured(simulate(items=200, **faults))
        return {(each.rater, trait) for each in result.raters for trait in each.stands_out}

    assert traits(raters=6) == set()
    assert traits(raters=3, lean={1: 0.6}) - {("r1", "agrees less")} == {("r1", "lenient")}
    assert traits(raters=6, noise={4: 1.6}) == {("r4", "agrees less")}


def test_a_team_with_hard_items_is_not_blamed():
    teams = [simulate(team, items=150, raters=3) for team in range(2)]
    teams.append(simulate(items=150, raters=3, noise=dict.fromkeys(range(3), 1.5)))
    frame = pd.concat(
        t.assign(item=t["item"] + n, rater=t["rater"] + n)
        for t, n in zip(teams, "abc", strict=True)
    )
    assert not any(each.stands_out for each in measured(frame).raters)


def test_the_pass_mark_and_its_targets():
    pairs = [(1, 1), (5, 4), (5, 5), (2, 3), (3, 3), (2, 2), (3, 4), (1, 4)]
    rows = [
        (str(i), r, "look", s)
        for i, pair in enumerate(pairs)
        for r, s in zip("ab", pair, strict=True)
    ]
    frame = pd.DataFrame(rows, columns=["item", "rater", "category", "score"])
    targets = {"weighted_kappa": 0.1, "decision": 0.75, "near_line": 0.8}
    found = measured(frame, rubric={"pass_mark": 3}, targets=targets).category("look")
    assert (found.decision.agreement.value, found.decision.near_line.value) == (0.75, 0.5)
    assert found.decision.near_line_n == 4
    assert found.decision.kappa.value == pytest.approx(0.5)
    assert [check.measure for check in found.targets if check.flagged] == ["near_line"]
    assert found.flagged


def test_a_category_has_its_own_targets_and_its_own_n():
    frame = simulate().query("category == 'look' or item < 'c010'")
    categories = {"look": {"targets": {"exact": 0.99}}, "motion": {"optional": True}}
    result = measured(frame, rubric={"categories": categories}, targets={"weighted_kappa": 0.1})
    assert [(each.category, each.n, each.certain) for each in result.flagged] == [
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
    result = measured(frame, rubric={"categories": categories}, prefill=prefill)
    assert result.category("motion").quarantine == quarantine


def test_quarantine_adds_nothing_to_the_pooled_figure_or_the_verdict():
    frame = simulate()
    frame.loc[(frame["category"] == "motion") & (frame["rater"] == "r0"), "score"] = 3
    result = measured(frame, exclude_from_headline=["motion"])
    assert result.category("motion").flagged
    assert not result.falls_short
    assert result.pooled.weighted_kappa == result.category("look").weighted_kappa
    assert result.pooled_with_quarantined == measured(frame).pooled
    assert set(result.to_frame()["category"]) == {"look", "motion"}


def test_codes_are_counted_apart():
    frame = simulate().assign(code=None)
    coded = frame.query(
        "category == 'look' and (item == 'c001' or item == 'c002' and rater == 'r0')"
    )
    frame.loc[coded.index, ["score", "code"]] = [np.nan, "off_task"]
    result = measured(frame, rubric={"codes": ["off_task"]})
    (count,) = result.codes
    assert (count.ratings, count.items, count.disputed) == (3, 2, 1)
    assert result.category("look").n == 38


def test_the_largest_disagreements_come_first_with_notes_and_anchors():
    frame = simulate(items=150).assign(note=None)
    worst = frame.query("item == 'c140' and category == 'motion'").index
    frame.loc[worst, "score"], frame.loc[worst[0], "note"] = [1, 5], "legs swap"
    categories = {"look": {}, "motion": {"anchors": {"1": "Movement is broken."}}}
    result = measured(frame, rubric={"categories": categories}, targets={"weighted_kappa": 0.99})
    first, gaps = result.disagreements[0], [each.gap for each in result.disagreements]
    assert (first.item, first.scores, first.judgements[0].note) == ("c140", (1, 5), "legs swap")
    assert gaps == sorted(gaps, reverse=True)
    total = (frame.groupby(["item", "category"])["score"].nunique() > 1).sum()
    assert (len(gaps), result.disagreements_total) == (100, total)
    assert all(text in result.to_html() for text in ("legs swap", "Movement is broken."))


def test_hidden_items_count_and_never_show():
    frame, hidden = simulate(raters=3), {f"c{i:03}" for i in range(12)}
    result, whole = measured(frame, hidden=hidden), measured(frame)
    rest = measured(frame[~frame["item"].isin(hidden)])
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
    result = measured(frame, items=items, by=["kind"], hidden=hidden)
    rest = measured(frame[~frame["item"].isin(hidden)], items=items, by=["kind"])
    assert result.groups == rest.groups
    assert measured(frame, hidden={"c000"}).category("look").confusion is None


def test_blind_results_show_no_score():
    frame = simulate(raters=1, passes=2).query("`pass` == 1 or category == 'look' or item < 'c002'")
    result = measured(frame, design="retest", blind=True)
    assert "c00" not in json.dumps(result.to_dict()) + result.to_html()
    assert [each.confusion for each in result.categories] == [None, None]
    few = result.category("motion")
    assert (few.n, few.exact, few.mean_abs_diff, few.bias.value) == (2, None, None, None)
    assert "give their scores away" in few.weighted_kappa.reason
    assert result.pooled.exact == result.category("look").exact


def test_a_machine_does_not_give_a_blind_score_away():
    frame = simulate().query("rater == 'r1' or category == 'look' or item == 'c000'")
    result = measured(frame, machines={"names": ["r1"]}, blind=True)
    found = {each.category: each for each in result.machines}
    assert (found["motion"].bias.value, found["motion"].exact) == (None, None)
    assert (found["look"].n, found["look"].levels) == (40, ())
    assert "give their scores away" in result.to_html()


@pytest.mark.parametrize("design", ["retest", "raters", "window"])
@pytest.mark.parametrize("rows", [0, 1, 2, 7])
@pytest.mark.parametrize("rubric", [{}, {"level": "nominal"}, {"scale": {"low": 0, "high": 5}}])
def test_next_to_no_scores_still_make_a_page(design, rows, rubric):
    frame = simulate(raters=3, passes=2)[:rows]
    items = pd.DataFrame({"item": ["c000"], "kind": ["a"]})
    result = measured(
        frame, design=design, rubric=rubric | {"pass_mark": 3}, items=items, by=["kind"]
    )
    assert "Reliability is not validity" in result.to_html()
    assert len(result.to_frame()) == 2


DESIGNS = [
    ({"raters": 1, "passes": 2}, "retest"),
    ({"raters": 2}, "raters"),
    ({"raters": 4}, "raters"),
    ({"raters": 7, "each": 2}, "raters"),
]


def figures(result):
    """Every coefficient with its interval."""
    named = {each.category: each for each in result.categories} | {"pooled": result.pooled}
    return {
        (name, key, end): getattr(getattr(each, key), end)
        for name, each in named.items()
        for key in ("kappa", "weighted_kappa", "alpha", "icc")
        for end in ("value", "low", "high")
    }


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("shape", "design"), DESIGNS)
def test_row_order_ids_and_swapped_sides_change_nothing(seed, shape, design):
    frame = simulate(seed, **shape).sample(frac=0.9, random_state=seed)
    result = measured(frame, design=design)
    shuffled = frame.sample(frac=1, random_state=9)
    for column in ("item", "rater", "category"):
        shuffled[column] = pd.Categorical(shuffled[column], [*shuffled[column].unique(), "unused"])
    assert measured(shuffled, design=design).to_dict() == result.to_dict()

    swapped = frame.assign(
        item=frame["item"].str[::-1],
        rater=frame["rater"].map(lambda name: f"x{9 - int(name[1])}"),
        **({"pass": 3 - frame["pass"]} if design == "retest" else {}),
    )
    other = measured(swapped, design=design)
    assert figures(other) == pytest.approx(figures(result))
    assert other.disagreements_total == result.disagreements_total
    if result.sides:
        assert other.category("look").bias.value == pytest.approx(
            -result.category("look").bias.value
        )
    leans = [sorted(each.leniency.value for each in r.raters) for r in (other, result)]
    assert leans[0] == pytest.approx(leans[1])
