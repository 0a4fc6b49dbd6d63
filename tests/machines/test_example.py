"""The simulated study in data/machine, run as a user runs it."""

import runpy
import shutil
from pathlib import Path

from support.studies import answer, cli

ROOT = Path(__file__).parents[2]


def test_the_example_is_what_its_generator_writes(tmp_path):
    runpy.run_path(str(ROOT / "data/generators/make_machine.py"))["main"](tmp_path)
    written = [path.relative_to(tmp_path) for path in tmp_path.rglob("*") if path.is_file()]
    assert len(written) == 6
    for path in written:
        assert (ROOT / "data/machine" / path).read_text() == (tmp_path / path).read_text(), (
            f"{path} is stale: run python data/generators/make_machine.py"
        )


def test_what_was_planted_is_found_and_fails_a_strict_run(tmp_path):
    study = shutil.copytree(ROOT / "data/machine", tmp_path / "study")
    answer("ingest", study)
    outcome = cli("analyze", study, "--strict", "--json")
    assert (outcome.code, outcome.json["registered"]) == (1, True)
    verdicts = [(result["verdict"], result["problems"][:1]) for result in outcome.json["machines"]]
    assert verdicts == [
        ("fails", ["too lenient"]),
        ("fails", ["marks down the group other"]),
        ("meets", []),
        ("meets", []),
    ]
    assert {result["n"] for result in outcome.json["categories"]} == {600}


def test_a_strict_run_passes_the_good_machine():
    study = ROOT / "data/machine"
    files = [study / "inbox" / f"{name}.csv" for name in ("reader-1", "reader-2", "judge-v2")]
    options = ["--machine=judge-v2", "--items", study / "items.csv", "--held-out=is_test"]
    outcome = cli("agree", *files, *options, "--group=first_language", "--strict")
    assert outcome.code == 0, outcome.err
    assert "judge-v2 meets the gates on" in outcome.out
