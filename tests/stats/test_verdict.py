"""Reading an estimate against its target."""

import numpy as np
import pytest

from secondpass.stats import Estimate, tables
from secondpass.stats.bootstrap import Bootstrap
from secondpass.stats.two_raters import table_kappa
from secondpass.stats.verdict import TargetOutcome, band, compare_with_target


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
