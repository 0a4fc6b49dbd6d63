"""The tables that a study holds beside its ratings: items and, in a window, the key and queue."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from secondpass import __version__
from secondpass.errors import InputError
from secondpass.files import replacing, sha256
from secondpass.intake.batch import IntakeRules
from secondpass.protocol.manifest import Order, check_columns
from secondpass.protocol.study_yaml import Protocol
from secondpass.ratings import positions
from secondpass.study.changes import Change, describe_changes, differences
from secondpass.study.folder import Folder, read_file
from secondpass.study.log import Entry, Kind
from secondpass.study.record import Record

ScoredAmong = Callable[[Collection[str]], Collection[str]]
"""Picks out the items that have a score."""

_MAX_EDITS_LOGGED = 100
_KEY_DTYPES = {"item": "str", "category": "str", "score": "float64", "use": "str", "set": "str"}
_QUEUE_DTYPES = {
    "list": "int32",
    "rater": "category",
    "position": "int32",
    "item": "category",
    "purpose": "category",
}


@dataclass
class Rosters:
    """Each table as it stood at the end of the record that is passed in.

    `cache` is a folder in which to keep them once checked, which saves seconds in every command.
    """

    folder: Folder
    cache: Path | None = None
    _loaded: dict[tuple[str, str], pd.DataFrame] = field(default_factory=dict, init=False)

    def changed(
        self, record: Record, scored: ScoredAmong, *, reason: str | None = None
    ) -> list[tuple[Kind, Path, bytes, list[Change]]]:
        """A window's items.csv and key.csv where they differ from the record, once checked.

        Each comes with its edits that rewrite history, which are refused without a `reason`.
        """
        tables: list[tuple[Kind, Path, bytes, list[Change]]] = []
        for kind in record.protocol.design.logged_tables:
            if (path := self.folder.roster(kind)) is None:
                continue
            content, last = read_file(path), record.last(kind)
            digest = sha256(content)
            if digest == last.data["sha256"] if last else _has_no_rows(path.name, content):
                continue
            self._loaded[kind, digest] = self._load(
                kind, path.name, digest, record.protocol, content
            )
            proposed = record.with_entry(kind, {"name": path.name, "sha256": digest})
            check = self._item_edits if kind == "items" else self._key_edits
            edits = check(record, proposed, scored) if last else []
            if edits and not reason:
                raise InputError(
                    f"{path.name} changes papers that were already scored or handed out:\n"
                    f"{describe_changes(edits)}\nUndo the edit, or put it on the record with "
                    f'`secondpass amend {self.folder.root} --reason "..."`, which works every '
                    "status out again. New papers, and a new `set`, need no reason."
                )
            tables.append((kind, path, content, edits[:_MAX_EDITS_LOGGED]))
        return tables

    def items(self, record: Record) -> pd.DataFrame:
        if entry := record.last("items"):
            return self._table(record, entry)
        return pd.DataFrame(record.pool, dtype="str")

    def key(self, record: Record) -> pd.DataFrame:
        """The key, with a column `entry`: the number of the log entry that first listed the paper.

        Qualifying papers with no `set` form one with the others that were added at the same time.
        """
        listed_at: dict[str, int] = {}
        default_sets: dict[int, str] = {}
        key = _empty(_KEY_DTYPES)
        for entry in record.all("key"):
            key = self._table(record, entry)
            listed_at = {item: listed_at.get(item, entry.number) for item in key["item"].unique()}
            default_sets[entry.number] = f"#{len(default_sets) + 1}"
        added = key["item"].map(listed_at).astype("int64")
        sets = key["set"].where(key["set"] != "", added.map(default_sets).astype("str"))
        return key.assign(set=sets.where(key["use"] == "qualify", ""), entry=added)

    def queue(self, record: Record) -> pd.DataFrame:
        """Every paper that was handed out: list, rater, position, item and purpose."""
        lists = [
            self._table(record, entry) for entry in record.all("queue") if entry.data["papers"]
        ]
        if len(lists) > 1:
            return pd.concat(lists, ignore_index=True).astype(_QUEUE_DTYPES)
        return lists[0] if lists else _empty(_QUEUE_DTYPES)

    def queued_orders(self, record: Record) -> tuple[Order, ...]:
        """A list for each scorer and each time that work was handed out."""
        lists = self.queue(record).groupby(["list", "rater"], observed=True, sort=False)["item"]
        return tuple(
            Order(f"{rater}-{number:02}", str(rater), 1, 1, tuple(items.astype("str").tolist()))
            for (number, rater), items in lists
        )

    def scorable(self, record: Record) -> Collection[str] | None:
        """The items that may be scored under the original anchors; None allows any."""
        return record.manifest.splits.keys() if record.protocol.design.draws_sample else None

    def _table(self, record: Record, entry: Entry) -> pd.DataFrame:
        kind, digest = entry.kind, entry.data["sha256"]
        if (kind, digest) not in self._loaded:
            protocol = record.until(entry.number).protocol
            self._loaded[kind, digest] = self._load(kind, entry.data["name"], digest, protocol)
        return self._loaded[kind, digest]

    def _load(
        self, kind: Kind, name: str, digest: str, protocol: Protocol, content: bytes | None = None
    ) -> pd.DataFrame:
        cache_key = sha256(f"{__version__} {name} {digest} {protocol.model_dump_json()}".encode())
        cached = self.cache and self.cache / f"{kind}-{cache_key}.arrow"
        if cached:
            with suppress(OSError, ValueError):
                return pd.read_feather(cached)
        content = self.folder.archived(name, digest) if content is None else content
        table = _parse(kind, name, content, protocol)
        if cached:
            # Only the latest list of items is ever read.
            if kind == "items":
                for earlier in cached.parent.glob("items-*"):
                    earlier.unlink()
            with replacing(cached) as draft:
                table.to_feather(draft)
        return table

    def _item_edits(self, record: Record, proposed: Record, scored: ScoredAmong) -> list[Change]:
        """Responses that leave the list after they were handed out. Their columns may change."""
        gone = self.queue(record)["item"].cat.categories
        gone = gone[positions(gone, self.key(record)["item"]) < 0]
        for listing, is_listed in ((proposed, False), (record, True)):
            if len(gone):
                gone = gone[(positions(gone, self.items(listing)["item"]) >= 0) == is_listed]
        return [(item, "listed", None) for item in sorted(gone)]

    def _key_edits(self, record: Record, proposed: Record, scored: ScoredAmong) -> list[Change]:
        """Changes to a paper in use, and to the size of a qualifying set in use."""
        old, new = self.key(record), self.key(proposed)
        papers = {*old["item"], *new["item"]}
        queued = self.queue(record)["item"].cat.categories
        used = {*scored(papers), *queued[queued.isin(papers)]}
        sets_in_use = set(old["set"][old["item"].isin(used)]) - {""}
        used.update(
            new["item"][new["set"].isin(sets_in_use)], old["item"][old["set"].isin(sets_in_use)]
        )
        before, after = (_by_paper(key[key["item"].isin(used)]) for key in (old, new))
        return list(differences(before, after))


def _parse(kind: Kind, name: str, content: bytes, protocol: Protocol) -> pd.DataFrame:
    if kind == "queue":
        from secondpass.report.csvs import from_csv

        return from_csv(content, numbers=("list", "position")).astype(_QUEUE_DTYPES)
    from secondpass.intake.rosters import read_items, read_key

    if _has_no_rows(name, content):
        return _empty(_KEY_DTYPES if kind == "key" else {"item": "str"})
    if kind == "key":
        key = read_key(content, name, IntakeRules(protocol.rubric, protocol.input, protocol.name))
        return key.assign(set=key.get("set", ""))[list(_KEY_DTYPES)].astype(_KEY_DTYPES)
    machines = protocol.machines
    wanted = [column for column in (*protocol.by, machines.group, machines.held_out) if column]
    items = read_items(content, name, protocol.input, wanted=wanted)
    check_columns(protocol, list(items.columns))
    return items


def _has_no_rows(name: str, content: bytes) -> bool:
    """Whether a CSV or TSV file is a header alone, as `init` leaves it."""
    return name.endswith("sv") and len(content) < 1000 and len(content.strip().splitlines()) < 2


def _empty(columns: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame(columns=list(columns), dtype="str").astype(columns)


def _by_paper(key: pd.DataFrame) -> dict[str, dict[str, Any]]:
    papers: dict[str, dict[str, Any]] = {}
    for item, category, score, use, name in key[list(_KEY_DTYPES)].itertuples(index=False):
        paper = papers.setdefault(item, {"use": f"{use} {name}".strip()})
        paper[category] = int(score) if score.is_integer() else score
    return papers
