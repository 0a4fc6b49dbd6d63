"""From a file of any format, or a frame, to its tables and then its raw entries."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from secondpass.errors import InputError, some_of
from secondpass.files import as_utf8
from secondpass.intake import cells, documents, filename_metadata, headers, label_studio, scores
from secondpass.intake.batch import Raw
from secondpass.intake.delimited import read_delimited
from secondpass.intake.documents import Document
from secondpass.intake.frames import read_parquet, table_of_frame
from secondpass.intake.limits import MAX_FILE_BYTES
from secondpass.intake.links import containers
from secondpass.intake.melt import entries_of
from secondpass.intake.reading import Reading
from secondpass.intake.table import HEAD_ROWS, Table, check_single, tidied
from secondpass.intake.workbook import read_workbook
from secondpass.ratings import Reject

Content = bytes | pd.DataFrame
_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"%PDF": "a PDF",
    b"\x1f\x8b": "a compressed file",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"{\\rtf": "rich text",
}


def opened(content: Content, reading: Reading) -> list[Table] | Document | bytes:
    """Tables, a JSON document, or other text as UTF-8. The content decides, not the extension."""
    name = reading.name
    if not isinstance(content, bytes):
        return [table_of_frame(content, name)]
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{name} is past the limit of {MAX_FILE_BYTES // 2**30} GB. Split it.")
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return read_workbook(content, reading)
    if content.startswith(b"PAR1"):
        return [read_parquet(content, name)]
    for start, kind in _FOREIGN.items():
        if content.startswith(start):
            raise InputError(f"{name} is {kind}, which is not read. Save it as xlsx or CSV.")
    data = as_utf8(content, name)
    if not re.search(rb"\S", data):
        raise InputError(f"{name} is empty. Export or copy it again.")
    fence = re.match(rb"\s*```\w*\s", data)
    body = data[fence.end() :].rstrip().removesuffix(b"```") if fence else data
    if re.match(rb'\s*(\{\s*["}]|\[\s*[\[\]{"])', body) or re.search(r"\.(nd)?jsonl?$", name, re.I):
        return documents.parse(body, name)
    return data


def tables_of(found: list[Table] | Document | bytes, reading: Reading) -> list[Table]:
    if isinstance(found, Document):
        found = [documents.table_of_document(found, reading.name)]
    elif isinstance(found, bytes):
        found = [read_delimited(found, reading)]
    return [tidied(table) for table in found]


def raw_of(content: Content, reading: Reading) -> Raw:
    found = opened(content, reading)
    if isinstance(found, Document):
        if label_studio.is_export(found.value):
            table = label_studio.read_export(found.value, reading)
            plain = reading.settings.model_copy(update={"columns": {}, "layout": "rows"})
            return _of_tables(
                [table], replace(reading, rules=replace(reading.rules, settings=plain))
            )
        if links := containers.from_json(found.value, reading.name, reading.rules):
            links = replace(links, rejects=(*found.rejects, *links.rejects))
            return filename_metadata.completed(links, reading)
    if isinstance(found, bytes) and _lists_links(found, reading):
        links = containers.from_lines(found.decode(), reading.name, reading.rules)
        return filename_metadata.completed(links, reading)
    tables = tables_of(found, reading)
    del found
    return _of_tables(tables, reading)


def _lists_links(data: bytes, reading: Reading) -> bool:
    """Whether links come with no table header over them."""
    lines = (line.group().decode() for line in re.finditer(rb"[^\r\n]+", data))
    for line in islice(lines, HEAD_ROWS):
        if containers.looks_like_link(line):
            return True
        titles = [title.strip(' "') for title in re.split(r"[,;\t|]", line)]
        if len(titles) > 1 and not line.startswith("#") and headers.rank_as_header(titles, reading):
            return False
    return False


def _of_table(table: Table, reading: Reading) -> Raw:
    texts = (text for column in table.columns for text in column.texts(50))
    if any(len(text) >= 20 and containers.looks_like_link(text) for text in islice(texts, 2000)):
        links = containers.from_table(table.frame(), reading.name, reading.rules)
        if links is not None:
            rejects, notes = (*table.rejects, *links.rejects), (*table.notes, *links.notes)
            return replace(links, rejects=rejects, notes=notes)
    return entries_of(table, reading)


def _of_tables(tables: Sequence[Table], reading: Reading) -> Raw:
    """Every sheet that holds scores, provided that their names tell them apart."""
    notes = [note for table in tables if not table.header for note in table.notes]
    tables = chosen_sheets([table for table in tables if table.header], reading)
    likely = [table for table in tables if len(tables) == 1 or _has_scores(table, reading)]
    own = [table for table in likely if not _is_summary(table.sheet, reading)]
    likely = own or likely or tables[:1]
    notes += [
        f'Passed over the sheet "{t.sheet}".' for t in tables if all(t is not u for u in likely)
    ]
    if len(likely) == 1:
        raw = _of_sheet(likely[0], reading, alone=True)
        return replace(raw, notes=(*raw.notes, *notes))
    raws, faults = [], []
    seen: dict[frozenset[tuple[str, str]], str] = {}
    for table in likely:
        try:
            raw = _of_sheet(table, replace(reading, several=True), alone=False)
        except InputError as error:
            problem = str(error).replace(reading.name, "this sheet", 1)
            remedy = "To pass over it, list the others under `sheets`."
            faults.append(Reject(reading.name, None, f"sheet {table.sheet}", "", problem, remedy))
            continue
        filled_in = frozenset(filename_metadata.filled_in(raw.tables[0]).items())
        other = seen.setdefault(filled_in, table.sheet) if len(raw.rows) else None
        if other not in (None, table.sheet) and not reading.settings.sheets:
            raise InputError(
                f'{reading.name}: the sheets "{other}" and "{table.sheet}" both hold scores, and '
                "their names do not tell them apart by rater, pass or category. Choose with "
                f"{reading.setting('sheets', str(other))}, or list several to read them all."
            )
        raws.append(replace(raw, notes=tuple(f"Sheet {table.sheet}: {note}" for note in raw.notes)))
    if not raws:
        raise InputError("\n".join(map(str, faults)))
    return _together(raws, faults, notes)


def _is_summary(sheet: str, reading: Reading) -> bool:
    """A sheet such as `Consensus` is worked out from the raters' own."""
    if reading.settings.sheets or reading.settings.sheets_are == "categories":
        return False
    named = reading.is_rater(sheet) or reading.category_named(sheet)
    return headers.is_derived(sheet) and not named


