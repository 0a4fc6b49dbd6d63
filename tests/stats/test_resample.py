"""The bootstrap: its intervals, its blocks, and what its draws must not depend on."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import bootstrap
from sklearn.metrics import cohen_kappa_score

from secondpass import stats
from secondpass.stats import simulate
from secondpass.stats.bootstrap import Bootstrap
from secondpass.stats.estimate import from_resamples
from secondpass.stats.kappa import kappa_difference
from secondpass.stats.panel import panel_agreement
from secondpass.stats.pooled import pooled_pairs, pooled_panels
from secondpass.stats.resample import resample_items
from support.stats import as_long, as_pairs, simulated_scores

FIVE = [1, 2, 3, 4, 5]
QUICK = Bootstrap(resamples=200)
SEEDS = st.integers(0, 10**6)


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
    scorers = [
        simulate.SimulatedScorer(correlation=0.7),
        simulate.SimulatedScorer(correlation=0.7, bias=0.3),
    ]
    a, b = simulate.sample_levels(scorers, shares, n, np.random.default_rng(1)).T

    def kappa(a, b, axis):
        chance = a.var(axis) + b.var(axis) + (a.mean(axis) - b.mean(axis)) ** 2
        return 1 - ((a - b) ** 2).mean(axis) / chance

    peer = bootstrap((a, b), kappa, paired=True, method="percentile", n_resamples=3000, rng=0)
    low, high = peer.confidence_interval
    for scale in (range(levels), "continuous"):
        estimate = stats.weighted_kappa(a, b, scale=scale, interval="percentile", resamples=3000)
        assert (estimate.low, estimate.high) == approx((low, high), abs=0.07 * (high - low))


@pytest.mark.parametrize("n", [200, 5000])
def test_any_sum_can_be_resampled_by_group(n):
    rng = np.random.default_rng(9)
    groups = rng.integers(2, size=n)
    scores = rng.normal(size=n) + groups
    sample = resample_items(np.column_stack([scores, np.full(n, np.nan)]), groups=groups)
    assert sample.columns.shape[1] == 2
    chosen = groups[sample.source] == 1
    mean = from_resamples(sample.sums(sample.columns[:, 0] * chosen) / sample.sums(chosen))
    group_scores = scores[groups == 1]
    assert mean.value == approx(group_scores.mean())
    assert mean.high - mean.low == approx(
        3.92 * group_scores.std() / len(group_scores) ** 0.5, rel=0.1
    )


def test_blocks_of_items_lose_nothing():
    """Past a thousand items with many patterns, items are dealt into blocks."""
    rng = np.random.default_rng(10)
    wide = simulated_scores(4000, 6, rng)
    kept = [np.flatnonzero(rng.random(4000) < fraction) for fraction in (1, 0.8, 0.5)]
    columns = [(wide[rows, 2 * c], wide[rows, 2 * c + 1]) for c, rows in enumerate(kept)]
    pooled = pooled_pairs(
        [as_pairs(*ab, range(5), rows) for ab, rows in zip(columns, kept, strict=True)]
    )
    observed = sum(((a - b) ** 2).sum() for a, b in columns)
    expected = sum(len(a) * (a.var() + b.var() + (a - b).mean() ** 2) for a, b in columns)
    assert pooled.weighted_kappa.value == approx(1 - observed / expected)
    assert pooled.stacked == approx(cohen_kappa_score(*np.hstack(columns), weights="quadratic"))


def test_blocks_keep_groups_apart():
    rng = np.random.default_rng(11)
    groups, scores = rng.integers(400, size=50_000), rng.integers(2, size=(50_000, 1))
    sample = resample_items(scores, groups=groups, bootstrap=QUICK)
    totals = sample.tally(sample.items, groups[sample.source][sample.items], 400, sample.scores)
    assert totals[0].tolist() == np.bincount(groups, scores[:, 0]).tolist()


def relabelled(categories, rng):
    items, raters = rng.permutation(5000), rng.permutation(20)
    for ratings in categories:
        rows = rng.permutation(len(ratings.items))
        yield replace(
            ratings,
            items=items[ratings.items[rows]],
            raters=raters[ratings.raters[rows]],
            scores=ratings.scores[rows],
        )


@given(SEEDS, st.sampled_from([(12, 5), (40, 5), (1500, 40)]), st.sampled_from([0, 0.3]))
def test_row_order_and_names_change_nothing(seed, size, missing):
    rng, (n, levels) = np.random.default_rng(seed), size
    wide = np.where(rng.random((n, 6)) < missing, np.nan, simulated_scores(n, 6, rng, levels))
    categories = [as_long(half, range(levels)) for half in np.hsplit(wide, 2)]
    renamed = list(relabelled(categories, rng))
    assert pooled_panels(renamed[::-1], bootstrap=QUICK) == pooled_panels(
        categories, bootstrap=QUICK
    )
    assert panel_agreement(renamed[0], bootstrap=QUICK) == panel_agreement(
        categories[0], bootstrap=QUICK
    )


@given(SEEDS)
def test_swapping_raters_leaves_pooled_and_paired_figures(seed):
    rng = np.random.default_rng(seed)
    a, b, c, d = simulated_scores(20, 4, rng).T
    ids = rng.permutation(20)
    pooled = pooled_pairs([as_pairs(a, b, range(5)), as_pairs(c, d, range(5))], bootstrap=QUICK)
    assert (
        pooled_pairs(
            [as_pairs(b, a, range(5), ids), as_pairs(d, c, range(5), ids)], bootstrap=QUICK
        )
        == pooled
    )
    gain = kappa_difference((a, b), (c, d), bootstrap=QUICK)
    loss = kappa_difference((d[ids], c[ids]), (a[ids], b[ids]), bootstrap=QUICK)
    assert (loss.value, loss.low, loss.high) == approx((-gain.value, -gain.high, -gain.low))
