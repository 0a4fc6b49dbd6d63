"""Edits of study.yaml and items.csv that are not on the record."""

from secondpass.errors import InputError
from secondpass.files import sha256
from secondpass.protocol.draws import Pool
from secondpass.protocol.manifest import Manifest, in_id_order
from secondpass.protocol.study_yaml import Protocol
from secondpass.study.changes import Change, describe_changes, differences
from secondpass.study.folder import Folder, read_file
from secondpass.study.record import Record


def refuse_edits(folder: Folder, record: Record, written: Protocol) -> None:
    """Stop unless `written`, the protocol in study.yaml, and items.csv match the record."""
    if edits := unrecorded_edits(folder, record, written):
        raise InputError(
            "\n".join(edits) + "\nUndo the edit, or put it on the record with "
            f'`secondpass amend {folder.root} --reason "..."`.'
        )


def unrecorded_edits(folder: Folder, record: Record, written: Protocol) -> list[str]:
    """A paragraph for each file that was edited."""
    changes_by_file = {
        "study.yaml": protocol_changes(record, written),
        "items.csv": item_changes(folder, record, written),
    }
    return [
        f"{name} was edited after freezing:\n{describe_changes(changes)}"
        for name, changes in changes_by_file.items()
        if changes
    ]


def protocol_changes(record: Record, written: Protocol) -> list[Change]:
    return list(differences(record.written_protocol.frozen_part(), written.frozen_part()))


def item_changes(folder: Folder, record: Record, written: Protocol) -> list[Change]:
    """Row order and the way the file is saved do not count. A window's items may change freely."""
    if "items" in record.protocol.design.logged_tables:
        return []
    amended = record.amendments("items")
    stamp = _stamp(items_digest(folder), amended[-1].digest if amended else record.manifest.digest)
    if folder.archive_path(sha256(stamp)).exists():
        return []
    pool = in_id_order(folder.pool(written))
    changes = [] if pool == record.pool else list(differences(_rows(record.pool), _rows(pool)))
    if not changes:
        folder.archive(stamp)
    return changes


def items_digest(folder: Folder) -> str | None:
    path = folder.roster("items")
    return sha256(read_file(path)) if path else None


def mark_items_frozen(folder: Folder, digest: str, manifest: Manifest) -> None:
    """Note that `manifest` was made from the items.csv with this digest, so the two match."""
    folder.archive(_stamp(digest, manifest.digest))


def _stamp(file_digest: str | None, recorded_digest: str) -> bytes:
    """A note for the archive that one items.csv matches the record, so that it is parsed once."""
    return f"items {file_digest} match {recorded_digest}".encode()


def _rows(pool: Pool) -> dict[str, dict[str, str]]:
    """Each item's cells by column, so that a difference names the item."""
    rows = zip(*pool.values(), strict=True)
    return {
        item: dict(zip(pool, row, strict=True))
        for item, row in zip(pool["item"], rows, strict=True)
    }
