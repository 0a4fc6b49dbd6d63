"""Wilson's interval."""

import pytest
from pytest import approx
from scipy.stats import binomtest

from secondpass.stats.shares import share


@pytest.mark.parametrize(("hits", "n"), [(0, 10), (7, 10), (10, 10), (81, 263)])
def test_shares_match_scipy(hits, n):
    estimate = share(hits, n)
    assert (estimate.low, estimate.high) == approx(
        binomtest(hits, n).proportion_ci(method="wilson")
    )
