"""Applies the log to the database, with the same outcome entry by entry as all at once."""

from collections.abc import Sequence
from dataclasses import replace

from secondpass.activity import report_progress
from secondpass.errors import InputError
from secondpass.intake.batch import Batch, IntakeRules
from secondpass.intake.rejects import listed
from secondpass.protocol.study_yaml import Protocol
from secondpass.ratings import UNNAMED, Receipt, Reject, ratings_frame
from secondpass.store import ledger, scores
from secondpass.store.database import Connection
from secondpass.study.anchor_versions import keep_versions_apart
from secondpass.study.corrections import apply_corrections
from secondpass.study.folder import Folder
from secondpass.study.log import Entry
from secondpass.study.record import Record
from secondpass.study.rosters import Rosters


def catch_up(
    db: Connection, folder: Folder, record: Record, rosters: Rosters, last_batch: Batch | None
) -> tuple[Entry, ...]:
    """Apply the entries that the database has not seen, and return them.

    `last_batch` is the parsed file of the last entry, where the caller has it already.
    """
    applied = len(ledger.applied_entries(db))
    pending = record.entries[applied:]
    withdrawing = any(entry.number > applied for entry in record.amendments("withdraw"))
    if applied and pending and (withdrawing or record.naming != record.until(applied).naming):
        # Either change alters which rows are duplicates or conflicts, so replay the whole log.
        ledger.forget_inputs(db)
        pending = record.entries
    for entry in pending:
        record_then = replace(record.until(entry.number), names_from=record)
        if entry.kind == "file" and entry.number not in record.withdrawn:
            batch = last_batch if entry is record.entries[-1] else None
            _store_batch(
                db,
                record_then,
                entry,
                batch or _read_archived(db, folder, record_then, rosters, entry),
            )
        if entry.kind in ("file", "amend"):
            apply_corrections(db, folder, record_then)
        ledger.mark_applied(db, entry.number, entry.at, entry.kind, entry.digest, entry.line)
    return pending


def _read_archived(
    db: Connection, folder: Folder, record: Record, rosters: Rosters, entry: Entry
) -> Batch:
    name = entry.data["name"]
    if entry.data["sha256"] is None:
        return empty_batch(name, entry.data["problem"])
    return read_batch(db, record, rosters, name, folder.archived(name, entry.data["sha256"]))


def read_batch(
    db: Connection, record: Record, rosters: Rosters, name: str, content: bytes
) -> Batch:
    """A file's ratings. A fault of the whole file is one reject, so that other files go on."""
    from secondpass.intake.read import read_ratings

    report_progress(f"Reading {name}")
    try:
        return read_ratings(content, name, intake_rules(db, record, rosters))
    except InputError as error:
        return empty_batch(name, str(error))


def empty_batch(name: str, problem: str | None) -> Batch:
    """The batch of a file that has a `problem`, or that was taken out of the inbox."""
    if problem is None:
        return Batch(ratings_frame(), listed([]), read=0, notes=("It is no longer there.",))
    reject = Reject(name, None, "", "", problem.removeprefix(name).lstrip(":, "), "")
    return Batch(ratings_frame(), listed([reject]), read=1)


def protocol_rules(protocol: Protocol, seen: Sequence[str] = ()) -> IntakeRules:
    """The intake rules of a protocol alone. `seen` are the raters who have scores."""
    retest, machines = protocol.design.compares_passes, protocol.machines.names
    people = protocol.raters or [name for name in seen if name not in machines]
    return IntakeRules(
        rubric=protocol.rubric,
        settings=protocol.input,
        study=protocol.name,
        seed=protocol.seed,
        seen=(*protocol.raters, *seen),
        # Scorers join a window as it goes on.
        raters=(*people, *machines) if protocol.raters and not protocol.design.monitored else None,
        default_rater=next(iter(people), UNNAMED) if retest and len(people) <= 1 else None,
        passes={1, 2} if retest else None,
        needs_pass=retest,
        machines=machines,
        timezone=protocol.timezone,
    )


def intake_rules(db: Connection, record: Record, rosters: Rosters) -> IntakeRules:
    """The intake rules of a frozen study, with each version's items and passes."""
    team = queued.data["joined"] if (queued := record.last("queue")) else ()
    rules = protocol_rules(record.protocol, [*scores.rater_names(db), *team])
    later_passes = (order.pass_ for round_ in record.rounds for order in round_.orders)
    later_items = {round_.version: round_.items for round_ in record.rounds}
    return replace(
        rules,
        items={1: rosters.scorable(record), **later_items},
        passes={*rules.passes, *later_passes} if rules.passes else None,
    )


def _store_batch(db: Connection, record: Record, entry: Entry, batch: Batch) -> None:
    from secondpass.intake.deduplicate import deduplicate

    name = entry.data["name"]
    report_progress(f"Storing {name}")
    if record.protocol.design.compares_passes:
        batch = _merge_unnamed_rater(db, record, batch)
    earlier = scores.earlier_ratings(db, batch.ratings["item"].cat.categories)
    batch = deduplicate(batch, earlier, closed=[1] if record.closing else [])
    batch = keep_versions_apart(batch, record, entry)
    scores.add_scores(db, batch.ratings, entry.number)
    counts = batch.read, len(batch.ratings), batch.duplicates, len(batch.rejects)
    ledger.add_file(
        db, entry.number, entry.data["sha256"], Receipt(name, *counts, batch.notes), batch.rejects
    )


def _merge_unnamed_rater(db: Connection, record: Record, batch: Batch) -> Batch:
    """Give a retest's only named rater the scores from the files that name nobody."""
    rater = batch.ratings["rater"]
    names = {*scores.rater_names(db), *rater.unique()}.difference(record.protocol.machines.names)
    if UNNAMED not in names or len(names) != 2:
        return batch
    (name,) = names - {UNNAMED}
    scores.rename_rater(db, UNNAMED, name)
    renamed = rater.astype("str").replace(UNNAMED, name).astype("category")
    return replace(batch, ratings=batch.ratings.assign(rater=renamed))
