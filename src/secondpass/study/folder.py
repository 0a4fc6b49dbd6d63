"""Where everything lives in a study folder, and how its written files are read."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

from secondpass.errors import InputError, some_of
from secondpass.files import holds, sha256, write
from secondpass.protocol.draws import Pool
from secondpass.protocol.manifest import Manifest
from secondpass.protocol.model import Protocol, differences
from secondpass.protocol.settings import read_yaml
from secondpass.study.log import parse_log
from secondpass.study.record import Record

StudyPath = str | PathLike[str]
_ITEM_FILES = ("csv", "tsv", "xlsx", "json", "jsonl", "parquet")


@dataclass(frozen=True)
class Folder:
    root: Path

    @classmethod
    def at(cls, study: StudyPath) -> Self:
        root = Path(study).expanduser()
        root = root.parent if root.name == "study.yaml" else root
        if not (root / "study.yaml").is_file():
            raise InputError(
                f"{root} is not a study: it has no study.yaml. Check the path, or start a study "
                f"with `secondpass init {root}`."
            )
        return cls(root)

    def __truediv__(self, name: str) -> Path:
        return self.root / name

    @property
    def private(self) -> Path:
        return self.root / ".secondpass"

    @property
    def frozen(self) -> bool:
        return any(path.exists() for path in (self / "manifest.json", self / "log.jsonl"))

    def protocol(self) -> Protocol:
        """What study.yaml says now."""
        return read_yaml(read_file(self / "study.yaml"), "study.yaml", Protocol)

    def roster(self, stem: str) -> Path | None:
        """items.csv or key.csv, or the same table saved in another format."""
        found = [path for ending in _ITEM_FILES if (path := self / f"{stem}.{ending}").is_file()]
        if len(found) > 1:
            raise InputError(
                f"{self.root} has both {found[0].name} and {found[1].name}. Move away the one "
                "that should not be read."
            )
        return found[0] if found else None

    def pool(self, protocol: Protocol) -> Pool:
        """What items.csv says now."""
        from secondpass.intake.rosters import read_items

        path = self.roster("items")
        if path is None:
            raise InputError(f"{self / 'items.csv'} is missing. List the items in a column `item`.")
        table = read_items(
            read_file(path), path.name, protocol.input, wanted=list(protocol.item_columns())
        )
        return {str(column): cells.tolist() for column, cells in table.items()}

    def record(self) -> Record:
        """The manifest and the log, provided that neither was altered."""
        if not self.frozen:
            raise InputError(
                f"{self.root} is not frozen yet, and nothing is read or scored before it is. "
                f"Run `secondpass freeze {self.root}`."
            )
        path, kept, log = self / "manifest.json", self.private / "manifest.json", self / "log.jsonl"
        restore = f"Restore it from version control or from {kept}."
        if not path.exists():
            raise InputError(f"{path} is missing. {restore}")
        data = path.read_bytes()
        manifest, checked = Manifest.parse(data), self.private / "manifest-checked"
        if not holds(checked, stamp := sha256(data)):
            was = Manifest.parse(kept.read_bytes()).document if kept.exists() else manifest.document
            if was != manifest.document:
                changes = describe_changes(
                    differences(*map(keyed_by_item, (was, manifest.document)))
                )
                raise InputError(f"manifest.json was edited after freezing:\n{changes}\n{restore}")
            if not manifest.intact:
                raise InputError(f"manifest.json no longer matches its digest. {restore}")
            write(kept, data)
            write(checked, stamp)
        return Record(
            manifest, parse_log(log.read_bytes() if log.exists() else b"", manifest.digest)
        )

    def archive(self, data: bytes) -> str:
        """Keep an input as it was received, under its digest."""
        digest = sha256(data)
        write(self.private / "inputs" / digest, data)
        return digest

    def archived(self, name: str, digest: str) -> bytes:
        """An input as it was received. The original serves where the archive was not copied."""
        kept = self.private / "inputs" / digest
        for path in (kept, self / name):
            if path.is_file() and sha256(data := path.read_bytes()) == digest:
                if path != kept:
                    self.archive(data)
                return data
        raise InputError(f"{kept}, the copy of {name}, is missing or damaged. Restore it.")


def read_file(path: Path) -> bytes:
    from secondpass.intake.limits import MAX_FILE_BYTES

    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(
                f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20:,} MB. "
                "Split it into several files."
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def describe_changes(changes: Iterable[tuple[str, Any, Any]], most: int = 20) -> str:
    """Differences, one a line."""
    lines = [f"  {path}: {_brief(old)} -> {_brief(new)}" for path, old, new in changes]
    return "\n".join(lines[:most] + [f"  and {len(lines) - most:,} more"] * (len(lines) > most))


def _brief(value: Any) -> str:
    if isinstance(value, list):
        return f"[{some_of(value)}]"
    return "(none)" if value is None else json.dumps(value, ensure_ascii=False)[:200]


def by_item(pool: Pool) -> dict[str, dict[str, str]]:
    rows = zip(*pool.values(), strict=True)
    return {
        item: dict(zip(pool, row, strict=True))
        for item, row in zip(pool["item"], rows, strict=True)
    }


def keyed_by_item(document: Any) -> Any:
    """A manifest with its items keyed by id, so that a difference names the item."""
    try:
        return {**document, "items": {entry["item"]: entry["split"] for entry in document["items"]}}
    except (KeyError, TypeError):
        return document
