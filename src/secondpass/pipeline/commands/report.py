"""`report`: write the reports folder."""

import shutil
from dataclasses import replace
from pathlib import Path

from secondpass.activity import report_progress
from secondpass.files import holds, write
from secondpass.pipeline.commands.analyze import analysis, stamp
from secondpass.pipeline.reports_folder import OWN_NAMES, bundle, sources
from secondpass.pipeline.results import Reported, StudyResults
from secondpass.rewrites.round_scores import publishable_ratings
from secondpass.study.folder import Folder, StudyPath
from secondpass.study.record import Record
from secondpass.study.session import Session, open_study


def report(study: StudyPath, results: StudyResults | None = None) -> Reported:
    """Write reports/: the page, every table and, once collection has ended, the dataset.

    `results` from `analyze` are used if they are still current. A current report is left alone.
    """
    with open_study(study, "report") as session:
        if results is None or results.record_digest != session.record.head:
            results = analysis(session)
        folder = session.folder
        changed = not is_current(folder, session.record)
        if changed:
            report_progress("Writing the report")
            _replace(folder, _files(session, results))
            write(folder.private / "reported", _state(folder, session.record))
            session.changed = True
        return Reported(folder / "reports" / "index.html", changed, results)


def is_reported(study: StudyPath) -> bool:
    """Whether the report already shows all that is on the record."""
    folder = Folder.at(study)
    return is_current(folder, folder.record())


def is_current(folder: Folder, record: Record) -> bool:
    return holds(folder.private / "reported", _state(folder, record))


def _state(folder: Folder, record: Record) -> str:
    """It changes with the record, and when a file of the report is lost or changes in size."""
    reports = folder / "reports"
    paths = sorted(
        path for name in OWN_NAMES for at in (name, f"{name}/*") for path in reports.glob(at)
    )
    sizes = (f"{path.name} {path.stat().st_size}" for path in paths if path.is_file())
    return "\n".join([stamp(record), *sizes])


def _files(session: Session, results: StudyResults) -> dict[str, bytes]:
    record = session.record
    if not record.first_read:
        return bundle(results, None)
    evidence = session.data()
    evidence = replace(evidence, ratings=publishable_ratings(evidence))
    files = bundle(results, evidence) | sources(evidence)
    corrections = [
        entry
        for entry in record.amendments("correct")
        if entry.data["version"] == 1 or not record.hidden(entry.data["version"])
    ]
    for entry in (*record.all("items"), *record.all("key"), *record.all("queue"), *corrections):
        name, digest = entry.data["name"], entry.data["sha256"]
        files[f"inputs/{digest}"] = session.folder.archived(name, digest)
    return files


def _replace(folder: Folder, files: dict[str, bytes]) -> None:
    """Readers get the old folder or the new one, never a mixture. Others' files in it are kept."""
    target = (folder / "reports").resolve()
    draft, retired = (target.with_name(f".{target.name}.{state}") for state in ("part", "old"))
    if retired.exists() and not target.exists():
        retired.rename(target)
    for leftover in (draft, retired):
        shutil.rmtree(leftover, ignore_errors=True)
    try:
        if target.exists():
            shutil.copytree(target, draft, symlinks=True, ignore=lambda at, _: _ours(at, target))
        for name, content in files.items():
            write(draft / name, content)
        if target.exists():
            target.rename(retired)
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    shutil.rmtree(retired, ignore_errors=True)


def _ours(directory: str, reports: Path) -> tuple[str, ...]:
    return OWN_NAMES if Path(directory) == reports else ()
