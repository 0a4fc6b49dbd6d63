"""The database's account of the log, of each file and its rejects, and of each run."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from secondpass.ratings import REJECT_COLUMNS, Receipt, Reject
from secondpass.store.database import Connection, load, rows, statement

MAX_REJECTS_LISTED = 200


class LogRow(NamedTuple):
    entry: int
    logged_at: datetime
    kind: str
    digest: str
    line: str


class FileRow(NamedTuple):
    """A reading of a file. `unkept` counts duplicates that are known only by their number."""

    entry: int
    file: str
    sha256: str | None
    notes: Sequence[str]
    unkept: int = 0


def count_entries(db: Connection) -> int:
    count: int = rows(db, "SELECT count(*) FROM stored.log")[0][0]
    return count


def applied_digests(db: Connection) -> list[str]:
    """The digests of the log entries that the database reflects, in order."""
    return [digest for (digest,) in rows(db, "SELECT digest FROM stored.log ORDER BY entry")]


def applied_lines(db: Connection) -> list[str]:
    return [line for (line,) in rows(db, "SELECT line FROM stored.log ORDER BY entry")]


def add_entries(db: Connection, entries: Sequence[LogRow]) -> None:
    if entries:
        table = [entry._replace(logged_at=_utc(entry.logged_at))._asdict() for entry in entries]
        load(db, "INSERT INTO stored.log BY NAME FROM incoming", pa.Table.from_pylist(table))


def forget_inputs(db: Connection) -> None:
    db.execute(statement("queries/forget_inputs"))


def add_files(
    db: Connection,
    files: Sequence[FileRow],
    rejects: pd.DataFrame | None,
    settled: pd.DataFrame | None = None,
) -> None:
    """Record readings whose scores were just `settled`, and clear the rejects that they mend."""
    if rejects is not None and len(rejects):
        columns = ["entry", *REJECT_COLUMNS, "blind_remedy", "cause"]
        load(
            db, statement("queries/add_rejects"), rejects.reindex(columns=columns).astype("string")
        )
    repeats = _NO_REPEATS if settled is None else _count_repeats(settled)
    duplicates = repeats.groupby("entry")["repeats"].sum().to_dict()
    table = {
        "entry": [file.entry for file in files],
        "file": [file.file for file in files],
        "sha256": pa.array([file.sha256 for file in files], pa.string()),
        "notes": pa.array([list(file.notes) for file in files], pa.list_(pa.string())),
        "duplicate": [duplicates.get(file.entry, 0) + file.unkept for file in files],
    }
    load(db, statement("queries/add_files"), pa.table(table), {"since": files[0].entry})
    clear_rejects(db, since=files[0].entry, repeats=repeats)


_NO_REPEATS = pd.DataFrame(columns=["entry", "first_entry", "repeats"], dtype="int64")


def _count_repeats(settled: pd.DataFrame) -> pd.DataFrame:
    duplicates = settled[settled["outcome"] == "duplicate"]
    return duplicates.value_counts(["entry", "first_entry"]).reset_index(name="repeats")


def clear_rejects(db: Connection, *, since: int, repeats: pd.DataFrame = _NO_REPEATS) -> None:
    if rows(db, "SELECT 1 FROM stored.rejects WHERE cleared_by IS NULL LIMIT 1"):
        load(db, statement("queries/clear_rejects"), repeats, {"since": since})


def receipts(db: Connection, *, after: int = 0) -> tuple[Receipt, ...]:
    """What became of each file that was read after the log's entry `after`."""
    query = """SELECT file, "read", accepted, duplicate, rejected, notes
        FROM stored.files WHERE entry > ? ORDER BY entry"""
    return tuple(
        Receipt(file, read, accepted, duplicate, rejected, tuple(notes))
        for file, read, accepted, duplicate, rejected, notes in rows(db, query, [after])
    )


def open_rejects(
    db: Connection, files: Sequence[str] = (), *, blind: bool = True
) -> tuple[tuple[Reject, ...], int]:
    """The first rejects that nothing has cleared, and the number of them all; or of some `files`.

    If `blind`, a conflict does not name its score.
    """
    source = "FROM stored.open_rejects WHERE len($1) = 0 OR list_contains($1, file)"
    words = "value, problem, remedy"
    if blind:
        words = "if(cause = 'conflict', '', value), problem, blind_remedy"
    first = rows(
        db,
        f'SELECT file, "row", "column", {words} {source} '
        f'ORDER BY entry, "row", "column" LIMIT {MAX_REJECTS_LISTED}',
        [list(files)],
    )
    total: int = rows(db, f"SELECT count(*) {source}", [list(files)])[0][0]
    return tuple(Reject(*row) for row in first), total


def causes_of_rejects(db: Connection) -> dict[int, Collection[str]]:
    """For each file entry that has open rejects, their causes; `file` if it was refused whole."""
    query = """SELECT entry, list(DISTINCT if("row" IS NULL, 'file', cause))
        FROM stored.open_rejects GROUP BY entry ORDER BY entry"""
    return dict(rows(db, query))


def add_run(db: Connection, *, started_at: datetime, details: Mapping[str, object]) -> None:
    times = {"started_at": _utc(started_at), "finished_at": _utc(datetime.now(UTC))}
    db.execute(statement("queries/add_run"), {**details, **times})


def last_run(db: Connection) -> tuple[int, datetime | None]:
    """The number of runs and the end of the last, by which two databases can be told apart."""
    ((count, finished_at),) = rows(db, "SELECT count(*), max(finished_at) FROM stored.runs")
    return count, finished_at


def _utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)
