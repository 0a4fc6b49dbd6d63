import json

import pytest

from studies import answer, cli, drop, drop_pass, edit_protocol, make_study

FIRST, SECOND = [1, 1, 2, 2, 5, 5], [1, 2, 1, 5, 2, 5]


@pytest.fixture
def study(tmp_path):
    """A study after its first read, at which κw was 11/26."""
    study = make_study(tmp_path)
    drop_pass(study, 1, FIRST)
    drop_pass(study, 2, SECOND)
    answer("ingest", study)
    answer("analyze", study)
    return study


def scores(study, number):
    query = f"SELECT score FROM ratings WHERE pass = {number} ORDER BY item"
    return [row["score"] for row in answer("sql", study, query)["rows"]]


def test_a_lowered_threshold_keeps_the_original_verdict_in_view(study):
    edit_protocol(study, targets={"weighted_kappa": 0.4})
    answer("amend", study, "--reason", "0.6 was a typo")
    results = answer("report", study)
    assert not results["categories"][0]["flagged"]
    (amendment,) = results["amendments"]
    assert amendment["change"] == "targets.weighted_kappa: 0.6 -> 0.4"
    assert (amendment["when"], amendment["after_results"]) == ("after the first read", True)
    (history,) = results["verdict_history"]
    original = {"verdict": "flagged", "value": pytest.approx(11 / 26), "target": 0.6}
    assert history["first_read"] == history["as_frozen"] == original
    page = (study / "reports/index.html").read_text(encoding="utf-8")
    assert "motion was originally flagged" in page
    assert "0.6 was a typo" in page
    assert answer("verify", study / "reports")["verified"]


def test_an_amendment_before_any_score_says_so(tmp_path):
    study = make_study(tmp_path)
    (amendment,) = answer("amend", study, "--drop", "c02", "--reason", "lost")["amendments"]
    assert (amendment["when"], amendment["after_results"]) == ("before any score", False)


def test_a_dropped_item_no_longer_counts_or_holds_up_completion(tmp_path):
    study = make_study(tmp_path)
    drop_pass(study, 1, FIRST)
    drop_pass(study, 2, SECOND[:5])
    answer("ingest", study)
    answer("amend", study, "--drop", "c06", "--reason", "the clip was lost")
    assert not answer("analyze", study)["interim"]
    assert scores(study, 1) == FIRST[:5]


def test_a_correction_settles_the_conflict_and_survives_old_exports(study):
    drop(study, "fixed.csv", "item,pass,score\nc04,2,2\n")
    assert cli("ingest", study).code == 2
    correct = ["amend", study, "--reason", "slip", "--correct", "c04", "--score", 2]
    assert "2 scores are stored for item c04. Add --pass." in cli(*correct).err
    answer(*correct, "--pass", 2)
    drop_pass(study, 2, SECOND, name="again.csv")
    ingested = answer("ingest", study)
    assert (ingested["duplicate"], ingested["open_rejects"]) == (6, 0)
    assert scores(study, 2) == [1, 2, 1, 2, 2, 5]
    answer("report", study)
    assert answer("verify", study)["verified"]


def test_a_file_given_under_the_wrong_pass_is_taken_back(tmp_path):
    study = make_study(tmp_path)
    drop_pass(study, 1, SECOND, name="a.csv")
    drop_pass(study, 1, FIRST, name="b.csv")
    assert cli("ingest", study).code == 2
    answer("amend", study, "--correct", "c02", "--score", 3, "--reason", "slip")
    answer("amend", study, "--withdraw", "a.csv", "--reason", "this was pass 2")
    assert answer("ingest", study)["files"] == []
    assert scores(study, 1) == FIRST


def test_a_withdrawn_file_comes_back_when_asked_for(study):
    answer("amend", study, "--withdraw", study / "inbox/pass2.csv", "--reason", "unsure")
    assert scores(study, 2) == []
    answer("ingest", study, study / "inbox/pass2.csv")
    assert scores(study, 2) == SECOND


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"seed": 8}, "cannot be amended"),
        ({"rubric": {"scale": [1, 2, 3, 4], "categories": ["motion"]}}, "would change or lose"),
        ({"rubric": {"scale": [1, 2, 3, 4, 5], "categories": ["other"]}}, "cannot be removed"),
        ({}, "nothing to amend"),
    ],
)
def test_what_cannot_be_amended(study, edit, message):
    edit_protocol(study, **edit)
    refused = cli("amend", study, "--reason", "why not")
    assert (refused.code, message in refused.err) == (2, True)


def test_the_log_cannot_be_edited_or_cut_short(study):
    answer("amend", study, "--drop", "c04", "--reason", "lost")
    log = study / "log.jsonl"
    lines = log.read_text().splitlines()
    assert json.loads(lines[0])["previous"] == answer("status", study)["digest"]
    log.write_text("\n".join(lines).replace("lost", "gone"))
    assert "line 4 (amend) was altered" in cli("analyze", study).err
    log.write_text("\n".join(lines[:2] + lines[3:]))
    assert "line 3 does not follow from line 2" in cli("analyze", study).err
    log.write_text("\n".join(lines[:3]))
    assert "has lost or changed entries" in cli("analyze", study).err
    assert "has lost or changed entries" in cli("rebuild", study).err
