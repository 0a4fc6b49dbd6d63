import numpy as np
import pytest
from scipy.stats import norm

from secondpass.planning.simulation import (
    SimulationModel,
    items_to_read,
    items_to_validate,
    simulate,
)
from secondpass.protocol.model import Protocol
from support.rounds import RUBRIC, SAMPLE
from support.studies import answer, cli, make_study


def model(**protocol):
    written = {"name": "trial", "seed": 7, "design": "retest", "rubric": RUBRIC} | protocol
    return SimulationModel.of(Protocol.model_validate(written), "motion", shape="flat")


def binary_error(kappa, items):
    """The large-sample standard error of kappa on two equally common levels."""
    return np.sqrt((1 - kappa**2) / items)


BINARY = RUBRIC | {"scale": [1, 5]}


@pytest.mark.parametrize("items", [400, 40_000])
@pytest.mark.parametrize("level", ["ordinal", "nominal"])
def test_simulated_studies_scatter_as_theory_has_it(items, level):
    trials = simulate(model(rubric=BINARY | {"level": level}), 0.7, items)
    assert trials.values.std() == pytest.approx(binary_error(0.7, items), rel=0.05)
    assert trials.width == pytest.approx(2 * 1.96 * binary_error(0.7, items), rel=0.05)


def test_the_sizes_needed_are_those_of_the_power_formula():
    binary = model(rubric=BINARY)
    to_read = (norm.ppf(0.9) * binary_error(0.55, 1) / 0.05) ** 2
    to_validate = ((1.96 + norm.ppf(0.8)) * binary_error(0.66, 1) / 0.06) ** 2
    assert items_to_read(binary, 0.55, 0.9) == pytest.approx(to_read, rel=0.15)
    assert items_to_validate(binary, 0.66, 0.8) == pytest.approx(to_validate, rel=0.15)
    assert items_to_validate(binary, 0.6, 0.8) is None
    assert items_to_validate(binary, 0.601, 0.8) is None


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
def test_a_simulated_panel_has_the_alpha_asked_for(level):
    panel = model(design="raters", raters=["a", "b", "c"], rubric=RUBRIC | {"level": level})
    assert (panel.headline, panel.target) == ("alpha", 0.667)
    assert simulate(panel, 0.75, 300, 0).values.mean() == pytest.approx(0.75, abs=0.01)


def test_a_plan_before_freezing_changes_nothing_and_is_what_freeze_says(tmp_path):
    folder = make_study(tmp_path / "study", items=90, frozen=False, rubric=RUBRIC, sample=SAMPLE)
    plan = answer("plan", folder, "--size", 60, "--html", tmp_path / "plan.html")
    assert sorted(path.name for path in folder.iterdir()) == ["items.csv", "study.yaml"]
    assert (plan["frozen"], plan["items"], plan["holdout"], plan["reserve"]) == (False, 28, 10, 20)
    assert [each["items"] for each in plan["sizes"]] == [28, 60]
    assert (tmp_path / "plan.html").read_text(encoding="utf-8").count("<svg") == 2
    assert (
        f"flagged {plan['reading']['sound_flagged']:.0%} of" in answer("freeze", folder)["outlook"]
    )
    assert answer("plan", folder, "--size", 60) == plan | {"frozen": True}


def test_without_items_or_a_size_there_is_nothing_to_plan(tmp_path):
    answer("init", tmp_path / "new")
    assert "set sample.size" in cli("plan", tmp_path / "new").err


def test_the_size_needed_is_not_above_one_that_is_shown_to_be_enough():
    written = {"name": "trial", "seed": 970659964, "design": "retest", "rubric": RUBRIC}
    bell = SimulationModel.of(Protocol.model_validate(written), "motion")
    assert simulate(bell, 0.9, 30).validated >= 0.9
    assert items_to_validate(bell, 0.9, 0.9) <= 30


@pytest.mark.parametrize("items", [None, "item\n"])
def test_a_size_can_be_planned_before_there_are_items(tmp_path, items):
    folder = make_study(tmp_path, items=items, frozen=False, sample=SAMPLE | {"mix": ["quality"]})
    plan = answer("plan", folder)
    assert (plan["items"], plan["reserve"]) == (28, 20)
    assert "does not have 28 items yet" in plan["assumptions"][0]


def test_freeze_says_when_the_holdout_cannot_decide(tmp_path):
    folder = make_study(tmp_path, items=28, frozen=False, sample=SAMPLE)
    assert "10 items set aside for it, which is too few" in answer("freeze", folder)["outlook"]


@pytest.mark.parametrize(
    ("option", "value"), [("--certainty", 90), ("--margin", 0), ("--size", 1), ("--category", "x")]
)
def test_bad_options_are_named(tmp_path, option, value):
    outcome = cli("plan", make_study(tmp_path, frozen=False), option, value)
    assert (outcome.code, outcome.err.startswith(option)) == (2, True)


@pytest.mark.parametrize("target", [0, 1])
def test_the_smallest_study_with_an_extreme_target(tmp_path, target):
    folder = make_study(tmp_path, items=2, frozen=False, targets={"weighted_kappa": target})
    assert answer("plan", folder)["target"] == target


def test_a_window_gets_its_stop_curve(tmp_path):
    folder = make_study(tmp_path, frozen=False, design="window", raters=["ana", "ben"])
    assert answer("plan", folder)["stop_curve"]["summary"] == answer("freeze", folder)["outlook"]
    assert cli("plan", folder).code == 0
