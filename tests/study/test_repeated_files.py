"""Files that come again: renamed, half copied, mended, or exported later with a change."""

import json
import shlex

import pytest

from support.studies import answer, cli, csv_text, drop, make_study, sql_rows

SHEET = csv_text("item,score", [(f"c0{number}", number % 5 + 1) for number in range(1, 7)])
RATERS = "SELECT rater, count(*) FROM ratings GROUP BY ALL ORDER BY ALL"


def ingest(study):
    return json.loads(cli("ingest", study, "--json").out)


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path / "my study", design="raters")


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(
    "copy", ["kay (conflicted copy 2030-01-07).csv", "kay-LAPTOP.csv", "kay 2.csv", "other.csv"]
)
def test_a_copy_never_becomes_a_second_rater(study, copy, together):
    drop(study, "kay.csv", SHEET)
    if not together:
        ingest(study)
    drop(study, copy, SHEET)
    ingest(study)
    assert sql_rows(study, RATERS) == [("kay", 6)]


def test_a_renamed_file_waits_until_its_first_name_is_withdrawn(study):
    path = drop(study, "kay.csv", "item,score\nc01,3\n")
    ingest(study)
    path.rename(path.with_name("lou.csv"))
    (reject,) = ingest(study)["rejects"]
    assert "inbox/kay.csv under another name" in reject["problem"]
    assert sql_rows(study, RATERS) == [("kay", 1)]
    answer("amend", study, "--withdraw", "inbox/kay.csv", "--reason", "misnamed")
    assert answer("ingest", study)["accepted"] == 1
    assert sql_rows(study, RATERS) == [("lou", 1)]


def test_a_renamed_pass_does_not_agree_with_itself(tmp_path):
    study = make_study(tmp_path)
    path = drop(study, "pass1.csv", SHEET)
    ingest(study)
    path.rename(path.with_name("pass2.csv"))
    assert ingest(study)["accepted"] == 0


def test_listed_raters_may_give_the_same_scores(tmp_path):
    study = make_study(tmp_path, design="raters", raters=["kay", "lou"])
    drop(study, "kay.csv", SHEET)
    drop(study, "lou.csv", SHEET)
    assert answer("ingest", study)["accepted"] == 12


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_whole_file_mends_the_row_in_which_a_copy_broke_off(tmp_path, encoding):
    rubric = {"scale": {"low": 0, "high": 100}, "categories": ["motion"]}
    study = make_study(tmp_path, design="raters", rubric=rubric)
    whole = "item,rater,score\nc01,kay,40\nc02,kay,75\nc03,kay,60\n"
    drop(study, "scores.csv", whole[: whole.index("75") + 1].encode(encoding))
    ingest(study)
    drop(study, "scores.csv", whole.encode(encoding))
    assert answer("ingest", study)["open_rejects"] == 0
    assert sql_rows(study, "SELECT score FROM ratings ORDER BY item") == [(40,), (75,), (60,)]
    assert [change["action"] for change in answer("analyze", study)["amendments"]] == ["cut_short"]
    answer("amend", study, "--withdraw", "scores.csv", "--reason", "another study")
    assert sql_rows(study, RATERS) == []


def test_a_file_with_no_last_line_end_may_simply_grow(study):
    drop(study, "kay.csv", "item,score\nc01,3")
    ingest(study)
    drop(study, "kay.csv", "item,score\nc01,3\nc02,4")
    assert ingest(study)["duplicate"] == 1
    assert answer("status", study)["amendments"] == 0


def test_an_earlier_content_is_withdrawn_by_its_entry(study):
    drop(study, "kay.csv", "item,score\nc01,3\n")
    ingest(study)
    drop(study, "kay.csv", "item,score\nc01,4\n")
    ingest(study)
    answer("amend", study, "--withdraw", "kay.csv@1", "--reason", "a draft")
    assert sql_rows(study, "SELECT score FROM ratings") == [(4,)]


