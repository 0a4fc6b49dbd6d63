"""What `inspect` shows."""

import json

from secondpass.errors import counted, some_of
from secondpass.intake.inspection import InspectedFile, InspectedLink
from secondpass.pipeline.results import Inspection
from secondpass.report.blocks import Block, Bullets, Code, Column, Facts, Section, Table, Text
from secondpass.report.page import Page
from secondpass.result import to_jsonable

_MOST_LINES = 60
_MATCHES = [Column("name", "Read as"), Column("path", "Path"), Column("value", "Value")]
_RATINGS = [
    Column("row", "Row", "count"),
    *(Column(key, key.title()) for key in ("item", "rater", "category")),
    *(Column(key, key.title(), "count") for key in ("pass", "version")),
    Column("score", "Score"),
]


def inspect_page(inspection: Inspection) -> Page:
    link, file = inspection.link, inspection.file
    sections = [*(_of_file(file) if file else ()), *(_of_link(link, file) if link else ())]
    badges = [Text("Scores hidden while the study is blind or sealed", "muted")]
    title = file.name if file else "Share link"
    return Page(title, _answer(link, file), sections, badges * inspection.scores_hidden)


def _answer(link: InspectedLink | None, file: InspectedFile | None) -> Text:
    if file:
        counts = f"{file.accepted:,} good, {file.duplicate:,} repeated, {file.rejected:,} rejected"
        return Text(
            f"Read {file.read:,}: {counts}. Nothing was stored.", "bad" if file.rejected else "good"
        )
    if not link or link.problem:
        return Text(f"This link would be rejected: {link and link.problem}", "bad")
    scores = counted(sum(bool(each.value) for each in link.scores), "score")
    if item := next((each.value for each in link.fields if each.name == "item"), None):
        return Text(f'{scores} found for the item "{item}".', "good")
    return Text(
        f"{scores} found, and no item: a table's row or `input.links` must give it.", "warn"
    )


def _of_file(file: InspectedFile) -> list[Section]:
    found = [
        (
            key.title(),
            f"{file.distinct[key]:,}: {', '.join(values[:8])}{', ...' * (len(values) > 8)}",
        )
        if len(values) > 2
        else (key.title(), some_of(values))
        for key, values in file.found.items()
        if values
    ]
    ratings = Table("ratings", _RATINGS, file.ratings, title="The first ratings")
    rejects = [Text(str(reject), "bad") for reject in file.rejects]
    blocks: list[Block] = [Facts(found), Bullets([*map(Text, file.notes), *rejects]), ratings]
    return [Section("", blocks, terminal=True)]


def _of_link(link: InspectedLink, file: InspectedFile | None) -> list[Section]:
    lines = json.dumps(link.payload, indent=2, ensure_ascii=False).splitlines()
    payload = "\n".join(lines[:_MOST_LINES] + ["..."] * (len(lines) > _MOST_LINES))
    remarks = [
        link.encoding,
        *["inside a redirect"] * link.wrapped,
        *["checksum passed"] * link.checksum,
        *["noprefill=1"] * link.noprefill,
    ]
    shown: list[Block] = [
        Text(", ".join(remarks), "muted"),
        Code(payload.encode(errors="replace").decode()),
    ]
    matched: list[Block] = [
        Table("matches", _MATCHES, to_jsonable([*link.fields, *link.scores]), terminal_rows=60)
    ]
    if link.unmatched:
        matched.append(Text(f"Not categories of the rubric: {some_of(link.unmatched)}.", "warn"))
    advice = (
        "Check each path, replace any PATH, and paste this into study.yaml."
        if link.problem
        else "No setting is needed. To pin or change what was matched, paste this into study.yaml."
    )
    sections = [
        Section("One of its payloads" if file else "Payload", shown, terminal=True),
        Section("Matched", matched, terminal=True) if not link.problem else None,
        Section("Settings", [Text(advice), Code(link.section)], terminal=True)
        if link.section
        else None,
    ]
    return list(filter(None, sections))
