"""A window's cells: the daily table, the heat maps and the long table behind them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from secondpass.errors import counted, some_of
from secondpass.report.blocks import Block, Column, Heat, HeatMap, Marked, Table, Text, Tone
from secondpass.window.comparisons import SOURCES
from secondpass.window.results import Cell, Monitor, Period, ScorerSummary, Source, Status

STATUS_TONES: Mapping[Status, Tone] = {
    "active": "plain",
    "watch": "warn",
    "stopped": "bad",
    "unqualified": "muted",
}
SOURCE_NAMES: Mapping[Source, str] = {"check": "check papers", "double": "double scores"}
_PERIOD_NAMES: Mapping[Period, str] = {"day": "on the day", "to_date": "to date"}
_MOST_MAPPED = 150
_View = tuple[Source, Period]
_STOPPING: _View = ("check", "to_date")


def _views(monitor: Monitor) -> list[_View]:
    """The kinds of cell that hold anything."""
    held = {(cell.source, cell.period) for scorer in monitor.scorers for cell in scorer.cells}
    return [(s, period) for s in SOURCES for period in _PERIOD_NAMES if (s, period) in held]


def _by_place(scorer: ScorerSummary) -> dict[tuple[str, Source, Period], Cell]:
    return {(cell.category, cell.source, cell.period): cell for cell in scorer.cells}


def _share(cell: Cell | None, sign: str = "%") -> str:
    if cell is None:
        return "–"
    text = f"{100 * (cell.agreement.value or 0):.0f}{sign}"
    return f"({text})" if cell.thin else text


def finding(monitor: Monitor, cell: Cell) -> str:
    """An out-of-line cell in words."""
    label = next(each.label for each in monitor.criteria if each.name == cell.category)
    parts = []
    if "low" in cell.faults:
        others = "" if cell.others is None else f", others {cell.others:.0%}"
        parts.append(f"agrees {cell.agreement.value:.0%} (target {cell.target:.0%}{others})")
    if cell.faults != ("low",):
        side = "above" if "lenient" in cell.faults else "below"
        against = "the key" if cell.source == "check" else "partners"
        parts.append(f"scores {abs(cell.leniency or 0):.2f} {side} {against}")
    papers = f"{cell.n:,} {SOURCE_NAMES[cell.source]} {_PERIOD_NAMES[cell.period]}"
    return f"{cell.rater}, {label}: {' and '.join(parts)}, on {papers}."


def daily(monitor: Monitor) -> Table:
    """A row for each scorer. Files get a column for each kind of cell; readers get one line."""
    views = _views(monitor)
    source = views[0][0] if views else "check"
    shown = [view for view in views if view[0] == source]
    columns = [
        Column("rater", "Scorer"),
        Column("status", "Status"),
        Column("scored_on_day", "On the day", "count", "terminal" if monitor.day else "file"),
        Column("scored", "Scored", "count"),
        Column("checks", "Checks", "count", "terminal" if source == "check" else "file"),
        Column("checks_at_stop", "Checks at stop", "count", "file"),
        Column("set_aside", "Set aside", "count", "file"),
        Column("out_of_line", "Cells out of line", "count", "file"),
        Column("reason", "Reason", reach="file"),
    ]
    for criterion in monitor.criteria:
        columns += [
            Column(
                _key(criterion.name, view),
                criterion.label,
                "share",
                "terminal" if view == (source, "to_date") else "file",
            )
            for view in [(s, period) for s in SOURCES for period in _PERIOD_NAMES]
        ]
    note = (
        f"Agreement on {SOURCE_NAMES[source]}, {' · '.join(_PERIOD_NAMES[v[1]] for v in shown)}. "
        f"Brackets: under {monitor.rules.thin_below} papers. A ! marks a criterion with a stop, "
        "or with any cell out of line."
    )
    if back := dict.fromkeys(stop.rater for stop in monitor.stops if stop.requalified):
        note += f" The figures of {some_of(back)} include papers from before they requalified."
    rows = [_daily_row(monitor, scorer, shown) for scorer in monitor.scorers]
    return Table("daily", columns, rows, note=note if shown else "", terminal_rows=60)


def _key(category: str, view: _View) -> str:
    return f"{category}_{view[0]}_{view[1]}"


def _daily_row(monitor: Monitor, scorer: ScorerSummary, shown: list[_View]) -> dict[str, Any]:
    cells = _by_place(scorer)
    row = vars(scorer) | {"status": Marked(scorer.status, STATUS_TONES[scorer.status])}
    row |= {_key(place[0], place[1:]): cell.agreement.value for place, cell in cells.items()}
    flagged = {cell.category for cell in scorer.cells if cell.out_of_line}
    flagged |= {s.category for s in monitor.stops if s.rater == scorer.rater and not s.requalified}
    for name in (criterion.name for criterion in monitor.criteria if shown):
        whole = cells.get((name, *shown[-1]))
        text = " · ".join(_share(cells.get((name, *view))) for view in shown) if whole else "–"
        tone: Tone = "bad" if name in flagged else "plain" if whole and not whole.thin else "muted"
        key = _key(name, shown[-1])
        row[key] = Marked(row.get(key), tone, "! " * (name in flagged) + text)
    return row


def heat_maps(monitor: Monitor) -> list[Block]:
    views = _views(monitor)
    if not views:
        return []
    scorers = [scorer for scorer in monitor.scorers if scorer.cells][:_MOST_MAPPED]
    marks = {"stopped": " ✗", "watch": " !"}
    names = [scorer.rater + marks.get(scorer.status, "") for scorer in scorers]
    places = [_by_place(scorer) for scorer in scorers]
    labels = [criterion.label for criterion in monitor.criteria]

    stopped = {(stop.rater, stop.category) for stop in monitor.stops if not stop.requalified}

    def agrees(cell: Cell, step: float) -> Heat:
        heat = _agreement(cell)
        if (cell.rater, cell.category) in stopped and (cell.source, cell.period) == _STOPPING:
            return replace(heat, text=heat.text + "✗", shade=max(heat.shade, 0.4), tone="bad")
        return heat

    def heat_map(title: str, view: _View, paint: Callable[[Cell, float], Heat]) -> HeatMap:
        cells = [
            [
                paint(cell, c.step) if (cell := own.get((c.name, *view))) else Heat("")
                for c in monitor.criteria
            ]
            for own in places
        ]
        return HeatMap(title, names, labels, cells)

    agreement = [
        heat_map(f"{SOURCE_NAMES[view[0]].capitalize()} {_PERIOD_NAMES[view[1]]}", view, agrees)
        for view in views
    ]
    leniency = [
        heat_map(f"Leniency to {'the key' if view[0] == 'check' else 'partners'}", view, _leniency)
        for view in views
        if view[1] == "to_date"
    ]
    cut = f" The first {len(scorers)} scorers are shown." * (len(scorers) == _MOST_MAPPED)
    key = (
        "Agreement is in percent: red with a ! is out of line, amber is under target and green "
        "meets it. Leniency is in points: amber scores higher and blue lower. Brackets hold cells "
        f"of under {monitor.rules.thin_below} papers. ✗ marks a stop, and ! by a name a watch.{cut}"
    )
    return [Text(key, "muted"), *agreement, *leniency]


def _hint(cell: Cell) -> str:
    figures = {
        "exact": f"{cell.exact:.0%}",
        "adjacent": cell.adjacent is not None and f"{cell.adjacent:.0%}",
        "κw": cell.weighted_kappa is not None and f"{cell.weighted_kappa:z.2f}",
        "leniency": cell.leniency is not None and f"{cell.leniency:+z.2f}",
    }
    known = [f"{name} {text}" for name, text in figures.items() if text]
    return f"{cell.rater}, {counted(cell.n, 'paper')}: {', '.join(known)}"


def _agreement(cell: Cell) -> Heat:
    short = cell.target - (cell.agreement.value or 0)
    if "low" in cell.faults:
        return Heat(_share(cell, "") + "!", 0.8, "bad", _hint(cell))
    if cell.thin:
        return Heat(_share(cell, ""), 0.0, "muted", _hint(cell))
    if short > 1e-9:
        return Heat(_share(cell, ""), min(0.1 + 1.4 * short, 0.7), "warn", _hint(cell))
    return Heat(_share(cell, ""), 0.1, "good", _hint(cell))


def _leniency(cell: Cell, step: float) -> Heat:
    if cell.leniency is None:
        return Heat("")
    text = f"{cell.leniency:+z.1f}"
    if {"lenient", "severe"} & set(cell.faults):
        return Heat(text + "!", 0.8, "bad", _hint(cell))
    if cell.thin:
        return Heat(f"({text})", 0.0, "muted", _hint(cell))
    shade = min(0.7 * abs(cell.leniency) / step, 0.6)
    return Heat(text, shade, "warn" if cell.leniency > 0 else "plain", _hint(cell))


def cells_table(monitor: Monitor) -> Table:
    columns = [
        Column("rater", "Scorer"),
        Column("category", "Criterion"),
        Column("source", "On"),
        Column("period", "Period"),
        Column("n", "n", "count"),
        Column("exact", "Exact", "share"),
        Column("adjacent", "Adjacent", "share"),
        Column("weighted_kappa", "κw", "number"),
        Column("leniency", "Leniency", "signed"),
        Column("agreement", "Agreement", "estimate"),
        Column("target", "Target", "share", "file"),
        Column("others", "Others", "share"),
        Column("thin", "Thin", reach="file"),
        Column("out_of_line", "Out of line", reach="file"),
        Column("faults", "Out of line"),
        Column("z", "z", "number", "file"),
    ]
    cells = [cell for scorer in monitor.scorers for cell in scorer.cells]
    rows = [
        vars(cell)
        | {"faults": Marked(", ".join(cell.faults), "bad")}
        | ({"n": Marked(cell.n, "muted", f"({cell.n})")} if cell.thin else {})
        for cell in sorted(cells, key=lambda cell: -cell.z * cell.out_of_line)
    ]
    return Table("cells", columns, rows, page_rows=1000)
