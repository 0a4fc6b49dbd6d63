"""`report`: write the reports folder."""

import shutil
from contextlib import suppress
from pathlib import Path

from secondpass.activity import report_progress
from secondpass.files import InUseError, has_content, move_folder, remove, write
from secondpass.pipeline.commands.analyze import results_stamp, run_analysis
from secondpass.pipeline.dataset import Dataset
from secondpass.pipeline.reports_folder import (
    REPORT_ENTRIES,
    derived_files,
    interim_files,
    source_files,
)
from secondpass.pipeline.results import Reported, StudyResults
from secondpass.rewrites.round_scores import publishable_ratings
from secondpass.study.data import StudyData
from secondpass.study.folder import Folder, StudyPath
from secondpass.study.record import Record
from secondpass.study.session import open_study


def report(study: StudyPath, results: StudyResults | None = None) -> Reported:
    """Write reports/: the page, every table and, once collection has ended, the dataset.

    `results` from `analyze` are used if they are still current. A current report is left alone.
    """
    with open_study(study, "report") as session:
        folder, data = session.folder, None
        if results is None or results.record_digest != session.record.head:
            data = session.data()
            results = run_analysis(session, data)
        changed = not is_current(folder, session.record)
        if changed:
            report_progress("Writing the report")
            if session.record.first_read:
                data = data.with_record(session.record) if data else session.data()
                files = _final_files(folder, results, data)
            else:
                files = interim_files(results)
            _replace_reports(folder, files)
            write(folder.private / "reported", _report_stamp(folder, session.record))
            session.changed = True
        return Reported(folder / "reports" / "index.html", changed, results)


def is_reported(study: StudyPath) -> bool:
    """Whether the report already shows all that is on the record."""
    folder = Folder.at(study)
    return is_current(folder, folder.record())


def is_current(folder: Folder, record: Record) -> bool:
    return has_content(folder.private / "reported", _report_stamp(folder, record))


def _report_stamp(folder: Folder, record: Record) -> str:
    """This changes with the results, and when a file of the report is lost or changes in size."""
    reports = folder / "reports"
    patterns = [*REPORT_ENTRIES, *(f"{name}/*" for name in REPORT_ENTRIES)]
    paths = sorted(path for pattern in patterns for path in reports.glob(pattern))
    sizes = (f"{path.name} {path.stat().st_size}" for path in paths if path.is_file())
    return "\n".join([results_stamp(record), *sizes])


def _final_files(folder: Folder, results: StudyResults, data: StudyData) -> dict[str, bytes]:
    """The report with everything that `verify` needs, less the scores that are still hidden."""
    record = data.record
    dataset = Dataset(publishable_ratings(data), data.protocol.rubric)
    files = derived_files(results, data, dataset) | source_files(record, dataset)
    corrections = [
        entry
        for entry in record.amendments("correct")
        if entry.data["version"] == 1 or not record.hidden(entry.data["version"])
    ]
    for entry in (*record.all("items")[-1:], *record.all("key")):
        digest = record.kept[entry.number].digest
        files[f"inputs/{digest}"] = folder.archived(entry.data["name"], digest, ".parquet")
    for entry in (*record.all("queue"), *corrections):
        name, digest = entry.data["name"], entry.data["sha256"]
        files[f"inputs/{digest}"] = folder.archived(name, digest)
    return files


def _replace_reports(folder: Folder, files: dict[str, bytes]) -> None:
    """Build a draft folder and swap it in, so that readers never see a mixture of two reports.

    Files that the user put in reports/ are carried over.
    """
    target = (folder / "reports").resolve()
    draft, retired = (target.with_name(f".{target.name}.{state}") for state in ("part", "old"))
    if retired.exists() and not target.exists():  # a run died between the two renames below
        move_folder(retired, target)
    for leftover in (draft, retired):
        remove(leftover)

    def replaced_entries(directory: str, _names: list[str]) -> tuple[str, ...]:
        return REPORT_ENTRIES if Path(directory) == target else ()

    try:
        if target.exists():
            shutil.copytree(target, draft, symlinks=True, ignore=replaced_entries)
        for name, content in files.items():
            write(draft / name, content)
        if target.exists():
            move_folder(target, retired)
        move_folder(draft, target)
    finally:
        remove(draft)
    with suppress(InUseError, OSError):  # the report is in place, and the next one tries again
        remove(retired)
