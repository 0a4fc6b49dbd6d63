"""`verify`: recompute a reports folder from its own dataset, and compare."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from secondpass.activity import report_progress
from secondpass.errors import InputError
from secondpass.files import sha256
from secondpass.pipeline.compare_files import compare_file, count_numbers
from secondpass.pipeline.compute import assemble_results, compute_results
from secondpass.pipeline.dataset import Dataset, read_dataset
from secondpass.pipeline.reports_folder import derived_files, software_versions
from secondpass.pipeline.results import IntakeSummary, Verification
from secondpass.protocol.manifest import Manifest, build_manifest
from secondpass.rewrites.draws import check_round_draws
from secondpass.study.changes import describe_changes, differences, keyed_by_item
from secondpass.study.data import StudyData
from secondpass.study.folder import Folder, StudyPath, read_file
from secondpass.study.log import parse_log
from secondpass.study.record import Record
from secondpass.study.rosters import Rosters
from secondpass.window.verify_draws import check_queue_draws

_MAX_FAULTS = 60


@dataclass(frozen=True)
class _ReportsFolder(Folder):
    """A reports folder, whose inputs/ stands in for the study's archive."""

    def archived(self, name: str, digest: str, suffix: str = "") -> bytes:
        if sha256(content := read_file(self / "inputs" / digest)) != digest:
            raise InputError(f"inputs/{digest}, the copy of {name}, was altered.")
        return content


def verify(reports: StudyPath) -> Verification:
    """Recompute every published number and redo every draw, from a reports folder alone."""
    root = Path(reports).expanduser()
    root = root / "reports" if (root / "study.yaml").exists() else root
    published = _read_results(root)
    same_software = published.get("software") == software_versions()
    faults: list[str] = []
    ratings, files = 0, 0
    try:
        data, dataset = _load(_ReportsFolder(root), faults)
        faults += _check_dataset(dataset, published["dataset"], already_failed=bool(faults))
        faults += check_queue_draws(data)
        report_progress("Recomputing every figure")
        intake = TypeAdapter(IntakeSummary).validate_python(published["intake"])
        results = assemble_results(data, compute_results(data), intake)
        recomputed = derived_files(results, data, dataset)
        ratings, files = len(data.ratings), len(recomputed)
        faults += _compare_folder(root, recomputed, drawings=same_software)
    except InputError as error:
        faults.append(str(error))
    except FileNotFoundError as error:
        faults.append(f"{Path(error.filename).name} is missing.")
    except (ValueError, KeyError, TypeError, IndexError) as error:
        # An altered file may be readable by itself and still contradict the others.
        faults.append(f"The figures cannot be recomputed from these files: {error}")
    if len(faults) > _MAX_FAULTS:
        faults[_MAX_FAULTS:] = [f"And {len(faults) - _MAX_FAULTS:,} more."]
    return Verification(
        study=str(published.get("name")),
        verified=not faults,
        digest=str(published.get("digest")),
        ratings=ratings,
        figures=count_numbers(published),
        files=files,
        differences=tuple(faults),
        notes=() if same_software else (_software_note(published.get("software")),),
    )


def _read_results(root: Path) -> dict[str, Any]:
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


def _load(folder: _ReportsFolder, faults: list[str]) -> tuple[StudyData, Dataset]:
    """Read the folder. Faults are added to `faults` as they are met, in case a later one raises."""
    manifest = Manifest.parse(read_file(folder / "manifest.json"))
    if not manifest.intact:
        faults.append("manifest.json was altered: it no longer matches its digest.")
    record = Record(manifest, parse_log(read_file(folder / "log.jsonl"), manifest.digest))
    report_progress("Redoing the draws")
    faults += [*_check_manifest_draws(manifest), *check_round_draws(record)]
    report_progress("Reading the dataset")
    dataset, altered = read_dataset((folder / "dataset.csv").read_bytes(), record.protocol.rubric)
    faults += altered
    rosters = Rosters(folder)
    items, key, queue = rosters.items(record), rosters.key(record), rosters.queue(record)
    return StudyData(record, dataset.ratings, items, key, queue), dataset


def _check_manifest_draws(manifest: Manifest) -> Iterator[str]:
    redrawn = build_manifest(manifest.protocol, manifest.pool, frozen_at=manifest.frozen_at)
    if redrawn.digest == manifest.digest and manifest.intact:
        return
    for line in describe_changes(differences(_draws(redrawn), _draws(manifest))).splitlines():
        yield f"manifest.json does not follow from its seed, at {line.strip()}"


def _draws(manifest: Manifest) -> dict[str, Any]:
    document = keyed_by_item(manifest.document)
    return {key: value for key, value in document.items() if key in ("items", "reserve", "orders")}


def _check_dataset(
    dataset: Dataset, summary: Mapping[str, Any], *, already_failed: bool
) -> Iterator[str]:
    """Find whole rows that were removed, replaced or moved, which their checksums cannot show."""
    rows = len(dataset.ratings)
    if summary["rows"] != rows:
        yield f"dataset.csv has {rows:,} ratings, and {summary['rows']:,} were published."
    elif not already_failed and summary["digest"] != dataset.digest:
        yield "dataset.csv does not match its digest: rows were replaced, or sorted differently."


def _compare_folder(
    root: Path, recomputed: Mapping[str, bytes], *, drawings: bool
) -> Iterator[str]:
    # results.json places a difference most exactly, so it goes first, and the page goes last.
    for name in sorted(recomputed, key=lambda name: (name != "results.json", name == "index.html")):
        path = root / name
        if path.is_file():
            yield from compare_file(name, path.read_bytes(), recomputed[name], drawings=drawings)
        else:
            yield f"{name} is missing."
    for path in sorted(root.glob("tables/*.csv")):
        if f"tables/{path.name}" not in recomputed:
            yield f"tables/{path.name} is not a table of this report."


def _software_note(published_versions: object) -> str:
    return (
        f"The report was made with {published_versions}, and this is {software_versions()}. "
        "Drawings were compared by their text. Other versions may word a page differently: if only "
        "wording or intervals differ, verify with the versions that made it."
    )
