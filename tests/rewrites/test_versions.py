"""No score lands under a version of the anchors that it was not made with."""

import pytest

from support.rounds import (
    NEW_ANCHORS,
    erratic,
    ingest_scores,
    latest_test,
    query,
    register,
    sampled,
    scored_study,
    scores_csv,
    steady,
)
from support.studies import answer, cli, drop

BY_VERSION = "SELECT version, count(*) FROM ratings GROUP BY 1 ORDER BY 1"


def rejected(folder, name, content):
    path = drop(folder, name, content)
    outcome = cli("ingest", folder)
    assert outcome.code == 2
    return path, [line for line in outcome.err.splitlines() if line.startswith("inbox/")]


@pytest.mark.parametrize(
    ("name", "version"), [("v2/a.csv", None), ("a-v2.csv", None), ("a.csv", 2)]
)
def test_a_version_comes_from_the_folder_the_name_or_a_column(study, name, version):
    before = answer("analyze", study)["pooled"]
    ingest_scores(study, name, register(study)["evidence"], steady, version=version)
    assert query(study, BY_VERSION) == [[1, 112], [2, 60]]
    assert answer("analyze", study)["pooled"] == before


def test_unlabelled_scores_are_told_where_to_go_and_are_taken_from_there(study):
    path, lines = rejected(study, "new.csv", scores_csv(register(study)["evidence"], steady))
    assert all("inbox/v2/" in line for line in lines)
    # Not even the reserve's: a tool's export may hold scores for it under the old anchors.
    assert query(study, BY_VERSION) == [[1, 112]]
    assert latest_test(study)["verdict"] == "waiting"
    path.rename(study / "inbox" / "v2" / "new.csv")
    assert answer("ingest", study)["accepted"] == 60
    assert latest_test(study)["verdict"] == "validated"


def test_an_unlabelled_third_pass_is_not_taken_for_version_1(study):
    register(study, NEW_ANCHORS, "--third-pass")
    path, lines = rejected(
        study, "third.csv", scores_csv(sampled(study), steady, sides=[("ana", 3)])
    )
    assert "reads as version 1" in lines[0]
    assert query(study, BY_VERSION) == [[1, 112]]
    path.rename(study / "inbox" / "v2" / "third.csv")
    assert answer("ingest", study)["rejects"] == []


def test_nor_is_a_new_rater(tmp_path):
    folder = scored_study(tmp_path, design="raters", sides=[("ana", 1), ("ben", 1)])
    register(folder)
    rejected(folder, "cy.csv", scores_csv(sampled(folder), steady, sides=[("cy", 1)]))
    assert query(folder, BY_VERSION) == [[1, 112]]


def test_a_first_read_that_was_taken_back_mid_round_can_be_made_again(study):
    test_items = register(study)["evidence"]
    answer("amend", study, "--reason", "The wrong export", "--withdraw", "first.csv")
    assert [sheet["version"] for sheet in answer("sheet", study)["sheets"]] == [1, 1, 2, 2]
    content = scores_csv(sampled(study), steady, categories=["motion", "light"])
    path, lines = rejected(study, "right.csv", content)
    assert "inbox/v1/" in lines[0]
    path.unlink()
    drop(study, "v1/right.csv", content)
    ingest_scores(study, "v2/all.csv", test_items, steady)
    assert query(study, BY_VERSION) == [[1, 112], [2, 60]]
    answer("report", study)
    assert answer("validate", study)["categories"][0]["gain"]["difference"]["value"] == 0
    answer("verify", study / "reports")


def test_a_machine_may_join_the_first_read_after_a_rewrite(tmp_path):
    folder = scored_study(tmp_path, machines={"names": ["judge"]})
    register(folder)
    assert (
        ingest_scores(folder, "v1/m.csv", sampled(folder), steady, sides=[("judge", 1)])["accepted"]
        == 28
    )


def test_an_old_export_given_again_is_only_a_duplicate(study):
    register(study)
    receipt = ingest_scores(study, "again.csv", sampled(study), erratic)
    assert (receipt["accepted"], receipt["duplicate"]) == (0, 56)


def test_scores_from_before_the_registration_never_become_evidence(study):
    rejected(study, "early.csv", scores_csv(sampled(study, "holdout"), steady, version=2))
    register(study)
    assert "before version 2 was registered" in cli("ingest", study).err
    assert query(study, BY_VERSION) == [[1, 112]]


def test_after_the_look_only_development_items_take_scores(tmp_path):
    sides = [("ana", 1), ("ben", 1)]
    folder = scored_study(tmp_path, design="raters", sides=sides)
    round_ = register(folder)
    ingest_scores(folder, "v2/evidence.csv", round_["evidence"], steady, sides=sides)
    at_look = latest_test(folder)
    assert (
        ingest_scores(folder, "v2/rest.csv", round_["development"], steady, sides=sides)["accepted"]
        == 36
    )
    _, lines = rejected(
        folder, "v2/cy.csv", scores_csv(round_["evidence"], steady, sides=[("cy", 1)])
    )
    assert "has had its one look" in lines[0]
    current = latest_test(folder)
    assert (current["holdout"], current["development"]["n"]) == (at_look["holdout"], 18)
    stored = query(folder, BY_VERSION)
    answer("rebuild", folder)
    assert query(folder, BY_VERSION) == stored == [[1, 112], [2, 96]]


def test_a_replaced_version_takes_no_score(study):
    round_ = register(study)
    register(study, "motion: {3: Exactly one jump.}")
    _, lines = rejected(study, "v2/late.csv", scores_csv(round_["evidence"], steady))
    assert "has ended" in lines[0]
    assert "inbox/v3/" in lines[0]
