"""A table of text, whatever format it came in, and where its header and its body lie."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from secondpass.errors import InputError, counted, some_of
from secondpass.intake import cells, headers, names
from secondpass.intake.cells import Column
from secondpass.intake.limits import MAX_CELLS, MAX_COLUMNS
from secondpass.intake.reading import Reading
from secondpass.ratings import Reject

HEAD_ROWS = 40
"""The header is looked for in this many rows."""
_TITLE = r"(pass|round) ?\d:?|(rater|scorer|annotator|judge|reviewer|name) ?:.*"
_ALSO_NAMES = ("min", "max", "n")
_FOOT_WORDS = re.compile(r"^(overall|exact|percent|class)|(scores?|ratings?|(?<=std)dev)$")


@dataclass(frozen=True)
class Table:
    """`rows` numbers the rows as a spreadsheet would, and `above` has the rows over the header.

    `short` gives the number of cells of each row that ended early. `rejects` are rows that could
    not be split into these columns.
    """

    header: Sequence[str]
    columns: Sequence[Column]
    rows: np.ndarray
    sheet: str = ""
    above: Sequence[Sequence[str]] = ()
    short: Mapping[int, int] = field(default_factory=dict)
    rejects: tuple[Reject, ...] = ()
    notes: tuple[str, ...] = ()
    timezone: str | None = None

    def title(self, place: int) -> str:
        """A column's name in a message or a setting."""
        return self.header[place] or f"column {place + 1}"

    def without(self, dropped: np.ndarray, what: str = "") -> "Table":
        """Without some rows. A note says so, where they held anything."""
        if not dropped.any():
            return self
        note = (f"Passed over {what}: {rows_named(self.rows[dropped])}.",) if what else ()
        return replace(
            self,
            columns=[cells.used(column[~dropped]) for column in self.columns],
            rows=self.rows[~dropped],
            notes=self.notes + note,
        )

    def frame(self) -> pd.DataFrame:
        """As plain text, indexed by row."""
        texts = {place: column.to_series() for place, column in enumerate(self.columns)}
        frame = pd.DataFrame(texts).set_axis(pd.Index(self.rows))
        return frame.set_axis([self.title(place) for place in range(len(self.header))], axis=1)


def rows_named(rows: np.ndarray) -> str:
    return f"{'rows' if len(rows) > 1 else 'row'} {some_of(rows.tolist())}"


def check_size(name: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns, past the limit of {MAX_COLUMNS:,}. "
            "Save it with a row per rating."
        )
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} has {rows * columns:,} cells, past the limit of {MAX_CELLS:,}. Split it."
        )


def find_header(head: Sequence[Sequence[str]], reading: Reading) -> tuple[int, tuple[int, int]]:
    """The header's place among the first rows, with how much it names and how full it is."""
    filled = [sum(map(bool, row)) for row in head]
    typical = sorted(filter(None, filled))[sum(map(bool, filled)) // 2] if any(filled) else 0
    ranks = [
        (headers.rank_as_header(row, reading) if 2 * full >= typical and full else 0, full)
        for row, full in zip(head, filled, strict=True)
    ]
    first = next((place for place, full in enumerate(filled) if full >= typical), 0)
    if first and filled[first - 1] == typical - 1 > 1 and not head[first - 1][0]:
        first -= 1  # the corner over a column of ids is often left empty
    best = max(range(len(head)), key=lambda place: (ranks[place], -place), default=0)
    # One familiar word in a row of the body, such as an item called "paper", makes no header.
    late = best > first and ranks[best][0] == 1 and ranks[best][1] <= filled[first] > 2
    place = first if not ranks or not ranks[best][0] or late else best
    # The questions under a survey's header may name more than it does.
    if place and headers.of_qualtrics(head[place - 1]):
        place -= 1
    return place, (ranks[place] if ranks else (0, 0))


def tidied(table: Table) -> Table:
    """Without empty rows, repeats of the header and code fences."""
    if not table.columns or not len(table.rows):
        return table
    blank, repeat = np.ones((2, len(table.rows)), dtype=bool)
    for title, column in zip(table.header, table.columns, strict=True):
        blank &= cells.among(column, ["", "```"])
        repeat &= cells.among(column, [title])
        if not blank.any() and not repeat.any():
            break
    table = table.without(blank).without(repeat[~blank], "a repeat of the header")
    return replace(table, header=_grouped(table.header, table.above))


def check_single(table: Table, name: str) -> None:
    """A second table under the first would be read by the first one's header and title."""
    if len(table.columns) < 2:
        return
    columns, titles = table.columns[:50], list(filter(None, table.header))
    lead = next((column for column in columns if any(column.texts(2))), columns[0])
    starts = cells.spread(lead, cells.matching(lead.distinct, f"(?i)^(?:{_TITLE})$"))
    for place in np.flatnonzero(starts | cells.among(lead, titles[:50]))[:200].tolist():
        row = [text for column in columns if (text := column.at(place))]
        title = len(row) == 1 and re.fullmatch(_TITLE, row[0], re.IGNORECASE)
        if title or (len(row) > 1 and set(row) <= set(titles)):
            raise InputError(
                f'{name} row {table.rows[place]}: another table starts here, with "{row[0]:.40}". '
                "Give each table a file or a sheet of its own."
            )


def _grouped(header: Sequence[str], above: Sequence[Sequence[str]]) -> Sequence[str]:
    """Headers that repeat are told apart by a row of group names above: `Pass 2` over `Motion`."""
    named = [title for title in header if title]
    if not above or len(set(named)) == len(named) or sum(map(bool, above[-1])) < 2:
        return header
    groups = pd.Series([*above[-1], *[""] * len(header)]).replace("", None).ffill().fillna("")
    return [
        f"{group} - {title}" if group and title and not _identifies(title) else title
        for group, title in zip(groups, header, strict=False)
    ]


def _identifies(title: str) -> bool:
    role = headers.role_of(title)
    return role is not None and role[0] in ("item", "category")


def without_totals(table: Table, ids: Sequence[int], reading: Reading) -> Table:
    """Without the rows at the foot whose only id is a word such as `Total` or `Std. dev.`."""
    foot: list[str] = []
    for place in range(len(table.rows) - 1, -1, -1):
        lead = next(filter(None, (column.at(place) for column in table.columns)), "")
        given = {table.columns[id_place].at(place) for id_place in ids} - {""}
        given = {text for text in given if len(ids) == 1 or any(map(str.isalpha, text))}
        text = next(iter(given)) if given else lead
        word = _FOOT_WORDS.sub("", names.fold(text))
        if len(given) > 1 or word not in {*headers.STATISTICS, *_ALSO_NAMES}:
            break
        if reading.is_item(text) or reading.is_rater(text):
            break
        foot.append(word)
    while foot and foot[-1] in _ALSO_NAMES and not {"min", "max"} <= set(foot):
        foot.pop()
    dropped = np.zeros(len(table.rows), dtype=bool)
    dropped[len(dropped) - len(foot) :] = True
    return table.without(dropped, "totals")


def passed_over_above(table: Table) -> list[str]:
    rows = sum(any(row) for row in table.above)
    return [f"Passed over {counted(rows, 'row')} above the header."] if rows else []


def uneven(name: str, row: int, size: int, width: int) -> Reject:
    remedy = (
        "Put quotes around text or a decimal that holds the separator."
        if size > width
        else "Complete or remove it. If the file was cut short, copy it again."
    )
    problem = f"the row has {counted(size, 'cell')} where the header has {width}."
    return Reject(name, row, "", "", problem, remedy)
