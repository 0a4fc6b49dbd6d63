"""Scores on the rubric's scale, stray values, and metrics with a scale of their own."""

import numpy as np
import pytest

from support.machines import judged, people, with_first

N = 1000
A, B, BOT = people(N, 3)
POSITION = np.arange(N)


@pytest.mark.parametrize("base", [BOT, BOT + np.sin(POSITION) / 5])
@pytest.mark.parametrize("stray", [55.0, -1.0, 0.0])
@pytest.mark.parametrize("count", [3, 600])
def test_off_scale_values_are_failures_and_distort_nothing(base, stray, count):
    result = judged(a=A, b=B, bot=with_first(count, stray, base))
    clean = judged(a=A[count:], b=B[count:], bot=base[count:])
    assert (result.scale, result.failures.off_scale) == ("rubric", count)
    assert result.machine_kappa.value == pytest.approx(clean.machine_kappa.value)
    assert f"{count} values off the scale" in result.notes[0]


def test_a_regression_may_overshoot_the_ends():
    result = judged(a=A, b=B, bot=BOT + np.random.default_rng(1).normal(0, 0.5, N))
    assert (result.scale, result.n) == ("rubric", N)
    assert "used as given" in result.notes[0]


@pytest.mark.parametrize("metric", [(BOT - 1) / 4, BOT * 20, BOT * 3 - 1 + np.sin(POSITION)])
def test_a_metric_gets_a_rank_correlation_and_no_kappa(metric):
    result = judged(a=A - 1, b=B - 1, bot=metric, scale=[0, 1, 2, 3, 4])
    assert (result.scale, result.verdict, result.machine_kappa.value) == ("own", None, None)
    assert (result.n, result.falls_short) == (N, True)
    assert result.rank_correlation.low > 0.7


def test_fractions_are_scores_where_people_hardly_go_above_one():
    a, b, bot = (np.maximum(scores - 3, 0) for scores in (A, B, BOT))
    assert judged(a=a, b=b, bot=bot * 0.45 + 0.05, scale=[0, 1, 2, 3, 4]).scale == "rubric"


def test_the_protocol_can_state_the_scale():
    assert judged(a=A, b=B, bot=BOT, scales={"bot": "own"}).machine_kappa.value is None
    assert judged(a=A, b=B, bot=BOT / 5, scales={"bot": "rubric"}).verdict == "fails"
