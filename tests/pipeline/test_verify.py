import csv
import json
import shutil
from pathlib import Path

import pytest

from secondpass.protocol.manifest import digest_of
from support.studies import (
    FIRST,
    SECOND,
    answer,
    cli,
    csv_text,
    drop,
    drop_pass,
    make_study,
)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    study = make_study(tmp_path_factory.mktemp("study"), items=12, sample={"holdout": 0.25})
    drop_pass(study, 1, FIRST * 2)
    drop_pass(study, 2, SECOND * 2)
    answer("ingest", study)
    answer("report", study)
    return study / "reports"


@pytest.fixture
def reports(published, tmp_path):
    return shutil.copytree(published, tmp_path / "received")


def alter(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def differences(reports):
    outcome = cli("verify", reports, "--json")
    assert (outcome.code, outcome.json["verified"]) == (1, False)
    return outcome.json["differences"]


def test_the_folder_alone_verifies_even_with_other_line_ends(reports):
    for path in filter(Path.is_file, reports.rglob("*")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert answer("verify", reports)["ratings"] == 24


def test_an_altered_score_is_named(reports):
    alter(
        reports / "dataset.csv", '"c04","rater","motion",2,1,"5"', '"c04","rater","motion",2,1,"2"'
    )
    faults = differences(reports)
    assert faults[0] == (
        "dataset.csv row 17 was altered: it now reads item c04, motion, pass 2, rater, score 2."
    )


def test_a_removed_score_is_noticed(reports):
    lines = (reports / "dataset.csv").read_bytes().splitlines(keepends=True)
    (reports / "dataset.csv").write_bytes(b"".join(lines[:-1]))
    assert differences(reports)[0] == "dataset.csv has 23 ratings, and 24 were published."


def test_an_altered_threshold_is_named(reports):
    alter(reports / "manifest.json", '"weighted_kappa": 0.6', '"weighted_kappa": 0.4')
    faults = differences(reports)
    assert faults[0].startswith("manifest.json was altered")
    assert any("protocol.targets.weighted_kappa: it says 0.6" in line for line in faults)


@pytest.mark.parametrize(
    ("name", "old", "new", "place"),
    [
        ("results.json", "0.4230", "0.6230", "results.json, categories[0 motion].weighted_kappa"),
        ("tables/agreement.csv", "0.4230", "0.6230", "tables/agreement.csv, row 2"),
        ("index.html", "0.42", "0.62", "index.html, after"),
        ("index.html", "<style", "<style media=none", "index.html was altered outside its text"),
    ],
)
def test_an_altered_figure_is_named(reports, name, old, new, place):
    alter(reports / name, old, new)
    (fault,) = differences(reports)
    assert fault.startswith(place)


def test_naming_other_software_lets_no_changed_estimate_through(reports):
    alter(reports / "results.json", '"numpy": "', '"numpy": "0.')
    assert answer("verify", reports)["not_compared"]
    for name in ("results.json", "tables/agreement.csv"):
        alter(reports / name, "0.4230", "0.6230")
    assert [fault.split(",")[0] for fault in differences(reports)] == [
        "results.json",
        "tables/agreement.csv",
    ]


def test_a_chosen_holdout_is_caught_even_under_a_fresh_digest(reports):
    manifest = json.loads((reports / "manifest.json").read_text(encoding="utf-8"))
    moved = next(entry for entry in manifest["items"] if entry["split"] == "holdout")
    moved["split"] = "development"
    (reports / "manifest.json").write_text(json.dumps(manifest | {"digest": digest_of(manifest)}))
    (reports / "log.jsonl").write_text("")
    assert f"does not follow from its seed, at items.{moved['item']}" in differences(reports)[0]


def test_hostile_text_stays_text_and_round_trips(tmp_path):
    ids = [
        "=1+1",
        "'=quoted",
        "@SUM(A1)",
        "<script>alert(1)</script>",
        "-2+3",
        "a|b,c",
        "007",
        "NA",
    ]
    labels = ["-", "+", "=best"]
    category = {"label": "<i>$x$</i>", "anchors": {"-": "<img src=x>"}}
    study = make_study(
        tmp_path,
        items=csv_text("item,=column", ((f'"{item}"', "+cell") for item in ids)),
        rubric={"scale": labels, "categories": {"=c": category}},
    )
    scores = (
        (f'"{i}"', p, labels[(n + p) % 3], "=note") for n, i in enumerate(ids) for p in (1, 2)
    )
    drop(study, "=a.csv", csv_text("item,pass,score,note", scores))
    assert answer("ingest", study)["accepted"] == 16
    answer("report", study)
    page = (study / "reports/index.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert not any(markup in page for markup in ("<script>alert", "<img src=x", "<i>$x$"))
    for path in [*study.glob("reports/**/*.csv"), *study.glob("orders/*.csv")]:
        with path.open(encoding="utf-8-sig", newline="") as file:
            cells = {cell for row in csv.reader(file) for cell in row}
        assert not [cell for cell in cells if cell.startswith(("=", "+", "@", "-2+"))], path
    assert answer("verify", study)["ratings"] == 16
