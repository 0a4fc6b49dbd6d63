"""The other places that hold a study's history: its databases, and conflict copies of its log.

No command runs while one of them knows an entry that log.jsonl does not. Going on would fork the
record, or overwrite the only trace of that entry.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from secondpass.activity import logger
from secondpass.errors import InputError, counted
from secondpass.store import database, ledger
from secondpass.study.folder import Folder
from secondpass.study.log import JOIN_ADVICE, Entry, append_entries, parse_entry, whole_length
from secondpass.study.record import Record


@dataclass(frozen=True)
class DatabaseState:
    path: Path
    format: int
    digests: list[str]
    last_run: tuple[int, datetime | None]


def state_of_database(path: Path) -> DatabaseState | None:
    """What a database reflects, or None if it is missing, empty, damaged or locked."""
    with suppress(database.DatabaseError):
        if path.exists():
            with database.glance(path) as db:
                if version := database.format_of(db, path):
                    return DatabaseState(
                        path, version, ledger.applied_digests(db), ledger.last_run(db)
                    )
    return None


def checked_record(folder: Folder, databases: Iterable[DatabaseState | None]) -> Record:
    """The record, provided that it has every entry that the databases and the log's copies have."""
    record = folder.record()
    for state in filter(None, databases):
        if not record.accounted_for.issuperset(state.digests):
            record = _with_torn_line_mended(folder, record, state.path)
        if unknown := set(state.digests) - record.accounted_for:
            raise InputError(
                f"{folder / 'log.jsonl'} has lost or changed entries that the database holds: "
                f"{state.path} has {counted(len(unknown), 'entry', 'entries')} that it lacks. "
                f"Restore it from version control. Or: {JOIN_ADVICE}"
            )
    for path in conflict_copies(folder):
        entries = entries_in(path)
        if belongs_to(entries, record.manifest.digest) and (
            unknown := {entry.digest for entry in entries} - record.accounted_for
        ):
            raise InputError(
                f"{path} is a copy of the log with {counted(len(unknown), 'entry', 'entries')} "
                f"that log.jsonl lacks, as a sync tool leaves after a conflict. {JOIN_ADVICE}"
            )
    return record


def _with_torn_line_mended(folder: Folder, record: Record, path: Path) -> Record:
    """A log that was cut in the middle of a line gets its end back from a database that has it."""
    log = folder / "log.jsonl"
    content = log.read_bytes() if log.exists() else b""
    torn, lost = content[whole_length(content) :].strip(), entries_in(path)[len(record.entries) :]
    if not (torn and lost and lost[0].line.encode().startswith(torn)):
        return record
    if lost[0].previous != record.head:
        return record
    append_entries(log, lost)
    logger.warning(f"{log} ended in the middle of a line. Its end was restored from {path.name}.")
    return folder.record()


def conflict_copies(folder: Folder) -> list[Path]:
    """Sync tools and editors name a second copy in many ways, and all keep both parts."""
    return sorted(
        path
        for path in folder.root.glob("*log*.jsonl*")
        if path.name != "log.jsonl" and path.is_file()
    )


def belongs_to(entries: Iterable[Entry], manifest_digest: str) -> bool:
    return any(entry.previous == manifest_digest for entry in entries)


def entries_in(path: Path) -> list[Entry]:
    """Every sound entry of a log or a database, whatever else lies between them."""
    if path.suffix == ".duckdb":
        with database.read_only(path) as db:
            return list(_sound(ledger.applied_lines(db)))
    return list(_sound(path.read_bytes().splitlines()))


def _sound(lines: Iterable[bytes | str]) -> Iterator[Entry]:
    for line in lines:
        with suppress(InputError):
            yield parse_entry(line, "")
