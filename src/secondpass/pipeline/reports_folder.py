"""The files of a reports folder. `report` writes them, and `verify` makes them again."""

import json
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from secondpass import __version__
from secondpass.files import sha256
from secondpass.pipeline.dataset import dataset_digest, row_checks, to_dataset
from secondpass.pipeline.results import StudyResults
from secondpass.report.csvs import to_csv
from secondpass.study.data import StudyData
from secondpass.study.log import log_text

_SOURCES = (".py", ".html", ".css")
_RESULT_PACKAGES = (
    "pipeline",
    "rewrites",
    "planning",
    "window",
    "agreement",
    "machines",
    "study",
    "report",
    "protocol",
    "stats",
)
OWN_NAMES = (
    *("index.html", "results.json", "tables", "inputs"),
    *("dataset.csv", "items.csv", "key.csv", "manifest.json", "log.jsonl"),
)


@cache
def build() -> str:
    """The version, with a digest of the code that makes results: a checkout changes within one."""
    package = Path(__file__).parents[1]
    parts = (part for part in package.iterdir() if part.name in _RESULT_PACKAGES)
    paths = [path for part in parts for path in part.rglob("*") if path.suffix in _SOURCES]
    code = b"".join(path.read_bytes() for path in sorted(paths, key=Path.as_posix))
    digest = sha256(code.replace(b"\r", b""))
    return f"{__version__}+{digest:.8}"


def software() -> dict[str, str]:
    """What the numbers and the drawings depend on."""
    return {"secondpass": build(), **{name: version(name) for name in ("numpy", "matplotlib")}}


def bundle(results: StudyResults, evidence: StudyData | None) -> dict[str, bytes]:
    """Each derived file by its path. Without `evidence` it is the page and its figures alone."""
    page = results.page()
    document: dict[str, Any] = {**results.to_dict(), "software": software(), "dataset": None}
    files = {"index.html": page.to_html().encode()}
    files |= {f"tables/{name}.csv": to_csv(each.to_frame()) for name, each in page.tables.items()}
    if evidence:
        digest = dataset_digest(row_checks(evidence.ratings))
        document["dataset"] = {"rows": len(evidence.ratings), "digest": digest}
        rosters = {"items.csv": evidence.items, "key.csv": evidence.key}
        files |= {name: to_csv(table) for name, table in rosters.items() if len(table)}
    text = json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False)
    return files | {"results.json": f"{text}\n".encode()}


def sources(evidence: StudyData) -> dict[str, bytes]:
    """The files from which `bundle` can be made again."""
    return {
        "dataset.csv": to_csv(to_dataset(evidence.ratings, evidence.protocol.rubric)),
        "manifest.json": evidence.record.manifest.to_text().encode(),
        "log.jsonl": log_text(evidence.record.entries).encode(),
    }
