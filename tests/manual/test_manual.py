"""What the README and the manual promise."""

import re
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

from secondpass import Study
from secondpass.cli import app
from support.studies import answer, read_and_report

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    page for pattern in ("*.md", "docs/*.md", "data/*/README.md") for page in ROOT.glob(pattern)
)


@pytest.fixture(scope="module")
def pilot(tmp_path_factory):
    study = tmp_path_factory.mktemp("manual") / "pilot"
    shutil.copytree(files("secondpass.examples") / "pilot", study)
    read_and_report(study)
    return study


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "secondpass", *map(str, arguments)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.split("|")[-1].strip() for line in lines}


def test_help_and_status_import_nothing_that_they_do_not_need(pilot):
    for_help, for_status = imported_by("--help"), imported_by("status", pilot)
    assert "typer" in for_help
    assert not for_help & {"pandas", "numpy", "prefect", "matplotlib"}
    assert "duckdb" in for_status
    assert not for_status & {"prefect", "matplotlib"}


def test_the_example_queries_run_and_the_views_have_their_documented_columns(pilot):
    page = (ROOT / "docs/record.md").read_text(encoding="utf-8")
    for query in re.findall(r"```sql\n(.*?)```", page, flags=re.DOTALL):
        assert answer("sql", pilot, query)["rows"], query
    views = re.findall(r"^\| `(\w+)` \|.*\| (`.*) \|$", page, flags=re.MULTILINE)
    assert len(views) == 8
    for view, columns in views:
        documented = set(re.findall(r"`([a-z]\w*)`", columns))
        assert documented <= set(answer("sql", pilot, f"FROM {view} LIMIT 0")["columns"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_every_path_that_the_contributors_guide_names_exists():
    guide = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")
    paths = re.findall(r"`([\w./]*(?:/[\w.]*|\.py|\.toml))`", guide)
    assert len(paths) > 20
    package = ROOT / "src/secondpass"
    missing = [path for path in paths if not ((ROOT / path).exists() or (package / path).exists())]
    assert missing == []


def test_study_has_the_commands_as_methods():
    groups = (group.typer_instance for group in app.registered_groups)
    commands = {
        command.name or command.callback.__name__
        for group in groups
        for command in group.registered_commands
    }
    assert commands - set(dir(Study)) == {"agree", "demo", "serve", "inspect"}
