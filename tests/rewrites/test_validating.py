import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from secondpass.rewrites.coefficients import verdict_on
from secondpass.rewrites.round_scores import publishable_ratings
from secondpass.rewrites.validation import validate_rounds
from secondpass.stats.estimate import Estimate
from secondpass.study.session import open_study
from support.rounds import (
    NEW,
    RUBRIC,
    erratic,
    first_read,
    logged,
    number,
    register,
    sampled,
    score,
    steady,
    verdict,
)
from support.studies import answer, cli, csv_text, drop, edit_protocol


def kappa(items, first, second=None, **options):
    """By scikit-learn. `second` is another scorer, whose second pass is the other side."""
    a = [first(item, 0) for item in items]
    b = [(second or first)(item, 1) for item in items]
    options = {"labels": [1, 2, 3, 4, 5], "weights": "quadratic"} | options
    return pytest.approx(cohen_kappa_score(a, b, **options))


def middling(item, side):
    return erratic(item, side) if number(item) % 3 == 0 else erratic(item, 0)


@pytest.mark.parametrize(
    ("estimate", "expected"),
    [
        (Estimate(0.8, 0.6, 0.9), "validated"),
        (Estimate(0.8, 0.599, 0.9), "promising"),
        (Estimate(0.6, 0.3, 0.8), "promising"),
        (Estimate(0.599, 0.3, 0.9), "not_validated"),
        (Estimate(None, reason="constant"), "not_validated"),
    ],
)
def test_the_interval_validates_and_the_estimate_only_promises(estimate, expected):
    assert verdict_on(estimate, 0.6) == expected


def test_a_good_rewrite_with_every_figure_as_scikit_learn_has_it(study):
    drawn, holdout = register(study), sampled(study, "holdout")
    score(study, "v2/all.csv", drawn["evidence"] + drawn["development"], steady)
    found = verdict(study, "--strict")
    assert (found["verdict"], found["holdout"]["n"]) == ("validated", 30)
    assert found["holdout"]["value"] == kappa(drawn["evidence"], steady)
    assert found["development"]["value"] == kappa(drawn["development"], steady)
    assert found["first_read"]["value"] == kappa(sampled(study), erratic)
    gain = found["gain"]
    assert (gain["old"]["value"], gain["old"]["n"]) == (kappa(holdout, erratic), 10)
    assert gain["new"]["value"] == kappa(holdout, steady)
    assert gain["difference"]["value"] == pytest.approx(gain["new"]["value"] - gain["old"]["value"])
    reported = next(c for c in answer("analyze", study)["categories"] if c["category"] == "motion")
    assert reported["weighted_kappa"].items() <= found["first_read"].items()


def test_a_rewrite_that_changes_nothing_is_not_validated(study):
    score(study, "v2/all.csv", register(study)["evidence"], erratic)
    found = verdict(study)
    assert found["verdict"] == "not_validated"
    assert (found["gain"]["difference"]["value"], found["gain"]["improved"]) == (0, False)
    assert cli("validate", study, "--strict").code == 1


def test_a_promising_rewrite_is_told_its_size_and_can_be_tested_again(study):
    score(study, "v2/all.csv", register(study)["evidence"], middling)
    found = verdict(study)
    assert found["verdict"] == "promising"
    assert found["needed"] > 30
    assert answer("rewrite", study, study / "anchors.yaml")["already_registered"]
    score(study, "v3/all.csv", register(study, NEW, "--again")["evidence"], steady)
    found = verdict(study)
    assert (found["version"], found["verdict"], found["gain"]) == (3, "validated", None)


def test_perfect_development_scores_are_only_exploratory(study):
    drawn = register(study)
    assert verdict(study)["verdict"] == "waiting"
    score(study, "v2/one.csv", drawn["development"], steady, sides=[("ana", 1)])
    score(study, "v2/two.csv", drawn["development"][:9], steady, sides=[None, ("ana", 2)])
    assert verdict(study)["development"] is None
    score(study, "v2/three.csv", drawn["development"][9:], steady, sides=[None, ("ana", 2)])
    found = verdict(study)
    assert (found["verdict"], found["holdout"], found["development"]["n"]) == (
        "exploratory",
        None,
        18,
    )
    assert cli("validate", study, "--strict").code == 1


