"""`sheet`: a blind scoring page for each list that there is to score from."""

import base64
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

from secondpass.activity import report_progress
from secondpass.errors import InputError, counted, some_of
from secondpass.files import decode, file_name, write
from secondpass.intake.links.address import CHECKSUM_FIELD
from secondpass.protocol.manifest import Order
from secondpass.scoring.exhibits import (
    Exhibit,
    Row,
    columns_to_show,
    giveaways,
    is_address,
    kind_of,
    media_type,
)
from secondpass.scoring.results import Sheet, Sheets
from secondpass.scoring.sheet import sheet_html
from secondpass.study.folder import Folder, StudyPath, read_file
from secondpass.study.record import Record
from secondpass.study.session import Session, open_study

MOST_EMBEDDED_BYTES = 100 * 2**20
"""Media files up to this size in all travel inside a page, where their names cannot be seen."""


def sheet(study: StudyPath, *, show: Sequence[str] = ()) -> Sheets:
    """Write the pages to `sheets/`. `show` names the columns of items.csv that scorers see."""
    with open_study(study, "sheet") as session:
        session.log_tables()
        folder, record, table = session.folder, session.record, session.items()
        orders = list(_for_each_rater(record, _open_orders(session)))
        checks = set(session.rosters.key(record)["item"])
    if not orders:
        step = "queue" if record.protocol.design.monitored else "status"
        raise InputError(
            f"Nobody has a list that is still to score. Run `secondpass {step} {study}`."
        )
    items = dict.fromkeys(item for order in orders for item in order.items)
    listed = table[table["item"].isin(items)].fillna("").to_dict("records")
    rows = {item: dict.fromkeys(table.columns, "") for item in items}
    rows |= {row["item"]: {str(column): cell for column, cell in row.items()} for row in listed}
    columns = columns_to_show(list(table.columns), list(rows.values()), show)
    gallery = _Gallery(folder, rows, columns)
    gallery.refuse_bare_checks(checks)
    sheets = []
    for order in orders:
        path = folder / f"sheets/{file_name(order.name)}.html"
        report_progress(f"Writing {path.name}")
        write(
            path,
            sheet_html(record, order, gallery.exhibits(order.items), check_name=CHECKSUM_FIELD),
        )
        facts = order.rater, order.pass_, order.version, len(order.items), path.stat().st_size
        sheets.append(Sheet(str(path), *facts))
    hidden = [column for column in table.columns if column not in ("item", *columns)]
    warnings = (*gallery.warnings(hidden, checks), *_biasing(record, show))
    return Sheets(record.protocol.name, tuple(sheets), tuple(columns), warnings)


def _open_orders(session: Session) -> list[Order]:
    """Not those of a version that is done with, nor a window's once they are worked through."""
    record = session.record
    ended = {each.version for each in record.rounds if each.end}
    if record.rounds and record.first_read:
        ended.add(1)
    orders = [order for order in session.orders() if order.version not in ended]
    if not record.protocol.design.monitored:
        return orders
    scored = session.data().ratings.groupby("rater", observed=True)["item"].unique()
    done = {rater: set(items) for rater, items in scored.items()}
    return [order for order in orders if not done.get(order.rater, set()) >= set(order.items)]


def _for_each_rater(record: Record, orders: Sequence[Order]) -> Iterator[Order]:
    """A retest's list serves whoever scores, so each rater that is named gets a page of it."""
    raters = record.protocol.raters
    for order in filter(lambda each: each.items, orders):
        if order.rater is None and raters:
            for rater in raters:
                name = f"{order.name}-{rater}" if len(raters) > 1 else order.name
                yield replace(order, name=name, rater=rater)
        else:
            yield order


def _biasing(record: Record, show: Sequence[str]) -> Iterator[str]:
    protocol = record.protocol
    compared = {"item", *protocol.sample.mix, *protocol.by, protocol.machines.group}
    if shown := [column for column in show if column in compared]:
        yield f"--show puts {some_of(shown)} before the scorer, which may bias the scores."


@dataclass
class _Gallery:
    """Turns cells of items.csv into exhibits, and keeps note of what the pages could not hide."""

    folder: Folder
    rows: Mapping[str, Row]
    columns: Sequence[str]
    linked: dict[str, dict[str, str]] = field(default_factory=dict)
    missing: dict[str, None] = field(default_factory=dict)
    left_beside: bool = False

    def exhibits(self, items: Sequence[str]) -> list[list[Exhibit]]:
        files = (self._file(c, self.rows[item][c]) for item in items for c in self.columns)
        embed = sum(path.stat().st_size for path in files if path) <= MOST_EMBEDDED_BYTES
        return [
            [self._exhibit(item, c, embed=embed) for c in self.columns if self.rows[item][c]]
            for item in items
        ]

    def _file(self, column: str, cell: str) -> Path | None:
        """The file that a cell names. Only media and plain text are ever read into a page."""
        if is_address(cell) or not (kind_of(column, cell) and media_type(cell)):
            return None
        path = self.folder / cell.replace("\\", "/")
        try:
            return path if path.is_file() else None
        except OSError:
            return None

    def _exhibit(self, item: str, column: str, *, embed: bool) -> Exhibit:
        cell = self.rows[item][column]
        kind, path = kind_of(column, cell), self._file(column, cell)
        if kind is None:
            return Exhibit(column, "text", cell)
        if path and kind == "text":
            return Exhibit("", kind, decode(read_file(path), cell))
        if path and embed:
            return Exhibit("", kind, base64.b64encode(read_file(path)).decode(), media_type(cell))
        self.linked.setdefault(column, {})[item] = cell
        if is_address(cell):
            return Exhibit("", kind, cell)
        self.left_beside |= path is not None
        if media_type(cell) and not path:
            self.missing[cell] = None
        local = cell.replace("\\", "/")
        address = Path(local).as_uri() if Path(local).is_absolute() else "../" + quote(local)
        return Exhibit("", "link" if kind == "text" else kind, address)

    def _bare(self) -> list[str]:
        return sorted(i for i, row in self.rows.items() if not any(row[c] for c in self.columns))

    def refuse_bare_checks(self, checks: Collection[str]) -> None:
        if self.columns and (bare := [item for item in self._bare() if item in checks]):
            raise InputError(
                f"items.csv has nothing to show for the papers {some_of(bare)} of key.csv, so "
                f"scorers could tell them from the rest. Add their {' or '.join(self.columns)}."
            )

    def warnings(self, hidden: Sequence[str], checks: Collection[str]) -> Iterator[str]:
        if not self.columns:
            yield (
                "No column of items.csv holds the items, so the pages show positions alone and "
                "scorers need the lists in orders/. Add a column `url` or `text`, or use --show."
            )
        elif bare := self._bare():
            yield f"There is nothing to show for {counted(len(bare), 'item')}: {some_of(bare)}."
        if self.missing:
            yield f"Not found in the study's folder: {some_of(self.missing, 3)}."
        if self.left_beside:
            yield (
                f"The media are past {MOST_EMBEDDED_BYTES // 2**20} MB a page, so the pages point "
                "to the files by name and work only from inside the study's folder."
            )
        for column, paths in self.linked.items():
            if told := giveaways(paths, self.rows, hidden, checks):
                yield (
                    f'The media paths in "{column}" give away, of an item, {" and ".join(told)} '
                    "to a scorer who looks at the address. Give the files neutral names."
                )
