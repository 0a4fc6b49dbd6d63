"""`join`: make one record of copies of a study that have each gone on by themselves."""

from pathlib import Path

from secondpass.errors import InputError
from secondpass.files import write
from secondpass.pipeline.results import Joined
from secondpass.study.folder import Folder, StudyPath
from secondpass.study.histories import belongs_to, conflict_copies, entries_in, state_of_database
from secondpass.study.joined_settings import refuse_stale_files
from secondpass.study.joining import join_histories
from secondpass.study.log import log_text
from secondpass.study.readings import Readings, load_table
from secondpass.study.record import Record
from secondpass.study.session import locked, open_study


def join(study: StudyPath, *others: StudyPath) -> Joined:
    """Bring in the entries that other copies of the study have.

    These are both sides of a merge conflict in log.jsonl, a sync tool's conflict copies of it, the
    study's own databases, and any `others`: study folders or log files.
    """
    folder = Folder.at(study)
    with locked(folder):
        if not folder.frozen:
            raise InputError(f"{folder.root} is not frozen yet, so it has no record to join.")
        manifest, log = folder.manifest(), folder / "log.jsonl"
        databases = filter(state_of_database, (folder.working_database, folder.database))
        own = entries_in(log) if log.exists() else []
        entries = [
            entry for path in (*databases, *conflict_copies(folder)) for entry in entries_in(path)
        ]
        for other in (Path(other).expanduser() for other in others):
            their_log = other / "log.jsonl" if other.is_dir() else other
            theirs = entries_in(their_log) if their_log.is_file() else []
            if not belongs_to(theirs, manifest.digest):
                raise InputError(f"{other} has no log of this study. Give a copy of {folder.root}.")
            entries += theirs
            _copy_archive(Folder(other if other.is_dir() else other.parent), folder)
        record = join_histories(manifest, [*own, *entries], folder.archive)
        if unplaced := [entry for entry in own if entry.digest not in record.accounted_for]:
            raise InputError(
                f"{log} has an entry, number {unplaced[0].number}, that follows from no sound "
                "line. Restore the lines before it, or name a whole copy of the study."
            )
        before = Record(manifest, tuple(own))
        incoming = [entry for entry in entries if entry.digest not in before.accounted_for]
        incoming.sort(key=lambda entry: (entry.at, entry.number))
        refuse_stale_files(folder, record, before, Record(manifest, tuple(incoming)))
        _check_archive(folder, record, {entry.digest for entry in own})
        write(log, log_text(record.entries))
    with open_study(study, "join", allow_edits=True):
        joins = [entry for entry in record.all("join") if entry not in own]
        return Joined(
            study=record.protocol.name,
            entries=len(record.entries),
            histories=1 + len(joins),
            left_out=tuple(line for entry in joins for line in entry.data["left_out"]),
        )


def _check_archive(folder: Folder, record: Record, known: set[str]) -> None:
    """Stop before the log names anything that the archive lacks."""
    entries = [entry for entry in record.entries if entry.digest not in known]
    for entry in entries:
        if digest := entry.data.get("sha256"):
            folder.archived(entry.data["name"], digest)
    for kind, digest in {(e.kind, e.data["kept"]) for e in entries if e.data.get("kept")}:
        (load_table if kind in ("items", "key") else Readings.load)(folder, digest)


def _copy_archive(source: Folder, target: Folder) -> None:
    for path in (source.private / "inputs").glob("[!.]*"):
        if not target.archive_path(path.name).exists():
            target.archive(path.read_bytes(), path.suffix)