@pytest.mark.parametrize("old_file", ["stays", "is removed"])
def test_a_mended_copy_under_a_new_name_clears_the_rejects(study, old_file):
    path = drop(study, "monday.csv", "item,rater,score\nc01,kay,3\nc2x,kay,4\n")
    assert ingest(study)["open_rejects"] == 1
    if old_file == "stays":
        drop(study, "mended.csv", "item,rater,score\nc01,kay,3\nc02,kay,4\n")
    else:
        path.unlink()
        assert ingest(study)["open_rejects"] == 1
        drop(study, "mended.csv", "item,rater,score\nc02,kay,4\n")
    assert answer("ingest", study)["open_rejects"] == 0


def test_a_conflict_gives_the_new_score_and_a_command_that_works(study):
    drop(study, "a.csv", "item,rater,score\nc01,Kay L,3\n")
    drop(study, "b.csv", "item,rater,score\nc01,Kay L,5\n")
    (reject,) = ingest(study)["rejects"]
    assert reject["value"] == "5"
    (published,) = answer("analyze", study)["intake"]["rejects"]
    assert "5" not in published["value"] + published["problem"] + published["remedy"]
    answer(*shlex.split(reject["remedy"].split("`")[1])[1:])
    assert sql_rows(study, "SELECT score FROM ratings") == [(5,)]
    assert answer("ingest", study)["open_rejects"] == 0


def test_a_later_export_adds_a_note(study):
    drop(study, "a.csv", "item,rater,score,note\nc01,kay,3,\nc02,kay,4,dark\n")
    ingest(study)
    drop(study, "b.csv", "item,rater,score,note\nc01,kay,3,shaky\nc02,kay,4,\n")
    ingest(study)
    assert sql_rows(study, "SELECT note FROM ratings ORDER BY item") == [("shaky",), ("dark",)]


def test_a_score_changed_to_skip_is_a_conflict_that_amend_can_settle(tmp_path):
    rubric = {"scale": "1-5", "categories": {"motion": {}, "sound": {"optional": True}}}
    study = make_study(tmp_path, design="raters", rubric=rubric)
    header = "item,rater,motion,sound\n"
    drop(study, "a.csv", f"{header}c01,kay,3,4\nc02,kay,2,N/A\n")
    assert answer("ingest", study)["accepted"] == 3
    drop(study, "b.csv", f"{header}c01,kay,3,N/A\nc02,kay,2,1\n")
    (reject,) = ingest(study)["rejects"]
    answer(*shlex.split(reject["remedy"].split("`")[1])[1:])
    sound = "SELECT item, score FROM ratings WHERE category = 'sound' ORDER BY item"
    assert sql_rows(study, sound) == [("c02", 1)]
    drop(study, "c.csv", f"{header}c01,kay,3,N/A\n")
    assert answer("ingest", study)["open_rejects"] == 0
    answer("amend", study, "--correct", "c01", "--category", "sound", "--score", 2, "--reason", "x")
    assert sql_rows(study, sound) == [("c01", 2), ("c02", 1)]


def test_a_skip_in_a_required_category_gives_the_command_that_removes_the_score(study):
    drop(study, "a.csv", "item,rater,score\nc01,kay,3\n")
    ingest(study)
    drop(study, "b.csv", "item,rater,score\nc01,kay,Skip\nc02,kay,Skip\n")
    stored, never_scored = ingest(study)["rejects"]
    assert "amend" not in never_scored["remedy"]
    answer(*shlex.split(stored["remedy"].split("`")[1])[1:])
    assert sql_rows(study, RATERS) == []


def test_a_file_that_was_saved_again_and_then_renamed_is_still_a_copy(study):
    for content in (SHEET, SHEET + "\n"):
        path = drop(study, "kay.csv", content)
        ingest(study)
    path.rename(path.with_name("lou.csv"))
    assert ingest(study)["open_rejects"] == 1
    assert sql_rows(study, RATERS) == [("kay", 6)]


def test_a_file_that_repeats_only_some_scores_does_not_clear_a_conflict(study):
    exports = ["c01,kay,3\nc02,kay,3", "c01,kay,3\nc02,kay,5\nc03,kay,1", "c03,kay,1\nc04,kay,1"]
    for number, rows in enumerate(exports):
        drop(study, f"export{number}.csv", f"item,rater,score\n{rows}\n")
        rejects = ingest(study)["rejects"]
    assert [reject["value"] for reject in rejects] == ["5"]
