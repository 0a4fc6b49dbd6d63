"""Small simulated studies for tests, driven as a user drives them."""

import contextlib
import io
import json
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from secondpass.cli import main

# Two passes whose quadratic weighted kappa is 11/26.
FIRST, SECOND = [1, 1, 2, 2, 5, 5], [1, 2, 1, 5, 2, 5]
_COPIES, _FROZEN = tempfile.TemporaryDirectory(prefix="frozen-studies-"), {}


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def cli(*arguments):
    """Run a command in this process."""
    out, err, code = io.StringIO(), io.StringIO(), 0
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code or 0
    return Outcome(code, out.getvalue(), err.getvalue())


def answer(*arguments):
    """The JSON of a command that must succeed."""
    outcome = cli(*arguments, "--json")
    assert outcome.code == 0, outcome.err + outcome.out[:2000]
    return outcome.json


def csv_text(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def make_study(folder, *, items=6, frozen=True, **protocol):
    """A retest of `motion` on 1-5, unless `protocol` says otherwise. `items`: a count or CSV."""
    folder.mkdir(parents=True, exist_ok=True)
    rubric = {"scale": [1, 2, 3, 4, 5], "categories": {"motion": {}}}
    settings = {"name": "trial", "seed": 7, "design": "retest", "rubric": rubric, **protocol}
    (folder / "study.yaml").write_text(json.dumps(settings, indent=1))
    if isinstance(items, int):
        items = csv_text("item", ([f"c{number:02}"] for number in range(1, items + 1)))
    if items is not None:
        (folder / "items.csv").write_text(items, encoding="utf-8")
    if frozen:
        _freeze(folder)
    return folder


def _freeze(folder):
    """Most tests start from one of a few studies, so each is frozen once and then copied."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    content = tuple((path.relative_to(folder), path.read_bytes()) for path in files)
    if content in _FROZEN:
        shutil.copytree(_FROZEN[content], folder, dirs_exist_ok=True)
    else:
        answer("freeze", folder)
        _FROZEN[content] = shutil.copytree(folder, Path(_COPIES.name, str(len(_FROZEN))))


def edit_protocol(folder, **changes):
    path = folder / "study.yaml"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes, indent=1))


def drop(folder, name, content):
    """Put a file in the inbox."""
    path = folder / "inbox" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return backdate(path)


def backdate(path):
    """Make a file a minute old, so that nothing waits to see whether it is still growing."""
    os.utime(path, (path.stat().st_atime, path.stat().st_mtime - 60))
    return path


def drop_pass(folder, number, scores, *, name=None, category="motion"):
    """One pass's scores for c01, c02 and so on."""
    rows = ([f"c{i:02}", category, number, score] for i, score in enumerate(scores, start=1))
    return drop(folder, name or f"pass{number}.csv", csv_text("item,category,pass,score", rows))


def scored_study(folder, first=FIRST, second=SECOND, **protocol):
    """A retest with both passes ingested."""
    study = make_study(folder, items=len(first), **protocol)
    drop_pass(study, 1, first)
    drop_pass(study, 2, second)
    answer("ingest", study)
    return study


def sql_rows(study, query):
    return [tuple(row.values()) for row in answer("sql", study, query)["rows"]]


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_text(encoding="utf-8"))


def read_and_report(folder):
    answer("ingest", folder)
    return answer("report", folder)
