"""What `sql` shows."""

from typing import Any

from secondpass.errors import counted
from secondpass.pipeline.results import Rows
from secondpass.report.blocks import Column, Section, Table, Text
from secondpass.report.page import Page

_SHOWN = 200


def sql_page(answer: Rows) -> Page:
    first = answer.table.slice(0, _SHOWN)
    columns = [Column(str(place), name) for place, name in enumerate(first.column_names)]
    cells = zip(*(column.to_pylist() for column in first.columns), strict=True)
    rows = [{str(place): _text(cell) for place, cell in enumerate(row)} for row in cells]
    more = f"; the first {_SHOWN} are shown, and --csv gives all" * (len(answer.table) > _SHOWN)
    table = Table("rows", columns, rows, terminal_rows=_SHOWN)
    summary = Text(f"{counted(len(answer.table), 'row')}{more}.", "muted")
    return Page("Query", summary, [Section("", [table], terminal=True)])


def _text(cell: Any) -> str:
    return "" if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell)
