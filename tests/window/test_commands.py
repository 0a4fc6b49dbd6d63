"""What `queue`, `monitor` and `finals` accept and refuse."""

import pytest

from support.studies import answer, cli, make_study
from support.window import CHECKS, LIVE, key_text, make_window


def test_an_empty_window_answers_every_command(tmp_path):
    (tmp_path / "key.csv").write_text("item,category,score,use,set\n")
    (tmp_path / "items.csv").write_text("item\n")
    window = make_window(tmp_path, raters=["ann"])
    assert "Nothing can be compared yet" in cli("monitor", window, "--html", tmp_path / "p").out
    assert answer("finals", window)["responses"] == 0
    assert answer("queue", window)["handed_out"] == 0


@pytest.mark.parametrize("command", ["queue", "monitor", "finals"])
def test_other_designs_are_told_what_to_use(tmp_path, command):
    refusal = cli(command, make_study(tmp_path))
    assert (refusal.code, "is for a live window" in refusal.err) == (2, True)


def test_a_day_must_be_a_date(tmp_path):
    refusal = cli("monitor", make_window(tmp_path), "--day", "7/4/25")
    assert refusal.err == '"7/4/25" is not a day. Write it like 2025-03-31.\n'


def test_an_export_replaces_only_an_earlier_one_of_its_kind(tmp_path):
    study = make_study(tmp_path / "study", design="window")
    scores, essay = tmp_path / "scores.csv", tmp_path / "essay.html"
    scores.write_text("item,category,rater,score\na,x,ann,1\na,x,bo,2\nb,x,ann,3\nb,x,bo,3\n")
    essay.write_text("<!doctype html><p>A response.")
    page, table = tmp_path / "page.html", tmp_path / "table.csv"
    table.touch()
    exports = [
        (["monitor", study, "--html"], page),
        (["agree", scores, "--html"], page),
        (["finals", study, "--out"], table),
    ]
    for command, path in exports * 2:
        assert cli(*command, path).code == 0
    for command, own in [*exports, (["plan", study, "--html"], page)]:
        for path in {scores, essay, page, table} - {own}:
            content = path.read_bytes()
            assert "would replace" in cli(*command, path).err
            assert path.read_bytes() == content
    assert "own files" in cli("finals", study, "--out", study / "key.xlsx").err


@pytest.mark.parametrize("command", [("finals", "--out"), ("monitor", "--html")])
@pytest.mark.parametrize("name", ["key.csv", "log.jsonl", "study.yaml"])
def test_an_export_never_replaces_one_of_the_studys_files(tmp_path, command, name):
    window = make_window(tmp_path, key=key_text(CHECKS), items=LIVE[:10])
    assert "the study's own files" in cli(command[0], window, command[1], window / name).err
