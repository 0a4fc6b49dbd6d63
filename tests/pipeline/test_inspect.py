import shutil
from pathlib import Path

import pytest

from support.links import link, safe_link
from support.studies import answer, cli, drop, make_study

TWO_PLACES = {"id": "9f", "clip": "c01", "auto": {"Motion": 2}, "mine": {"Motion": 4}}


def test_a_link_with_no_study():
    shown = answer("inspect", safe_link(link({"clipId": "c01", "ratings": {"a": 4}}, "gzip")))[
        "link"
    ]
    assert shown["payload"] == {"clipId": "c01", "ratings": {"a": 4}}
    assert (shown["encoding"], shown["wrapped"], shown["problem"]) == ("base64 of gzip", True, None)
    assert shown["scores"] == [{"name": "a", "path": "ratings.a", "value": "4"}]
    assert shown["section"] == "input:\n  links:\n    item: clipId\n    scores: ratings"


def test_the_proposed_section_lets_the_rejected_link_in(tmp_path):
    study = make_study(tmp_path, frozen=False)
    protocol = (
        "name: t\nseed: 1\ndesign: retest\nrubric: {scale: [1,2,3,4,5], categories: [motion]}\n"
    )
    (study / "study.yaml").write_text(protocol)
    assert "differ" in answer("inspect", link(TWO_PLACES), "--study", study)["link"]["problem"]
    answer("freeze", study)
    file = drop(study, "pass1.txt", link(TWO_PLACES))
    assert cli("ingest", study).code == 2
    section = answer("inspect", file, "--study", study)["link"]["section"]
    assert section.endswith("item: clip\n    scores: mine  # or: auto")
    (study / "study.yaml").write_text(protocol + section)
    assert answer("ingest", study)["accepted"] == 1
    assert (
        answer("inspect", link(TWO_PLACES), "--study", study)["link"]["scores"][0]["value"] == "4"
    )


def test_any_other_file(tmp_path):
    file = tmp_path / "scores.csv"
    file.write_text("clip;scorer;score\n007;ana;4\n007;bo;3\n007;bo;3\n")
    shown = answer("inspect", file)
    assert shown["link"] is None
    assert [shown["file"][key] for key in ("read", "accepted", "duplicate")] == [3, 2, 1]
    assert [(row["item"], row["rater"], row["score"]) for row in shown["file"]["ratings"]] == [
        ("007", "ana", "4"),
        ("007", "bo", "3"),
    ]


def test_a_file_shows_no_score_while_the_study_is_blind(tmp_path):
    study = shutil.copytree(Path(__file__).parents[2] / "data/pilot", tmp_path / "pilot")
    shown = answer("inspect", min((study / "inbox/pass-1").iterdir()), "--study", study)
    assert shown["file"]["distinct"]["item"] == 14
    assert {entry["score"] for entry in shown["file"]["ratings"]} == {"•"}
    assert {entry["value"] for entry in shown["link"]["scores"]} == {"•"}
    assert set(shown["link"]["payload"]["scores"].values()) == {"•"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (safe_link(link(TWO_PLACES)[:-9]), "The link is cut short or damaged."),
        ("https://example.org/x", "The link carries no scores"),
        ("nowhere.csv", "neither a file nor a share link"),
    ],
)
def test_what_cannot_be_inspected(source, message):
    outcome = cli("inspect", source)
    assert (outcome.code, message in outcome.err, "example.org" in outcome.err) == (2, True, False)
