"""What `sql` shows."""

from typing import Any

from secondpass.errors import counted
from secondpass.pipeline.results import Rows
from secondpass.report.blocks import Column, Section, Table, Text
from secondpass.report.page import Page

_MAX_ROWS = 200


def sql_page(result: Rows) -> Page:
    head = result.table.slice(0, _MAX_ROWS)
    # Columns are keyed by position, since a query may give two the same name.
    columns = [Column(str(index), name) for index, name in enumerate(head.column_names)]
    records = zip(*(column.to_pylist() for column in head.columns), strict=True)
    rows = [{str(index): _cell_text(cell) for index, cell in enumerate(row)} for row in records]
    summary = counted(len(result.table), "row")
    if len(result.table) > _MAX_ROWS:
        summary += f"; the first {_MAX_ROWS} are shown, and --csv gives all"
    table = Table("rows", columns, rows, terminal_rows=_MAX_ROWS)
    return Page("Query", Text(f"{summary}.", "muted"), [Section("", [table], terminal=True)])


def _cell_text(cell: Any) -> str:
    if cell is None:
        return ""
    return f"{cell:.6g}" if isinstance(cell, float) else str(cell)
