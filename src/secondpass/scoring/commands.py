"""`sheet`: a blind scoring page for each list that is still to be scored."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from secondpass.activity import report_progress
from secondpass.errors import InputError
from secondpass.files import file_name, write
from secondpass.protocol.manifest import Order
from secondpass.scoring.blinding import (
    bias_warnings,
    blank_item_warnings,
    path_warnings,
    refuse_blank_check_papers,
)
from secondpass.scoring.exhibits import (
    Exhibit,
    ItemCell,
    choose_columns,
    embed_file,
    item_rows,
    link_or_quote,
    media_warnings,
)
from secondpass.scoring.orders import assign_raters, drop_ended_versions, drop_fully_scored
from secondpass.scoring.results import Sheet, Sheets
from secondpass.scoring.sheet import render_sheet
from secondpass.study.folder import Folder, StudyPath, read_file
from secondpass.study.session import Session, open_study

MAX_EMBEDDED_BYTES = 100 * 2**20
"""A page embeds its media up to this total size, which hides their file names from the scorer."""


def sheet(study: StudyPath, *, show: Sequence[str] = ()) -> Sheets:
    """Write the pages to `sheets/`. `show` names the columns of items.csv that scorers see."""
    with open_study(study, "sheet") as session:
        session.log_tables()
        folder, record, table = session.folder, session.record, session.items()
        orders = _load_open_orders(session)
        check_papers = set(session.rosters.key(record)["item"])
    if not orders:
        command = "queue" if record.protocol.design.monitored else "status"
        raise InputError(
            f"Nobody has a list that is still to score. Run `secondpass {command} {study}`."
        )
    rows = item_rows(table, [item for order in orders for item in order.items])
    columns = choose_columns(list(table.columns), list(rows.values()), show)
    refuse_blank_check_papers(rows, columns, check_papers)
    cells = {
        item: [ItemCell(item, column, row[column]) for column in columns if row[column]]
        for item, row in rows.items()
    }
    files = _find_files(folder, (cell for item in rows for cell in cells[item]))

    sheets, linked = [], []
    for order in orders:
        path = folder / f"sheets/{file_name(order.name)}.html"
        report_progress(f"Writing {path.name}")
        page_cells = [cell for item in order.items for cell in cells[item]]
        embedded = _embed_files(page_cells, files)
        linked += [cell for cell in page_cells if cell.kind and cell not in embedded]
        exhibits = [
            [embedded.get(cell) or link_or_quote(cell) for cell in cells[item]]
            for item in order.items
        ]
        write(path, render_sheet(record, order, exhibits))
        sheets.append(_describe_sheet(path, order))

    hidden_columns = [column for column in table.columns if column not in ("item", *columns)]
    warnings = (
        *blank_item_warnings(rows, columns),
        *media_warnings(linked, files, MAX_EMBEDDED_BYTES),
        *path_warnings(linked, rows, hidden_columns, check_papers),
        *bias_warnings(record.protocol, show),
    )
    return Sheets(record.protocol.name, tuple(sheets), tuple(columns), warnings)


def _load_open_orders(session: Session) -> list[Order]:
    protocol = session.record.protocol
    orders = drop_ended_versions(session.orders(), session.record)
    if protocol.design.monitored:
        orders = drop_fully_scored(orders, session.data().ratings)
    return list(assign_raters(orders, protocol.raters))


def _find_files(folder: Folder, cells: Iterable[ItemCell]) -> dict[ItemCell, Path]:
    """The file of each cell that names one that exists."""
    files = {}
    for cell in cells:
        # A cell may hold text that is too long, or otherwise not valid, as a file name.
        with suppress(OSError):
            if cell.names_local_file and (path := folder / cell.path).is_file():
                files[cell] = path
    return files


def _embed_files(
    cells: Sequence[ItemCell], files: Mapping[ItemCell, Path]
) -> dict[ItemCell, Exhibit]:
    """Read one page's files: all of them if they fit, and otherwise only the plain text."""
    with_file = [cell for cell in cells if cell in files]
    all_fit = sum(files[cell].stat().st_size for cell in with_file) <= MAX_EMBEDDED_BYTES
    return {
        cell: embed_file(cell, read_file(files[cell]))
        for cell in with_file
        if all_fit or cell.kind == "text"
    }


def _describe_sheet(path: Path, order: Order) -> Sheet:
    return Sheet(
        file=str(path),
        rater=order.rater,
        pass_=order.pass_,
        version=order.version,
        items=len(order.items),
        bytes=path.stat().st_size,
    )