def test_there_is_one_look_and_it_waits_for_the_last_score(study):
    *most, last = register(study)["evidence"]
    score(study, "v2/most.csv", most, steady)
    score(study, "v2/half.csv", [last], steady, sides=[("ana", 1)])
    result = answer("validate", study)
    assert result["categories"][0]["holdout"] is None
    assert result["rounds"][0]["progress"]["gaps"] == [
        {"item": last, "category": "motion", "missing": "pass 2"}
    ]
    assert not logged(study, "look")
    score(study, "v2/last.csv", [last], steady)
    for command in ("analyze", "validate", "report", "validate"):
        answer(command, study)
        assert len(logged(study, "look")) == 1


def test_what_is_published_mid_round_is_enough_and_holds_no_blind_score(study):
    drawn = register(study)
    score(study, "v2/development.csv", drawn["development"], steady)
    score(study, "v2/some.csv", drawn["evidence"][:20], steady)
    with open_study(study, "test") as session:
        evidence = session.data()
    public = publishable_ratings(evidence)
    blind = (public["version"] == 2) & public["item"].isin(drawn["evidence"])
    assert blind.sum() == 40
    assert public["score"].isna().equals(blind)
    assert set(public["code"][blind]) == {"withheld"}
    shuffled = public.sample(frac=1, random_state=1).reset_index(drop=True)
    assert validate_rounds(replace(evidence, ratings=shuffled)) == validate_rounds(evidence)
    answer("report", study)
    assert cli("verify", study / "reports").code == 0


def test_closing_a_round_looks_at_what_there_is_and_spends_it_all(study):
    evidence = register(study)["evidence"]
    score(study, "v2/most.csv", evidence[:25], steady)
    assert "go together" in cli("validate", study, "--close").err
    for _retry in range(2):
        result = answer("validate", study, "--close", "--reason", "The evaluator left")
    assert len(logged(study, "look")) == 1
    assert result["categories"][0]["holdout"]["n"] == 25
    assert "closed with 10 scores missing" in result["rounds"][0]["cautions"][0]
    assert set(evidence).isdisjoint(register(study, "motion: {2: Many jumps.}")["evidence"])


def test_closing_before_any_evidence_spends_and_unseals_nothing(study):
    evidence = register(study)["evidence"]
    result = answer("validate", study, "--close", "--reason", "A bad idea")
    assert (result["rounds"][0]["state"], result["looks"]) == ("abandoned", [])
    assert answer("analyze", study)["sealed"] == 10
    assert register(study, "motion: {2: Many jumps.}")["evidence"] == evidence


def test_a_lowered_target_does_not_replace_the_verdict_of_the_look(study):
    score(study, "v2/all.csv", register(study)["evidence"], middling)
    assert verdict(study)["verdict"] == "promising"
    edit_protocol(study, targets={"weighted_kappa": 0.2})
    answer("amend", study, "--reason", "A kinder target")
    found = verdict(study)
    assert (found["verdict"], found["as_amended"]) == ("promising", "validated")
    assert (found["at_look"]["verdict"], found["at_look"]["target"]) == ("promising", 0.6)
    outcome = cli("validate", study, "--strict")
    assert outcome.code == 1
    assert "promising at the look, validated as amended" in outcome.out


