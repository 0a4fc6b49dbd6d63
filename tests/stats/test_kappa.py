"""Cohen's kappa, its precision and its paired differences."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import cohen_kappa_score

from secondpass import stats
from secondpass.stats import tables
from secondpass.stats.kappa import kappa_difference
from support.stats import simulated_scores

LEVEL_PAIRS = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=2, max_size=40)


@pytest.mark.filterwarnings("ignore")
@given(LEVEL_PAIRS)
def test_kappas_match_scikit_learn(pairs):
    a, b = np.transpose(pairs)
    table = tables.count_table(a, b, 6)
    for weights, peer_weights in [
        ("unweighted", None),
        ("linear", "linear"),
        ("quadratic", "quadratic"),
    ]:
        expected = cohen_kappa_score(a, b, labels=range(6), weights=peer_weights)
        value = stats.weighted_kappa(a, b, scale=range(6), weights=weights, resamples=0).value
        assert value == (None if np.isnan(expected) else approx(expected))
        assert tables.kappas(table, range(6), weights=weights) == approx(expected, nan_ok=True)


def test_large_offsets_cost_no_digits():
    wide, items = simulated_scores(30, 2, np.random.default_rng(5)), np.arange(60) // 2

    def figures(scores):
        return [
            stats.weighted_kappa(*scores.T, scale="continuous").value,
            stats.krippendorff_alpha(items, scores.ravel(), level="interval").value,
            stats.icc(items, scores.ravel()).value,
        ]

    assert figures(wide + 1e9) == approx(figures(wide), abs=1e-12)


def test_a_paired_difference_uses_the_pairing():
    a, b = simulated_scores(300, 2, np.random.default_rng(8)).T
    better = np.r_[a[:10], b[10:]]
    gain, alone = kappa_difference((a, better), (a, b)), stats.weighted_kappa(a, b, scale=range(5))
    new, old = (cohen_kappa_score(a, scores, weights="quadratic") for scores in (better, b))
    assert gain.value == approx(new - old)
    assert gain.high - gain.low < 0.7 * (alone.high - alone.low)
