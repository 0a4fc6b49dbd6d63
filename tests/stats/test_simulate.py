"""Simulated scorers."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import multivariate_normal
from sklearn.metrics import cohen_kappa_score

from secondpass.errors import InputError
from secondpass.stats import simulate


def test_simulated_table_matches_the_bivariate_normal():
    scorers = (
        simulate.SimulatedScorer(correlation=0.6),
        simulate.SimulatedScorer(correlation=0.6, bias=0.5),
    )
    both_low = multivariate_normal(cov=[[1, 0.6], [0.6, 1]]).cdf([0, -0.5])
    assert simulate.joint(*scorers, np.array([0.5, 0.5]))[0, 0] == approx(both_low, abs=1e-4)


@pytest.mark.parametrize("shape", ["bell", "ceiling"])
def test_simulated_scorers_reach_the_kappa_asked_for(shape):
    shares = simulate.level_shares(5, shape)
    scorers = simulate.calibrate(range(5), 0.6, shares, bias=0.3, slips=0.05)
    a, b = simulate.sample_levels(list(scorers), shares, 60_000, np.random.default_rng(0)).T
    assert cohen_kappa_score(a, b, weights="quadratic") == approx(0.6, abs=0.01)
    assert np.bincount(a) / len(a) == approx(shares, abs=0.01)
    with pytest.raises(InputError, match="cannot be simulated"):
        simulate.joint_table(range(5), 0.95, slips=0.3)
