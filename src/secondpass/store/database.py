"""Opening, migrating and publishing the database."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from secondpass.activity import logger
from secondpass.errors import InputError
from secondpass.files import InUseError, remove, replacing

Connection = duckdb.DuckDBPyConnection

_SQL = files("secondpass.schemas") / "sql"
_OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
}
# The default file format of DuckDB 2 does not open in the 1.x clients that many people have.
_WRITING = {**_OFFLINE, "storage_compatibility_version": "v1.0.0"}
_GLANCE_LOCK = threading.Lock()


DatabaseError = duckdb.Error
"""A block that fails its checksum raises this base class, so no narrower one would do."""


class UnusableError(InputError):
    """The working database is damaged, held by another program, or out of room."""


def statement(name: str) -> str:
    return (_SQL / f"{name}.sql").read_text(encoding="utf-8")


def migrations() -> list[str]:
    """The SQL that leads to each format, in order; their number is the current format."""
    steps = sorted((_SQL / "migrations").iterdir(), key=lambda step: step.name)
    return [step.read_text(encoding="utf-8") for step in steps]


@contextmanager
def transaction(path: Path) -> Iterator[Connection]:
    """The working database at the current format. All that the block does is kept, or none."""
    try:
        with glance(path) if path.exists() else nullcontext() as existing:
            version = format_of(existing, path) if existing else 0
        with duckdb.connect(path, config=_WRITING) as db:
            db.begin()
            for number, migration in enumerate(migrations()[version:], start=version + 1):
                db.execute(migration)
                db.execute("UPDATE stored.format SET version = ?", [number])
            if version < len(migrations()):
                db.execute(statement("views"))
            yield db
            db.commit()
            # Closing would do this too, but in silence if the disk is full.
            db.checkpoint()
    except duckdb.ProgrammingError:
        raise
    except DatabaseError as error:
        raise UnusableError(
            f"{path} could not be used: {_first_line(error)}\nNothing is lost. If the disk is "
            "full, make room; if a program has this file open, point it at study.duckdb instead; "
            "if the file is damaged, run `secondpass rebuild`. Then run again."
        ) from None


@contextmanager
def read_only(path: Path) -> Iterator[Connection]:
    """A database to read.

    It is attached to a new connection, because `connect` would give the older file of that name
    that this process may still have open.
    """
    with duckdb.connect(config=_OFFLINE) as db:
        _attach(db, path)
        yield db


@contextmanager
def glance(path: Path) -> Iterator[Connection]:
    """As `read_only`, for a few small queries. It takes a sixth of the time to open."""
    with _GLANCE_LOCK, in_memory() as db:
        try:
            _attach(db, path)
            yield db
            db.execute("USE memory; DETACH study")
        except BaseException:
            # A damaged file can leave the shared database unusable, so the next one starts anew.
            _empty_database.cache_clear()
            with suppress(DatabaseError):
                db.execute("USE memory; DETACH study")
            raise


def _attach(db: Connection, path: Path) -> None:
    location = str(path).replace("'", "''")
    db.execute(f"ATTACH '{location}' AS study (READ_ONLY); USE study")


def in_memory() -> Connection:
    """A new connection to an empty database, for a query over frames."""
    return _empty_database().cursor()


@cache
def _empty_database() -> Connection:
    """It is kept, because starting one takes longer than most queries, and it writes no file.

    One thread forms millions of small groups as soon as two, which must merge their work.
    """
    return duckdb.connect(config={**_OFFLINE, "temp_directory": "", "threads": 1})


def format_of(db: Connection, path: Path) -> int:
    """The database's format, 0 if it is empty. One from a newer release is refused."""
    if not rows(db, "SELECT 1 FROM duckdb_tables() WHERE table_name = 'format'"):
        return 0
    version: int = rows(db, "SELECT version FROM stored.format")[0][0]
    if version > len(migrations()):
        raise InputError(
            f"{path} has format {version}, from a newer secondpass; this one reads up to format "
            f"{len(migrations())}. It was left untouched. Upgrade secondpass to open it."
        )
    return version


def _first_line(error: Exception) -> str:
    """DuckDB follows some errors with a stack trace of its own."""
    return str(error).partition("\n")[0]


def discard(path: Path) -> None:
    remove(_journal_of(path))
    remove(path)


def publish(working: Path, copy: Path) -> None:
    """Replace the copy that people query. Whoever has the old one open keeps reading it.

    On Windows such a reader keeps the copy from being replaced, which is left to a later command.
    """
    try:
        with replacing(copy, read_only=True) as draft:
            shutil.copyfile(working, draft)
            remove(_journal_of(copy))
    except InUseError:
        _postponed_mark(working).touch()
        logger.warning(
            f"{copy} is open in another program, so it still shows the study as it was. Nothing "
            "is lost: close it there, and the next command brings it up to date."
        )
    else:
        remove(_postponed_mark(working))


def publishing_is_postponed(working: Path) -> bool:
    """Whether the last `publish` found the copy in use, and so left it out of date."""
    return _postponed_mark(working).exists()


def _postponed_mark(working: Path) -> Path:
    return working.with_suffix(".unpublished")


def _journal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")


def query(copy: Path, sql: str) -> pa.Table:
    """Run a user's query on the published copy."""
    try:
        with read_only(copy) as db:
            db.execute("SET TimeZone = 'UTC'")
            answer = db.sql(sql)
            table = pa.table({}) if answer is None else answer.to_arrow_table()
    except duckdb.Error as error:
        if not _is_sound(copy):
            raise InputError(
                f"{copy} could not be read: {_first_line(error)}\nIf another program has it open "
                "for writing, close that. If it is damaged, `secondpass rebuild` makes it again."
            ) from None
        raise InputError(f"The query failed: {error}\nSHOW TABLES lists the views.") from None
    names = table.column_names
    repeats = (names[:place].count(name) for place, name in enumerate(names))
    return table.rename_columns(
        [f"{a}_{n}" if n else a for a, n in zip(names, repeats, strict=True)]
    )


def _is_sound(path: Path) -> bool:
    """Whether every block of the file passes its checksum."""
    try:
        with read_only(path) as db:
            for schema, table in rows(db, "SELECT schema_name, table_name FROM duckdb_tables()"):
                rows(db, f"SELECT max(hash(t)) FROM {quoted(schema)}.{quoted(table)} t")
    except duckdb.Error:
        return False
    return True


def quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def rows(db: Connection, sql: str, parameters: object = None) -> list[tuple[Any, ...]]:
    return db.execute(sql, parameters).fetchall()


def load(db: Connection, sql: str, incoming: object, parameters: object = None) -> None:
    """Run a statement that reads a frame or an Arrow table under the name `incoming`."""
    db.register("incoming", incoming)
    db.execute(sql, parameters)
    db.unregister("incoming")
