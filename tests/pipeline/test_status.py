from support.studies import SECOND, answer, cli, csv_text, drop, drop_pass, make_study, scored_study


def test_an_optional_category_does_not_hold_up_completion(tmp_path):
    categories = {"motion": {}, "prompt": {"optional": True}}
    study = scored_study(tmp_path, rubric={"scale": [1, 2, 3, 4, 5], "categories": categories})
    assert answer("status", study)["stage"] == "complete"


def test_named_raters_must_all_score(tmp_path):
    study = make_study(tmp_path, items=2, design="raters", raters=["A", "B", "C"])
    scores = [(item, rater, 3) for item in ("c01", "c02") for rater in "ABC"][:-1]
    drop(study, "a.csv", csv_text("item,rater,score", scores))
    answer("ingest", study)
    gaps = answer("status", study)["progress"]["gaps"]
    assert gaps == [{"item": "c02", "category": "motion", "missing": "C"}]


def test_a_closed_study_takes_no_score_until_it_is_reopened(tmp_path):
    study = scored_study(tmp_path, second=SECOND[:5])
    answer("close", study)
    answer("analyze", study)
    drop_pass(study, 2, SECOND)
    assert "--reopen" in cli("ingest", study).err
    answer("amend", study, "--reopen", "--reason", "the clip turned up")
    assert answer("ingest", study)["accepted"] == 1
    results = answer("analyze", study)
    assert {check["name"]: check["outcome"] for check in results["checks"]}["blindness"] == "failed"
    assert results["verdict_history"][0]["first_read"] != results["verdict_history"][0]["now"]
