"""The scores themselves: confusion heat maps, and the judgements that lie furthest apart."""

from collections.abc import Iterator

import numpy as np

from secondpass.agreement import page_wording as words
from secondpass.agreement.results import Agreement, CategoryResult, Disagreement, Judgement
from secondpass.errors import counted
from secondpass.report.blocks import (
    Block,
    Column,
    Contrasts,
    Heat,
    HeatMap,
    Marked,
    Section,
    Table,
    Text,
    View,
)

_MOST_LEVELS = 21
_MOST_MAPS = 40
_MOST_CONTRASTED = 4


def score_sections(result: Agreement) -> list[Section]:
    if result.interim:
        blind = Text("No item's scores are shown until collection closes, to keep scoring blind.")
        return [Section("The scores", [blind])]
    sealed = []
    if result.sealed:
        held = counted(result.sealed, "held-out item is", "held-out items are")
        sealed = [Text(f"{held} sealed: counted in the coefficients and not shown here.", "muted")]
    maps = list(_maps(result))[:_MOST_MAPS]
    guide = (
        "Each cell counts items. The blue diagonal is agreement; further from it, gaps widen."
        if result.sides
        else "Each row takes one score, and shows what the item's other raters gave, in percent."
    )
    shown: list[Block] = [Text(guide), *sealed, *maps] if maps else [*sealed]
    sections = [Section("Where the scores fall", [*shown, _cells(result)])]
    if result.disagreements:
        sections += [
            Section("The judgements that drove the gap", [*sealed, *_contrasts(result)]),
            Section("The largest disagreements", [_listing(result)], folded=True),
        ]
    return sections


def _maps(result: Agreement) -> Iterator[HeatMap]:
    for each in result.categories:
        if not each.confusion or len(each.confusion.levels) > _MOST_LEVELS:
            continue
        counts, levels = np.array(each.confusion.counts), each.confusion.levels
        if not result.sides:
            counts = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
        grid = [
            [
                _heat(count, counts.max(), abs(row - column), each)
                for column, count in enumerate(line)
            ]
            for row, line in enumerate(counts)
        ]
        first, second = result.sides or ("Given", "Other raters, %")
        yield HeatMap(each.label, levels, levels, grid, first, second)


def _heat(count: float, most: float, apart: int, category: CategoryResult) -> Heat:
    if not count:
        return Heat("")
    text = f"{count:,.0f}" if count > 0.5 else "<1"
    far = apart > 1 or category.level == "nominal"
    # One level apart is the ordinary slip, and must not outshine the wide gaps.
    shade = float(count / most) ** 0.6 * (0.65 if apart and not far else 1)
    return Heat(text, shade, "plain" if not apart else "bad" if far else "warn")


def _cells(result: Agreement) -> Table:
    columns = [Column(key, key) for key in ("category", "first", "second")]
    rows = [
        {"category": each.category, "first": first, "second": second, "items": count}
        for each in result.categories
        if each.confusion
        for first, line in zip(each.confusion.levels, each.confusion.counts, strict=True)
        for second, count in zip(each.confusion.levels, line, strict=True)
        if count
    ]
    items = Column("items", "items", "count" if result.sides else "number")
    return Table("confusion", [*columns, items], rows, page_rows=0, terminal_rows=0)


def _who(result: Agreement, judgement: Judgement) -> str:
    if result.design != "retest":
        return judgement.rater
    return f"{judgement.rater}, " * (len(result.people) > 1) + f"pass {judgement.pass_}"


def _contrasts(result: Agreement) -> Iterator[Block]:
    """For the flagged categories or, where none is, for the weakest."""
    divided = [each for each in result.categories if each.largest]
    chosen = [each for each in result.flagged if each.largest] or divided[:1]
    for category in chosen[:_MOST_CONTRASTED]:
        entries = [(each.item, _views(result, category, each)) for each in category.largest]
        yield Contrasts(category.label, entries)


def _views(result: Agreement, category: CategoryResult, found: Disagreement) -> list[View]:
    """Raters who gave the same score share a view."""
    judgements = found.judgements
    alike: dict[str, list[Judgement]] = {}
    for each in judgements if result.sides else sorted(judgements, key=lambda each: each.score):
        alike.setdefault(each.label, []).append(each)
    more = " and perhaps others" * (found.raters > len(judgements))
    return [
        View(
            who=", ".join(_who(result, each) for each in given) + more,
            score=label,
            anchor=category.anchors.get(label, ""),
            note=" / ".join(each.note for each in given if each.note),
        )
        for label, given in alike.items()
    ]


def _listing(result: Agreement) -> Table:
    labels = words.labels_of(result)
    noted = any(each.note for found in result.disagreements for each in found.judgements)
    columns = [
        Column("item", "Item"),
        Column("category", "Category"),
        Column("gap", "Gap", "number"),
        Column("scores", "Scores"),
        Column("notes", "Notes", reach="page" if noted else "file"),
    ]
    rows = [
        {
            "item": found.item,
            "category": Marked(found.category, text=labels[found.category]),
            "gap": Marked(found.gap, text=f"{found.gap:.4g}"),
            "scores": "; ".join(f"{_who(result, each)}: {each.label}" for each in found.judgements),
            "notes": " / ".join(each.note for each in found.judgements if each.note),
        }
        for found in result.disagreements
    ]
    cut = len(rows) < result.disagreements_total
    note = f"The largest {len(rows)} of {result.disagreements_total:,}." * cut
    return Table("disagreements", columns, rows, note=note)
