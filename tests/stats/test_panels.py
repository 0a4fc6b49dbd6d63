"""Panels, pooling, paired differences and the simulator."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import multivariate_normal, rankdata
from sklearn.metrics import cohen_kappa_score

from secondpass import stats
from secondpass.errors import InputError
from secondpass.stats import simulate
from secondpass.stats.bootstrap import Bootstrap
from secondpass.stats.estimate import from_resamples
from secondpass.stats.moments import kappa_difference
from secondpass.stats.pairs import pair_agreement
from secondpass.stats.panel import panel_agreement
from secondpass.stats.pooled import Pairs, pooled_pairs, pooled_panels
from secondpass.stats.resample import Scores, resample_items
from secondpass.stats.tables import count_table

QUICK = Bootstrap(resamples=200)
seeds = st.integers(0, 10**6)


def simulated(n, raters, rng, levels=5):
    scorers = [simulate.Scorer(correlation=0.7, bias=0.1 * rater) for rater in range(raters)]
    return simulate.sample_levels(scorers, simulate.level_shares(levels), n, rng).astype(float)


def long(wide, values=range(5)):
    items, raters = np.nonzero(~np.isnan(wide))
    return Scores(items=items, raters=raters, scores=wide[items, raters], values=values)


def pairs(first, second, values, items=None):
    items = np.arange(len(first)) if items is None else np.array(items)
    return Pairs(items=items, first=np.array(first), second=np.array(second), values=values)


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
    wide = simulated(25, 4, rng)
    wide *= np.exp(rng.normal(size=wide.shape)) if continuous else 1
    wide[rng.random(wide.shape) < 0.3] = np.nan
    alpha = stats.krippendorff_alpha(np.arange(100) // 4, wide.ravel(), level=level, resamples=50)
    assert alpha.value == approx(alpha_by_definition(wide, level), abs=1e-12)


def test_large_offsets_cost_no_digits():
    wide, items = simulated(30, 2, np.random.default_rng(5)), np.arange(60) // 2

    def figures(scores):
        return [
            stats.weighted_kappa(*scores.T, scale="continuous").value,
            stats.krippendorff_alpha(items, scores.ravel(), level="interval").value,
            stats.icc(items, scores.ravel()).value,
        ]

    assert figures(wide + 1e9) == approx(figures(wide), abs=1e-12)


def relabelled(categories, rng):
    items, raters = rng.permutation(5000), rng.permutation(20)
    for each in categories:
        rows = rng.permutation(len(each.items))
        yield replace(
            each,
            items=items[each.items[rows]],
            raters=raters[each.raters[rows]],
            scores=each.scores[rows],
        )


@given(seeds, st.sampled_from([(12, 5), (40, 5), (1500, 40)]), st.sampled_from([0, 0.3]))
def test_row_order_and_names_change_nothing(seed, size, missing):
    rng, (n, levels) = np.random.default_rng(seed), size
    wide = np.where(rng.random((n, 6)) < missing, np.nan, simulated(n, 6, rng, levels))
    categories = [long(half, range(levels)) for half in np.hsplit(wide, 2)]
    others = list(relabelled(categories, rng))
    assert pooled_panels(others[::-1], bootstrap=QUICK) == pooled_panels(
        categories, bootstrap=QUICK
    )
    assert panel_agreement(others[0], bootstrap=QUICK) == panel_agreement(
        categories[0], bootstrap=QUICK
    )


@given(seeds)
def test_swapping_raters_leaves_pooled_and_paired_figures(seed):
    rng = np.random.default_rng(seed)
    a, b, c, d = simulated(20, 4, rng).T
    ids = rng.permutation(20)
    one = pooled_pairs([pairs(a, b, range(5)), pairs(c, d, range(5))], bootstrap=QUICK)
    assert (
        pooled_pairs([pairs(b, a, range(5), ids), pairs(d, c, range(5), ids)], bootstrap=QUICK)
        == one
    )
    gain = kappa_difference((a, b), (c, d), bootstrap=QUICK)
    loss = kappa_difference((d[ids], c[ids]), (a[ids], b[ids]), bootstrap=QUICK)
    assert (loss.value, loss.low, loss.high) == approx((-gain.value, -gain.high, -gain.low))


def test_two_raters_give_the_same_values_by_every_route():
    wide = simulated(50, 2, np.random.default_rng(6))
    table = pair_agreement(count_table(*wide.T, 5), range(5))
    panel, pooled = panel_agreement(long(wide)), pooled_pairs([pairs(*wide.T, range(5))])
    for other, names in [
        (panel, ["exact", "alpha", "ac1", "ac2", "icc"]),
        (pooled, ["kappa", "weighted_kappa", "alpha", "icc"]),
    ]:
        for name in names:
            assert getattr(other, name).value == approx(getattr(table, name).value), name


def test_pooling_gives_no_credit_for_differences_between_categories():
    low, high = (
        pairs([1, 1, 2, 2], [1, 2, 1, 2], range(6)),
        pairs([4, 4, 5, 5], [4, 5, 4, 5], range(6)),
    )
    pooled = pooled_pairs([low, high])
    assert (pooled.n, pooled.weighted_kappa.value, pooled.kappa.value) == (4, 0, 0)
    # Mean squared difference 0.5; each side's variance 2.5.
    assert pooled.stacked == approx(0.9)


def test_a_long_scale_does_not_outweigh_a_short_one():
    short = pairs([0, 0, 1, 1], [0, 0, 1, 1], range(2))
    wide = pairs([0, 100], [100, 0], range(101), items=[3, 4])
    pooled = pooled_pairs([short, wide])
    # Observed 0 + 2; expected 4 / 2 + 2 / 2.
    assert (pooled.n, pooled.weighted_kappa.value) == (5, approx(1 / 3))


def test_pooling_resamples_whole_items():
    one = pairs(*simulated(200, 2, np.random.default_rng(7)).T, range(5))
    alone, copied = (pooled_pairs([one] * copies).weighted_kappa for copies in (1, 6))
    assert copied.high - copied.low == approx(alone.high - alone.low, rel=0.12)


def test_a_paired_difference_uses_the_pairing():
    a, b = simulated(300, 2, np.random.default_rng(8)).T
    better = np.r_[a[:10], b[10:]]
    gain, alone = kappa_difference((a, better), (a, b)), stats.weighted_kappa(a, b, scale=range(5))
    new, old = (cohen_kappa_score(a, other, weights="quadratic") for other in (better, b))
    assert gain.value == approx(new - old)
    assert gain.high - gain.low < 0.7 * (alone.high - alone.low)


@pytest.mark.parametrize("n", [200, 5000])
def test_any_sum_can_be_resampled_by_group(n):
    rng = np.random.default_rng(9)
    groups = rng.integers(2, size=n)
    scores = rng.normal(size=n) + groups
    drawn = resample_items(np.column_stack([scores, np.full(n, np.nan)]), groups=groups)
    assert drawn.columns.shape[1] == 2
    chosen = groups[drawn.source] == 1
    mean = from_resamples(drawn.sums(drawn.columns[:, 0] * chosen) / drawn.sums(chosen))
    sample = scores[groups == 1]
    assert mean.value == approx(sample.mean())
    assert mean.high - mean.low == approx(3.92 * sample.std() / len(sample) ** 0.5, rel=0.1)


def test_simulated_table_matches_the_bivariate_normal():
    scorers = simulate.Scorer(correlation=0.6), simulate.Scorer(correlation=0.6, bias=0.5)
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


def test_blocks_of_items_lose_nothing():
    """Past a thousand items with many patterns, items are dealt into blocks."""
    rng = np.random.default_rng(10)
    wide = simulated(4000, 6, rng)
    kept = [np.flatnonzero(rng.random(4000) < share) for share in (1, 0.8, 0.5)]
    columns = [(wide[rows, 2 * c], wide[rows, 2 * c + 1]) for c, rows in enumerate(kept)]
    pooled = pooled_pairs(
        [pairs(*ab, range(5), rows) for ab, rows in zip(columns, kept, strict=True)]
    )
    observed = sum(((a - b) ** 2).sum() for a, b in columns)
    expected = sum(len(a) * (a.var() + b.var() + (a - b).mean() ** 2) for a, b in columns)
    assert pooled.weighted_kappa.value == approx(1 - observed / expected)
    assert pooled.stacked == approx(cohen_kappa_score(*np.hstack(columns), weights="quadratic"))


def test_blocks_keep_groups_apart():
    rng = np.random.default_rng(11)
    groups, scores = rng.integers(400, size=50_000), rng.integers(2, size=(50_000, 1))
    drawn = resample_items(scores, groups=groups, bootstrap=QUICK)
    totals = drawn.tally(drawn.items, groups[drawn.source][drawn.items], 400, drawn.scores)
    assert totals[0].tolist() == np.bincount(groups, scores[:, 0]).tolist()
