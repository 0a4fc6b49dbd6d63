"""The tutorial's commands, run as a reader would type them, away from the checkout."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from studies import cli

ROOT = Path(__file__).parents[2]
TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", TUTORIAL, flags=re.DOTALL)


def test_the_commands_give_what_the_text_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demo, *rest = (shlex.split(line) for block in blocks("sh") for line in block.splitlines())
    # The demo starts a Prefect server of its own, which must not be this process's.
    env = {key: value for key, value in os.environ.items() if key != "PREFECT_API_URL"}
    env["PREFECT_HOME"] = str(tmp_path / "prefect")
    subprocess.run([sys.executable, "-m", *demo], env=env, check=True, capture_output=True)
    outcomes = [cli(*command[1:]) for command in rest]
    assert [each for each in outcomes if each.code] == []
    waiting, validated = (o.out for c, o in zip(rest, outcomes, strict=True) if c[1] == "validate")
    assert "waiting for scores" in waiting
    assert blocks("text")[0] in validated
    for figure in re.findall(r"(?:is|read) (0\.\d\d)", TUTORIAL):
        assert f"{figure} [" in validated
    for path in re.findall(r"`(pilot/[^`]*)`", TUTORIAL):
        assert Path(path).exists()
    assert "Before and after the rewrite" in Path("pilot/reports/index.html").read_text("utf-8")
    anchors = Path("pilot/rewrite/anchors.yaml").read_text("utf-8").splitlines()
    assert set(blocks("yaml")[0].splitlines()) <= set(anchors)


def test_the_simulated_links_are_those_that_their_script_makes(tmp_path):
    script = ROOT / "tests" / "benchmarks" / "make_pilot_rewrite.py"
    subprocess.run([sys.executable, script, tmp_path], check=True)
    for name in ("v2/pass-1.txt", "v2/pass-2.txt"):
        assert (tmp_path / name).read_text() == (ROOT / "data/pilot-rewrite" / name).read_text()
