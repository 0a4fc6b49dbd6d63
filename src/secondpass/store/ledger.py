"""The database's account of the log, of each file and its rejects, and of each run."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import pandas as pd

from secondpass.ratings import REJECT_COLUMNS, Receipt, Reject
from secondpass.store.database import Connection, load, rows, statement

LISTED = 200


def applied_entries(db: Connection) -> list[str]:
    """The digests of the log entries that the database already reflects."""
    return [digest for (digest,) in rows(db, "SELECT digest FROM log")]


def mark_applied(
    db: Connection, entry: int, at: datetime, kind: str, digest: str, line: str
) -> None:
    values = [entry, _utc(at), kind, digest, line]
    db.execute("INSERT INTO stored.log VALUES (?, ?, ?, ?, ?)", values)


def forget_inputs(db: Connection) -> None:
    db.execute(statement("queries/forget_inputs"))


def add_file(
    db: Connection, entry: int, digest: str | None, receipt: Receipt, rejects: pd.DataFrame
) -> None:
    """Record a reading of a file, whose rejects take the place of that file's earlier ones."""
    db.execute(
        "UPDATE stored.rejects SET cleared_by = ? WHERE file = ? AND cleared_by IS NULL",
        [entry, receipt.file],
    )
    counts = [receipt.read, receipt.accepted, receipt.duplicate, receipt.rejected]
    db.execute(
        "INSERT INTO stored.files VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [entry, receipt.file, digest, *counts, list(receipt.notes)],
    )
    if len(rejects):
        text = rejects.reindex(columns=REJECT_COLUMNS).astype("string")
        load(db, statement("queries/add_rejects"), text, [entry])


def receipts(db: Connection, *, after: int = 0) -> tuple[Receipt, ...]:
    found = rows(
        db,
        'SELECT file, "read", accepted, duplicate, rejected, notes FROM files WHERE entry > ?',
        [after],
    )
    return tuple(Receipt(row[0], row[1], row[2], row[3], row[4], tuple(row[5])) for row in found)


def open_rejects(db: Connection, files: Sequence[str] = ()) -> tuple[tuple[Reject, ...], int]:
    """The first rejects that nothing has cleared, and the number of them all; or of some files."""
    source, given = "rejects WHERE len($1) = 0 OR list_contains($1, file)", [list(files)]
    first = rows(db, f"SELECT * FROM {source} LIMIT {LISTED}", given)
    total: int = rows(db, f"SELECT count(*) FROM {source}", given)[0][0]
    return tuple(Reject(*row) for row in first), total


def entries_with_rejects(db: Connection) -> list[int]:
    found = rows(db, "SELECT DISTINCT entry FROM stored.open_rejects")
    return sorted(entry for (entry,) in found)


def add_run(db: Connection, *, started_at: datetime, details: Mapping[str, object]) -> None:
    times = {"started_at": _utc(started_at), "finished_at": _utc(datetime.now(UTC))}
    db.execute(statement("queries/add_run"), {**details, **times})


def last_run(db: Connection) -> int:
    number: int = rows(db, "SELECT count(*) FROM stored.runs")[0][0]
    return number


def _utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)
