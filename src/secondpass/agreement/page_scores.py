"""The sections that show scores: confusion matrices, and the largest disagreements."""

from collections.abc import Iterator, Sequence

import numpy as np

from secondpass.agreement.page_wording import MAX_CHARTED_CATEGORIES, category_labels
from secondpass.agreement.results import Agreement, CategoryResult, Disagreement, Judgement
from secondpass.agreement.structures import STRUCTURES
from secondpass.errors import counted
from secondpass.report.blocks import (
    Block,
    Column,
    Contrasts,
    HeatCell,
    HeatMap,
    Marked,
    ScoreView,
    Section,
    Table,
    Text,
)

_MAX_MAPPED_LEVELS = 21
_MAX_CONTRASTED_CATEGORIES = 4


def score_sections(result: Agreement) -> list[Section]:
    if result.interim:
        blind = Text("No item's scores are shown until collection closes, to keep scoring blind.")
        return [Section("The scores", [blind])]
    sealed = []
    if result.sealed:
        count = counted(result.sealed, "held-out item is", "held-out items are")
        sealed = [Text(f"{count} sealed: counted in the coefficients and not shown here.", "muted")]
    maps = list(_confusion_maps(result))[:MAX_CHARTED_CATEGORIES]
    guide = (
        "Each cell counts items. The blue diagonal is agreement; further from it, gaps widen."
        if result.sides
        else "Each row takes one score, and shows what the item's other raters gave, in percent."
    )
    blocks: list[Block] = [Text(guide), *sealed, *maps] if maps else [*sealed]
    sections = [Section("Where the scores fall", [*blocks, _confusion_table(result)])]
    if result.disagreements:
        sections += [
            Section("The judgements that drove the gap", [*sealed, *_contrasts(result)]),
            Section("The largest disagreements", [_disagreement_table(result)], folded=True),
        ]
    return sections


def _confusion_maps(result: Agreement) -> Iterator[HeatMap]:
    """Counts where there are two sides, and otherwise each row in percent."""
    row_title, column_title = result.sides or ("Given", "Other raters, %")
    for category in result.categories:
        if not category.confusion or len(category.confusion.levels) > _MAX_MAPPED_LEVELS:
            continue
        counts, levels = np.array(category.confusion.counts), category.confusion.levels
        if not result.sides:
            counts = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
        grid = [
            [
                _confusion_heat(counts[row, column], counts.max(), abs(row - column), category)
                for column in range(len(levels))
            ]
            for row in range(len(levels))
        ]
        yield HeatMap(category.label, levels, levels, grid, row_title, column_title)


def _confusion_heat(
    count: float, max_count: float, levels_apart: int, category: CategoryResult
) -> HeatCell:
    if not count:
        return HeatCell("")
    text = f"{count:,.0f}" if count > 0.5 else "<1"
    shade = float(count / max_count) ** 0.6
    if levels_apart == 0:
        return HeatCell(text, shade, "plain")
    if levels_apart == 1 and category.level != "nominal":
        # Adjacent scores are the ordinary slip. They are paler, so that wide gaps stand out.
        return HeatCell(text, shade * 0.65, "warn")
    return HeatCell(text, shade, "bad")


def _confusion_table(result: Agreement) -> Table:
    """The numbers behind the heat maps, for the files only."""
    columns = [Column(key, key) for key in ("category", "first", "second")]
    columns.append(Column("items", "items", "count" if result.sides else "number"))
    rows = [
        {"category": category.category, "first": first, "second": second, "items": count}
        for category in result.categories
        if category.confusion
        for first, counts in zip(category.confusion.levels, category.confusion.counts, strict=True)
        for second, count in zip(category.confusion.levels, counts, strict=True)
        if count
    ]
    return Table("confusion", columns, rows, page_rows=0, terminal_rows=0)


def _contrasts(result: Agreement) -> Iterator[Contrasts]:
    """Differing scores side by side, for the flagged categories or else for the weakest."""
    flagged = [category for category in result.flagged if category.largest]
    weakest = [category for category in result.categories if category.largest][:1]
    for category in (flagged or weakest)[:_MAX_CONTRASTED_CATEGORIES]:
        entries = [
            (disagreement.item, _views(result, category, disagreement))
            for disagreement in category.largest
        ]
        yield Contrasts(category.label, entries)


def _views(
    result: Agreement, category: CategoryResult, disagreement: Disagreement
) -> list[ScoreView]:
    """One view for each score that was given, shared by the raters who gave it."""
    judgements = list(disagreement.judgements)
    if not result.sides:
        judgements.sort(key=lambda judgement: judgement.score)
    by_score: dict[str, list[Judgement]] = {}
    for judgement in judgements:
        by_score.setdefault(judgement.label, []).append(judgement)
    structure = STRUCTURES[result.design]
    unlisted = " and perhaps others" if disagreement.raters > len(judgements) else ""
    return [
        ScoreView(
            who=", ".join(structure.attribution(result, judgement) for judgement in same)
            + unlisted,
            score=label,
            anchor=category.anchors.get(label, ""),
            note=_join_notes(same),
        )
        for label, same in by_score.items()
    ]


def _disagreement_table(result: Agreement) -> Table:
    labels, structure = category_labels(result), STRUCTURES[result.design]
    rows = [
        {
            "item": disagreement.item,
            "category": Marked(disagreement.category, text=labels[disagreement.category]),
            "gap": Marked(disagreement.gap, text=f"{disagreement.gap:.4g}"),
            "scores": "; ".join(
                f"{structure.attribution(result, judgement)}: {judgement.label}"
                for judgement in disagreement.judgements
            ),
            "notes": _join_notes(disagreement.judgements),
        }
        for disagreement in result.disagreements
    ]
    columns = [
        Column("item", "Item"),
        Column("category", "Category"),
        Column("gap", "Gap", "number"),
        Column("scores", "Scores"),
        Column("notes", "Notes", reach="page" if any(row["notes"] for row in rows) else "file"),
    ]
    total = result.disagreements_total
    note = f"The largest {len(rows)} of {total:,}." if len(rows) < total else ""
    return Table("disagreements", columns, rows, note=note)


def _join_notes(judgements: Sequence[Judgement]) -> str:
    return " / ".join(judgement.note for judgement in judgements if judgement.note)
