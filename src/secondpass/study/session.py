"""An open study: its lock, its record and one database transaction, held for one command.

Whatever changes a study is written to the log before the database commits it. If the command dies
in between, the next one applies the entry, so the two cannot drift apart.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from secondpass import __version__
from secondpass.activity import flow_run, logger, report_progress
from secondpass.errors import InputError, some_of
from secondpass.files import has_content, write
from secondpass.intake.batch import Batch
from secondpass.protocol.manifest import Order
from secondpass.result import to_jsonable
from secondpass.store import database, ledger
from secondpass.store.scores import counted_ratings, earlier_ratings
from secondpass.study import inbox, replay
from secondpass.study.data import StudyData
from secondpass.study.folder import Folder, StudyPath
from secondpass.study.log import Entry, Kind, log_text
from secondpass.study.mirror import mirror_study
from secondpass.study.record import Record
from secondpass.study.rosters import Rosters
from secondpass.study.unrecorded_edits import refuse_edits

# Entries of these kinds change nothing that `mirror_study` copies into the database.
_UNMIRRORED_KINDS = ("file", "input", "interim", "key", "queue")
# These commands warn when the inbox holds files that their answer does not count.
_STEPS_THAT_USE_SCORES = ("analyze", "report", "validate", "monitor", "queue", "finals")


@dataclass
class Session:
    """`changed` is set when study.duckdb must be published again.

    `first_applied` is the lowest entry number that this session applied to the database, and
    `mirrored` is whether the tables of `mirror_study` are up to date.
    """

    folder: Folder
    record: Record
    db: database.Connection
    rosters: Rosters
    changed: bool = field(default=False, init=False)
    first_applied: int | None = field(default=None, init=False)
    mirrored: bool = field(default=True, init=False)

    def log(self, kind: Kind, data: Mapping[str, Any], *, batch: Batch | None = None) -> Entry:
        """Add an entry to the record. `batch` saves reading a `file` entry's file again."""
        self.record = self.record.with_entry(kind, to_jsonable(data))
        # An entry that cannot be applied must never reach the log, where it would stop every step.
        self.catch_up(batch)
        write(self.folder / "log.jsonl", log_text(self.record.entries))
        return self.record.entries[-1]

    def attach(self, kind: Kind, name: str, content: bytes, **data: Any) -> Entry:
        """Archive a file and put it on the record."""
        return self.log(kind, {"name": name, "sha256": self.folder.archive(content), **data})

    def log_tables(self, *, reason: str | None = None) -> bool:
        """Put a window's new responses and key on the record, and say whether there were any.

        An edit of what has been scored against already is refused without a `reason`.
        """

        def scored_among(items: Collection[str]) -> set[str]:
            return set(earlier_ratings(self.db, items)["item"])

        changed = self.rosters.changed(self.record, scored_among, reason=reason)
        for kind, path, content, edits in changed:
            amending = {"reason": reason, "changes": edits} if edits else {}
            self.attach(kind, path.name, content, **amending)
        return bool(changed)

    def catch_up(self, batch: Batch | None = None) -> None:
        applied = replay.catch_up(self.db, self.folder, self.record, self.rosters, batch)
        if applied:
            self.changed = True
            self.first_applied = min(applied[0].number, self.first_applied or applied[0].number)
        self.mirrored &= all(entry.kind in _UNMIRRORED_KINDS for entry in applied)

    def items(self) -> pd.DataFrame:
        return self.rosters.items(self.record)

    def orders(self) -> tuple[Order, ...]:
        """Every list to score from: frozen, registered with a rewrite, or queued in a window."""
        return self.record.orders + self.rosters.queued_orders(self.record)

    def data(self) -> StudyData:
        """Load everything that results are computed from."""
        self.mirror()
        report_progress("Loading the ratings")
        key, queue = self.rosters.key(self.record), self.rosters.queue(self.record)
        return StudyData(self.record, counted_ratings(self.db), self.items(), key, queue)

    def mirror(self) -> None:
        if not self.mirrored:
            mirror_study(self.db, self.record, self.items())
            self.mirrored = self.changed = True


@contextmanager
def locked(folder: Folder, name: str = "step") -> Iterator[None]:
    """Wait for the study's file lock. The system frees the lock of a process that dies."""
    folder.private.mkdir(exist_ok=True)
    lock = FileLock(folder.private / f"{name}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        report_progress(f"Waiting for another run on {folder.root} to finish")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def open_study(
    study: StudyPath, step: str, *, allow_edits: bool = False, rebuild: bool = False
) -> Iterator[Session]:
    """Lock a frozen study and bring its database up to date; on leaving, commit and publish it.

    `step` names the command. An edit that is not on the record stops it, unless `allow_edits`.
    """
    folder, started_at = Folder.at(study), datetime.now(UTC)
    working = folder.private / "working.duckdb"
    with locked(folder):
        record, written = folder.record(), folder.protocol()
        if not allow_edits:
            refuse_edits(folder, record, written)
        if rebuild:
            with suppress(database.UnusableError), database.transaction(working) as db:
                _entries_applied(db, folder, record)
            database.discard(working)
        with database.transaction(working) as db:
            session = Session(folder, record, db, Rosters(folder, cache=folder.private / "cache"))
            already_applied = _entries_applied(db, folder, record)
            session.mirrored = ledger.last_run(db) > 0
            session.catch_up()
            if written.input != record.protocol.input:
                session.log("input", written.input.model_dump(mode="json", exclude_defaults=True))
            if step in _STEPS_THAT_USE_SCORES and (unread := inbox.unread(folder, record)):
                logger.warning(
                    f"Not counted, because not read yet: {some_of(unread, 3)}. "
                    f"Run `secondpass ingest {folder.root}` first."
                )
            yield session
            session.mirror()
            if session.changed:
                run = {"step": step, "flow_run": flow_run.get(), "software": __version__}
                entries = {
                    "first_entry": already_applied + 1,
                    "last_entry": len(session.record.entries),
                }
                ledger.add_run(db, started_at=started_at, details=run | entries)
            stamp = f"{session.record.head} {ledger.last_run(db)} {len(database.migrations())}"
        copy, published = folder / "study.duckdb", folder.private / "published"
        if session.changed or not (copy.exists() and has_content(published, stamp)):
            database.publish(working, copy)
            write(published, stamp)


def _entries_applied(db: database.Connection, folder: Folder, record: Record) -> int:
    """How many entries the database has applied. They must be the first entries of the log."""
    applied = ledger.applied_entries(db)
    if applied != [entry.digest for entry in record.entries[: len(applied)]]:
        raise InputError(
            f"{folder / 'log.jsonl'} has lost or changed entries that the database holds. "
            "Restore it from version control, or from `SELECT line FROM log` in study.duckdb."
        )
    return len(applied)
