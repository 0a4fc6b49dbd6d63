from support.studies import SECOND, answer, cli, scored_study


def test_results_are_interim_and_blind_until_collection_ends(tmp_path):
    study = scored_study(tmp_path, second=SECOND[:5])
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
    assert {entry["item"] for entry in results["disagreements"][:2]} == {"c04", "c05"}
    assert (study / "reports/dataset.csv").exists()


def test_a_current_report_is_left_alone_and_other_files_in_it_are_kept(tmp_path):
    study = scored_study(tmp_path, second=SECOND[:5])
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


def test_only_files_that_report_wrote_are_removed_or_replaced(tmp_path):
    study = scored_study(tmp_path, second=SECOND[:5])
    answer("report", study)
    for name in ("tables/mine.csv", "dataset.csv"):
        (study / "reports" / name).write_text("mine")
    assert not answer("report", study)["changed"]
    answer("close", study)
    assert "dataset.csv, which `report` did not write" in " ".join(cli("report", study).err.split())
    (study / "reports/dataset.csv").rename(study / "reports/key.csv")
    answer("report", study)
    for name in ("tables/mine.csv", "key.csv"):
        assert (study / "reports" / name).read_text() == "mine"
    assert "key.csv, tables/mine.csv" in answer("verify", study)["notes"][0]
