"""Coefficients over several categories."""

import numpy as np
from pytest import approx

from secondpass.stats.panel import panel_agreement
from secondpass.stats.pooled import pooled_pairs
from secondpass.stats.tables import count_table
from secondpass.stats.two_raters import pair_agreement
from support.stats import as_long, as_pairs, simulated_scores


def test_two_raters_give_the_same_values_by_every_route():
    wide = simulated_scores(50, 2, np.random.default_rng(6))
    table = pair_agreement(count_table(*wide.T, 5), range(5))
    panel, pooled = panel_agreement(as_long(wide)), pooled_pairs([as_pairs(*wide.T, range(5))])
    for figures, names in [
        (panel, ["exact", "alpha", "ac1", "ac2", "icc"]),
        (pooled, ["kappa", "weighted_kappa", "alpha", "icc"]),
    ]:
        for name in names:
            assert getattr(figures, name).value == approx(getattr(table, name).value), name


def test_pooling_gives_no_credit_for_differences_between_categories():
    low, high = (
        as_pairs([1, 1, 2, 2], [1, 2, 1, 2], range(6)),
        as_pairs([4, 4, 5, 5], [4, 5, 4, 5], range(6)),
    )
    pooled = pooled_pairs([low, high])
    assert (pooled.n, pooled.weighted_kappa.value, pooled.kappa.value) == (4, 0, 0)
    # Mean squared difference 0.5; each side's variance 2.5.
    assert pooled.stacked == approx(0.9)


def test_a_long_scale_does_not_outweigh_a_short_one():
    short = as_pairs([0, 0, 1, 1], [0, 0, 1, 1], range(2))
    wide = as_pairs([0, 100], [100, 0], range(101), items=[3, 4])
    pooled = pooled_pairs([short, wide])
    # Observed 0 + 2; expected 4 / 2 + 2 / 2.
    assert (pooled.n, pooled.weighted_kappa.value) == (5, approx(1 / 3))


def test_pooling_resamples_whole_items():
    category = as_pairs(*simulated_scores(200, 2, np.random.default_rng(7)).T, range(5))
    alone, copied = (pooled_pairs([category] * copies).weighted_kappa for copies in (1, 6))
    assert copied.high - copied.low == approx(alone.high - alone.low, rel=0.12)
