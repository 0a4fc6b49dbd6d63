"""Tables of two sets of scores, their intervals, and the verdict rule."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binomtest, bootstrap
from sklearn.metrics import cohen_kappa_score

from secondpass import stats
from secondpass.stats import Estimate, simulate, tables
from secondpass.stats.bootstrap import Bootstrap
from secondpass.stats.pairs import kappa_intervals, pair_agreement, table_kappa
from secondpass.stats.shares import share
from secondpass.stats.verdict import TargetOutcome, band, compare_with_target

FIVE = [1, 2, 3, 4, 5]
QUICK = Bootstrap(resamples=200)
level_pairs = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=2, max_size=40)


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


@pytest.mark.filterwarnings("ignore")
@given(level_pairs)
def test_kappas_match_scikit_learn(pairs):
    a, b = np.transpose(pairs)
    table = tables.count_table(a, b, 6)
    for weights, theirs in [("unweighted", None), ("linear", "linear"), ("quadratic", "quadratic")]:
        expected = cohen_kappa_score(a, b, labels=range(6), weights=theirs)
        value = stats.weighted_kappa(a, b, scale=range(6), weights=weights, resamples=0).value
        assert value == (None if np.isnan(expected) else approx(expected))
        assert tables.kappas(table, range(6), weights=weights) == approx(expected, nan_ok=True)


@given(level_pairs)
def test_swapping_sides_only_turns_the_bias_round(pairs):
    table = tables.count_table(*np.transpose(pairs), 6)
    one, other = (pair_agreement(each, range(6), bootstrap=QUICK) for each in (table, table.T))
    assert replace(other, bias=one.bias) == one
    assert other.bias.value == -one.bias.value
    for estimate in list(vars(one).values())[1:]:
        assert estimate.reason or estimate.low <= estimate.value <= estimate.high
    assert table_kappa(table, range(6), bootstrap=QUICK) == one.weighted_kappa


@pytest.mark.parametrize("scores", [FIVE * 2, [5] * 9 + [4], [5] * 199 + [4]])
@pytest.mark.parametrize("scale", [FIVE, range(101), "continuous"])
def test_perfect_agreement_leaves_doubt(scores, scale):
    estimate = stats.weighted_kappa(scores, scores, scale=scale)
    assert estimate.low < 0.9
    assert estimate.value == estimate.high == 1


def test_undefined_resamples_are_counted():
    a, b = [5] * 26 + [4, 4], [5] * 26 + [4, 5]
    plain = stats.weighted_kappa(a, b, scale=FIVE, interval="percentile")
    assert plain.value == approx(0.65)
    assert (plain.low, plain.high) == (0, 1)
    assert plain.undefined / 2000 == approx((26 / 28) ** 28, abs=0.025)


@pytest.mark.parametrize(("n", "levels"), [(40, 5), (3000, 5), (3000, 101)])
def test_percentile_interval_matches_scipy(n, levels):
    """The three sizes draw items, cells and blocks."""
    shares = simulate.level_shares(levels)
    scorers = [simulate.Scorer(correlation=0.7), simulate.Scorer(correlation=0.7, bias=0.3)]
    a, b = simulate.sample_levels(scorers, shares, n, np.random.default_rng(1)).T

    def kappa(a, b, axis):
        chance = a.var(axis) + b.var(axis) + (a.mean(axis) - b.mean(axis)) ** 2
        return 1 - ((a - b) ** 2).mean(axis) / chance

    theirs = bootstrap((a, b), kappa, paired=True, method="percentile", n_resamples=3000, rng=0)
    low, high = theirs.confidence_interval
    for scale in (range(levels), "continuous"):
        ours = stats.weighted_kappa(a, b, scale=scale, interval="percentile", resamples=3000)
        assert (ours.low, ours.high) == approx((low, high), abs=0.07 * (high - low))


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


def test_a_kappa_exactly_on_the_target_meets_it():
    stack = np.random.default_rng(3).multinomial(12, np.ravel(np.eye(4) * 4 + 1) / 32, 20_000)
    stack, apart = stack.reshape(-1, 4, 4), np.subtract.outer(range(4), range(4)) ** 2
    expected = np.einsum("ti,ij,tj->t", stack.sum(2), apart, stack.sum(1))
    on_target = stack[5 * 12 * (stack * apart).sum((1, 2)) == 2 * expected]
    assert len(on_target) > 20
    for values in ([1, 2, 3, 4], [0.1, 0.2, 0.3, 0.4]):
        assert set(tables.kappas(on_target, values)) == {0.6}
        for table in on_target:
            estimate = table_kappa(table, values, bootstrap=Bootstrap(resamples=0))
            assert not compare_with_target(estimate, 0.6).flagged
            assert band(estimate.value) == "substantial"


@pytest.mark.parametrize(
    ("estimate", "flagged", "certain"),
    [
        (Estimate(0.7, 0.6, 0.8), False, True),
        (Estimate(0.7, 0.59, 0.8), False, False),
        (Estimate(0.5, 0.4, 0.6), True, False),
        (Estimate(0.5, 0.4, 0.59), True, True),
        (Estimate(0.5), True, False),
        (Estimate(None, reason="none"), False, False),
    ],
)
def test_verdicts(estimate, flagged, certain):
    assert compare_with_target(estimate, 0.6) == TargetOutcome(flagged, certain)


def test_bands():
    names = [band(value) for value in (-0.2, 0.399, 0.4, 0.8, 0.801, None)]
    assert names == ["weak", "weak", "moderate", "substantial", "almost perfect", None]


@pytest.mark.parametrize(("hits", "n"), [(0, 10), (7, 10), (10, 10), (81, 263)])
def test_shares_match_scipy(hits, n):
    estimate = share(hits, n)
    assert (estimate.low, estimate.high) == approx(
        binomtest(hits, n).proportion_ci(method="wilson")
    )
