"""`join`: make one record of copies of a study that have each gone on by themselves."""

from pathlib import Path

from secondpass.errors import InputError
from secondpass.files import write
from secondpass.pipeline.results import Joined
from secondpass.study.folder import Folder, StudyPath
from secondpass.study.histories import belongs_to, conflict_copies, entries_in, state_of_database
from secondpass.study.joining import join_histories
from secondpass.study.log import log_text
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
            theirs = entries_in(other / "log.jsonl" if other.is_dir() else other)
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
        write(log, log_text(record.entries))
    with open_study(study, "join", allow_edits=True):
        known = {entry.digest for entry in own}
        joins = [entry for entry in record.all("join") if entry.digest not in known]
        return Joined(
            study=record.protocol.name,
            entries=len(record.entries),
            histories=1 + len(joins),
            left_out=tuple(line for entry in joins for line in entry.data["left_out"]),
        )


def _copy_archive(source: Folder, target: Folder) -> None:
    for path in (source.private / "inputs").glob("[!.]*"):
        if not target.archive_path(path.name).exists():
            target.archive(path.read_bytes(), path.suffix)
