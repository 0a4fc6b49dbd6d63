"""Applies the log to the database. Entry by entry or all at once, the outcome is the same.

It works from the kept readings, and never runs the reader.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np
import pandas as pd

from secondpass.activity import report_progress
from secondpass.errors import some_of
from secondpass.ratings import KEY, UNNAMED
from secondpass.store import ledger, scores
from secondpass.store.database import Connection
from secondpass.study.admission import admission_refusals, suggest_latest_version
from secondpass.study.corrections import corrected_values
from secondpass.study.folder import Folder
from secondpass.study.log import Entry
from secondpass.study.naming import apply_naming, name_sole_rater
from secondpass.study.readings import Readings
from secondpass.study.record import Record
from secondpass.study.rejects import all_rejects, file_reject, with_removal_advice


@dataclass
class Replay:
    """`loaded` holds the readings that were used last, under their digest."""

    db: Connection
    folder: Folder
    loaded: dict[str, Readings] = field(default_factory=dict)

    def catch_up(self, record: Record) -> tuple[Entry, ...]:
        """Apply the entries that the database has not seen, and return them."""
        applied = ledger.count_entries(self.db)
        pending = record.entries[applied:]
        if applied and pending and _unsettles(record, applied):
            ledger.forget_inputs(self.db)
            pending = record.entries
        # Files that were read together are settled together, in one pass of SQL.
        for kept, group in groupby(pending, lambda entry: _kept_digest(record, entry)):
            for entries in [tuple(group)] if kept else zip(group, strict=True):
                then = replace(record.until(entries[-1].number), names_from=record)
                self._apply(entries, kept, then, record)
        ledger.add_entries(self.db, [_log_row(entry) for entry in pending])
        self.loaded.clear()
        return pending

    def _apply(
        self, entries: Sequence[Entry], kept: str | None, then: Record, record: Record
    ) -> None:
        """`then` is the study as it stood after `entries`, and `record` as it stands today."""
        counting = [entry for entry in entries if entry.number not in record.withdrawn]
        arrived: Collection[str] = ()
        if kept and counting:
            arrived = self._store_files(counting, self._readings(kept), then, record)
        elif counting and counting[0].kind == "file":
            self._store_unopened(counting[0])
        if entries[0].kind in ("file", "amend"):
            self._apply_corrections(entries[0], arrived, then, record)

    def _readings(self, digest: str) -> Readings:
        if digest not in self.loaded:
            self.loaded = {digest: Readings.load(self.folder, digest)}
        return self.loaded[digest]

    def _store_files(
        self, entries: Sequence[Entry], readings: Readings, then: Record, record: Record
    ) -> Collection[str]:
        """Settle the rows of some files, and return the items that they name."""
        report_progress(f"Storing {some_of((entry.data['name'] for entry in entries), 2)}")
        parts = [record.kept[entry.number].part for entry in entries]
        entry_of_part = np.zeros(len(readings.files), dtype=np.int32)
        entry_of_part[parts] = [entry.number for entry in entries]
        rows, read_rejects = (
            _without_cut_rows(frame.assign(entry=entry_of_part[frame["source"]]), record)
            for frame in (readings.rows_of(parts), readings.rejects)
        )
        seen_raters, protocol = scores.rater_names(self.db), then.protocol
        rows, refusals = apply_naming(rows, readings, then, seen_raters)
        if protocol.design.compares_passes:
            rows, name = name_sole_rater(rows, seen_raters, protocol.machines.names)
            if name:
                scores.rename_rater(self.db, UNNAMED, name)
        refusals += admission_refusals(rows, entries, then)
        settled = scores.settle(self.db, rows, [refusal.rows for refusal in refusals])
        read_rejects = with_removal_advice(read_rejects[read_rejects["entry"] > 0], self.db)
        rejects = all_rejects(read_rejects, rows, settled, refusals, protocol.rubric)
        files = [
            ledger.FileRow(
                entry.number, entry.data["name"], entry.data["sha256"], file.notes, file.unkept
            )
            for entry, file in zip(entries, (readings.files[part] for part in parts), strict=True)
        ]
        ledger.add_files(self.db, files, suggest_latest_version(rejects, entries, then), settled)
        return rows["item"].cat.categories

    def _store_unopened(self, entry: Entry) -> None:
        """A file that could not be opened, or that has left the inbox."""
        name, problem = entry.data["name"], entry.data["problem"]
        notes = [] if problem else ["It is no longer there."]
        rejects = file_reject(name, problem).assign(entry=entry.number) if problem else None
        ledger.add_files(self.db, [ledger.FileRow(entry.number, name, None, notes)], rejects)

    def _apply_corrections(
        self, latest: Entry, arrived: Collection[str], then: Record, record: Record
    ) -> None:
        """Apply the `latest` entry if it is a correction, and any that waited for what `arrived`.

        A correction whose file was withdrawn waits until another file gives the same score, and
        never overrules a later correction. In format 1 it did, and those entries keep their effect.
        """
        renamed_at = max((entry.number for entry in record.all("input")), default=0)
        corrections = [
            entry
            for entry in then.amendments("correct")
            if entry is latest
            or latest.format == 1
            or (len(arrived) and (entry.data["item"] in arrived or entry.number < renamed_at))
        ]
        applied = scores.applied_corrections(self.db) if corrections else set()
        for entry in (entry for entry in corrections if entry.number not in applied):
            key = self._corrected_key(entry, then, record)
            standing = scores.standing_score(self.db, key)
            if standing is None or (standing.corrected_at > entry.number and latest.format > 1):
                continue
            values, reading = corrected_values(self.folder, entry), entry.data.get("reading")
            row_counts = entry is latest and reading and reading not in record.withdrawn
            if values.pop("was") == standing.score or row_counts:
                scores.correct(self.db, key, entry.number, **values)

    def _corrected_key(self, entry: Entry, then: Record, record: Record) -> scores.Key:
        """The key that a correction's row has today, whatever it was called at the time.

        Another file may have given the same score, so the row itself need not be stored.
        """
        reading, position = record.corrected_rows.get(entry.number, (0, 0))
        if key := scores.key_at(self.db, reading, position):
            return key
        key = scores.Key(*(entry.data[name] for name in KEY))
        seen_raters = scores.rater_names(self.db)
        if kept := record.kept.get(reading):
            readings = self._readings(kept.digest)
            row = readings.rows_of([kept.part]).iloc[position : position + 1]
            for item, rater in apply_naming(row, readings, then, seen_raters)[0][_IDS].to_numpy():
                key = key._replace(item=item, rater=rater)
        people = set(seen_raters).difference(then.protocol.machines.names)
        if key.rater == UNNAMED and len(people) == 1:
            key = key._replace(rater=people.pop())
        return key


_IDS = ["item", "rater"]


def _unsettles(record: Record, applied: int) -> bool:
    """Whether later entries change which of the earlier rows are new, repeats or conflicts."""
    taken_back = (*record.amendments("withdraw"), *record.amendments("cut_short"))
    if any(entry.number > applied for entry in taken_back):
        return True
    return record.naming != record.until(applied).naming


def _kept_digest(record: Record, entry: Entry) -> str | None:
    kept = record.kept.get(entry.number)
    return kept.digest if kept and entry.kind == "file" else None


def _without_cut_rows(rows: pd.DataFrame, record: Record) -> pd.DataFrame:
    for entry in record.amendments("cut_short"):
        rows = rows[
            ~(rows["entry"].isin(entry.data["entries"]) & rows["row"].isin([entry.data["row"]]))
        ]
    return rows


def _log_row(entry: Entry) -> ledger.LogRow:
    return ledger.LogRow(entry.number, entry.at, entry.kind, entry.digest, entry.line)
