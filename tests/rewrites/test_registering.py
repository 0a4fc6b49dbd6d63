import csv
import hashlib
from dataclasses import replace

import pytest

from secondpass.rewrites.commands import rewrite
from secondpass.rewrites.draws import check_round_draws
from secondpass.study.folder import Folder
from support.rounds import (
    NEW,
    RUBRIC,
    SAMPLE,
    anchors,
    erratic,
    first_read,
    logged,
    register,
    sampled,
    score,
    steady,
    verdict,
)
from support.studies import answer, cli, edit_protocol, make_study, manifest_of

OTHER = "motion:\n  3: Exactly one jump.\n"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def refusal(folder, text=NEW, *options):
    outcome = cli("rewrite", folder, anchors(folder, text), *options)
    assert outcome.code == 2
    return outcome.err


def test_a_rewrite_waits_for_the_first_read(tmp_path):
    folder = make_study(tmp_path, items=90, rubric=RUBRIC, sample=SAMPLE)
    score(folder, "one.csv", sampled(folder), erratic)
    assert "56 of the 112 scores" in refusal(folder)
    assert not logged(folder, "rewrite")
    answer("close", folder, "--reason", "Light was never scored")
    assert register(folder)["version"] == 2


def test_the_round_is_on_the_record_after_the_first_read(study):
    done = answer("rewrite", study, anchors(study), "--hypothesis", "Counts beat impressions")
    (entry,) = logged(study, "rewrite")
    assert len(logged(study, "first_read")) == 1
    assert entry["hypothesis"] == "Counts beat impressions"
    assert entry["anchors"] == {
        "motion": {"1": "Broken.", "3": "One or two jumps.", "5": "No jump at half speed."}
    }
    assert set(entry["evidence"]) == {*sampled(study, "holdout"), *manifest_of(study)["reserve"]}
    assert (done["route"], done["holdout"], done["reserve"]) == ("holdout", 10, 20)
    assert [(each["level"], each["old"]) for each in done["changes"]] == [
        ("3", ""),
        ("5", "Very smooth."),
    ]


def test_the_difference_marks_the_words(study):
    (change,) = rewrite(study, {"motion": {5: "Perfectly smooth."}}).changes
    assert change.difference == "[-Very-] {+Perfectly+} smooth."


def test_anchors_can_be_pasted_from_the_protocol_and_removed(study):
    drawn = register(study, "motion:\n  anchors:\n    1: null\n    2.0: Jerky, often.\n")
    assert drawn["anchors"] == {"motion": {"2": "Jerky, often.", "5": "Very smooth."}}


def test_orders_follow_the_seed_alone_and_mix_in_the_development_items(study):
    register(study)
    items = [*sampled(study), *manifest_of(study)["reserve"]]
    for name in ("v2-pass-1", "v2-pass-2"):
        due = sorted(items, key=lambda i: hashlib.sha256(f"7:order:{name}:{i}".encode()).digest())
        assert rows_of(study / "orders" / f"{name}.csv") == [
            {"position": str(place), "item": item} for place, item in enumerate(due, start=1)
        ]


def test_the_worklist_has_every_development_disagreement_and_no_other(study):
    register(study)
    gaps = {
        item: abs(erratic(item, 0) - erratic(item, 1)) for item in sampled(study, "development")
    }
    rows = rows_of(study / "rewrites" / "v2-worklist.csv")
    assert {row["item"]: int(row["gap"]) for row in rows} == {i: g for i, g in gaps.items() if g}
    assert [int(row["gap"]) for row in rows] == sorted(filter(None, gaps.values()), reverse=True)


def test_the_same_anchors_again_change_nothing_and_mend_a_lost_file(study):
    register(study)
    log = (study / "log.jsonl").read_bytes()
    (study / "orders" / "v2-pass-2.csv").unlink()
    again = answer("rewrite", study, anchors(study, NEW.replace("One or", "One  or")))
    assert (again["version"], again["already_registered"]) == (2, True)
    assert (study / "log.jsonl").read_bytes() == log
    assert (study / "orders" / "v2-pass-2.csv").exists()


def test_a_stale_anchors_file_does_not_undo_a_later_version(study):
    register(study)
    register(study, OTHER)
    assert answer("rewrite", study, anchors(study))["version"] == 2
    assert len(logged(study, "rewrite")) == 2


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("moton:\n  1: x\n", '"moton" is not a category of the rubric. Did you mean "motion"?'),
        ("motion:\n  6: x\n", '"6" is not on the scale 1-5'),
        ("motion: {1: jerky, stiff}\n", "put quotes around text that holds a comma"),
        ("motion:\n  1: a\n  1.0: b\n", "level 1.0 is given twice"),
        ("motion: smooth\n", "line 1, motion: expected `key: value`"),
        ("motion: {label: M, anchors: {1: a}}", "changes anchors alone. Take out label"),
        ("", "has no anchors"),
        ("motion:\n  1: Broken.\n", "changes no anchor"),
    ],
)
def test_bad_anchors_are_refused_with_the_cause(study, text, said):
    assert said in refusal(study, text)
    assert not logged(study, "rewrite")


def test_only_the_categories_that_change_are_tested(study):
    assert list(register(study, "motion: {1: Broken.}\nlight: {2: Dim.}\n")["anchors"]) == ["light"]


