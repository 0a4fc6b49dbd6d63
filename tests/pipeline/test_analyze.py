import json

import pytest
from sklearn.metrics import cohen_kappa_score

import secondpass
from support.studies import (
    FIRST,
    SECOND,
    answer,
    cli,
    drop_pass,
    make_study,
    manifest_of,
    scored_study,
)
from support.window import CHECKS, ingest, key_text, make_window, rows


def test_a_study_gives_one_answer_through_every_interface(tmp_path):
    study = scored_study(tmp_path)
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


def test_the_holdout_counts_and_is_sealed(tmp_path):
    study = scored_study(tmp_path, [1, 2, 3, 4] * 3, [2, 3, 4, 5] * 3, sample={"holdout": 0.5})
    open_items = {e["item"] for e in manifest_of(study)["items"] if e["split"] == "development"}
    results = answer("analyze", study)
    assert (results["categories"][0]["n"], results["sealed"]) == (12, 6)
    assert {entry["item"] for entry in results["disagreements"]} == open_items
    assert {row["item"] for row in answer("sql", study, "FROM disagreements")["rows"]} == open_items


def test_files_that_are_not_read_yet_are_pointed_out(tmp_path, caplog):
    study = scored_study(tmp_path, second=SECOND[:5])
    answer("analyze", study)
    assert not caplog.messages
    drop_pass(study, 2, SECOND)
    answer("analyze", study)
    assert "not read yet: inbox/pass2.csv" in caplog.text


def test_an_empty_study_does_not_pass_a_gate(tmp_path):
    study, window = make_study(tmp_path / "a"), make_window(tmp_path / "b", key=key_text(CHECKS))
    gates = [("analyze", window), ("report", window), ("monitor", window)]
    for gate in [("analyze", study), ("report", study), *gates]:
        assert cli(*gate, "--strict").code == 1
    ingest(window, rows("ann", CHECKS[:3], 3))
    for gate in gates:
        assert cli(*gate, "--strict").code == 0
