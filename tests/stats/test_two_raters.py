"""Every measure for two sets of scores, from their count table."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from secondpass.stats import simulate, tables
from secondpass.stats.bootstrap import Bootstrap
from secondpass.stats.two_raters import kappa_intervals, pair_agreement, table_kappa

FIVE = [1, 2, 3, 4, 5]
QUICK = Bootstrap(resamples=200)
LEVEL_PAIRS = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=2, max_size=40)


def test_pass_fail_by_hand():
    figures = pair_agreement(np.array([[20, 8], [12, 60]]), [0, 1])
    assert (figures.n, figures.exact.value, figures.bias.value) == (100, 0.8, -0.04)
    assert figures.chance.value == 0.5792
    assert figures.kappa.value == approx(0.524715, abs=1e-6)


def test_adjacent_counts_levels_and_distance_counts_values():
    figures = pair_agreement(tables.count_table([0, 1, 0, 2], [0, 2, 2, 2], 3), [0, 1, 10])
    assert (figures.adjacent.value, figures.mean_abs_diff.value) == (0.75, 19 / 4)


def test_a_nominal_scale_has_no_distances():
    figures = pair_agreement(
        np.array([[5, 1, 2], [0, 4, 1], [1, 0, 6]]), [1, 2, 3], level="nominal"
    )
    assert figures.weighted_kappa == figures.kappa
    assert {figures.adjacent.value, figures.bias.value, figures.icc.value} == {None}


@given(LEVEL_PAIRS)
def test_swapping_sides_only_turns_the_bias_round(pairs):
    table = tables.count_table(*np.transpose(pairs), 6)
    forward, backward = (
        pair_agreement(counts, range(6), bootstrap=QUICK) for counts in (table, table.T)
    )
    assert replace(backward, bias=forward.bias) == forward
    assert backward.bias.value == -forward.bias.value
    for estimate in list(vars(forward).values())[1:]:
        assert estimate.reason or estimate.low <= estimate.value <= estimate.high
    assert table_kappa(table, range(6), bootstrap=QUICK) == forward.weighted_kappa


@pytest.mark.parametrize("n", [28, 1500])
def test_many_tables_at_once_agree_with_one_at_a_time(n):
    joint = simulate.joint_table(FIVE, 0.7, shares="skewed", bias=0.3)
    stack = simulate.sample_tables(joint, n, 40, np.random.default_rng(2))
    singly = np.array([(e.value, e.low, e.high) for e in (table_kappa(t, FIVE) for t in stack)])
    together = np.reshape(kappa_intervals(stack.reshape(4, 10, 5, 5), FIVE), (3, 40)).T
    assert together[:, 0].tolist() == singly[:, 0].tolist()
    assert together.mean(axis=0) == approx(singly.mean(axis=0), abs=0.015)


def test_tables_without_a_kappa_give_nan():
    stack = np.array([[[0, 0], [0, 0]], [[0, 1], [0, 0]], [[9, 0], [0, 0]]])
    assert np.isnan(kappa_intervals(stack, [0, 1])).all()


def test_tables_are_counted_by_group():
    stack = tables.count_tables([0, 1, 1], [1, 1, 0], 2, groups=[0, 2, 2], size=3)
    assert stack.tolist() == [[[0, 1], [0, 0]], [[0, 0], [0, 0]], [[0, 0], [1, 1]]]
    assert tables.agreeing(stack).tolist() == [0, 0, 1]
