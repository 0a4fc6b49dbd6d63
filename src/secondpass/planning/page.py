"""What `plan` shows."""

from typing import TYPE_CHECKING

from secondpass.errors import counted, some_of
from secondpass.planning.results import Need, Plan, RewritePower, WindowPlan
from secondpass.planning.simulation import MAX_ITEMS_NEEDED
from secondpass.planning.summary import COEFFICIENT_SYMBOLS, how_often, in_words
from secondpass.report.blocks import Block, Bullets, Column, Figure, Marked, Section, Table, Text
from secondpass.report.charts import INK, MARKERS, chart
from secondpass.report.page import Page
from secondpass.window.page import stop_curve_sections

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

Line = tuple[str, list[float], list[float]]
"""A label, the true values, and the chance at each."""


def plan_page(plan: Plan) -> Page:
    answer = in_words(plan.headline, plan.reading, plan.sound, plan.weak)
    return Page(
        plan.study,
        Text(
            f"{answer} {power_in_words(plan.rewrite)}", "plain" if plan.rewrite.enough else "warn"
        ),
        [_first_read(plan), _rewrite(plan), _sizes(plan), _assumed(plan)],
        [Text("Plan"), Text("Simulated", "muted")],
    )


def window_plan_page(plan: WindowPlan) -> Page:
    badges = [Text("Plan"), Text("Simulated", "muted")]
    curve = plan.stop_curve
    return Page(plan.study, Text(curve.summary), stop_curve_sections(curve), badges)


def power_in_words(power: RewritePower) -> str:
    return (
        f"On {counted(power.items, 'item')}, a rewrite that truly reaches {COEFFICIENT_SYMBOLS[power.headline]} "
        f"{power.good:g} is validated {how_often(power.good_validated, step=5)}, and one at "
        f"{power.fair:g} {how_often(power.fair_validated, step=5)}."
    )


def _first_read(plan: Plan) -> Section:
    name = COEFFICIENT_SYMBOLS[plan.headline]
    columns = [
        Column("truth", f"True {name}", "number"),
        Column("flagged", "Flagged", "share"),
        Column("certain", "Reading is certain", "share"),
        Column("validated", f"Rewrite validated on {plan.rewrite.items:,}", "share"),
    ]
    if plan.outcomes[0].holdout_alone is not None:
        columns.append(Column("holdout_alone", f"On the {plan.holdout:,} held out", "share"))
    note = "A reading is certain when its whole interval lies on one side of the target."
    table = Table("outcomes", columns, [vars(each) for each in plan.outcomes], note=note)
    lines = [(f"{c.items:,} items", list(c.truths), list(c.chances)) for c in plan.curves]
    caption = "How often a category is flagged. A steeper curve tells sound from weak more surely."
    blocks: list[Block] = [
        Figure("plan_flagged", caption, lambda: _plot(plan, lines, "Flagged")),
        table,
    ]
    several = Text(
        f"If all {len(plan.categories)} categories are truly at {plan.sound:g}, at least one is "
        f"flagged {how_often(plan.any_flagged)}. A flag is a pointer, not a diagnosis."
    )
    title = f"What {counted(plan.items, 'item')} can decide, against a target of {plan.target:g}"
    return Section(title, [*blocks, *[several] * (len(plan.categories) > 1)], terminal=True)


def _rewrite(plan: Plan) -> Section:
    truths, evidence = [each.truth for each in plan.outcomes], plan.rewrite.items
    lines = [(f"{evidence:,} items", truths, [each.validated for each in plan.outcomes])]
    if alone := [each.holdout_alone for each in plan.outcomes if each.holdout_alone is not None]:
        lines.append((f"the {plan.holdout:,} held out alone", truths, alone))
    if plan.holdout or plan.reserve:
        tested = (
            f"A rewrite is tested on {plan.holdout:,} held-out and {plan.reserve:,} reserve items."
        )
        more = "Raise sample.reserve" if not plan.frozen else "Give `rewrite` a larger --size"
    else:
        tested = (
            "Nothing is held out, so a rewrite is tested by a third pass over the sample, which "
            "its author has studied."
        )
        more = "Set sample.holdout" if not plan.frozen else "Give `rewrite` a --size"
    advice = "" if plan.rewrite.enough else f" That is too few to decide. {more} to test on more."
    caption = "How often a rewrite is validated, by the agreement that it truly reaches."
    figure = Figure("plan_validated", caption, lambda: _plot(plan, lines, "Validated"))
    text = Text(tested + advice, "warn" if advice else "plain")
    return Section("Testing a rewrite", [text, figure], terminal=True)


def _sizes(plan: Plan) -> Section:
    columns = [
        Column("items", "Items", "count"),
        Column("width", "Interval's width", "number"),
        Column("sound_flagged", f"True {plan.sound:g} flagged", "share"),
        Column("weak_missed", f"True {plan.weak:g} missed", "share"),
    ]
    own = Marked(plan.items, text=f"{plan.items:,} (this study)")
    rows = [
        vars(each) | ({"items": own} if each.items == plan.items else {}) for each in plan.sizes
    ]
    far = Marked(None, "muted", f"over {MAX_ITEMS_NEEDED:,}")
    needs = [{"aim": _aim(plan, each), "items": each.items or far} for each in plan.needed]
    needed = [Column("aim", "To"), Column("items", "Items needed", "count")]
    tables = [Table("needed", needed, needs), Table("sizes", columns, rows)]
    return Section("How many items", tables, terminal=True)


def _aim(plan: Plan, need: Need) -> str:
    often = f"{plan.certainty:.0%} of the time"
    return {
        "pass": f"Pass a category that is truly at {need.truth:g}, {often}",
        "flag": f"Flag a category that is truly at {need.truth:g}, {often}",
        "validate": f"Validate a rewrite that truly reaches {need.truth:g}, {often}",
        "narrow": "Narrow the interval to about ±0.1",
    }[need.aim]


def _assumed(plan: Plan) -> Section:
    notes = [
        f"Scores are simulated from a normal trait cut into levels, in a {plan.shape} shape. Where "
        "one score dominates, more items are needed: try --shape ceiling.",
        *plan.assumptions,
    ]
    if plan.others:
        notes.append(
            f"This is the plan for {some_of(plan.categories)}. Use --category for "
            f"{some_of(plan.others)}, where the scale or target differs."
        )
    return Section("Assumptions", [Bullets([Text(note) for note in notes])], terminal=True)


def _plot(plan: Plan, lines: list[Line], outcome: str) -> str:
    def draw(figure: "Canvas") -> None:
        axes = figure.subplots()
        for (label, truths, chances), marker in zip(lines, MARKERS, strict=False):
            axes.plot(truths, chances, label=label, marker=marker, markersize=4)
        axes.axvline(plan.target, color=INK, linewidth=0.9, linestyle=(0, (3, 2)))
        axes.text(plan.target, 1.06, f"target {plan.target:g}", ha="center", fontsize=9)
        axes.set(
            xlabel=f"True {COEFFICIENT_SYMBOLS[plan.headline]}", ylabel=outcome, ylim=(-0.03, 1.03)
        )
        axes.yaxis.set_major_formatter("{x:.0%}")
        axes.grid(axis="y")
        figure.legend(loc="outside lower center", ncols=len(lines))

    return chart(draw, height=3.1)


PAGES = {Plan: plan_page, WindowPlan: window_plan_page}
