"""Putting a new report in place of the last one, and leaving the user's own files alone."""

import json
import re
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from secondpass.errors import InputError, some_of
from secondpass.files import InUseError, move_folder, remove, write

# Release 0.1.0 did not list its files, so they are known by their names.
_FILES_OF_0_1 = re.compile(
    r"index\.html|(results|manifest)\.json|log\.jsonl|(dataset|items|key)\.csv|inputs/[0-9a-f]{64}"
    r"|tables/(agreement|amendments|attempts|cells|checks|codes|coefficients|confusion|daily"
    r"|decisions|disagreements|files|gaps|groups|icc|machines|mix|original_verdicts|pointers|pooled"
    r"|machine_(days|direction|gates|groups|levels|metrics|reasons|runs)|quarantined|rater_pairs"
    r"|raters|rejects|review|rewrite_(gains|looks|verdicts|wording)|rubric|set_aside|stability"
    r"|statuses|stops|targets|trends)\.csv"
)


def files_in(reports: Path) -> list[str]:
    paths = (path for path in reports.rglob("*") if path.is_file())
    return sorted(path.relative_to(reports).as_posix() for path in paths)


def publication_of(reports: Path, results: Mapping[str, Any]) -> dict[str, Any]:
    """What a folder's results.json says of the folder: its `files`, and if it is `anonymous`."""
    if "publication" in results:
        return dict(results["publication"])
    return {"anonymous": False, "files": list(filter(_FILES_OF_0_1.fullmatch, files_in(reports)))}


def last_publication(reports: Path) -> dict[str, Any]:
    """As `publication_of`. It is empty where there is no results.json of ours."""
    try:
        results = json.loads((reports / "results.json").read_bytes())
        return publication_of(reports, results) if "record_digest" in results else {}
    except (OSError, ValueError, TypeError, RecursionError):
        return {}


def finish_swap(reports: Path) -> None:
    """Clear up after a run that died in `replace_reports`."""
    target, draft, retired = _places(reports)
    if retired.exists() and not target.exists():  # it died between the two renames
        move_folder(retired, target)
    for leftover in (draft, retired):
        remove(leftover)


def replace_reports(reports: Path, files: Mapping[str, bytes], ours: Collection[str]) -> None:
    """Build a draft folder and swap it in, so that readers never see a mixture of two reports.

    `ours` are the files of the last report. All others are the user's, and are carried over.
    """
    target, draft, retired = _places(reports)
    if in_the_way := [name for name in files if _is_taken(target, name, ours)]:
        raise InputError(
            f"{reports} has {some_of(in_the_way)}, which `report` did not write and would replace. "
            "Move or rename that, and run it again."
        )

    def is_ours(path: Path) -> bool:
        """A file of the last report, or a folder with nothing else in it."""
        if path.is_dir() and not path.is_symlink():
            return any(path.iterdir()) and all(map(is_ours, path.iterdir()))
        return path.relative_to(target).as_posix() in ours

    def left_behind(directory: str, names: list[str]) -> list[str]:
        return [name for name in names if is_ours(Path(directory, name))]

    try:
        if target.exists():
            shutil.copytree(target, draft, symlinks=True, ignore=left_behind)
        for name, content in files.items():
            write(draft / name, content)
        if target.exists():
            move_folder(target, retired)
        move_folder(draft, target)
    finally:
        remove(draft)
    with suppress(InUseError, OSError):  # the report is in place, and the next one tries again
        remove(retired)


def _is_taken(target: Path, name: str, ours: Collection[str]) -> bool:
    path = target / name
    if path.parent.is_symlink() or path.parent.is_file() or path.is_dir():
        return True
    return path.exists() and name not in ours


def _places(reports: Path) -> tuple[Path, Path, Path]:
    target = reports.resolve()
    return target, target.with_name(f".{target.name}.part"), target.with_name(f".{target.name}.old")
