"""Faults done to real processes. After each, the next run must reach the undisturbed result."""

import hashlib
import itertools
import shutil
import signal
import subprocess
import sys
import time

import duckdb
import pytest

from support.faults import run_with_fault
from support.studies import (
    FIRST,
    SECOND,
    answer,
    cli,
    drop_pass,
    make_study,
    read_and_report,
)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """Pass 1 is read and reported, and pass 2 waits in the inbox."""
    study = make_study(tmp_path_factory.mktemp("prepared"))
    drop_pass(study, 1, FIRST)
    read_and_report(study)
    drop_pass(study, 2, SECOND)
    return study


@pytest.fixture
def study(prepared, tmp_path):
    return shutil.copytree(prepared, tmp_path / "study")


def assert_finishes(study):
    results = read_and_report(study)
    assert results["categories"][0]["weighted_kappa"]["value"] == pytest.approx(11 / 26)
    kinds = answer("sql", study, "SELECT list(kind) AS kinds FROM log")["rows"][0]["kinds"]
    assert kinds == ["file", "file", "first_read"]
    assert answer("sql", study, "SELECT count(*) AS n FROM ratings")["rows"] == [{"n": 12}]
    assert answer("sql", study, "SELECT n FROM agreement")["rows"] == [{"n": 6}]
    assert answer("verify", study)["verified"]


def assert_whole(study):
    """The copy opens, and the report is the old one or the new one."""
    with duckdb.connect(study / "study.duckdb", read_only=True) as db:
        assert db.sql("SELECT count(*) FROM ratings").fetchall() in ([(6,)], [(12,)])
    if (study / "reports").exists():
        interim = '"interim": true' in (study / "reports/results.json").read_text(encoding="utf-8")
        assert interim == ("Still collecting" in (study / "reports/index.html").read_text("utf-8"))
        assert interim != (study / "reports/dataset.csv").exists()


def test_kill_9_before_each_file_is_put_in_place(prepared, tmp_path):
    for moment in itertools.count(1):
        study = shutil.copytree(prepared, tmp_path / str(moment))
        process = run_with_fault(study, die_at_write=moment)
        process.join()
        assert_whole(study)
        assert_finishes(study)
        if process.exitcode != -signal.SIGKILL:
            break
    assert process.exitcode == 0
    assert moment > 8


def test_kill_9_at_any_time(prepared, tmp_path):
    began = time.monotonic()
    run_with_fault(shutil.copytree(prepared, tmp_path / "timed")).join()
    duration = time.monotonic() - began
    for step in range(1, 7):
        study = shutil.copytree(prepared, tmp_path / str(step))
        process = run_with_fault(study)
        process.join(duration * step / 8)
        process.kill()
        process.join()
        assert_whole(study)
        assert_finishes(study)


@pytest.mark.parametrize("room", [64, 2_000, 300_000])
def test_a_disk_that_takes_no_more(study, room):
    process = run_with_fault(study, largest_file=room)
    process.join()
    assert process.exitcode == 2
    assert_whole(study)
    assert_finishes(study)


def test_a_full_disk(prepared, tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", tmp_path]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a small file system cannot be mounted here")
    try:
        for room in (0, 20_000, 1_000_000):
            study = shutil.copytree(prepared, tmp_path / "study")
            (tmp_path / "filler").write_bytes(bytes(shutil.disk_usage(tmp_path).free - room))
            process = run_with_fault(study)
            process.join()
            assert process.exitcode == 2
            assert_whole(study)
            (tmp_path / "filler").unlink()
            assert_finishes(study)
            shutil.rmtree(study)
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_several_runs_at_once(study):
    processes = [run_with_fault(study) for _ in range(3)]
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0, 0, 0]
    assert_finishes(study)


@pytest.mark.parametrize("read_only", [True, False])
def test_an_open_sql_shell_never_blocks_a_run(study, read_only):
    (study / "study.duckdb").chmod(0o644)
    code = (
        f"import duckdb, sys; db = duckdb.connect(sys.argv[1], read_only={read_only}); "
        "print('open', flush=True); input(); print(db.sql('FROM ratings').shape[0])"
    )
    command = [sys.executable, "-c", code, study / "study.duckdb"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as shell:
        assert shell.stdout.readline() == "open\n"
        assert_finishes(study)
        assert shell.communicate("\n")[0] == "6\n"


def test_a_study_can_be_moved(study, tmp_path):
    assert_finishes(study.rename(tmp_path / "else where"))


@pytest.mark.parametrize("loss", ["database", "damage", "copies of the inbox"])
def test_the_database_is_made_again_with_identical_results(study, loss):
    answer("amend", study, "--correct", "c01", "--score", 2, "--reason", "slip")
    drop_pass(study, 1, [1, 55], name="typo.csv")
    cli("ingest", study)
    views = [f"FROM {view} ORDER BY ALL" for view in ("ratings", "rejects", "files", "items")]
    before = answer("analyze", study), [answer("sql", study, view) for view in views]
    if loss == "damage":
        (study / ".secondpass/working.duckdb").write_bytes(b"x" * 20_000)
        assert "secondpass rebuild" in cli("analyze", study).err
        answer("rebuild", study)
    elif loss == "copies of the inbox":
        for path in study.glob("inbox/*"):
            (study / ".secondpass/inputs" / hashlib.sha256(path.read_bytes()).hexdigest()).unlink()
        (study / ".secondpass/working.duckdb").unlink()
    else:
        (study / ".secondpass/working.duckdb").unlink()
    assert (answer("analyze", study), [answer("sql", study, view) for view in views]) == before


@pytest.mark.parametrize("command", ["ingest", "rebuild"])
def test_a_database_from_a_newer_release_is_refused_untouched(study, command):
    working = study / ".secondpass/working.duckdb"
    with duckdb.connect(working) as db:
        db.execute("UPDATE stored.format SET version = 99")
    before = working.read_bytes()
    refused = cli(command, study)
    assert (refused.code, "has format 99, from a newer secondpass" in refused.err) == (2, True)
    assert working.read_bytes() == before
