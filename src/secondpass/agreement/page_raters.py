"""The sections on individual raters: who is out of line, and with whom."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from secondpass.agreement.page_wording import category_labels, mapped_categories, raters_out_of_line
from secondpass.agreement.raters import MIN_ITEMS_TO_STAND_OUT
from secondpass.agreement.results import Agreement, RaterPair, RaterResult, RaterStability, Trait
from secondpass.errors import and_list, counted
from secondpass.report.blocks import (
    Bullets,
    Column,
    HeatCell,
    HeatMap,
    Marked,
    Section,
    Table,
    Text,
)

_MAX_RATERS_DESCRIBED = 8
_MAX_RATERS_MAPPED = 120
_MAX_RATERS_IN_NAME_ORDER = 12
_MAX_RATERS_WITH_DECIMALS = 24
_MAX_TERMINAL_ROWS = 20
_MIN_ITEMS_MAPPED = 5
"""A figure on fewer items is mostly noise, so the heat maps give it no colour."""
_STAR = "*"

_TRAIT_PHRASES: dict[Trait, str] = {
    "severe": "is severe",
    "lenient": "is lenient",
    "agrees less": "agrees less than others do",
}
_RATER = Column("rater", "Rater")
_FIGURE_COLUMNS = [
    Column("category", "Category"),
    Column("n", "Items", "count"),
    Column("exact", "Exact", "share"),
    Column("weighted_kappa", "Weighted kappa", "estimate"),
]


def coefficient_heat(value: float | None, target: float, hint: str, suffix: str = "") -> HeatCell:
    """Red deepens with the shortfall from the target, and green with the margin over it."""
    if value is None:
        return HeatCell("N/A", tone="muted", hint=hint)
    text = f"{value:z.2f}{suffix}"
    if value < target:
        return HeatCell(text, min(1, (target - value) / 0.5), "bad", hint)
    return HeatCell(text, min(0.6, value - target), "good", hint)


def rater_sections(result: Agreement) -> Iterator[Section]:
    if result.raters:
        findings = Bullets(list(_findings(result)))
        yield Section("Raters", [findings, *_rater_maps(result)], terminal=True)
        yield Section("Rater by rater", list(_pair_maps(result)))
        yield Section(
            "Each rater's figures",
            [_rater_table(result), _pair_table(result)],
            terminal=len(result.raters) <= _MAX_TERMINAL_ROWS,
            folded=True,
        )
    if result.stability:
        table = Table("stability", [_RATER, *_FIGURE_COLUMNS], _rows(result, result.stability))
        yield Section("Each rater against themselves", [table], terminal=True)


def _rows(
    result: Agreement, entries: Sequence[RaterResult | RaterPair | RaterStability]
) -> list[dict[str, Any]]:
    cells: dict[str | None, Marked] = {
        category: Marked(category, text=label)
        for category, label in category_labels(result).items()
    }
    return [vars(entry) | {"category": cells.get(entry.category, "pooled")} for entry in entries]


def _rater_table(result: Agreement) -> Table:
    columns = [
        _RATER,
        *_FIGURE_COLUMNS,
        Column("leniency", "Leniency", "estimate"),
        Column("stands_out", "Stands out"),
    ]
    rows = [
        row | {"stands_out": Marked(", ".join(row["stands_out"]), "bad")}
        for row in _rows(result, result.raters)
    ]
    return Table("raters", columns, rows, page_rows=600)


def _pair_table(result: Agreement) -> Table:
    columns = [Column("first", "Rater"), Column("second", "With"), *_FIGURE_COLUMNS]
    rows = _rows(result, result.rater_pairs)
    return Table("rater_pairs", columns, rows, title="Each pair of raters", terminal_rows=0)


def _findings(result: Agreement) -> Iterator[Text]:
    outliers = raters_out_of_line(result)
    if all(row.n < MIN_ITEMS_TO_STAND_OUT for row in result.raters):
        yield Text(
            f"It takes {MIN_ITEMS_TO_STAND_OUT} items to tell whether a rater is out of line."
        )
    elif not outliers:
        yield Text("No rater stands apart from the rest by a margin that is both large and sure.")
    for rater in outliers[:_MAX_RATERS_DESCRIBED]:
        yield Text(_describe_rater(result, rater), "warn")
    if rest := outliers[_MAX_RATERS_DESCRIBED:]:
        yield Text(f"Also out of line: {and_list(rest, 20)}.", "warn")


def _describe_rater(result: Agreement, rater: str) -> str:
    labels = category_labels(result)
    clauses = []
    for trait, phrase in _TRAIT_PHRASES.items():
        categories = [
            f"{labels[row.category]} ({_trait_figure(row, trait)})"
            for row in result.raters
            if row.rater == rater and trait in row.stands_out
        ]
        if categories:
            clauses.append(f"{phrase} in {and_list(categories, 5)}")
    return f"{rater} {'; '.join(clauses)}."


def _trait_figure(row: RaterResult, trait: Trait) -> str:
    if trait == "agrees less":
        return f"kappa {row.weighted_kappa.value:z.2f}"
    return f"{row.leniency.value:+.2f}"


def _mapped_raters(result: Agreement) -> list[str]:
    """The raters from severe to lenient. Of very many, those who stand out or agree least."""
    leniencies: dict[str, list[float]] = defaultdict(list)
    lowest_kappa = {row.rater: 1.0 for row in result.raters}
    for row in result.raters:
        leniencies[row.rater].append(row.leniency.value or 0)
        if row.n >= _MIN_ITEMS_MAPPED and row.weighted_kappa.value is not None:
            lowest_kappa[row.rater] = min(lowest_kappa[row.rater], row.weighted_kappa.value)
    by_kappa = sorted(lowest_kappa, key=lambda rater: lowest_kappa[rater])
    chosen = list(dict.fromkeys([*raters_out_of_line(result), *by_kappa]))[:_MAX_RATERS_MAPPED]
    return sorted(chosen, key=lambda rater: (fmean(leniencies[rater]), rater))


def _rater_maps(result: Agreement) -> Iterator[HeatMap]:
    """Leniency and kappa, each with a row for each rater and a column for each category."""
    raters, categories = _mapped_raters(result), mapped_categories(result)
    cells = {(row.rater, row.category): row for row in result.raters}
    rows = [[cells.get((rater, category.category)) for category in categories] for rater in raters]
    footnote = f"{_STAR} Stands out, allowing for the number of cells."
    if len(raters) < len(result.people):
        footnote += f" Shown: the {len(raters)} most out of line."

    def heat_map(title: str, note: str, heat: Callable[[RaterResult], HeatCell]) -> HeatMap:
        grid = [[heat(cell) if cell else HeatCell("") for cell in row] for row in rows]
        labels = [category.label for category in categories]
        return HeatMap(title, raters, labels, grid, note=f"{note} {footnote}")

    if any(row.leniency.value is not None for row in result.raters):
        sizes = [
            abs(row.leniency.value or 0) for row in result.raters if row.n >= _MIN_ITEMS_MAPPED
        ]
        full_shade = max([0.5, *sizes])
        yield heat_map(
            "Leniency",
            "The rater's score less their partners' on the same items.",
            lambda cell: _leniency_heat(cell, full_shade),
        )
    targets = {category.category: category.target for category in categories}
    yield heat_map(
        "Agreement with partners",
        "Weighted kappa. Red is under the target.",
        lambda cell: _kappa_heat(cell, targets[cell.category]),
    )


def _leniency_heat(row: RaterResult, full_shade: float) -> HeatCell:
    """A rater who stands out is always darker than one who does not."""
    value, hint = row.leniency.value, f"{row.leniency} on {counted(row.n, 'item')}"
    if value is None:
        return HeatCell("N/A", tone="muted", hint=hint)
    text = f"{value:+z.2f}"
    shade = abs(value) / full_shade if row.n >= _MIN_ITEMS_MAPPED else 0.0
    if "lenient" in row.stands_out or "severe" in row.stands_out:
        text, shade = text + _STAR, max(shade, 0.75)
    else:
        shade = min(shade * 0.7, 0.5)
    return HeatCell(text, shade, "warn" if value > 0 else "plain", hint)


def _kappa_heat(row: RaterResult, target: float) -> HeatCell:
    hint = f"{row.weighted_kappa} on {counted(row.n, 'item')}"
    if row.n < _MIN_ITEMS_MAPPED:
        return HeatCell("·", tone="muted", hint=hint)
    suffix = _STAR if "agrees less" in row.stands_out else ""
    return coefficient_heat(row.weighted_kappa.value, target, hint, suffix)


def _pair_maps(result: Agreement) -> Iterator[HeatMap]:
    """A rater-by-rater matrix of kappas for each category, and one for the pooled figures."""
    many = len(result.people) > _MAX_RATERS_IN_NAME_ORDER
    raters = _mapped_raters(result) if many else list(result.people)
    compact = len(raters) > _MAX_RATERS_WITH_DECIMALS
    note = (
        f"In hundredths; from severe to lenient. Blank: under {_MIN_ITEMS_MAPPED} items in common."
    )
    headings: dict[str | None, tuple[str, float]] = {
        category.category: (category.label, category.target) for category in result.categories
    }
    headings[None] = "Pooled", result.pooled.target
    for category, (label, target) in headings.items():
        cells = {}
        for pair in result.rater_pairs:
            if pair.category == category and pair.n >= _MIN_ITEMS_MAPPED:
                heat = _pair_heat(pair, target, compact=compact)
                cells[pair.first, pair.second] = cells[pair.second, pair.first] = heat
        if cells:
            grid = [[cells.get((row, column), HeatCell("")) for column in raters] for row in raters]
            title = f"{label}: weighted kappa"
            yield HeatMap(title, raters, raters, grid, note=note if compact else "")


def _pair_heat(pair: RaterPair, target: float, *, compact: bool) -> HeatCell:
    value = pair.weighted_kappa.value
    hint = f"{pair.first}, {pair.second}: {pair.weighted_kappa} on {pair.n:,}"
    heat = coefficient_heat(value, target, hint)
    if not compact:
        return heat
    return replace(heat, text="–" if value is None else f"{value * 100:z.0f}")
