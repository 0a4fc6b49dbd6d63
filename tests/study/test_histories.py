"""Copies of one study that have gone different ways, and logs and databases that were harmed."""

import json
import shutil
import subprocess

import pytest

from secondpass.protocol.manifest import digest_of
from secondpass.study.folder import Folder
from secondpass.study.session import locked
from support.studies import answer, cli, drop, edit_protocol, make_study, sql_rows

SCORES = "SELECT rater, item, score FROM ratings ORDER BY ALL"
ALL_THREE = [("a", "c01", 1), ("b", "c01", 2), ("c", "c01", 5)]


def hand_in(study, rater, score):
    drop(study, f"{rater}.csv", f"item,rater,score\nc01,{rater},{score}\n")
    answer("ingest", study)


def git(folder, *arguments):
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.run(["git", *author, *map(str, arguments)], cwd=folder, capture_output=True)


def commit(folder):
    git(folder, "add", "-A")
    assert git(folder, "commit", "-m", "scores").returncode == 0


@pytest.fixture
def study(tmp_path):
    answer("init", tmp_path / "study")
    study = make_study(tmp_path / "study", design="raters")
    hand_in(study, "a", 1)
    return study


@pytest.fixture
def twin(study, tmp_path):
    return shutil.copytree(study, tmp_path / "twin")


def diverge(study, twin):
    hand_in(study, "b", 2)
    hand_in(twin, "wrong", 4)
    hand_in(twin, "c", 3)
    answer("amend", twin, "--withdraw", "wrong.csv", "--reason", "another study")
    answer("amend", twin, "--correct", "c01", "--rater", "c", "--score", 5, "--reason", "slip")


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_two_clones_that_both_appended_are_joined(study, tmp_path):
    git(study, "init", "-b", "main")
    commit(study)
    git(tmp_path, "clone", study, "clone")
    clone = tmp_path / "clone"
    diverge(study, clone)
    commit(study)
    commit(clone)
    assert git(clone, "pull", "--no-rebase").returncode != 0
    assert "secondpass join" in cli("status", clone).err
    assert answer("join", clone)["histories"] == 2
    assert sql_rows(clone, SCORES) == ALL_THREE
    commit(clone)
    assert git(study, "pull", "--ff-only", clone, "main").returncode == 0
    assert sql_rows(study, SCORES) == ALL_THREE


def test_either_side_of_a_join_gives_the_same_log(study, twin, tmp_path):
    diverge(study, twin)
    before = shutil.copytree(study, tmp_path / "before")
    answer("join", study, twin)
    answer("join", twin, before)
    joined = (study / "log.jsonl").read_bytes()
    assert joined == (twin / "log.jsonl").read_bytes()
    assert sql_rows(study, SCORES) == sql_rows(twin, SCORES) == ALL_THREE
    assert answer("join", study, before)["histories"] == 1
    assert (study / "log.jsonl").read_bytes() == joined


def test_what_cannot_follow_the_other_history_is_named_in_the_report(study, twin):
    hand_in(study, "b", 2)
    for copy, reason in ((study, "here"), (twin, "there")):
        answer("close", copy, "--reason", reason)
    answer("analyze", study)
    (left_out,) = answer("join", study, twin)["left_out"]
    assert left_out.startswith("close of ")
    results = answer("report", study)
    assert results["closed"] == "here"
    assert left_out in results["amendments"][-1]["change"]
    assert answer("verify", study)["verified"]


def go_first(study):
    """Give a copy an act that cannot move, so that the other's entries are added after its own."""
    for target in (0.5, 0.6):
        edit_protocol(study, targets={"exact": target})
        answer("amend", study, "--reason", "a test")


def test_a_file_that_one_copy_withdrew_and_read_again_keeps_its_scores(study, twin):
    go_first(study)
    answer("amend", twin, "--withdraw", "a.csv", "--reason", "a slip")
    answer("ingest", twin, twin / "inbox/a.csv")
    answer("join", study, twin)
    assert sql_rows(study, SCORES) == [("a", "c01", 1)]


def test_a_withdrawal_takes_back_both_copies_readings_of_a_file(study, twin):
    go_first(study)
    drop(twin, "c.csv", "item,rater,score\nc01,c,5\n")
    for copy in (study, twin):
        hand_in(copy, "b", 2)
    answer("amend", twin, "--withdraw", "b.csv", "--reason", "another study")
    answer("join", study, twin)
    assert sql_rows(study, SCORES) == [("a", "c01", 1), ("c", "c01", 5)]


def test_of_two_corrections_to_one_score_the_one_left_out_is_named(study, twin):
    go_first(study)
    for copy, score in ((study, 4), (twin, 5)):
        answer("amend", copy, "--correct", "c01", "--score", score, "--reason", "a slip")
    (left_out,) = answer("join", study, twin)["left_out"]
    assert left_out.startswith("correction to c01")
    assert sql_rows(study, SCORES) == [("a", "c01", 4)]


