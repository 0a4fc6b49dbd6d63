"""`ingest`: read what is new, store the good rows, and account for the rest."""

from pathlib import Path

import pandas as pd

from secondpass.activity import logger
from secondpass.errors import InputError
from secondpass.intake.batch import Batch
from secondpass.pipeline.results import Ingested
from secondpass.store import ledger
from secondpass.store.scores import ratings_from
from secondpass.study import inbox, replay
from secondpass.study.folder import StudyPath
from secondpass.study.session import Session, open_study

# After an entry of one of these kinds, a rejected row may be accepted.
_KINDS_THAT_CHANGE_INTAKE = ("input", "items", "key", "amend", "rewrite")


def ingest(study: StudyPath, *files: StudyPath) -> Ingested:
    """Read the inbox, or the files given. A file that is unchanged since it was read is skipped."""
    with open_study(study, "ingest") as session:
        session.log_tables()
        unread = inbox.unread(session.folder, session.record, files)
        waiting = [name for name, path in unread.items() if not _ingest_file(session, name, path)]
        _retry_rejects(session)
        session.mirror()
        first = session.first_applied
        receipts = ledger.receipts(session.db, after=first - 1) if first else ()
        return Ingested(
            session.record.protocol.name,
            receipts,
            sum(receipt.accepted for receipt in receipts),
            sum(receipt.duplicate for receipt in receipts),
            sum(receipt.rejected for receipt in receipts),
            tuple(waiting),
            *ledger.open_rejects(
                session.db, list(inbox.find_files(session.folder, files) if files else ())
            ),
        )


def _ingest_file(session: Session, name: str, path: Path) -> bool:
    """Store a file. False means that it is still being written."""
    last = session.record.latest_files.get(name)
    try:
        content = inbox.read_whole(path)
    except InputError as error:
        problem = str(error).replace(str(path), name)
        if not last or last.data.get("problem") != problem:
            session.log("file", {"name": name, "sha256": None, "problem": problem})
        return True
    if content is not None:
        digest = session.folder.archive(content)
        _log_file(session, name, digest, _read(session, name, content))
    return content is not None


def _read(session: Session, name: str, content: bytes) -> Batch:
    return replay.read_batch(session.db, session.record, session.rosters, name, content)


def _log_file(session: Session, name: str, digest: str, batch: Batch) -> None:
    # The exclusion goes first: a crash between the two entries must not lose it.
    excluded = session.record.protocol.exclude_from_headline
    if categories := [category for category in batch.exclude if category not in excluded]:
        reason = f"{name} lists them under excludeFromHeadline"
        session.log(
            "amend", {"action": "exclude", "name": name, "categories": categories, "reason": reason}
        )
    session.log("file", {"name": name, "sha256": digest}, batch=batch)


def _retry_rejects(session: Session) -> None:
    """A new setting, item or amendment may let in rows that were rejected before it."""
    entries = session.record.entries
    last_change = max(
        (entry.number for entry in entries if entry.kind in _KINDS_THAT_CHANGE_INTAKE), default=0
    )
    for number in ledger.entries_with_rejects(session.db):
        name, digest = entries[number - 1].data["name"], entries[number - 1].data["sha256"]
        stored = ratings_from(session.db, session.record.file_entry_numbers(name, digest))
        if stored.empty and name.startswith("inbox/") and not (session.folder / name).exists():
            session.log("file", {"name": name, "sha256": None, "problem": None})
        elif number < last_change and digest:
            batch = _read(session, name, session.folder.archived(name, digest))
            if _contains_all(batch, stored):
                _log_file(session, name, digest, batch)
            else:
                logger.warning(
                    f"{name} was not read again: today's settings would read its stored scores "
                    "differently. To replace them, withdraw it with `secondpass amend --withdraw`, "
                    "then name it to `secondpass ingest`."
                )


def _contains_all(batch: Batch, stored: pd.DataFrame) -> bool:
    """Whether a new reading of a file still has every rating that was stored from it."""
    from secondpass.intake.deduplicate import deduplicate

    again = deduplicate(Batch(stored, batch.rejects[:0], read=len(stored)), batch.ratings)
    return again.duplicates == len(stored)
