"""Simulated studies and the sizes found from them, against large-sample theory."""

import numpy as np
import pytest
from scipy.stats import norm

from secondpass.planning.model import SimulationModel
from secondpass.planning.sample_size import items_to_classify, items_to_validate
from secondpass.planning.simulation import simulate
from secondpass.protocol.study_yaml import Protocol
from support.rounds import RUBRIC

BINARY = RUBRIC | {"scale": [1, 5]}


def make_model(shape="flat", **changes):
    settings = {"name": "trial", "seed": 7, "design": "retest", "rubric": RUBRIC} | changes
    return SimulationModel.from_protocol(Protocol.model_validate(settings), "motion", shape=shape)


def binary_error(kappa, items):
    """The large-sample standard error of kappa on two equally common levels."""
    return np.sqrt((1 - kappa**2) / items)


@pytest.mark.parametrize("items", [400, 40_000])
@pytest.mark.parametrize("level", ["ordinal", "nominal"])
def test_simulated_studies_scatter_as_theory_has_it(items, level):
    studies = simulate(make_model(rubric=BINARY | {"level": level}), 0.7, items)
    assert studies.estimates.std() == pytest.approx(binary_error(0.7, items), rel=0.05)
    assert studies.width == pytest.approx(2 * 1.96 * binary_error(0.7, items), rel=0.05)


def test_the_sizes_needed_are_those_of_the_power_formula():
    binary = make_model(rubric=BINARY)
    to_classify = (norm.ppf(0.9) * binary_error(0.55, 1) / 0.05) ** 2
    to_validate = ((1.96 + norm.ppf(0.8)) * binary_error(0.66, 1) / 0.06) ** 2
    assert items_to_classify(binary, 0.55, 0.9) == pytest.approx(to_classify, rel=0.15)
    assert items_to_validate(binary, 0.66, 0.8) == pytest.approx(to_validate, rel=0.15)
    assert items_to_validate(binary, 0.6, 0.8) is None
    assert items_to_validate(binary, 0.601, 0.8) is None


def test_the_size_needed_is_not_above_one_that_is_shown_to_be_enough():
    bell = make_model("bell", seed=970659964)
    assert simulate(bell, 0.9, 30).validated >= 0.9
    assert items_to_validate(bell, 0.9, 0.9) <= 30


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
def test_a_simulated_panel_has_the_alpha_asked_for(level):
    panel = make_model(design="raters", raters=["a", "b", "c"], rubric=RUBRIC | {"level": level})
    assert (panel.headline, panel.target) == ("alpha", 0.667)
    assert simulate(panel, 0.75, 300, intervals=0).estimates.mean() == pytest.approx(0.75, abs=0.01)


def test_a_score_halfway_between_two_levels_counts_for_the_higher():
    shares = make_model().spread_like(np.array([2.5, np.nan])).shares
    assert shares == pytest.approx([0.1, 0.1, 0.6, 0.1, 0.1])
