"""Whether the files that users edit have kept up with the entries that a join brings in.

`join` writes only the log. Were study.yaml or items.csv left behind, the next command would take
them for an edit, and undo the other copy's change.
"""

from collections.abc import Iterator, Sequence

from secondpass.errors import InputError, counted
from secondpass.study.changes import describe_changes, differences
from secondpass.study.folder import Folder, read_file
from secondpass.study.log import Entry
from secondpass.study.readings import load_table
from secondpass.study.record import Record
from secondpass.study.rosters import parse_table
from secondpass.study.unrecorded_edits import item_changes, protocol_changes


def refuse_stale_files(folder: Folder, joined: Record, own: Record, incoming: Record) -> None:
    """`own` has the entries that the log had, and `incoming` those that it lacked."""
    if problems := list(_stale_files(folder, joined, own, incoming)):
        raise InputError(
            "\n".join(problems) + "\nBring those changes in from the other copy, then join again."
        )


def _stale_files(folder: Folder, joined: Record, own: Record, incoming: Record) -> Iterator[str]:
    written = folder.protocol()
    settings = []
    if _survives(incoming.amendments("protocol"), joined):
        settings += [(path, old, new) for path, new, old in protocol_changes(joined, written)]
    if (theirs := incoming.last("input")) and written.input == own.protocol.input:
        ours = written.input.model_dump(mode="json", exclude_defaults=True)
        settings += [c for c in differences(ours, theirs.data, "input") if c[2] is not None]
    if settings:
        yield f"study.yaml lacks changes that the other copy made:\n{describe_changes(settings)}"
    if _survives(incoming.amendments("items"), joined) and item_changes(folder, joined, written):
        yield "items.csv lacks changes that the other copy made."
    for kind in joined.protocol.design.logged_tables:
        entry, path = incoming.last(kind), folder.roster(kind)
        if entry and path and "kept" in entry.data:
            listed = parse_table(kind, path.name, read_file(path), joined.protocol)["item"]
            if missing := set(load_table(folder, entry.data["kept"])["item"]).difference(listed):
                yield f"{path.name} lacks {counted(len(missing), 'item')} that the other copy has."


def _survives(entries: Sequence[Entry], joined: Record) -> bool:
    return any(entry in joined.entries for entry in entries)
