"""Applies the log to the database. An entry has the same effect now as in any later rebuild."""

from dataclasses import replace

from secondpass.analysis.receipts import Receipt
from secondpass.errors import InputError
from secondpass.intake.batch import Batch, Expected
from secondpass.intake.rejects import listed
from secondpass.protocol.log import Entry
from secondpass.protocol.record import Record
from secondpass.ratings import KEY, UNNAMED, Reject, ratings_frame
from secondpass.steps.activity import doing
from secondpass.steps.folder import Folder
from secondpass.steps.rosters import Rosters
from secondpass.store import ledger, scores
from secondpass.store.database import Connection


def catch_up(
    db: Connection, folder: Folder, record: Record, rosters: Rosters, last_batch: Batch | None
) -> tuple[Entry, ...]:
    """Apply the entries that the database has not seen, and return them."""
    pending = record.entries[len(ledger.applied_entries(db)) :]
    if any(entry in pending for entry in record.amendments("withdraw")):
        # Rows that lost to the withdrawn file, as duplicates or conflicts, now stand.
        ledger.forget_inputs(db)
        pending = record.entries
    for entry in pending:
        if entry.kind == "file" and entry.number not in record.withdrawn:
            then = record.until(entry.number)
            batch = last_batch if entry is record.entries[-1] else None
            _store(db, then, entry, batch or _read_again(db, folder, then, rosters, entry))
        elif entry.kind == "amend" and entry.data["action"] == "correct":
            rating = {name: [entry.data[name]] for name in (*KEY, "score", "code", "scored_at")}
            source = {"file": [f"amendment {entry.number}"], "noprefill": [entry.data["noprefill"]]}
            scores.correct_score(db, ratings_frame(rating | source), entry.number)
        ledger.mark_applied(db, entry)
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

    doing(f"Reading {name}")
    try:
        return read_ratings(data, name, expected(db, record, rosters))
    except InputError as error:
        return refused(name, str(error))


def refused(name: str, problem: str) -> Batch:
    reject = Reject(name, None, "", "", problem.removeprefix(name).lstrip(":, "), "")
    return Batch(ratings_frame(), listed([reject]), read=1)


def expected(db: Connection, record: Record, rosters: Rosters) -> Expected:
    protocol = record.protocol
    retest, machines = protocol.design == "retest", protocol.machines.names
    people = protocol.raters or [name for name in scores.rater_names(db) if name not in machines]
    later_passes = (order.pass_ for each in record.rounds for order in each.orders)
    return Expected(
        rubric=protocol.rubric,
        settings=protocol.input,
        study=protocol.name,
        items={1: rosters.scorable(record), **{each.version: each.items for each in record.rounds}},
        # Scorers join a window as it goes on.
        raters=(*people, *machines) if protocol.raters and protocol.design != "window" else None,
        default_rater=next(iter(people), UNNAMED) if retest and len(people) <= 1 else None,
        passes={1, 2, *later_passes} if retest else None,
        needs_pass=retest,
        machines=machines,
        timezone=protocol.timezone,
    )


def _store(db: Connection, record: Record, entry: Entry, batch: Batch) -> None:
    from secondpass.intake.settle import settle

    name = entry.data["name"]
    doing(f"Storing {name}")
    if record.protocol.design == "retest":
        batch = _one_name(db, record, batch)
    closed = [1] * bool(record.closing) + [each.version for each in record.rounds if each.look]
    earlier = scores.earlier_ratings(db, batch.ratings["item"].cat.categories)
    batch = settle(batch, earlier, closed=closed)
    scores.add_scores(db, batch.ratings, entry.number)
    counts = batch.read, len(batch.ratings), batch.duplicates, len(batch.rejects)
    ledger.add_file(db, entry, Receipt(name, *counts, batch.notes), batch.rejects)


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
