"""The files of a reports folder, each by its path. `report` writes them; `verify` remakes them."""

import json
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from secondpass import __version__
from secondpass.files import sha256
from secondpass.pipeline.dataset import Dataset
from secondpass.pipeline.results import StudyResults
from secondpass.report.csvs import to_csv
from secondpass.study.data import StudyData
from secondpass.study.log import log_text
from secondpass.study.record import Record

REPORT_ENTRIES = (
    "index.html",
    "results.json",
    "tables",
    "inputs",
    "dataset.csv",
    "items.csv",
    "key.csv",
    "manifest.json",
    "log.jsonl",
)
"""The files and folders that `report` replaces. Anything else in reports/ is the user's."""

_SOURCE_SUFFIXES = (".py", ".html", ".css")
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


def interim_files(results: StudyResults) -> dict[str, bytes]:
    """The page and its figures. No rating is published before the first read."""
    return _result_files(results, dataset_summary=None)


def derived_files(results: StudyResults, data: StudyData, dataset: Dataset) -> dict[str, bytes]:
    """The files of a final report that can be recomputed from its `source_files`."""
    files = _result_files(results, {"rows": len(dataset.ratings), "digest": dataset.digest})
    rosters = {"items.csv": data.items, "key.csv": data.key}
    return files | {name: to_csv(table) for name, table in rosters.items() if len(table)}


def source_files(record: Record, dataset: Dataset) -> dict[str, bytes]:
    return {
        "dataset.csv": dataset.to_csv(),
        "manifest.json": record.manifest.to_text().encode(),
        "log.jsonl": log_text(record.entries).encode(),
    }


def _result_files(
    results: StudyResults, dataset_summary: dict[str, Any] | None
) -> dict[str, bytes]:
    page = results.page()
    document = {**results.to_dict(), "software": software_versions(), "dataset": dataset_summary}
    text = json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False)
    return {
        "index.html": page.to_html().encode(),
        **{f"tables/{name}.csv": to_csv(table.to_frame()) for name, table in page.tables.items()},
        "results.json": f"{text}\n".encode(),
    }


def software_versions() -> dict[str, str]:
    """The versions that the numbers and the drawings depend on."""
    return {"secondpass": build_id(), **{name: version(name) for name in ("numpy", "matplotlib")}}


@cache
def build_id() -> str:
    """The version, with a digest of the code that makes results.

    A checkout's code changes while its version does not, and its reports must not pass as current.
    """
    root = Path(__file__).parents[1]
    paths = [
        path
        for package in _RESULT_PACKAGES
        for path in (root / package).rglob("*")
        if path.suffix in _SOURCE_SUFFIXES
    ]
    code = b"".join(path.read_bytes() for path in sorted(paths, key=Path.as_posix))
    digest = sha256(code.replace(b"\r", b""))
    return f"{__version__}+{digest:.8}"
