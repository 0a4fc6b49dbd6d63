import json
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import pytest
from sklearn.metrics import cohen_kappa_score

import secondpass
from support.studies import answer, cli, csv_text, drop, drop_pass, make_study, manifest_of

FIRST, SECOND = [1, 1, 2, 2, 5, 5], [1, 2, 1, 5, 2, 5]


def scored(folder, first=FIRST, second=SECOND, **protocol):
    study = make_study(folder, items=len(first), **protocol)
    drop_pass(study, 1, first)
    drop_pass(study, 2, second)
    answer("ingest", study)
    return study


def test_a_study_gives_one_answer_through_every_interface(tmp_path):
    study = scored(tmp_path)
    expected = cohen_kappa_score(FIRST, SECOND, labels=[1, 2, 3, 4, 5], weights="quadratic")
    results = answer("analyze", study)
    answer("report", study)
    published = json.loads((study / "reports/results.json").read_text(encoding="utf-8"))
    values = [
        results["categories"][0]["weighted_kappa"]["value"],
        published["categories"][0]["weighted_kappa"]["value"],
        answer("sql", study, "FROM agreement")["rows"][0]["weighted_kappa"],
        secondpass.Study(study).analyze().categories[0].weighted_kappa.value,
        secondpass.Study(study).analyze().to_frame()["weighted_kappa"][0],
    ]
    assert values == pytest.approx([expected] * 5)
    assert results["digest"] == manifest_of(study)["digest"]
    assert cli("analyze", study, "--strict").code == 1


def test_results_are_interim_and_blind_until_collection_ends(tmp_path):
    study = scored(tmp_path, second=SECOND[:5])
    results = answer("report", study)
    assert (results["interim"], results["first_read_at"]) == (True, None)
    assert (results["disagreements"], results["categories"][0]["confusion"]) == ([], None)
    assert answer("sql", study, "FROM disagreements")["rows"] == []
    assert not (study / "reports/dataset.csv").exists()
    assert "c04" not in (study / "reports/index.html").read_text(encoding="utf-8")
    assert "interim report" in cli("verify", study / "reports").err

    closed = answer("close", study, "--reason", "the last clip was lost")
    assert closed["progress"]["gaps"] == [
        {"item": "c06", "category": "motion", "missing": "pass 2"}
    ]
    results = answer("report", study)
    assert not results["interim"]
    assert {each["item"] for each in results["disagreements"][:2]} == {"c04", "c05"}
    assert (study / "reports/dataset.csv").exists()


def test_a_closed_study_takes_no_score_until_it_is_reopened(tmp_path):
    study = scored(tmp_path, second=SECOND[:5])
    answer("close", study)
    answer("analyze", study)
    drop_pass(study, 2, SECOND)
    assert "--reopen" in cli("ingest", study).err
    answer("amend", study, "--reopen", "--reason", "the clip turned up")
    assert answer("ingest", study)["accepted"] == 1
    results = answer("analyze", study)
    assert {check["name"]: check["outcome"] for check in results["checks"]}["blindness"] == "failed"
    assert results["verdict_history"][0]["first_read"] != results["verdict_history"][0]["now"]


def test_the_holdout_counts_and_is_sealed(tmp_path):
    study = scored(tmp_path, [1, 2, 3, 4] * 3, [2, 3, 4, 5] * 3, sample={"holdout": 0.5})
    open_items = {e["item"] for e in manifest_of(study)["items"] if e["split"] == "development"}
    results = answer("analyze", study)
    assert (results["categories"][0]["n"], results["sealed"]) == (12, 6)
    assert {each["item"] for each in results["disagreements"]} == open_items
    assert {row["item"] for row in answer("sql", study, "FROM disagreements")["rows"]} == open_items


def test_an_optional_category_does_not_hold_up_completion(tmp_path):
    categories = {"motion": {}, "prompt": {"optional": True}}
    study = scored(tmp_path, rubric={"scale": [1, 2, 3, 4, 5], "categories": categories})
    assert answer("status", study)["stage"] == "complete"


def test_named_raters_must_all_score(tmp_path):
    study = make_study(tmp_path, items=2, design="raters", raters=["A", "B", "C"])
    scores = [(item, rater, 3) for item in ("c01", "c02") for rater in "ABC"][:-1]
    drop(study, "a.csv", csv_text("item,rater,score", scores))
    answer("ingest", study)
    gaps = answer("status", study)["progress"]["gaps"]
    assert gaps == [{"item": "c02", "category": "motion", "missing": "C"}]


def test_a_current_report_is_left_alone_and_other_files_in_it_are_kept(tmp_path):
    study = scored(tmp_path, second=SECOND[:5])
    answer("report", study)
    (study / "reports/notes.txt").write_text("mine")
    written = [(study / name).stat().st_mtime_ns for name in ("reports/index.html", "study.duckdb")]
    assert not answer("report", study)["changed"]
    assert written == [
        (study / n).stat().st_mtime_ns for n in ("reports/index.html", "study.duckdb")
    ]
    (study / "reports/tables/agreement.csv").unlink()
    assert answer("report", study)["changed"]
    assert (study / "reports/notes.txt").read_text() == "mine"


def outcomes(folder, *, start, gap, reverse=False, dates="%Y-%m-%dT%H:%M:%SZ"):
    study, now = make_study(folder, items=12), datetime.now(UTC)
    for number, days in ((1, start), (2, start + gap)):
        order = manifest_of(study)["orders"][f"pass-{number}"][:: -1 if reverse else 1]
        times = (now + timedelta(days=days, seconds=n) for n in range(12))
        scores = ((item, number, 3, f"{at:{dates}}") for item, at in zip(order, times, strict=True))
        drop(study, f"{number}.csv", csv_text("item,pass,score,scored_at", scores))
    answer("ingest", study)
    results = answer("analyze", study)
    checks = {check["name"]: check["outcome"] for check in results["checks"]}
    return results["registered"], results["timing"], checks["gap"], checks["order pass-2"]


def test_protocol_checks(tmp_path):
    assert outcomes(tmp_path / "a", start=0, gap=7) == (True, "verified", "passed", "passed")
    assert outcomes(tmp_path / "b", start=-1, gap=8) == (False, "violated", "passed", "passed")
    hasty = outcomes(tmp_path / "c", start=1, gap=2, reverse=True)
    assert hasty == (True, "verified", "failed", "failed")
    by_day = outcomes(tmp_path / "d", start=0, gap=8, dates="%Y-%m-%d")
    assert by_day == (True, "verified", "passed", "unknown")


def test_undated_scores_are_registered_and_unverified(tmp_path):
    results = answer("analyze", scored(tmp_path))
    assert (results["registered"], results["timing"]) == (True, "unverified")


def test_one_link_for_both_passes_is_pointed_out(tmp_path):
    study = make_study(tmp_path)
    link = "https://example.org/#" + quote(json.dumps({"item": "c01", "scores": {"motion": 4}}))
    drop(study, "pass1.txt", link)
    drop(study, "pass2.txt", link)
    answer("ingest", study)
    assert "One link was given for both passes of c01" in cli("analyze", study).out


def test_files_that_are_not_read_yet_are_pointed_out(tmp_path, caplog):
    study = scored(tmp_path, second=SECOND[:5])
    answer("analyze", study)
    assert not caplog.messages
    drop_pass(study, 2, SECOND)
    answer("analyze", study)
    assert "not read yet: inbox/pass2.csv" in caplog.text
