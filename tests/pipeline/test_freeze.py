import json

import pytest

from secondpass.study.folder import Folder
from support.studies import answer, cli, csv_text, drop_pass, edit_protocol, make_study, manifest_of

POOL = csv_text("item,quality", ((f"c{n:02}", "high" if n > 3 else "low") for n in range(1, 21)))


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in files}


@pytest.mark.parametrize("design", ["retest", "raters", "window"])
def test_init_writes_a_study_that_freezes(tmp_path, design):
    assert answer("init", tmp_path / "new", "--design", design)["stage"] == "draft"
    (tmp_path / "new/items.csv").write_text(POOL)
    frozen = answer("freeze", tmp_path / "new")
    assert frozen["holdout"] == (0 if design == "window" else 7)
    assert "is a study already" in cli("init", tmp_path / "new").err


def test_freezing_twice_changes_nothing(tmp_path):
    study = make_study(
        tmp_path, items=POOL, sample={"size": 6, "mix": ["quality"], "holdout": 0.35}
    )
    before = snapshot(study)
    assert answer("freeze", study)["already_frozen"]
    assert snapshot(study) == before


def test_orders_show_no_split(tmp_path):
    study = make_study(tmp_path, items=12, sample={"holdout": 0.5})
    lines = (study / "orders/pass-2.csv").read_text(encoding="utf-8-sig").replace('"', "").split()
    order = manifest_of(study)["orders"]["pass-2"]
    assert lines == ["position,item", *(f"{n},{item}" for n, item in enumerate(order, start=1))]
    assert order != manifest_of(study)["orders"]["pass-1"]


def test_a_mix_that_the_pool_cannot_fill_is_called_out_before_it_is_locked(tmp_path):
    study = make_study(tmp_path, items=POOL, frozen=False, sample={"size": 10, "mix": ["quality"]})
    refused = cli("freeze", study)
    assert refused.code == 2
    assert 'quality = "low": 5 items planned, but items.csv has 3.' in refused.err
    mix = answer("freeze", study, "--dry-run")["mix"]
    assert [(row["planned"], row["achieved"]) for row in mix] == [(5, 7), (5, 3)]
    assert not (study / "manifest.json").exists()
    assert answer("freeze", study, "--accept-mix")["locked"]


def test_a_sample_of_one_quality_level_is_called_out(tmp_path):
    study = make_study(tmp_path, items=POOL.replace("low", "high"), frozen=False)
    assert 'Every sampled item has quality = "high"' in cli("freeze", study).err


def test_nothing_is_ingested_before_freezing(tmp_path):
    study = make_study(tmp_path, frozen=False)
    drop_pass(study, 1, [1, 2, 3])
    refused = cli("ingest", study)
    assert (refused.code, "is not frozen yet" in refused.err) == (2, True)
    assert not (study / "study.duckdb").exists()


@pytest.mark.parametrize(
    "command", [["analyze"], ["report"], ["ingest"], ["freeze"], ["close"], ["sql", "SELECT 1"]]
)
def test_an_edited_protocol_stops_results_and_shows_the_change(tmp_path, command):
    study = make_study(tmp_path)
    edit_protocol(study, targets={"weighted_kappa": 0.4})
    stopped = cli(command[0], study, *command[1:])
    assert (stopped.code, stopped.out) == (2, "")
    assert "targets.weighted_kappa: 0.6 -> 0.4" in stopped.err


def test_spelling_out_a_default_or_changing_input_is_no_edit(tmp_path):
    study = make_study(tmp_path)
    edit_protocol(study, targets={"weighted_kappa": "0.60"}, input={"aliases": {"one": "c01"}})
    (study / "items.csv").write_text("item\r\nc06\r\nc05\r\nc04\r\nc03\r\nc02\r\nc01\r\n")
    assert answer("status", study)["edits"] == []
    assert answer("sql", study, "SELECT kind FROM log")["rows"] == [{"kind": "input"}]


def test_an_edited_manifest_names_the_item(tmp_path):
    study = make_study(tmp_path)
    manifest = manifest_of(study)
    manifest["items"][0]["split"] = "holdout"
    (study / "manifest.json").write_text(json.dumps(manifest))
    assert 'items.c01: "development" -> "holdout"' in cli("analyze", study).err


def test_an_edited_item_is_shown(tmp_path):
    study = make_study(tmp_path, items=POOL)
    (study / "items.csv").write_text(POOL.replace("c02,low", "c02,high"))
    assert 'c02.quality: "low" -> "high"' in cli("analyze", study).err


def test_every_fault_of_a_protocol_is_named_with_its_line(tmp_path):
    study = make_study(tmp_path, frozen=False)
    (study / "study.yaml").write_text(
        "name: x\nseed: 1\ndesign: retest\nrubric:\n  scale: [3, 2]\n  categories:\n    a:\n"
        "      optinal: true\n"
    )
    assert cli("freeze", study).err.splitlines() == [
        "study.yaml line 5, rubric.scale: the numbers are out of order. List them from low to "
        "high.",
        'study.yaml line 8, rubric.categories.a.optinal: "optinal" is not a known key. '
        'Did you mean "optional"?',
    ]


def test_yaml_keeps_ids_and_labels_as_typed(tmp_path):
    study = make_study(tmp_path, frozen=False)
    (study / "study.yaml").write_text(
        "name: x\nseed: 1\ndesign: raters\nraters: [007, 7]\n"
        "rubric: {scale: [no, yes], categories: [ok]}\n"
    )
    answer("freeze", study)
    protocol = manifest_of(study)["protocol"]
    assert (protocol["raters"], protocol["rubric"]["scale"]) == (["007", "7"], ["no", "yes"])


@pytest.mark.parametrize("scale", [[1, 2, 3, "N/A"], ["poor", "good", "n/a"], [0, 1, 2, "blank"]])
def test_a_non_score_on_an_ordered_scale_is_refused(tmp_path, scale):
    study = make_study(tmp_path, frozen=False, rubric={"scale": scale, "categories": ["a"]})
    assert f'"{scale[-1]}" would count as a score' in cli("freeze", study).err


def test_the_usual_short_forms_mean_the_same(tmp_path):
    full = make_study(tmp_path / "a", rubric={"scale": [1, 2, 3], "categories": {"a": {}, "b": {}}})
    short = make_study(
        tmp_path / "b", design="Retest", rubric={"scale": "1-3", "categories": "a, b"}
    )
    assert manifest_of(full)["protocol"] == manifest_of(short)["protocol"]


@pytest.mark.parametrize(
    ("misplaced", "hint"),
    [
        ({"stop_rule": "literal"}, "Here it belongs under `window`."),
        ({"targets": {"weighted_kappa": {"motion": 0.7}}}, "own target goes with the category"),
    ],
)
def test_a_misplaced_setting_is_told_where_to_go(tmp_path, misplaced, hint):
    assert hint in cli("freeze", make_study(tmp_path, frozen=False, **misplaced)).err


def test_freezing_parses_the_items_once(tmp_path, monkeypatch):
    calls, pool = [], Folder.pool

    def counting_pool(folder, protocol):
        calls.append(folder)
        return pool(folder, protocol)

    monkeypatch.setattr(Folder, "pool", counting_pool)
    answer("freeze", make_study(tmp_path, frozen=False))
    assert len(calls) == 1


def test_the_items_are_found_whatever_the_case_of_the_files_name(tmp_path):
    study = make_study(tmp_path, frozen=False)
    (study / "items.csv").rename(study / "Items.CSV")
    answer("freeze", study)
    assert answer("status", study)["progress"]["items"] == 6
