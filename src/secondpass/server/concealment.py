"""Keeping a window's key off the server, where a scorer might read it.

A page for the lead names the key's papers and their agreed scores. An artifact names neither.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

from secondpass.errors import InputError
from secondpass.report.blocks import Block, Bullets, Facts, Table, Text
from secondpass.report.page import Page
from secondpass.study.folder import Folder
from secondpass.study.rosters import Rosters

_KEY_FILE = re.compile(r"(?<![\w-])key\.(csv|tsv|xlsx|jsonl?|parquet)\b")
# A conflict gives its file and row, so hiding only the key's ids would point those papers out.
_CONFLICT_ITEM = r'"[^"]*"(?= already has a different)|(?<=--correct ).+?(?= --\w)'
_SMALL_NUMBER = re.compile(r"[0-9]{1,3}")


class ConcealedError(InputError):
    """Stands in for an error about the key, which may quote its papers and their scores."""

    def __init__(self, original: InputError) -> None:
        super().__init__(
            "This run stopped at a fault that concerns the key, whose details are kept off the "
            "server. To see them, run the same command in a terminal (`secondpass run` for a "
            "scheduled run)."
        )
        self.original = original


@contextmanager
def concealing_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if _KEY_FILE.search(str(error)):
            raise ConcealedError(error) from None
        raise


@dataclass(frozen=True)
class KeyMask:
    """`ids` matches the ids to hide. It is None for a study that has no key."""

    ids: re.Pattern[str] | None

    @classmethod
    def of(cls, folder: Folder) -> Self:
        if not folder.frozen or not (record := folder.record()).all("key"):
            return cls(None)
        # An id such as 12 cannot be told from a count, which must stay readable.
        papers = [
            re.escape(paper)
            for paper in sorted(set(Rosters(folder).key(record)["item"]), key=len, reverse=True)
            if not _SMALL_NUMBER.fullmatch(paper)
        ]
        patterns = [_CONFLICT_ITEM, *([rf"(?<!\w)(?:{'|'.join(papers)})(?!\w)"] if papers else [])]
        return cls(re.compile("|".join(patterns)))

    def page(self, page: Page) -> Page:
        """The page without its tables of papers, and with ITEM for each id in its text."""
        if not self.ids:
            return page
        sections = [
            replace(section, blocks=[self._block(block) for block in section.blocks])
            for section in page.sections
        ]
        return replace(page, sections=sections)

    def table(self, table: Table) -> Table:
        rows = [
            {key: self._text(cell) if isinstance(cell, str) else cell for key, cell in row.items()}
            for row in table.rows
        ]
        return replace(table, rows=rows)

    def _block(self, block: Block) -> Block:
        match block:
            case Table() if any(column.key == "item" for column in block.columns):
                shown = block.rows and block.terminal_rows
                return Text("The papers are listed in a terminal, and not here." if shown else "")
            case Table():
                return self.table(block)
            case Text():
                return replace(block, text=self._text(block.text))
            case Bullets():
                return Bullets(
                    [replace(line, text=self._text(line.text)) for line in block.entries]
                )
            case Facts():
                return Facts([(name, self._text(value)) for name, value in block.entries])
        return block

    def _text(self, text: str) -> str:
        return self.ids.sub("ITEM", text) if self.ids else text
