"""`verify`: make a reports folder again from its own dataset, and compare."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import TypeAdapter

from secondpass.activity import report_progress
from secondpass.errors import InputError
from secondpass.files import sha256
from secondpass.pipeline.compute import assemble_results, compute_results
from secondpass.pipeline.dataset import dataset_digest, from_dataset, row_checks
from secondpass.pipeline.differences import compare, count_numbers
from secondpass.pipeline.reports_folder import bundle, software
from secondpass.pipeline.results import Intake, Verification
from secondpass.protocol.manifest import Manifest, build_manifest
from secondpass.protocol.model import differences
from secondpass.rewrites.draws import check_round_draws
from secondpass.study.changes import describe_changes, keyed_by_item
from secondpass.study.data import StudyData
from secondpass.study.folder import Folder, StudyPath, read_file
from secondpass.study.log import parse_log
from secondpass.study.record import Record
from secondpass.study.rosters import Rosters
from secondpass.window import verify_draws as audit

_MOST = 60
_DRAWN = ("items", "reserve", "orders")


@dataclass(frozen=True)
class _Reports(Folder):
    """A reports folder, standing in for the study's archive."""

    def archived(self, name: str, digest: str) -> bytes:
        if sha256(data := read_file(self / "inputs" / digest)) != digest:
            raise InputError(f"inputs/{digest}, the copy of {name}, was altered.")
        return data


def verify(reports: StudyPath) -> Verification:
    """Recompute every published number and redo every draw, from a reports folder alone."""
    root = Path(reports).expanduser()
    root = root / "reports" if (root / "study.yaml").exists() else root
    published = _published(root)
    found: list[str] = []
    ratings, files = 0, 0
    same_software = published.get("software") == software()
    try:
        evidence = _evidence(_Reports(root), found)
        found += _lost_rows(published["dataset"], evidence.ratings, explained=bool(found))
        found += audit.check_queue_draws(evidence)
        report_progress("Recomputing every figure")
        intake = TypeAdapter(Intake).validate_python(published["intake"])
        expected = bundle(assemble_results(evidence, compute_results(evidence), intake), evidence)
        ratings, files = len(evidence.ratings), len(expected)
        found += compare(root, expected, drawings=same_software)
    except InputError as error:
        found.append(str(error))
    except FileNotFoundError as error:
        found.append(f"{Path(error.filename).name} is missing.")
    except (ValueError, KeyError, TypeError, IndexError) as error:
        # Whatever was altered may have left the files making no sense together.
        found.append(f"The figures cannot be recomputed from these files: {error}")
    return Verification(
        study=str(published.get("name")),
        verified=not found,
        digest=str(published.get("digest")),
        ratings=ratings,
        figures=count_numbers(published),
        files=files,
        differences=(*found[:_MOST], *[f"And {len(found) - _MOST:,} more."] * (len(found) > _MOST)),
        notes=() if same_software else (_other_software(published.get("software")),),
    )


def _other_software(theirs: object) -> str:
    return (
        f"The report was made with {theirs}, and this is {software()}. Drawings were compared by "
        "their text. Other versions may word a page differently: if only wording or intervals "
        "differ, verify with the versions that made it."
    )


def _published(root: Path) -> dict[str, Any]:
    if not (root / "results.json").is_file():
        raise InputError(f"{root} has no results.json. Give the reports folder of a study.")
    try:
        published = dict(json.loads(read_file(root / "results.json")))
    except (ValueError, TypeError, RecursionError):
        raise InputError(f"{root / 'results.json'} is damaged: it is not JSON.") from None
    if not published.get("dataset") and not (root / "dataset.csv").exists():
        raise InputError(
            f"{root} is an interim report, which has no dataset to recompute from. It can be "
            "verified once collection is complete or closed."
        )
    return published


def _evidence(folder: _Reports, found: list[str]) -> StudyData:
    """What the folder holds. Faults that leave it readable are added to `found`."""
    manifest = Manifest.parse(read_file(folder / "manifest.json"))
    if not manifest.intact:
        found.append("manifest.json was altered: it no longer matches its digest.")
    record = Record(manifest, parse_log(read_file(folder / "log.jsonl"), manifest.digest))
    report_progress("Redoing the draws")
    found += [*_draw_faults(manifest), *check_round_draws(record)]
    report_progress("Reading the dataset")
    ratings, altered = from_dataset((folder / "dataset.csv").read_bytes(), record.protocol.rubric)
    found += altered
    rosters = Rosters(folder)
    return StudyData(
        record, ratings, rosters.items(record), rosters.key(record), rosters.queue(record)
    )


def _draw_faults(manifest: Manifest) -> Iterator[str]:
    again = build_manifest(manifest.protocol, manifest.pool, frozen_at=manifest.frozen_at)
    if again.digest == manifest.digest and manifest.intact:
        return
    drawn, listed = (
        {key: value for key, value in keyed_by_item(each.document).items() if key in _DRAWN}
        for each in (again, manifest)
    )
    for line in describe_changes(differences(drawn, listed)).splitlines():
        yield f"manifest.json does not follow from its seed, at {line.strip()}"


def _lost_rows(sealed: dict[str, Any], ratings: pd.DataFrame, *, explained: bool) -> Iterator[str]:
    if sealed["rows"] != len(ratings):
        yield f"dataset.csv has {len(ratings):,} ratings, and {sealed['rows']:,} were published."
    elif not explained and sealed["digest"] != dataset_digest(row_checks(ratings)):
        yield "dataset.csv does not match its digest: rows were replaced, or sorted differently."
