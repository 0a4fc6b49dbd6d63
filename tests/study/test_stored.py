"""Simulated studies as a released version stored them. The archives never change."""

import tarfile
from pathlib import Path

import pytest

from support.studies import answer


@pytest.fixture(params=["as stored", "rebuilt"])
def stored(request, tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "stored/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    for study in tmp_path.iterdir():
        answer("rebuild" if request.param == "rebuilt" else "status", study)
    return tmp_path


def scores(study, where):
    query = f"SELECT score FROM ratings WHERE {where} ORDER BY item"
    return [row["score"] for row in answer("sql", study, query)["rows"]]


def test_a_retest_of_format_1_opens_whole(stored):
    study = stored / "retest"
    assert scores(study, "version = 1 AND pass = 1") == [1, 1, 2, 2, 5, 5] * 2
    assert scores(study, "version = 1 AND pass = 2") == [1, 2, 1, 5, 2, 5] * 2
    assert scores(study, "version = 2 AND pass = 2") == [1, 2, 3, 4, 5, 3] * 2
    results = answer("report", study)
    assert results["categories"][0]["weighted_kappa"]["value"] == pytest.approx(11 / 26)
    assert [entry["action"] for entry in results["amendments"]] == ["withdraw", "correct"]
    assert [entry["file"] for entry in results["intake"]["rejects"]] == ["inbox/typo.csv"]
    assert answer("validate", study)["categories"][0]["holdout"]["value"] == 1
    assert answer("verify", study)["verified"]


def test_a_window_of_format_1_opens_whole(stored):
    study = stored / "window"
    listed = sum(len(path.read_bytes().splitlines()) - 1 for path in study.glob("orders/*.csv"))
    assert scores(study, "true") == [3] * listed
    assert answer("monitor", study)["responses"] == 20
    answer("report", study)
    assert answer("verify", study)["verified"]