def test_a_file_that_was_read_under_a_scale_that_is_left_out_is_left_out_too(study, twin):
    go_first(study)
    edit_protocol(twin, rubric={"scale": "1-6", "categories": {"motion": {}}})
    answer("amend", twin, "--reason", "one more level")
    hand_in(twin, "b", 6)
    assert answer("join", study, twin)["left_out"][1].startswith("reading of inbox/b.csv")
    assert sql_rows(study, SCORES) == [("a", "c01", 1)]


@pytest.mark.parametrize("edit", [{"input": {"aliases": {"a": "kay"}}}, {"raters": ["a", "b"]}])
def test_a_join_waits_until_study_yaml_has_the_other_copys_settings(study, twin, edit):
    edit_protocol(twin, **edit)
    answer(*(["ingest", twin] if "input" in edit else ["amend", twin, "--reason", "a test"]))
    assert "study.yaml lacks changes" in cli("join", study, twin).err
    shutil.copy(twin / "study.yaml", study)
    answer("join", study, twin)
    assert sql_rows(study, SCORES) == sql_rows(twin, SCORES)


def test_a_log_that_comes_without_its_archive_leaves_the_study_as_it_was(study, twin, tmp_path):
    hand_in(twin, "b", 2)
    assert "is missing" in cli("join", study, shutil.copy(twin / "log.jsonl", tmp_path)).err
    assert "has no log" in cli("join", study, tmp_path / "nowhere").err
    assert sql_rows(study, SCORES) == [("a", "c01", 1)]


def test_a_conflict_copy_of_the_log_stops_commands_until_it_is_joined(study, twin):
    diverge(study, twin)
    shutil.copytree(twin / ".secondpass/inputs", study / ".secondpass/inputs", dirs_exist_ok=True)
    shutil.copy(twin / "log.jsonl", study / "log (conflicted copy).jsonl")
    for command in (["analyze", study], ["sql", study, SCORES]):
        assert "log (conflicted copy).jsonl" in cli(*command).err
    answer("join", study)
    assert sql_rows(study, SCORES) == ALL_THREE


def test_another_studys_log_is_not_joined(study, tmp_path):
    other = make_study(tmp_path / "other", design="raters", seed=8)
    hand_in(other, "b", 2)
    assert "has no log of this study" in cli("join", study, other).err


def test_sql_answers_from_a_log_that_was_pulled(study, twin):
    hand_in(twin, "b", 2)
    shutil.copytree(twin / ".secondpass/inputs", study / ".secondpass/inputs", dirs_exist_ok=True)
    shutil.copy(twin / "log.jsonl", study)
    with locked(Folder(study)):
        assert sql_rows(study, SCORES) == ALL_THREE[:1]
    assert sql_rows(study, SCORES) == ALL_THREE[:2]


def test_a_torn_last_line_is_passed_over_and_written_over(study):
    log = study / "log.jsonl"
    whole = log.read_bytes()
    log.write_bytes(whole + b'{"number": 2, "at": "20')
    assert sql_rows(study, SCORES) == ALL_THREE[:1]
    hand_in(study, "b", 2)
    assert [json.loads(line)["number"] for line in log.read_bytes().splitlines()] == [1, 2]
    assert log.read_bytes().startswith(whole)


def test_a_torn_line_that_the_database_holds_is_restored(study):
    log = study / "log.jsonl"
    whole = log.read_bytes()
    log.write_bytes(whole[:-30])
    assert sql_rows(study, SCORES) == ALL_THREE[:1]
    assert log.read_bytes() == whole


@pytest.mark.parametrize("command", ["rebuild", "status"])
def test_a_database_that_knows_more_than_the_log_is_not_overwritten(study, command):
    older = (study / "log.jsonl").read_bytes()
    hand_in(study, "b", 2)
    (study / "log.jsonl").write_bytes(older)
    (study / ".secondpass/working.duckdb").unlink()
    database = (study / "study.duckdb").read_bytes()
    assert "study.duckdb has 1 entry that it lacks" in cli(command, study).err
    assert (study / "study.duckdb").read_bytes() == database
    answer("join", study)
    assert sql_rows(study, SCORES) == ALL_THREE[:2]


@pytest.mark.parametrize("name", ["study.duckdb", ".secondpass/working.duckdb"])
def test_a_damaged_block_gives_the_right_answer_or_the_advice_to_rebuild(study, tmp_path, name):
    block, size = 262_144, (study / name).stat().st_size
    starts = range(12_288 + 100, size, block)
    for start in [*starts[:2], *starts[2::4]]:
        copy = shutil.copytree(study, tmp_path / str(start))
        (copy / name).chmod(0o644)
        with (copy / name).open("r+b") as file:
            file.seek(start)
            file.write(b"\xff" * 64)
        for outcome in (cli("sql", copy, SCORES), cli("analyze", copy)):
            assert outcome.code == 0 or "secondpass rebuild" in outcome.err
        answer("rebuild", copy)
        assert sql_rows(copy, SCORES) == ALL_THREE[:1]


def test_a_log_from_a_newer_release_is_refused(study):
    entry = json.loads((study / "log.jsonl").read_text()) | {"format": 3}
    (study / "log.jsonl").write_text(json.dumps(entry | {"digest": digest_of(entry)}))
    assert "newer secondpass" in cli("status", study).err
