"""`ingest`: read what is new, store the good rows, and account for the rest."""

from pathlib import Path

from secondpass.analysis.receipts import Ingested
from secondpass.errors import InputError
from secondpass.files import holds
from secondpass.protocol.log import Entry
from secondpass.protocol.record import Record
from secondpass.steps import inbox, replay
from secondpass.steps.folder import StudyPath, read_file
from secondpass.steps.session import Session, open_study
from secondpass.store import ledger

_CHANGES_READING = ("input", "items", "key", "amend", "rewrite")


def ingest(study: StudyPath, *files: StudyPath) -> Ingested:
    """Read the inbox, or the files given. A file that is unchanged since it was read is skipped."""
    with open_study(study, "ingest") as session:
        start = len(session.record.entries)
        note_rosters(session)
        waiting = [
            name
            for name, path in inbox.find(session.folder, files).items()
            if not _take(session, name, path, asked=bool(files))
        ]
        _retry_rejects(session)
        receipts = ledger.receipts(session.db, after=start)
        return Ingested(
            session.record.protocol.name,
            receipts,
            sum(receipt.accepted for receipt in receipts),
            sum(receipt.duplicate for receipt in receipts),
            sum(receipt.rejected for receipt in receipts),
            tuple(waiting),
            *ledger.open_rejects(session.db),
        )


def note_rosters(session: Session) -> None:
    """Put a window's new responses and key on the record."""
    for kind, path, content in session.rosters.changed(session.record):
        session.attach(kind, path.name, content)


def _take(session: Session, name: str, path: Path, *, asked: bool) -> bool:
    """Store a file unless it is known. False means that it is still being written."""
    last = _last_reading(session.record, name)
    if asked and last and last.number in session.record.withdrawn:
        last = None
    try:
        data = read_file(path)
        if last and holds(session.folder.private / "inputs" / str(last.data["sha256"]), data):
            return True
        if not inbox.is_whole(path) or path.stat().st_size != len(data):
            return False
    except FileNotFoundError:
        return False
    except InputError as error:
        problem = str(error).replace(str(path), name)
        if not last or last.data.get("problem") != problem:
            session.log("file", {"name": name, "sha256": None, "problem": problem})
        return True
    digest = session.folder.archive(data)
    if not last or last.data["sha256"] != digest:
        _store(session, name, digest, data)
    return True


def _last_reading(record: Record, name: str) -> Entry | None:
    return next((each for each in reversed(record.all("file")) if each.data["name"] == name), None)


def _store(session: Session, name: str, digest: str, data: bytes) -> None:
    batch = replay.read(session.db, session.record, session.rosters, name, data)
    # The exclusion goes first: a crash between the two entries must not lose it.
    if asked := [
        c for c in batch.exclude if c not in session.record.protocol.exclude_from_headline
    ]:
        reason = f"{name} lists them under excludeFromHeadline"
        session.log("amend", {"action": "exclude", "categories": asked, "reason": reason})
    session.log("file", {"name": name, "sha256": digest}, batch=batch)


def _retry_rejects(session: Session) -> None:
    """A new setting, item or amendment may let in rows that were rejected before it."""
    entries = session.record.entries
    changed = max((each.number for each in entries if each.kind in _CHANGES_READING), default=0)
    for number in ledger.entries_with_rejects(session.db):
        name, digest = entries[number - 1].data["name"], entries[number - 1].data["sha256"]
        if number < changed and digest:
            _store(session, name, digest, session.folder.archived(name, digest))
