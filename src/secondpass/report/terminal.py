"""Pages in a terminal. Users' text is never read as markup or as control codes."""

import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text as Styled

from secondpass.errors import printable
from secondpass.report.blocks import (
    Block,
    Bullets,
    Code,
    Column,
    Facts,
    Section,
    Table,
    Text,
    tone_of,
)

_STYLES = {"plain": "", "good": "green", "warn": "yellow", "bad": "red", "muted": "dim"}
_GAP = 2
_MARKS = {"good": "✓", "warn": "!", "bad": "✗"}


def renderable(
    title: str, answer: Text, sections: Sequence[Section], badges: Sequence[Text]
) -> RenderableType:
    head = Styled(" · ").join([_styled(title, "bold"), *(_toned(badge) for badge in badges)])
    said = _styled(answer.text)
    said.stylize(_STYLES[answer.tone], end=len(answer.lead))
    parts: list[RenderableType] = [head, said]
    for section in sections:
        blocks = list(_spaced(section.blocks)) if section.terminal else []
        if blocks:
            parts += ["", *([_styled(section.title, "bold")] if section.title else []), *blocks]
    return _Trimmed(Group(*parts))


@dataclass(frozen=True)
class _Trimmed:
    """Without the spaces that pad a table's lines, which wrap in a narrower window or a log."""

    content: RenderableType

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Styled]:
        for segments in console.render_lines(self.content, options, pad=False):
            line = Styled.assemble(*((each.text, each.style or "") for each in segments))
            line.rstrip()
            yield line


def as_text(title: str, answer: Text, sections: Sequence[Section], badges: Sequence[Text]) -> str:
    out = io.StringIO()
    Console(file=out, width=100, force_jupyter=False).print(
        renderable(title, answer, sections, badges)
    )
    return out.getvalue().rstrip()


def _styled(text: str, style: str = "") -> Styled:
    return Styled(printable(text), style=style)


def _toned(text: Text) -> Styled:
    return _styled(text.text, _STYLES[text.tone])


def _spaced(blocks: Sequence[Block]) -> Iterator[RenderableType]:
    """A blank line sets a table off from what follows it."""
    after_table = False
    for block in blocks:
        if parts := list(_parts(block)):
            yield from ["", *parts] if after_table else parts
            after_table = isinstance(block, Table)


def _parts(block: Block) -> Iterator[RenderableType]:
    match block:
        case Text():
            yield _toned(block)
        case Code():
            yield _styled(block.text, "cyan")
        case Bullets() if block.entries:
            marks = [Text(_MARKS.get(each.tone, "•"), each.tone) for each in block.entries]
            yield _pairs(marks, [each.text for each in block.entries])
        case Facts() if block.entries:
            names = [Text(name, "muted") for name, _ in block.entries]
            yield _pairs(names, [value for _, value in block.entries])
        case Table() if block.rows and block.terminal_rows:
            yield from _table(block.shown(terminal=True))


def _pairs(heads: Sequence[Text], texts: Sequence[str]) -> Grid:
    grid = Grid.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for head, text in zip(heads, texts, strict=True):
        grid.add_row(_toned(head), _styled(text))
    return grid


def _table(table: Table) -> Iterator[RenderableType]:
    if table.title:
        yield _styled(table.title, "italic")
    yield _Fitted(table)
    if table.note:
        yield _styled(table.note, "dim")


@dataclass(frozen=True)
class _Fitted:
    """A table that, short of room, wraps headings and sentences before it breaks any word."""

    table: Table

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Grid]:
        columns, rows = self.table.columns, (*self.table.rows, *self.table.footer)
        room = options.max_width - _GAP * (len(columns) - 1)
        sizes = [_sizes(column, rows) for column in columns]
        words_fit = sum(least for least, _ in sizes) <= room
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column, width in zip(columns, _shared_out(room, sizes), strict=True):
            words = column.kind == "text"
            grid.add_column(
                _styled(column.label),
                justify="left" if words else "right",
                width=width if words_fit or not words else None,
                overflow="fold",
            )
        for row in rows:
            cells = ((column, row.get(column.key)) for column in columns)
            grid.add_row(*(_toned(Text(each.text(cell), tone_of(cell))) for each, cell in cells))
        yield grid


def _sizes(column: Column, rows: Sequence[Mapping[str, Any]]) -> tuple[int, int]:
    """The width that breaks no word or number, and the width that wraps nothing."""
    texts = [column.text(row.get(column.key)) for row in rows]
    whole = " ".join(texts).split() if column.kind == "text" else texts
    least = max(map(cell_len, [*column.label.split(), *whole]), default=1)
    return least, max(map(cell_len, [column.label, *texts]))


def _shared_out(room: int, sizes: Sequence[tuple[int, int]]) -> list[int]:
    """Spare room goes first to the columns that want the least of it."""
    widths = [least for least, _ in sizes]
    for place in sorted(range(len(sizes)), key=lambda place: sizes[place][1] - sizes[place][0]):
        widths[place] = min(sizes[place][1], widths[place] + max(room - sum(widths), 0))
    return widths