def _of_sheet(table: Table, reading: Reading, *, alone: bool) -> Raw:
    check_single(table, reading.name)
    raw = _of_table(table, reading)
    above = filename_metadata.given_above(table, reading)
    return filename_metadata.completed(raw, reading, sheet=table.sheet, alone=alone, above=above)


def chosen_sheets(tables: list[Table], reading: Reading) -> list[Table]:
    if not tables:
        raise InputError(f"{reading.name} holds no table. Export or copy it again.")
    if not reading.settings.sheets or not tables[0].sheet:
        return tables
    chosen = [table for table in tables if headers.listed(table.sheet, reading.settings.sheets)]
    if not chosen and len(tables) > 1:
        raise InputError(
            f"{reading.name} has none of the sheets that `sheets` lists. "
            f"It has {some_of(table.sheet for table in tables)}."
        )
    return chosen or tables


def _has_scores(table: Table, reading: Reading) -> bool:
    """Notes, anchors and lists of items have no column of scores beside a column of ids."""
    roles = {found[0] for title in table.header if (found := headers.role_of(title))}
    labels = [headers.label_of(title, reading) for title in table.header[:200]]
    if any(label.category or label.rater or label.number for label in labels):
        return len(table.header) > 1
    if "score" in roles or reading.settings.sheets:
        return "item" in roles or "rater" in roles or bool(reading.settings.sheets)
    known = "item" in roles or "rater" in roles or not table.header[0] or reading.settings.columns
    return bool(known) and any(
        scores.look_at(column, reading).scores > 0.5
        for title, column in zip(table.header[:200], table.columns, strict=False)
        if not headers.role_of(title) and not headers.describes(title)
    )


def _together(raws: Sequence[Raw], rejects: Sequence[Reject], notes: Sequence[str]) -> Raw:
    fields = dict.fromkeys(name for raw in raws for name in raw.entries)
    return Raw(
        {name: cells.chained([raw.column(name) for raw in raws]) for name in fields},
        np.concatenate([raw.rows for raw in raws]),
        rejects=(*(reject for raw in raws for reject in raw.rejects), *rejects),
        notes=(*(note for raw in raws for note in raw.notes), *notes),
        tables=tuple(table for raw in raws for table in raw.tables),
        timezone=raws[0].timezone,
    )
