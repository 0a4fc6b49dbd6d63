"""Weighted kappa among more than two raters, against scikit-learn and hand arithmetic."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import secondpass
from secondpass import threads

LEVELS = [1, 2, 3, 4, 5, 6]


def panel(seed, raters=4, n=40):
    rng = np.random.default_rng(seed)
    seen = rng.normal(3, 1, (n, 1)) + rng.normal(0, 0.5, raters) + rng.normal(0, 0.6, (n, raters))
    return np.clip(np.rint(seen), 1, 5)


def long(wide, category="essay"):
    items, raters = np.nonzero(~np.isnan(wide))
    columns = {
        "item": items,
        "rater": [f"r{rater}" for rater in raters],
        "score": wide[items, raters],
    }
    return pd.DataFrame(columns | {"category": category})


def kappa(first, second, level, **options):
    weights = None if level == "nominal" else "quadratic"
    return cohen_kappa_score(first, second, labels=LEVELS, weights=weights, **options)


@pytest.mark.parametrize("level", ["ordinal", "nominal"])
def test_a_complete_panel_has_the_mean_over_its_pairs(level):
    wide = panel(1)
    estimate = secondpass.agree(long(wide), scale=LEVELS, level=level).categories[0].weighted_kappa
    expected = np.mean([kappa(*pair, level) for pair in combinations(wide.T, 2)])
    assert estimate.value == pytest.approx(expected)
    assert estimate.low < expected < estimate.high


@pytest.mark.parametrize("level", ["ordinal", "nominal"])
def test_a_pool_counts_every_pair_in_both_orders_and_every_item_alike(level):
    wide = panel(2)
    wide[np.random.default_rng(0).random(wide.shape) < 0.35] = np.nan
    by_item = [row[~np.isnan(row)] for row in wide]
    pairs = [
        (*pair, 1 / (len(scores) ** 2 - len(scores)))
        for scores in by_item
        for pair in permutations(scores, 2)
    ]
    first, second, weight = np.transpose(pairs)
    estimate = secondpass.agree(long(wide), scale=LEVELS, level=level).categories[0].weighted_kappa
    assert estimate.value == pytest.approx(kappa(first, second, level, sample_weight=weight))


def test_two_constant_raters_have_no_kappa_to_add_to_the_mean():
    wide = np.array([[3, 3, 1, 1], [3, 3, 2, 2], [3, 3, 5, 5]], dtype=float)
    estimate = secondpass.agree(long(wide)).categories[0].weighted_kappa
    # Four pairs at 0, one at 1, and one that is not estimable.
    assert estimate.value == pytest.approx(1 / 5)


def test_a_category_that_is_given_twice_pools_to_its_own_figure():
    result = secondpass.agree(pd.concat([long(panel(3), "a"), long(panel(3), "b")]))
    single = result.category("a").weighted_kappa.value
    assert result.pooled.weighted_kappa.value == pytest.approx(single)


def test_a_second_thread_changes_nothing(monkeypatch):
    scores = pd.concat([long(panel(seed), f"c{seed}") for seed in range(3)])
    alone = secondpass.agree(scores)
    monkeypatch.setattr(threads, "MIN_PARALLEL_ROWS", 0)
    assert secondpass.agree(scores) == alone
