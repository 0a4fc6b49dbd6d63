"""Charts as SVG: the same bytes for the same values, with users' text kept as text.

Pages import this module freely; matplotlib is loaded only when a chart is drawn.
"""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import TYPE_CHECKING, Any

from secondpass.errors import printable
from secondpass.files import sha256
from secondpass.report.blocks import Tone
from secondpass.stats.estimate import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

INK, MUTED, RULE = "#1d2430", "#5b6573", "#e1e4e9"
TONES: Mapping[Tone, str] = {
    "plain": INK,
    "good": "#14695a",
    "warn": "#96590a",
    "bad": "#b3261e",
    "muted": MUTED,
}
SERIES = ("#1f5a96", "#c2620a", "#14695a", "#8a4a9e", "#5b6573", "#b3261e")
"""Colours for series. Each goes with the marker in the same place of `MARKERS`."""
MARKERS = ("o", "s", "D", "^", "v", "P")
WIDTH = 5.0
"""In inches. Narrow enough that the text can still be read when a phone scales the chart down."""

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "secondpass",
    "text.parse_math": False,
    "font.size": 10,
    "text.color": INK,
    "axes.prop_cycle": f"cycler(color={list(SERIES)})",
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "grid.color": RULE,
    "xtick.color": RULE,
    "xtick.labelcolor": MUTED,
    "ytick.color": RULE,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 9,
}
_FONTS = "font-family: system-ui, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"
# Styles are global in matplotlib, and flows draw from several threads.
_DRAWING_LOCK = Lock()


def chart(draw: Callable[["Figure"], object], *, height: float) -> str:
    """Call `draw` on an empty figure, `height` inches tall, and return it as an `<svg>` element."""
    from matplotlib import style
    from matplotlib.figure import Figure

    out = io.StringIO()
    with _DRAWING_LOCK, style.context(["default", _STYLE]), warnings.catch_warnings():
        # The browser sets the text in its own fonts, so a glyph that matplotlib lacks is harmless.
        warnings.filterwarnings("ignore", message="Glyph .* missing|Matplotlib currently does not")
        figure = Figure(figsize=(WIDTH, height), layout="constrained")
        draw(figure)
        no_metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        figure.savefig(out, format="svg", metadata=no_metadata)
    return _embeddable(out.getvalue())


def _embeddable(svg: str) -> str:
    """Without the prologue, with the page's fonts, and with ids that no other chart has."""
    svg = printable(svg[svg.index("<svg") :])
    prefix = "c" + sha256(svg.encode())[:6]

    def rewrite_tag(tag: re.Match[str]) -> str:
        prefixed = re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{prefix}-", tag[0])
        return re.sub(r'font-family: [^;"]*', _FONTS, prefixed)

    return re.sub(r"<[^>]*>", rewrite_tag, svg)


def short_label(text: str, width: int = 22) -> str:
    """A label on at most two lines."""
    return "\n".join(textwrap.wrap(printable(text), width, max_lines=2, placeholder="…"))


@dataclass(frozen=True)
class IntervalRow:
    """A line of `interval_plot`: an estimate for each series, or None to leave one out.

    `tone` gives a lone series its colour, and a marker shape that can be told apart without it.
    """

    label: str
    estimates: Sequence[Estimate | None]
    target: float | None = None
    tone: Tone = "plain"


_TONE_MARKERS: Mapping[Tone, str] = {
    "plain": "o",
    "good": "o",
    "warn": "D",
    "bad": "X",
    "muted": "s",
}


def interval_plot(
    rows: Sequence[IntervalRow],
    *,
    axis: str,
    series: Sequence[str] = (),
    span: tuple[float, float] = (0.0, 1.0),
    target_name: str = "target",
) -> str:
    """Estimates with their intervals, a row each, against each row's target.

    `series` names the estimates of a row where there are several. The axis covers `span`, and
    more where an interval needs it.
    """
    row_height = max(0.36, 0.12 + 0.17 * len(series))

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        _draw_axes(axes, rows, axis, span)
        _draw_targets(axes, rows, target_name)
        for position, row in enumerate(rows):
            _draw_estimates(axes, position, row)
        if len(series) > 1:
            keys = [axes.plot([], [], **_series_style(index))[0] for index in range(len(series))]
            names = [short_label(name, 30) for name in series]
            figure.legend(keys, names, loc="outside upper right", ncols=min(len(series), 3))

    legend_rows = math.ceil(len(series) / 3)
    return chart(draw, height=0.8 + row_height * len(rows) + 0.25 * legend_rows)


def _series_style(index: int) -> dict[str, Any]:
    return {"color": SERIES[index % len(SERIES)], "marker": MARKERS[index % len(MARKERS)]}


def _draw_axes(
    axes: "Axes", rows: Sequence[IntervalRow], axis: str, span: tuple[float, float]
) -> None:
    values = [*span, *(row.target for row in rows)]
    for row in rows:
        for estimate in filter(None, row.estimates):
            values += [estimate.low, estimate.value, estimate.high]
    ends = [value for value in values if value is not None]
    margin = (max(ends) - min(ends)) * 0.03
    axes.set_xlim(min(ends) - margin, max(ends) + margin)
    axes.set_ylim(max(len(rows), 1) - 0.5, -0.5)
    axes.set_yticks(range(len(rows)), [short_label(row.label) for row in rows], linespacing=0.95)
    axes.tick_params(length=0, pad=5)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    axes.set_xlabel(axis)


def _draw_targets(axes: "Axes", rows: Sequence[IntervalRow], name: str) -> None:
    """A dashed line that steps to each row's target, and breaks where a row has none."""
    steps = [
        (math.nan if row.target is None else row.target, position + edge)
        for position, row in enumerate(rows)
        for edge in (-0.5, 0.5)
    ]
    targets = [row.target for row in rows if row.target is not None]
    if not targets:
        return
    axes.plot(*zip(*steps, strict=True), color=INK, linewidth=0.9, linestyle=(0, (3, 2)))
    text = f"{name} {targets[0]:g}" if len(set(targets)) == 1 else name
    above = {"xytext": (0, 4), "textcoords": "offset points", "annotation_clip": False}
    axes.annotate(text, (targets[0], -0.5), ha="center", fontsize=9, **above)  # type: ignore[arg-type]


def _draw_estimates(axes: "Axes", position: int, row: IntervalRow) -> None:
    """A row's markers and intervals. A lone or missing estimate is also written in the margin."""
    count = len(row.estimates)
    for index, estimate in enumerate(row.estimates):
        if estimate is None:
            continue
        y = position + (index - (count - 1) / 2) * 0.75 / count
        lone_style = {"color": TONES[row.tone], "marker": _TONE_MARKERS[row.tone]}
        style = _series_style(index) if count > 1 else lone_style
        if count == 1 or estimate.value is None:
            text = "N/A" if estimate.value is None else f"{estimate.value:z.2f}"
            beside = axes.get_yaxis_transform()
            axes.text(1.02, y, text, transform=beside, va="center", color=style["color"])
        if estimate.low is not None and estimate.high is not None:
            axes.plot([estimate.low, estimate.high], [y, y], color=style["color"], linewidth=1.8)
        if estimate.value is not None:
            size = 8.5 if count == 1 else 6.5
            axes.plot(estimate.value, y, markersize=size, mec="white", mew=0.7, **style)
