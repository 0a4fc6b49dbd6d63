"""What `sheet` shows."""

from secondpass.errors import counted
from secondpass.report.blocks import Block, Bullets, Column, Section, Table, Text
from secondpass.report.page import Page
from secondpass.result import to_jsonable
from secondpass.scoring.results import Sheets

_COLUMNS = [
    Column("file", "Page"),
    Column("rater", "Rater"),
    Column("pass", "Pass", "count"),
    Column("version", "Version", "count"),
    Column("items", "Items", "count"),
    Column("bytes", "Bytes", "count", reach="file"),
]


def sheets_page(sheets: Sheets) -> Page:
    shown = f" They show: {', '.join(sheets.columns)}." if sheets.columns else ""
    answer = Text(f"Wrote {counted(len(sheets.sheets), 'scoring page')}.{shown}", "good")
    blocks: list[Block] = [
        Table("sheets", _COLUMNS, to_jsonable(sheets.sheets), terminal_rows=100),
        Bullets([Text(warning, "warn") for warning in sheets.warnings]),
        Text("Open a page in a browser, score, and put the file that it exports in inbox/."),
    ]
    return Page(sheets.study, answer, [Section("", blocks, terminal=True)])


PAGES = {Sheets: sheets_page}
