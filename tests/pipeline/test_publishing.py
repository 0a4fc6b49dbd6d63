"""What reports/ gives away. Secrets are planted, and every published byte is searched for them."""

import json
import os
import re
import shutil
import subprocess

import pandas as pd
import pytest

import secondpass
from support.studies import answer, cli, csv_text, drop, edit_protocol, make_study, manifest_of
from support.window import CHECKS, LIVE, SET_A, at, hand_out, ingest, key_text, make_window, rows

ADDRESS = "q.vex@mail.example"
RATERS = ["Zorblat Quine", "xylo9"]
PAPERS = [*CHECKS[:30], *SET_A]


def published_text(study):
    paths = (path for path in (study / "reports").rglob("*") if path.is_file())
    return "\n".join(f"{path.name}\n{path.read_text('utf-8')}" for path in paths)


def leaked(secrets, study):
    text = published_text(study)
    return [word for word in secrets if re.search(rf"(?i)(?<![a-z0-9]){re.escape(word)}\b", text)]


def results_of(study):
    return json.loads((study / "reports/results.json").read_bytes())


def dataset_of(study):
    return pd.read_csv(study / "reports/dataset.csv", dtype=str, encoding="utf-8-sig")


def list_items(folder, **cells):
    lines = ([item, *cells.values()] for item in LIVE[:40] + PAPERS)
    (folder / "items.csv").write_text(csv_text(",".join(["item", *cells]), lines))


@pytest.fixture(scope="module")
def open_window(tmp_path_factory):
    """The second scorer misses every check paper, and first came under a mail address."""
    folder = tmp_path_factory.mktemp("window")
    list_items(folder, task="a", deleted="secret-deleted")
    rules = {"check_share": 0.4, "double_share": 0.5}
    make_window(
        folder, key=key_text(CHECKS[:30], A=SET_A), window=rules, by=["task"], resamples=200
    )
    good, poor = RATERS
    ingest(folder, rows(good, SET_A, 3), name=f"{good.replace(' ', '_')}.csv")
    ingest(folder, rows(ADDRESS, SET_A, 3), name=f"{ADDRESS}.csv")
    edit_protocol(folder, input={"aliases": {ADDRESS: poor}})
    list_items(folder, task="a", essay="secret-essay")
    lists = hand_out(folder)
    ingest(folder, rows(good, lists[good], 3, 60), rows(poor, lists[poor], 1, 60), name="day.csv")
    note = f'"Zorblat says:\r\nlike {CHECKS[0]}, ask {ADDRESS}"'
    late = [["p999", good, "motion", 2, at(500), note], ["p998", good, "motion", ADDRESS, "", ""]]
    drop(folder, "late.csv", csv_text("item,rater,category,score,scored_at,note", late))
    assert cli("ingest", folder, "--json").json["rejected"] == 1
    paper = next(item for item in lists[good] if item in CHECKS)
    reason = f"zorblat slipped on {paper}, says {ADDRESS}"
    answer("amend", folder, "--correct", paper, "--rater", good, "--score", 4, "--reason", reason)
    answer("report", folder)
    return folder


@pytest.fixture(scope="module")
def closed_window(open_window, tmp_path_factory):
    folder = shutil.copytree(open_window, tmp_path_factory.mktemp("closed") / "study")
    answer("close", folder)
    answer("report", folder)
    return folder


SECRETS = [ADDRESS, "secret-deleted", "secret-essay", *PAPERS]


def test_an_open_window_names_key_papers_to_the_lead_alone(open_window):
    assert leaked([*SECRETS, "xylo9"], open_window) == ["xylo9"]
    review = answer("monitor", open_window)["review"]
    assert {paper["item"] for paper in review} < set(CHECKS)
    assert len(results_of(open_window)["window"]["review"]) == len(review) > 0


def test_a_closed_window_keeps_its_secrets_and_its_figures(closed_window):
    assert leaked([*SECRETS, "p999"], closed_window) == ["p999"]
    private, public = answer("analyze", closed_window), results_of(closed_window)
    for key in ("categories", "groups", "raters", "checks", "digest", "record_digest"):
        assert public[key] == private[key]
    assert public["window"]["scorers"] == private["window"]["scorers"]
    assert [stop["rater"] for stop in public["window"]["stops"]] == ["xylo9"]
    assert "log.jsonl" in " ".join(answer("verify", closed_window)["as_reported"])


def test_stand_ins_do_not_sort_as_the_key_papers_do(closed_window):
    """The qualifying papers were scored in order of id."""
    first_scored = dataset_of(closed_window).sort_values("scored_at")["item"].unique()[:10]
    assert all(item.startswith("key-") for item in first_scored)
    assert list(first_scored) != sorted(first_scored)


