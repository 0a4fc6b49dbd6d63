"""Threats to validity that `validate` points out."""

from support.rounds import erratic, ingest_scores, middling, register, scored_study, steady
from support.studies import answer, csv_text, drop, edit_protocol


def caution_text(folder):
    return " ".join(answer("validate", folder)["rounds"][-1]["cautions"])


def test_a_target_lowered_just_before_the_look_is_pointed_out(study):
    ingest_scores(study, "v2/all.csv", register(study)["evidence"], middling)
    edit_protocol(study, targets={"weighted_kappa": 0.2})
    answer("amend", study, "--reason", "A kinder target")
    cautions = caution_text(study)
    assert "Against its frozen target of 0.6, motion is promising." in cautions
    assert "Amended while the evidence was coming in" in cautions


def test_evidence_that_was_taken_back_is_remembered_by_the_next_round(study):
    test_items = register(study)["evidence"]
    ingest_scores(study, "v2/poor.csv", test_items, erratic)
    answer("amend", study, "--reason", "Tired", "--withdraw", "v2/poor.csv")
    assert register(study, "motion: {3: Exactly one jump.}")["evidence"] == test_items
    ingest_scores(study, "v3/good.csv", test_items, steady)
    cautions = caution_text(study)
    assert "Withdrew inbox/v2/poor.csv, with 60 scores" in cautions
    assert not any(words in cautions for words in ("frozen target", "twice", "aliases"))


def test_one_persons_scores_under_two_names_are_pointed_out(tmp_path):
    folder = scored_study(tmp_path, design="raters", sides=[("ana", 1), ("ben", 1)])
    test_items, sides = register(folder)["evidence"], [("ana", 1), ("anna", 1)]
    ingest_scores(folder, "v2/all.csv", test_items, lambda item, side: steady(item, 0), sides=sides)
    cautions = caution_text(folder)
    assert "under the original anchors: anna." in cautions
    assert "handed in twice" in cautions


def test_hasty_or_early_passes_are_pointed_out(study):
    rows = [
        [item, "ana", side + 1, "motion", steady(item, side), f"2020-01-0{side + 1}"]
        for item in register(study)["evidence"]
        for side in (0, 1)
    ]
    drop(study, "v2/all.csv", csv_text("item,rater,pass,category,score,scored_at", rows))
    answer("ingest", study)
    cautions = caution_text(study)
    assert "Dated before the rewrite was registered: 60 scores" in cautions
    assert "1 day apart" in cautions
