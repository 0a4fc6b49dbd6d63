"""Pages in a terminal. Users' text is never read as markup or as control codes."""

import io
from collections.abc import Iterator, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text as Styled

from secondpass.errors import printable
from secondpass.report.blocks import Block, Bullets, Code, Facts, Section, Table, Text, tone_of

_STYLES = {"plain": "", "good": "green", "warn": "yellow", "bad": "red", "muted": "dim"}
_SHORT_HEADING = 10
_MARKS = {"good": "✓", "warn": "!", "bad": "✗"}


def renderable(
    title: str, answer: Text, sections: Sequence[Section], badges: Sequence[Text]
) -> Group:
    head = Styled(" · ").join([_styled(title, "bold"), *(_toned(badge) for badge in badges)])
    said = _styled(answer.text)
    said.stylize(_STYLES[answer.tone], end=len(answer.lead))
    parts: list[RenderableType] = [head, said]
    for section in sections:
        blocks = list(_spaced(section.blocks)) if section.terminal else []
        if blocks:
            parts += ["", *([_styled(section.title, "bold")] if section.title else []), *blocks]
    return Group(*parts)


def as_text(title: str, answer: Text, sections: Sequence[Section], badges: Sequence[Text]) -> str:
    out = io.StringIO()
    Console(file=out, width=100, force_jupyter=False).print(
        renderable(title, answer, sections, badges)
    )
    return "\n".join(line.rstrip() for line in out.getvalue().splitlines()).rstrip()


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
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    rows = (*table.rows, *table.footer)
    for column in table.columns:
        words = column.kind == "text"
        texts = [column.text(row.get(column.key)) for row in rows]
        # A long heading wraps over its numbers, which leaves the room to the columns of text.
        label = column.label.split() if len(column.label) > _SHORT_HEADING else [column.label]
        widest = max(map(cell_len, [*label, *texts]))
        grid.add_column(
            _styled(column.label),
            justify="left" if words else "right",
            width=None if words else widest,
            overflow="fold",
        )
    for row in rows:
        cells = ((column, row.get(column.key)) for column in table.columns)
        grid.add_row(*(_toned(Text(column.text(cell), tone_of(cell))) for column, cell in cells))
    yield grid
    if table.note:
        yield _styled(table.note, "dim")