def test_papers_with_one_date_stop_a_scorer_at_the_same_paper(tmp_path):
    """The stop rule takes them in order of id, so here the misses come last."""
    window = make_window(tmp_path, key=key_text(CHECKS[:40]), resamples=200)
    scores = [[p, "s1", "motion", 3 if p < "p125" else 1, "2025-04-07", ""] for p in CHECKS[:40]]
    ingest(window, scores)
    answer("close", window)
    stops = answer("report", window)["window"]["stops"]
    assert stops[0]["checks"] > 25
    assert results_of(window)["window"]["stops"] == stops


def test_an_anonymous_report_verifies_and_stays_anonymous(closed_window, tmp_path):
    study = shutil.copytree(closed_window, tmp_path / "study")
    names = ["Zorblat", "Quine", "xylo9"]
    assert leaked(names, study) == names
    assert secondpass.Study(study).report(anonymous=True).changed
    assert leaked([*names, *SECRETS], study) == []
    assert answer("verify", study)["verified"]
    written = published_text(study)

    shutil.rmtree(study / "reports")
    answer("report", study)
    assert sorted(published_text(study).splitlines()) == sorted(written.splitlines())
    (study / ".secondpass/reported").unlink()  # as in a clone
    answer("report", study)
    assert leaked(names, study) == []
    answer("report", study, "--named")
    assert leaked(names, study) == names


def test_a_clone_with_autocrlf_verifies(closed_window, tmp_path):
    def git(*arguments):
        settings = ["core.autocrlf=true", "user.name=t", "user.email=t@example.org"]
        command = ["git", *(word for setting in settings for word in ("-c", setting)), *arguments]
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)

    shutil.copytree(closed_window / "reports", tmp_path / "origin")
    git("init", "origin")
    git("-C", "origin", "add", ".")
    git("-C", "origin", "commit", "-m", "Publish")
    git("clone", "origin", "clone")
    assert b"says:\r\n" in (tmp_path / "clone/dataset.csv").read_bytes()
    assert answer("verify", tmp_path / "clone")["verified"]


@pytest.mark.parametrize(
    ("name", "old", "new", "fault"),
    [
        ("key.csv", ',3,"check"', ',4,"check"', "key.csv was altered"),
        ("queue.csv", '"first"', '"second"', "which the seed did not draw"),
        ("log.jsonl", "slipped", "tripped", "(amend) was altered"),
    ],
)
def test_an_edit_under_stand_ins_is_caught(closed_window, tmp_path, name, old, new, fault):
    reports = shutil.copytree(closed_window / "reports", tmp_path / "reports")
    (reports / name).write_bytes((reports / name).read_bytes().replace(old.encode(), new.encode()))
    assert fault in " ".join(cli("verify", reports, "--json").json["differences"])


def sealed_study(folder, scores_of_holdout):
    """Two raters score 12 items in their frozen orders. Each item is a group of its own."""
    items = csv_text("item,task,essay", ([f"c{n:02}", f"t{n}", "secret-essay"] for n in range(12)))
    settings = {"design": "raters", "raters": RATERS, "by": ["task"], "resamples": 200}
    make_study(folder, items=items, sample={"holdout": 0.25}, **settings)
    manifest = manifest_of(folder)
    holdout = [entry["item"] for entry in manifest["items"] if entry["split"] == "holdout"]
    scores = dict(zip(holdout, scores_of_holdout, strict=True))
    for side, rater in enumerate(RATERS):
        lines = [
            [item, rater, scores.get(item, (int(item[1:]) % 5 + 1, 3))[side], at(n), f"on {item}"]
            for n, item in enumerate(manifest["orders"][f"rater-{rater}"])
        ]
        drop(folder, f"{rater}.csv", csv_text("item,rater,score,scored_at,note", lines))
    answer("ingest", folder)
    answer("report", folder)
    return holdout


def test_the_tables_are_the_same_whichever_sealed_item_got_which_scores(tmp_path):
    one, other = tmp_path / "one", tmp_path / "other"
    holdout = sealed_study(one, [(1, 2), (5, 5), (4, 3)])
    sealed_study(other, [(4, 3), (1, 2), (5, 5)])
    for name in ("reports/dataset.csv", "reports/items.csv"):
        assert (one / name).read_bytes() == (other / name).read_bytes()
    dataset = dataset_of(one)
    assert len(dataset) == 24
    assert set(dataset["item"]).isdisjoint(holdout)
    assert leaked(["secret-essay", *(f"on {item}" for item in holdout)], one) == []

    private, public = answer("analyze", one), results_of(one)
    assert {key: public[key] for key in private} == private
    assert "manifest's digest" in answer("verify", one)["as_reported"][0]
    shutil.copy(one / "manifest.json", one / "reports")
    assert "manifest's digest" not in answer("verify", one)["as_reported"][0]

    answer("report", one, "--anonymous")
    assert leaked(["Zorblat", "Quine", "xylo9"], one) == []
    assert results_of(one)["categories"] == private["categories"]
    assert answer("verify", one)["verified"]
