"""Edits of study.yaml and items.csv that are not on the record."""

from typing import Any

from secondpass.errors import InputError
from secondpass.files import holds, sha256, write
from secondpass.protocol.manifest import in_id_order
from secondpass.protocol.model import Protocol, differences
from secondpass.study.folder import Folder, by_item, describe_changes, read_file
from secondpass.study.record import Record

Change = tuple[str, Any, Any]


def protocol_changes(record: Record, written: Protocol) -> list[Change]:
    return list(differences(record.written_protocol.frozen_part(), written.frozen_part()))


def item_changes(folder: Folder, record: Record, written: Protocol) -> list[Change]:
    """Row order and the way the file is saved do not count. A window's items may change freely."""
    if "items" in record.protocol.design.logged_tables:
        return []
    path, checked = folder.roster("items"), folder.private / "items-checked"
    amended = record.amendments("items")
    against = amended[-1].digest if amended else record.manifest.digest
    stamp = f"{sha256(read_file(path)) if path else None} {against}"
    if holds(checked, stamp):
        return []
    pool = in_id_order(folder.pool(written))
    changes = [] if pool == record.pool else list(differences(by_item(record.pool), by_item(pool)))
    if not changes:
        write(checked, stamp)
    return changes


def unrecorded_edits(folder: Folder, record: Record, written: Protocol) -> list[str]:
    found = {
        "study.yaml": protocol_changes(record, written),
        "items.csv": item_changes(folder, record, written),
    }
    return [
        f"{name} was edited after freezing:\n{describe_changes(c)}"
        for name, c in found.items()
        if c
    ]


def refuse_edits(folder: Folder, record: Record, written: Protocol) -> None:
    if found := unrecorded_edits(folder, record, written):
        raise InputError(
            "\n".join(found) + "\nUndo the edit, or put it on the record with "
            f'`secondpass amend {folder.root} --reason "..."`.'
        )
