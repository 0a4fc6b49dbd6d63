"""`sql`: an ad-hoc query."""

import re
from contextlib import suppress

from secondpass.activity import logger
from secondpass.pipeline.results import Rows
from secondpass.store.database import (
    DatabaseError,
    glance,
    migrations,
    publishing_is_postponed,
    query,
)
from secondpass.study.folder import Folder, StudyPath
from secondpass.study.histories import conflict_copies, state_of_database
from secondpass.study.mirror import pairs_are_current
from secondpass.study.record import Record
from secondpass.study.session import BusyError, locked, open_study
from secondpass.study.unrecorded_edits import refuse_edits


def sql(study: StudyPath, statement: str) -> Rows:
    """Query the read-only copy of the database, once that reflects the whole log.

    It does not wait for a run that is under way, and says so if it answers from before that run.
    """
    folder = Folder.at(study)
    exists = folder.database.exists()
    # Pairing a large window takes seconds, which other queries need not wait for.
    needs_pairs = bool(re.search("pairs|disagreements", statement, re.IGNORECASE))
    if not _is_current(folder, with_pairs=needs_pairs):
        try:
            with open_study(study, "sql", wait=not exists) as session:
                if needs_pairs:
                    session.store_pairs()
            if publishing_is_postponed(folder.working_database):
                with locked(folder, wait=False):
                    return Rows(query(folder.working_database, statement))
        except BusyError:
            logger.warning("A run is under way. This answer is from before it began.")
    return Rows(query(folder.database, statement))


def _is_current(folder: Folder, *, with_pairs: bool) -> bool:
    copy = state_of_database(folder.database)
    record, written = folder.record(), folder.protocol()
    refuse_edits(folder, record, written)
    return (
        copy is not None
        and copy.format == len(migrations())
        and copy.digests == [entry.digest for entry in record.entries]
        and written.input == record.protocol.input
        and not conflict_copies(folder)
        and not publishing_is_postponed(folder.working_database)
        and (not with_pairs or _has_current_pairs(folder, record))
    )


def _has_current_pairs(folder: Folder, record: Record) -> bool:
    with suppress(DatabaseError), glance(folder.database) as db:
        return pairs_are_current(db, record)
    return False
