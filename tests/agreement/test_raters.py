"""Each rater against their partners and against each other rater."""

import numpy as np
import pandas as pd
import pytest

from support.agreement import measure, simulate, sklearn_kappa, wide


@pytest.mark.parametrize("per_item", [2, 3])
@pytest.mark.parametrize(("level", "weights"), [("ordinal", "quadratic"), ("nominal", None)])
def test_raters_and_pairs_match_scikit_learn(per_item, level, weights):
    frame = simulate(items=80, raters=4, per_item=per_item).sample(frac=0.95, random_state=0)
    table, result = wide(frame, "look"), measure(frame, rubric={"level": level})
    pairs = [
        (row["r1"], partner, 1 / (row.count() - 1))
        for _, row in table.dropna(subset="r1").iterrows()
        for partner in row.drop("r1").dropna()
    ]
    score, partner, weight = np.array(pairs).T
    (rater,) = (row for row in result.raters if (row.rater, row.category) == ("r1", "look"))
    expected = sklearn_kappa(score, partner, weights=weights, sample_weight=weight)
    assert rater.weighted_kappa.value == pytest.approx(expected)
    assert rater.exact == pytest.approx(np.average(score == partner, weights=weight))
    leniency = pytest.approx(np.average(score - partner, weights=weight)) if weights else None
    assert rater.leniency.value == leniency
    a, b = table[["r1", "r3"]].dropna().to_numpy().T
    (pair,) = (
        row
        for row in result.rater_pairs
        if (row.first, row.second, row.category) == ("r1", "r3", "look")
    )
    assert pair.n == len(a)
    assert pair.weighted_kappa.value == pytest.approx(sklearn_kappa(a, b, weights=weights))


def test_only_the_rater_at_fault_stands_out():
    def traits(**faults):
        result = measure(simulate(items=200, **faults))
        return {(row.rater, trait) for row in result.raters for trait in row.stands_out}

    assert traits(raters=6) == set()
    assert traits(raters=3, leniency={1: 0.6}) - {("r1", "agrees less")} == {("r1", "lenient")}
    assert traits(raters=6, noise={4: 1.6}) == {("r4", "agrees less")}


def test_a_team_with_hard_items_is_not_blamed():
    teams = [simulate(team, items=150, raters=3) for team in range(2)]
    teams.append(simulate(items=150, raters=3, noise=dict.fromkeys(range(3), 1.5)))
    frame = pd.concat(
        team.assign(item=team["item"] + suffix, rater=team["rater"] + suffix)
        for team, suffix in zip(teams, "abc", strict=True)
    )
    assert not any(row.stands_out for row in measure(frame).raters)
