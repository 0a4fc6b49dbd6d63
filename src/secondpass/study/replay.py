"""Applies the log to the database. Step by step or all at once, the outcome is the same."""

from collections.abc import Sequence
from dataclasses import replace

from secondpass.activity import report_progress
from secondpass.errors import InputError
from secondpass.intake.batch import Batch, IntakeRules
from secondpass.intake.rejects import listed
from secondpass.protocol.model import Protocol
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
    """Apply the entries that the database has not seen, and return them."""
    applied = len(ledger.applied_entries(db))
    pending = record.entries[applied:]
    withdrawing = any(entry.number > applied for entry in record.amendments("withdraw"))
    if applied and pending and (withdrawing or record.naming != record.until(applied).naming):
        # Which rows are new, duplicates or conflicts has to be settled afresh.
        ledger.forget_inputs(db)
        pending = record.entries
    for entry in pending:
        then = replace(record.until(entry.number), names_from=record)
        if entry.kind == "file" and entry.number not in record.withdrawn:
            batch = last_batch if entry is record.entries[-1] else None
            _store(db, then, entry, batch or _read_again(db, folder, then, rosters, entry))
        if entry.kind in ("file", "amend"):
            apply_corrections(db, folder, then)
        ledger.mark_applied(db, entry.number, entry.at, entry.kind, entry.digest, entry.line)
    return pending


def _read_again(
    db: Connection, folder: Folder, record: Record, rosters: Rosters, entry: Entry
) -> Batch:
    name = entry.data["name"]
    if entry.data["sha256"] is None:
        return refused(name, entry.data["problem"])
    return read(db, record, rosters, name, folder.archived(name, entry.data["sha256"]))


def read(db: Connection, record: Record, rosters: Rosters, name: str, data: bytes) -> Batch:
    """A file's ratings. A fault of the whole file is one reject, so that other files go on."""
    from secondpass.intake.read import read_ratings

    report_progress(f"Reading {name}")
    try:
        return read_ratings(data, name, expected(db, record, rosters))
    except InputError as error:
        return refused(name, str(error))


def refused(name: str, problem: str | None) -> Batch:
    """A file that gave nothing: for a `problem`, or because it was taken out of the inbox."""
    if problem is None:
        return Batch(ratings_frame(), listed([]), read=0, notes=("It is no longer there.",))
    reject = Reject(name, None, "", "", problem.removeprefix(name).lstrip(":, "), "")
    return Batch(ratings_frame(), listed([reject]), read=1)


def expected_of(protocol: Protocol, seen: Sequence[str] = ()) -> IntakeRules:
    """What a protocol lets in, whatever the items. `seen` are the raters who have scores."""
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


def expected(db: Connection, record: Record, rosters: Rosters) -> IntakeRules:
    """What a frozen study lets in."""
    team = queued.data["joined"] if (queued := record.last("queue")) else ()
    allowed = expected_of(record.protocol, [*scores.rater_names(db), *team])
    later_passes = (order.pass_ for each in record.rounds for order in each.orders)
    return replace(
        allowed,
        items={1: rosters.scorable(record), **{each.version: each.items for each in record.rounds}},
        passes=allowed.passes and {*allowed.passes, *later_passes},
    )


def _store(db: Connection, record: Record, entry: Entry, batch: Batch) -> None:
    from secondpass.intake.deduplicate import deduplicate

    name = entry.data["name"]
    report_progress(f"Storing {name}")
    if record.protocol.design.compares_passes:
        batch = _one_name(db, record, batch)
    earlier = scores.earlier_ratings(db, batch.ratings["item"].cat.categories)
    batch = deduplicate(batch, earlier, closed=[1] if record.closing else [])
    batch = keep_versions_apart(batch, record, entry)
    scores.add_scores(db, batch.ratings, entry.number)
    counts = batch.read, len(batch.ratings), batch.duplicates, len(batch.rejects)
    ledger.add_file(
        db, entry.number, entry.data["sha256"], Receipt(name, *counts, batch.notes), batch.rejects
    )


def _one_name(db: Connection, record: Record, batch: Batch) -> Batch:
    """A retest's one rater may be named in some files only; the scores are theirs all the same."""
    rater = batch.ratings["rater"]
    names = {*scores.rater_names(db), *rater.unique()}.difference(record.protocol.machines.names)
    if UNNAMED not in names or len(names) != 2:
        return batch
    (name,) = names - {UNNAMED}
    scores.rename_rater(db, UNNAMED, name)
    renamed = rater.astype("str").replace(UNNAMED, name).astype("category")
    return replace(batch, ratings=batch.ratings.assign(rater=renamed))
