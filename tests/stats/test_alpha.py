"""Krippendorff's alpha against its definition."""

from itertools import permutations

import numpy as np
import pytest
from pytest import approx
from scipy.stats import rankdata

from secondpass import stats
from support.stats import simulated_scores


def alpha_by_definition(wide, level):
    units = [row[~np.isnan(row)] for row in wide if (~np.isnan(row)).sum() > 1]
    scores = np.concatenate(units)
    rank = dict(zip(scores, rankdata(scores), strict=True))
    distance = {
        "nominal": lambda a, b: a != b,
        "ordinal": lambda a, b: (rank[a] - rank[b]) ** 2,
        "interval": lambda a, b: (a - b) ** 2,
        "ratio": lambda a, b: ((a - b) / (a + b)) ** 2 if a + b else 0,
    }[level]

    def spread(group):
        return sum(distance(a, b) for a, b in permutations(group, 2)) / (len(group) - 1)

    return 1 - sum(map(spread, units)) / spread(scores)


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval", "ratio"])
@pytest.mark.parametrize("continuous", [False, True])
def test_alpha_matches_its_definition(level, continuous):
    rng = np.random.default_rng(4)
    wide = simulated_scores(25, 4, rng)
    wide *= np.exp(rng.normal(size=wide.shape)) if continuous else 1
    wide[rng.random(wide.shape) < 0.3] = np.nan
    alpha = stats.krippendorff_alpha(np.arange(100) // 4, wide.ravel(), level=level, resamples=50)
    assert alpha.value == approx(alpha_by_definition(wide, level), abs=1e-12)
