"""A window's trend plots."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from secondpass.report import charts
from secondpass.report.blocks import Block, Column, Figure, Table
from secondpass.window.comparisons import SOURCES
from secondpass.window.page_daily_table import SOURCE_NAMES
from secondpass.window.results import Monitor, Trend

if TYPE_CHECKING:
    from matplotlib import figure
    from matplotlib.axes import Axes

_MOST_PANELS = 12
_Panels = dict[tuple[str | None, str], list[Trend]]


def trend_figures(monitor: Monitor) -> list[Block]:
    if len({point.day for trend in monitor.trends for point in trend.points}) < 2:
        return []
    panels: _Panels = {}
    for trend in monitor.trends:
        panels.setdefault((trend.rater, trend.category), []).append(trend)
    own = {place: trends for place, trends in panels.items() if place[0]}
    everyone = dict([each for each in panels.items() if each[0] not in own][:_MOST_PANELS])
    figures = {
        "scorer_trends": (
            own,
            "The cells that need a look, day by day. Bands are 95% intervals, and dashes mark the "
            "target. Leniency is the scorer's mean distance above the key or their partners.",
        ),
        "trends": (everyone, "All scorers together, day by day. Dashes mark the target."),
    }
    blocks: list[Block] = [
        Figure(name, caption, partial(_plot, monitor, drawn, paired=drawn is own))
        for name, (drawn, caption) in figures.items()
        if drawn
    ]
    return [*blocks, _table(monitor.trends)]


def _plot(monitor: Monitor, panels: _Panels, *, paired: bool) -> str:
    """With `paired`, a row for each panel: agreement, then leniency."""
    criteria = {criterion.name: criterion for criterion in monitor.criteria}
    rows = len(panels) if paired else -(-len(panels) // 2)
    days = sorted({point.day for trend in monitor.trends for point in trend.points})
    places = {day: place for place, day in enumerate(days)}

    def draw(page: "figure.Figure") -> None:
        grid = iter(page.subplots(rows, 2, squeeze=False).flat)
        lines: dict[str, Any] = {}
        for (rater, category), trends in panels.items():
            title = ", ".join(filter(None, [rater, criteria[category].label]))
            axes = _framed(next(grid), title, days, criteria[category].target)
            lines |= _agreement(axes, trends, places)
            if paired:
                _leniency(_framed(next(grid), "Leniency", days, 0), trends, places)
        for spare in grid:
            spare.set_visible(False)
        page.legend(list(lines.values()), list(lines), loc="outside upper right", ncols=2)

    return charts.chart(draw, height=0.35 + 1.5 * rows)


def _framed(axes: "Axes", title: str, days: Sequence[Any], level: float) -> "Axes":
    ticks = sorted({0, (len(days) - 1) // 2, len(days) - 1})
    axes.set_title(charts.short_label(title, 30))
    axes.set_xlim(-0.5, len(days) - 0.5)
    axes.set_xticks(ticks, [f"{days[tick].day} {days[tick]:%b}" for tick in ticks])
    axes.tick_params(labelsize=9)
    axes.axhline(level, color=charts.INK, linewidth=0.8, linestyle=(0, (3, 2)))
    return axes


def _look(trend: Trend) -> dict[str, Any]:
    index = SOURCES.index(trend.source)
    return {"color": charts.SERIES[index], "marker": charts.MARKERS[index], "markersize": 3.5}


def _agreement(axes: "Axes", trends: Sequence[Trend], places: dict[Any, int]) -> dict[str, Any]:
    lines = {}
    for trend in trends:
        x = [places[point.day] for point in trend.points]
        value, low, high = (
            [getattr(point.agreement, end) for point in trend.points]
            for end in ("value", "low", "high")
        )
        axes.fill_between(x, low, high, color=_look(trend)["color"], alpha=0.12, linewidth=0)
        (lines[SOURCE_NAMES[trend.source]],) = axes.plot(x, value, clip_on=False, **_look(trend))
    axes.set_ylim(0, 1)
    axes.set_yticks([0, 0.5, 1], ["0", "50%", "100%"])
    return lines


def _leniency(axes: "Axes", trends: Sequence[Trend], places: dict[Any, int]) -> None:
    reach = 1.0
    for trend in trends:
        known = {places[p.day]: p.leniency for p in trend.points if p.leniency is not None}
        axes.plot(list(known), list(known.values()), **_look(trend))
        reach = max([reach, *map(abs, known.values())])
    axes.set_ylim(-1.1 * reach, 1.1 * reach)


def _table(trends: Sequence[Trend]) -> Table:
    columns = [
        Column("rater", "Scorer"),
        Column("category", "Criterion"),
        Column("source", "On"),
        Column("day", "Day"),
        Column("n", "n", "count"),
        Column("agreement", "Agreement", "estimate"),
        Column("leniency", "Leniency", "signed"),
    ]
    rows = [
        vars(trend) | vars(point) | {"day": point.day.isoformat()}
        for trend in trends
        for point in trend.points
    ]
    return Table("trends", columns, rows, page_rows=0, terminal_rows=0)
