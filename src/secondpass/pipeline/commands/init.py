"""`init`: a new study folder."""

import json
import secrets
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from string import Template

from secondpass.errors import InputError
from secondpass.files import write
from secondpass.pipeline.results import Status
from secondpass.pipeline.status import unfrozen_status
from secondpass.protocol.designs import DESIGNS, DesignName
from secondpass.study.folder import Folder, StudyPath

_IGNORED = """# Made again from manifest.json, log.jsonl and the inputs.
.secondpass/*
!.secondpass/inputs/
study.duckdb
"""
_HEADERS = {"items": "item\n", "key": "item,category,score,use,set\n"}
_FOR_GIT = {
    ".gitignore": _IGNORED,
    ".gitattributes": "# Inputs are known by their digests, so line ends must stay.\n* -text\n",
}


def init(directory: StudyPath, *, design: DesignName = "retest") -> Status:
    """Write a commented protocol and empty tables. Files that are there already are kept."""
    root = Path(directory).expanduser()
    if design not in DESIGNS:
        raise InputError(f'"{design}" is not a design. Use {", ".join(DESIGNS)}.')
    if (root / "study.yaml").exists():
        raise InputError(f"{root} is a study already. Edit its study.yaml, or name a new folder.")
    starters = files("secondpass.protocol") / "starters"
    protocol = Template((starters / "common.yaml").read_text(encoding="utf-8")).substitute(
        name=json.dumps(root.resolve().name, ensure_ascii=False),
        seed=secrets.randbelow(10**9),
        design=design,
        section=(starters / f"{design}.yaml").read_text(encoding="utf-8"),
    )
    write(root / "study.yaml", protocol)
    (root / "inbox").mkdir(exist_ok=True)
    folder = Folder(root)
    tables = {stem: _HEADERS[stem] for stem in ("items", *DESIGNS[design].logged_tables)}
    for stem, header in tables.items():
        if not folder.roster(stem):
            write(root / f"{stem}.csv", header)
    for name, content in _FOR_GIT.items():
        if not (root / name).exists():
            write(root / name, content)
    status = unfrozen_status(folder.protocol(), str(root))
    todo = f"Write your rubric in {root / 'study.yaml'} and list the items in items.csv."
    return replace(status, next=f"{todo} {status.next}")
