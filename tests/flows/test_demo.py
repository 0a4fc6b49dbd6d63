"""Copying an example never costs a user a file."""

import time

import pytest

from secondpass.errors import InputError
from secondpass.pipeline.commands.demo import copy_example
from secondpass.study.inbox import QUIET_SECONDS
from support.studies import answer, cli, make_study


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["pilot", "machine", "window"])
def test_a_copy_is_frozen_and_its_inbox_is_read_without_waiting(name, tmp_path):
    study = copy_example(name, tmp_path / "new" / "demo")
    inbox = contents(study / "inbox")
    assert all(time.time() - path.stat().st_mtime > QUIET_SECONDS for path in inbox)
    ingested = answer("ingest", study)
    assert len(ingested["files"]) == len(inbox) > 0


def test_the_pilot_comes_with_its_rewrite(tmp_path):
    assert (copy_example("pilot", tmp_path) / "rewrite" / "anchors.yaml").is_file()


def test_a_second_copy_keeps_edits_and_restores_what_is_missing(tmp_path):
    study = copy_example("pilot", tmp_path)
    (study / "README.md").write_text("my notes")
    before = contents(study)
    (study / "items.csv").unlink()
    assert contents(copy_example("pilot", tmp_path)) == before


def test_a_users_study_is_left_alone(tmp_path):
    before = contents(make_study(tmp_path))
    outcome = cli("demo", tmp_path)
    assert (outcome.code, outcome.out) == (2, "")
    assert "is not a copy of the pilot example" in outcome.err
    assert contents(tmp_path) == before


def test_a_file_or_another_example_is_left_alone(tmp_path):
    (tmp_path / "file").write_text("mine")
    for place in (tmp_path / "file", copy_example("window", tmp_path / "window")):
        with pytest.raises(InputError, match="left alone"):
            copy_example("pilot", place)
    assert (tmp_path / "file").read_text() == "mine"
