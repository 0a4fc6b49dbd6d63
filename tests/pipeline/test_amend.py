import json

import pytest

from support.studies import (
    FIRST,
    SECOND,
    answer,
    cli,
    csv_text,
    drop,
    drop_pass,
    edit_protocol,
    make_study,
    read_and_report,
    scored_study,
)


@pytest.fixture
def study(tmp_path):
    """A study after its first read, at which κw was 11/26."""
    study = scored_study(tmp_path)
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
    study = scored_study(tmp_path, second=SECOND[:5])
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


def ratings_csv(rater, pass_scores, number=1):
    rows = ((f"c{n:02}", rater, number, score) for n, score in enumerate(pass_scores, start=1))
    return csv_text("item,rater,pass,score", rows)


def test_an_alias_renames_stored_scores_and_never_doubles_them(tmp_path):
    study = make_study(tmp_path, design="raters")
    drop(study, "a.csv", ratings_csv("Ana", [*FIRST, 55]))
    cli("ingest", study)
    edit_protocol(study, input={"aliases": {"Ana": "R1"}})
    cli("ingest", study)
    raters = answer("sql", study, "SELECT rater, count(*) AS n FROM ratings GROUP BY 1")["rows"]
    assert raters == [{"rater": "R1", "n": 6}]
    assert answer("analyze", study)["amendments"][0]["change"] == "Ana is read as R1"


def test_a_new_mapping_does_not_store_a_file_twice(tmp_path, caplog):
    study = make_study(tmp_path, design="raters")
    drop(study, "a.csv", "item,rater,desk,score\nc01,A,north,3\nc02,A,north,55\n")
    cli("ingest", study)
    edit_protocol(study, input={"columns": {"rater": "desk"}, "ignore": ["rater"]})
    cli("ingest", study)
    assert answer("sql", study, "SELECT rater FROM ratings")["rows"] == [{"rater": "A"}]
    assert "would read its stored scores differently" in caplog.text


def test_a_machine_declared_late_does_not_take_a_persons_scores(study):
    drop(study, "model.csv", ratings_csv("gpt", [3] * 6))
    cli("ingest", study)
    edit_protocol(study, machines={"names": ["gpt"]})
    answer("amend", study, "--reason", "it is a model")
    query = "SELECT rater, count(*) AS n FROM ratings GROUP BY 1 ORDER BY 1"
    assert answer("sql", study, query)["rows"] == [
        {"rater": "gpt", "n": 6},
        {"rater": "rater", "n": 12},
    ]


def test_blindness_returns_when_a_withdrawal_leaves_collection_unfinished(study):
    answer("report", study)
    answer("amend", study, "--withdraw", "pass2.csv", "--reason", "it was another study's")
    drop_pass(study, 2, [5, 5, 5], name="monday.csv")
    assert read_and_report(study)["disagreements"] == []
    assert answer("sql", study, "FROM disagreements")["rows"] == []
    assert not (study / "reports/dataset.csv").exists()
    drop_pass(study, 2, [5] * 6, name="tuesday.csv")
    results = read_and_report(study)
    assert any(c["detail"].startswith("6 scores came after the first") for c in results["checks"])
    assert results["verdict_history"][0]["first_read"]["value"] == pytest.approx(11 / 26)
    assert answer("verify", study)["verified"]


def test_a_correction_outlives_its_file_when_a_repeat_export_has_the_same_score(study):
    answer("amend", study, "--correct", "c01", "--pass", 1, "--score", 5, "--reason", "slip")
    drop_pass(study, 1, FIRST, name="repeat.csv")
    answer("ingest", study)
    answer("amend", study, "--withdraw", "pass1.csv", "--reason", "superseded")
    assert scores(study, 1) == [5, *FIRST[1:]]
    assert '"score"' not in (study / "log.jsonl").read_text()


def test_a_withdrawal_spares_earlier_files_of_the_same_name(tmp_path):
    study = make_study(tmp_path)
    for pass_scores in (FIRST, SECOND):
        drop_pass(study, 1, pass_scores, name="scores.csv")
        cli("ingest", study)
    answer("amend", study, "--withdraw", "scores.csv", "--reason", "this was pass 2")
    assert (scores(study, 1), answer("ingest", study)["open_rejects"]) == (FIRST, 0)


def test_dropping_items_after_interim_results_keeps_the_flag_in_view(tmp_path):
    study = make_study(tmp_path, items=12)
    drop_pass(study, 1, [1, 2, 3, 2, 3, 1, 2, 3, 2, 3, 1, 2])
    drop_pass(study, 2, [1, 2, 3, 2, 3, 1, 2, 3, 2, 3, 5])
    assert read_and_report(study)["categories"][0]["flagged"]
    answer("amend", study, "--drop", "c11", "--drop", "c12", "--reason", "odd clips")
    assert "motion was originally flagged; after later" in cli("analyze", study).out


def test_renaming_a_grouping_column_leaves_the_frozen_verdict_computable(tmp_path):
    items = csv_text("item,gen", ((f"c{n:02}", n % 2) for n in range(1, 7)))
    study = make_study(tmp_path, items=items, by=["gen"])
    drop_pass(study, 1, FIRST)
    drop_pass(study, 2, SECOND)
    answer("ingest", study)
    (study / "items.csv").write_text(items.replace("gen", "maker"))
    edit_protocol(study, by=["maker"])
    answer("amend", study, "--reason", "a clearer name")
    assert answer("analyze", study)["verdict_history"][0]["as_frozen"]["verdict"] == "flagged"
