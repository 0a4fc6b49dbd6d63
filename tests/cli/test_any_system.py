"""The command line as it must behave on Windows too."""

import io
import subprocess
import sys
from pathlib import Path

import pytest

from secondpass.cli import expand_path, main
from secondpass.errors import shell_word
from support.studies import answer, cli, make_study, scored_study, sql_rows
from support.windows import follow_windows_rules


def test_a_whole_study_runs_from_init_to_verify():
    script = Path(__file__).parents[1] / "whole_study.py"
    process = subprocess.run([sys.executable, script, "--once"], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr


@pytest.mark.parametrize(
    ("chosen", "expected"), [("", "评\n分".encode()), ("cp1252", b"\\u8bc4\n\\u5206")]
)
def test_redirected_output_is_utf8_unless_the_user_chose(tmp_path, monkeypatch, chosen, expected):
    study, redirected = make_study(tmp_path), io.BytesIO()
    monkeypatch.setenv("PYTHONIOENCODING", chosen)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(redirected, "cp1252", newline="\r\n"))
    with pytest.raises(SystemExit, match="0"):
        main(["sql", str(study), "SELECT '评\n分' AS a", "--csv"])
    sys.stdout.flush()
    assert redirected.getvalue() == b'"a"\n"' + expected + b'"\n'


def test_only_a_star_that_matches_files_is_expanded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a1.csv", "a[1].csv", "a[1]b.csv"):
        Path(name).touch()
    assert expand_path("a[1]*.csv") == ["a[1].csv", "a[1]b.csv"]
    for text in ("a[1].csv", "SELECT * FROM ratings", "100%% of $PATH"):
        assert expand_path(text) == [text]


def test_suggested_commands_are_quoted_for_every_shell():
    words = ["研究/pass-1.csv", "my study", r"C:\studies\pilot", "it's", "$HOME", 'a "b"', ""]
    quoted = [shell_word(word) for word in words]
    assert quoted[:4] == ["研究/pass-1.csv", '"my study"', r'"C:\studies\pilot"', '"it\'s"']
    words += ["ends\\", r"\\server\share", "`id`", "it's $5"]
    command = " ".join(["printf '%s\\n'", *map(shell_word, words)])
    assert subprocess.check_output(["sh", "-c", command], text=True).splitlines() == words


def test_an_open_database_is_brought_up_to_date_later(tmp_path, monkeypatch, caplog):
    study = scored_study(tmp_path)
    answer("analyze", study)
    answer("amend", study, "--correct", "c04", "--pass", 2, "--score", 2, "--reason", "A slip")
    held_open = follow_windows_rules(monkeypatch)
    held_open.add(copy := study / "study.duckdb")
    before = copy.read_bytes()
    answer("analyze", study)
    assert "study.duckdb is open in another program" in caplog.text
    # The kappa of the corrected scores is worked out in tests/whole_study.py.
    assert sql_rows(study, "SELECT weighted_kappa FROM agreement") == [(pytest.approx(56 / 89),)]
    assert copy.read_bytes() == before
    held_open.clear()
    answer("status", study)
    assert copy.read_bytes() == (study / ".secondpass/working.duckdb").read_bytes() != before


def test_an_open_table_keeps_the_report_whole_until_it_is_closed(tmp_path, monkeypatch):
    study = scored_study(tmp_path)
    answer("report", study)
    (own := study / "reports/notes.txt").write_text("mine")
    own.chmod(0o444)
    held_open = follow_windows_rules(monkeypatch)
    held_open.add(study / "reports/dataset.csv")
    answer("amend", study, "--drop", "c01", "--reason", "Lost")
    refused = cli("report", study)
    assert (refused.code, "dataset.csv" in refused.err) == (2, True)
    assert answer("verify", study)["ratings"] == 12
    held_open.clear()
    answer("report", study)
    assert (answer("verify", study)["ratings"], own.read_text()) == (10, "mine")
    assert not list(study.glob(".reports*"))


def test_a_time_zone_typed_in_another_case_works_on_every_system(tmp_path):
    study = make_study(tmp_path, timezone="europe/paris")
    assert '"Europe/Paris"' in (study / "manifest.json").read_text()