def test_a_round_without_evidence_gives_way_and_spends_nothing(study):
    second = register(study)
    score(study, "v2/trial.csv", sampled(study, "development"), erratic)
    third = register(study, "light: {2: Dim.}\n")
    assert third["evidence"] == second["evidence"]
    assert list(third["anchors"]) == ["motion", "light"]
    assert [each["state"] for each in answer("validate", study)["rounds"]] == ["replaced", "open"]


def test_scored_evidence_cannot_be_buried_under_a_new_version(study):
    score(study, "v2/one.csv", register(study)["evidence"][:1], erratic)
    assert "2 of 60 scores on its evidence are in" in refusal(study, OTHER)


def test_more_evidence_can_be_asked_for_before_scoring(study):
    second = register(study)
    assert "Add --again" in refusal(study, NEW, "--size", 40)
    for _retry in range(2):
        third = register(study, NEW, "--size", 40, "--again")
        assert third["version"] == 3
    assert len(third["evidence"]) == 40
    assert set(third["evidence"]) > set(second["evidence"])


def test_further_rounds_draw_fresh_items_until_the_pool_is_used_up(study):
    seen = {*sampled(study), *manifest_of(study)["reserve"]}
    score(study, "v2/all.csv", register(study)["evidence"], erratic)
    assert "already tested a rewrite" in refusal(study, OTHER, "--third-pass")
    assert "items.csv has 42 left" in refusal(study, OTHER, "--size", 43)
    for version, size in ((3, 30), (4, 12)):
        drawn = register(study, f"motion: {{2: Try {version}.}}")
        assert (drawn["route"], len(drawn["evidence"])) == ("fresh", size)
        assert seen.isdisjoint(drawn["evidence"])
        seen.update(drawn["evidence"])
        score(study, f"v{version}/all.csv", drawn["evidence"], steady)
    assert "items.csv has 0 left" in refusal(study, OTHER)
    result = answer("validate", study)
    assert [(look["version"], look["spent"]) for look in result["looks"]] == [
        (2, 30),
        (3, 30),
        (4, 12),
    ]
    assert "This is look 3 at motion" in " ".join(result["rounds"][-1]["cautions"])
    with (study / "items.csv").open("a") as file:
        file.write("c91\nc92\nc93\n")
    answer("amend", study, "--reason", "More clips")
    assert register(study, OTHER)["evidence"] == ["c91", "c92", "c93"]
    assert check_round_draws(Folder.at(study).record()) == []


def test_a_later_worklist_has_each_items_latest_scores(study):
    drawn = register(study)
    score(study, "v2/all.csv", drawn["evidence"] + drawn["development"], steady)
    register(study, OTHER)
    rows = rows_of(study / "rewrites" / "v3-worklist.csv")
    items = drawn["evidence"] + drawn["development"]
    assert {row["item"] for row in rows} == {i for i in items if steady(i, 0) != steady(i, 1)}
    assert {row["version"] for row in rows} == {"2"}


def test_dropped_items_are_neither_drawn_nor_waited_for(study):
    gone = sampled(study, "holdout")[0]
    answer("amend", study, "--drop", gone, "--reason", "The clip is lost")
    lost, *evidence = register(study)["evidence"]
    assert gone not in [lost, *evidence]
    score(study, "v2/all.csv", evidence, steady)
    assert verdict(study)["verdict"] == "waiting"
    answer("amend", study, "--drop", lost, "--reason", "So is this one")
    assert verdict(study)["holdout"]["n"] == 28


def test_a_rater_added_mid_round_gets_a_list_and_the_others_keep_theirs(tmp_path):
    sides = [("ana", 1), ("ben", 1)]
    folder = first_read(tmp_path, design="raters", raters=["ana", "ben"], sides=sides)
    register(folder)
    before = (folder / "orders/v2-rater-ana.csv").read_bytes()
    edit_protocol(folder, raters=["ana", "ben", "cy"])
    answer("amend", folder, "--reason", "A third rater")
    assert (folder / "orders/v2-rater-ana.csv").read_bytes() == before
    assert len((folder / "orders/v2-rater-cy.csv").read_bytes().splitlines()) == 1 + 48


def test_too_few_items_are_called_out(tmp_path):
    folder = first_read(tmp_path, sample=SAMPLE | {"reserve": 0})
    assert "too few to decide" in " ".join(cli("rewrite", folder, anchors(folder)).out.split())


def test_a_draw_that_the_seed_does_not_give_is_named(study):
    drawn = register(study)
    record = Folder.at(study).record()
    *earlier, entry = record.entries

    def faults(**changes):
        return check_round_draws(
            replace(record, entries=(*earlier, replace(entry, data=drawn | changes)))
        )

    assert faults() == []
    (fault,) = faults(evidence=drawn["evidence"][1:])
    assert f"differs in 1 item: {drawn['evidence'][0]}" in fault
    first, second = drawn["orders"]
    (fault,) = faults(orders=[first, second | {"items": first["items"]}])
    assert "v2-pass-2 is not the order that the seed gives" in fault


def test_a_window_is_refused(tmp_path):
    folder = make_study(tmp_path, design="window", raters=["ana", "ben"])
    assert "A live window has no holdout" in refusal(folder)
    assert "A live window has no holdout" in cli("validate", folder).err