def test_dropping_the_worst_items_or_the_scores_after_the_look_can_only_lower_it(study):
    evidence = register(study)["evidence"]
    score(study, "v2/all.csv", evidence, middling)
    assert verdict(study)["verdict"] == "promising"
    worst = [item for item in evidence if middling(item, 0) != middling(item, 1)]
    answer("amend", study, "--reason", "Odd clips", *(f"--drop={item}" for item in worst))
    found = verdict(study)
    assert (found["verdict"], found["as_amended"]) == ("promising", "validated")
    answer("amend", study, "--reason", "Wrong file", "--withdraw", "v2/all.csv")
    found = verdict(study)
    assert (found["verdict"], found["at_look"]["verdict"]) == ("not_validated", "promising")


def cautions(folder):
    return " ".join(answer("validate", folder)["rounds"][-1]["cautions"])


def test_a_target_lowered_just_before_the_look_is_pointed_out(study):
    score(study, "v2/all.csv", register(study)["evidence"], middling)
    edit_protocol(study, targets={"weighted_kappa": 0.2})
    answer("amend", study, "--reason", "A kinder target")
    said = cautions(study)
    assert "Against its frozen target of 0.6, motion is promising." in said
    assert "Amended while the evidence was coming in" in said


def test_evidence_that_was_taken_back_is_remembered_by_the_next_round(study):
    evidence = register(study)["evidence"]
    score(study, "v2/poor.csv", evidence, erratic)
    answer("amend", study, "--reason", "Tired", "--withdraw", "v2/poor.csv")
    assert register(study, "motion: {3: Exactly one jump.}")["evidence"] == evidence
    score(study, "v3/good.csv", evidence, steady)
    said = cautions(study)
    assert "Withdrew inbox/v2/poor.csv, with 60 scores" in said
    assert not any(words in said for words in ("frozen target", "twice", "aliases"))


def test_one_persons_scores_under_two_names_are_pointed_out(tmp_path):
    folder = first_read(tmp_path, design="raters", sides=[("ana", 1), ("ben", 1)])
    evidence, sides = register(folder)["evidence"], [("ana", 1), ("anna", 1)]
    score(folder, "v2/all.csv", evidence, lambda item, side: steady(item, 0), sides=sides)
    said = cautions(folder)
    assert "under the original anchors: anna." in said
    assert "handed in twice" in said


@pytest.mark.parametrize("passes", [(3, 4), (1, 2)])
def test_a_third_pass_is_read_against_another_under_the_new_anchors(tmp_path, passes):
    folder = first_read(tmp_path, items=28, sample={})
    drawn = register(folder)
    assert (drawn["route"], drawn["evidence"]) == ("third_pass", sampled(folder))
    assert [order["name"] for order in drawn["orders"]] == ["v2-pass-3", "v2-pass-4"]
    score(folder, "v2/a.csv", sampled(folder), steady, sides=[("ana", passes[0])])
    assert verdict(folder)["verdict"] == "waiting"
    score(folder, "v2/b.csv", sampled(folder), steady, sides=[None, ("ana", passes[1])])
    found = verdict(folder)
    assert (found["verdict"], found["gain"]["old"]["n"]) == ("validated", 28)


@pytest.mark.parametrize(
    ("design", "sides", "third"),
    [
        ("retest", [("ana", 1), ("ana", 2)], ("ana", 3)),
        ("raters", [("ana", 1), ("ben", 1)], ("ana", 1)),
    ],
)
def test_against_old_scores_alone_it_is_at_best_promising(tmp_path, design, sides, third):
    folder = first_read(tmp_path, design=design, sides=sides)
    register(folder, NEW, "--third-pass")
    score(folder, "v2/a.csv", sampled(folder), lambda item, _: erratic(item, 1), sides=[third])
    found = verdict(folder, "--close", "--reason", "No time for another")
    assert (found["holdout"]["value"], found["holdout"]["n"]) == (1, 28)
    assert (found["verdict"], found["cross_version"]) == ("promising", True)


def interval_alpha(rows):
    """Krippendorff's alpha for a complete table, from its definition."""
    rows = np.array(rows, dtype=float)
    return pytest.approx(1 - rows.var(axis=1, ddof=1).mean() / rows.var(ddof=1))


def test_a_panel_is_read_by_alpha_once_every_rater_is_in(tmp_path):
    sides, rubric = [("ana", 1), ("ben", 1), ("cy", 1)], RUBRIC | {"level": "interval"}
    folder = first_read(
        tmp_path, design="raters", raters=["ana", "ben", "cy"], sides=sides, rubric=rubric
    )
    drawn = register(folder)
    assert [order["rater"] for order in drawn["orders"]] == ["ana", "ben", "cy"]
    score(folder, "v2/two.csv", drawn["evidence"], steady, sides=sides[:2])
    assert verdict(folder)["verdict"] == "waiting"
    score(folder, "v2/three.csv", drawn["evidence"], steady, sides=sides)
    found = verdict(folder)
    assert (found["verdict"], found["headline"], found["target"]) == ("validated", "alpha", 0.667)

    def alpha(items, how):
        return interval_alpha([[how(item, side) for side in range(3)] for item in items])

    holdout = sampled(folder, "holdout")
    assert found["holdout"]["value"] == alpha(drawn["evidence"], steady)
    assert found["gain"]["old"]["value"] == alpha(holdout, erratic)
    assert found["gain"]["old"]["value"] + found["gain"]["difference"]["value"] == alpha(
        holdout, steady
    )


@pytest.mark.parametrize(
    ("scale", "weights"),
    [({"level": "nominal"}, None), ({"scale": {"low": 1, "high": 5}}, "quadratic")],
)
def test_nominal_and_continuous_scales(tmp_path, scale, weights):
    folder = first_read(tmp_path, rubric=RUBRIC | scale)
    evidence = register(folder)["evidence"]
    score(folder, "v2/all.csv", evidence, steady)
    found = verdict(folder)
    assert found["holdout"]["value"] == kappa(evidence, steady, weights=weights)
    after = found["gain"]["old"]["value"] + found["gain"]["difference"]["value"]
    assert after == kappa(sampled(folder, "holdout"), steady, weights=weights)


def test_an_optional_category_is_owed_only_where_it_was_begun(tmp_path):
    rubric = RUBRIC | {"categories": {"motion": {"optional": True}, "light": {}}}
    folder = first_read(tmp_path, rubric=rubric)
    evidence = register(folder)["evidence"]
    score(folder, "v2/some.csv", evidence[:22], steady)
    assert verdict(folder)["verdict"] == "waiting"
    score(folder, "v2/light.csv", evidence, steady, categories=["light"])
    assert verdict(folder)["holdout"]["n"] == 22


def test_machines_neither_complete_a_round_nor_count_in_it(tmp_path):
    sides = [("ana", 1), ("ben", 1)]
    folder = first_read(tmp_path, design="raters", sides=sides, machines={"names": ["judge"]})
    evidence = register(folder)["evidence"]
    score(folder, "v2/judge.csv", evidence, erratic, sides=[None, ("judge", 1)])
    score(folder, "v2/ana.csv", evidence, steady, sides=sides[:1])
    assert verdict(folder)["verdict"] == "waiting"
    score(folder, "v2/ben.csv", evidence, steady, sides=sides)
    assert verdict(folder)["holdout"]["value"] == kappa(evidence, steady)


def test_hasty_or_early_passes_are_pointed_out(study):
    rows = [
        [item, "ana", side + 1, "motion", steady(item, side), f"2020-01-0{side + 1}"]
        for item in register(study)["evidence"]
        for side in (0, 1)
    ]
    drop(study, "v2/all.csv", csv_text("item,rater,pass,category,score,scored_at", rows))
    answer("ingest", study)
    cautions = json.dumps(answer("validate", study)["rounds"][0]["cautions"])
    assert "Dated before the rewrite was registered: 60 scores" in cautions
    assert "1 day apart" in cautions


def test_validate_needs_a_rewrite(study):
    outcome = cli("validate", study)
    assert (outcome.code, "has no rewrite to validate" in outcome.err) == (2, True)
