"""What the analysis of machine scorers shows."""

from collections.abc import Callable, Iterator

from secondpass.machines import page_tables as tables
from secondpass.machines.page_tables import VERDICT_TONES, Results, verdict_word
from secondpass.machines.page_wording import FEW, by_machine, cautions, findings, leans
from secondpass.machines.results import MachineResult
from secondpass.report.blocks import Block, Bullets, Figure, Heat, HeatMap, Section, Tone
from secondpass.report.charts import IntervalRow, interval_plot
from secondpass.stats.estimate import Estimate


def machine_sections(results: Results) -> list[Section]:
    if not results:
        return []
    ordered = [each for own in by_machine(results).values() for each in own]
    scaled = [each for each in ordered if each.scale == "rubric"]
    metrics = [each for each in ordered if each.scale == "own"]
    top: list[Block] = [Bullets([*findings(ordered), *cautions(ordered)]), *_grid(scaled)]
    top += [*_kappa_chart(scaled), tables.summary(scaled)] if scaled else []
    top += [tables.metrics(metrics), _rank_chart(metrics)] if metrics else []
    sections = [Section("Machine scorers", top, terminal=True)]
    if any(each.groups for each in scaled):
        sections.append(Section("Machines by group", [tables.groups(scaled)], terminal=True))
    if any(each.n for each in scaled):
        leaning: list[Block] = [*_lean_chart(scaled), tables.direction(scaled)]
        sections.append(Section("How the machines differ from people", leaning))
    if any(each.levels for each in scaled):
        uses: list[Block] = [*_level_maps(scaled), tables.levels(scaled)]
        sections.append(Section("The levels that machines and people use", uses, folded=True))
    quiet = not any(each.failure_rate for each in ordered) and len(ordered) > FEW
    running = [tables.running(ordered)]
    sections.append(Section("Machine failures and repeat runs", running, folded=quiet))
    reasons = [tables.reasons(ordered), tables.gates(ordered)]
    return [*sections, Section("Each verdict's reason, gate by gate", reasons, folded=True)]


def _cells(results: Results) -> tuple[list[str], dict[str, str], dict[tuple[str, str], int]]:
    """The machines, the categories' labels, and the place of each pair's result."""
    places = {(each.machine, each.category): place for place, each in enumerate(results)}
    labels = {each.category: each.label for each in results}
    return list(dict.fromkeys(each.machine for each in results)), labels, places


def _grid(results: Results) -> list[HeatMap]:
    if len(results) <= FEW:
        return []
    machines, labels, places = _cells(results)

    def cell(machine: str, category: str) -> Heat:
        if (machine, category) not in places:
            return Heat("")
        each = results[places[machine, category]]
        text, shade = verdict_word(each.verdict), 0.2
        if each.verdict == "fails":
            text, shade = each.problems[0], 0.45
            if leans(each, text):
                text += f" by {abs(each.bias.value or 0):.2f}"
                shade = min(0.2 + abs(each.smd.value or 0) / 2.5, 0.9)
        return Heat(text, shade, VERDICT_TONES[each.verdict], each.reason)

    cells = [[cell(machine, category) for machine in machines] for category in labels]
    note = "Where a machine fails, the cell gives the first cause. Sizes are in points."
    return [HeatMap("Verdicts", list(labels.values()), machines, cells, note=note)]


def _chart(
    results: Results,
    figure: Callable[[MachineResult], Estimate],
    *,
    axis: str,
    span: tuple[float, float],
    gate: float | None = None,
    name: str = "gate",
) -> str:
    """A row for each category, with the machines side by side; or a row for each result."""
    machines, labels, places = _cells(results)
    if len(machines) > 1 and len(labels) > 1 and len(machines) <= 6:
        found = {pair: figure(results[place]) for pair, place in places.items()}
        rows = [
            IntervalRow(label, [found.get((machine, category)) for machine in machines], gate)
            for category, label in labels.items()
        ]
        return interval_plot(rows, axis=axis, series=machines, span=span, target_name=name)
    rows = []
    for each in results:
        names = [each.machine] * (len(machines) > 1) + [each.label] * (len(labels) > 1)
        rows.append(IntervalRow(", ".join(names) or each.machine, [figure(each)], gate))
    return interval_plot(rows, axis=axis, span=span, target_name=name)


def _kappa_chart(results: Results) -> list[Figure]:
    if not any(each.difference.value is not None for each in results):
        return []
    caption = (
        "Each machine's kappa with people, less theirs with each other, with a 95% interval. At 0 "
        "it is as good as a second person. To clear the gate, the whole line must lie right of it."
    )
    axis, gate = "machine's kappa less people's", -results[0].kappa_drop
    return [
        Figure(
            "machine_difference",
            caption,
            lambda: _chart(results, lambda r: r.difference, axis=axis, span=(-0.2, 0.1), gate=gate),
        )
    ]


def _lean_chart(results: Results) -> list[Figure]:
    if len(results) <= FEW or not any(each.bias.value is not None for each in results):
        return []
    axis = "← harsher than people · points · more lenient →"
    return [
        Figure(
            "machine_bias",
            "Each machine's mean score less people's, with a 95% interval.",
            lambda: _chart(
                results, lambda r: r.bias, axis=axis, span=(-0.3, 0.3), gate=0, name="people"
            ),
        )
    ]


def _rank_chart(results: Results) -> Figure:
    ranked = sorted(results, key=lambda each: -(each.rank_correlation.value or 0))
    return Figure(
        "machine_ranks",
        "How closely each metric orders the responses as people do, with a 95% interval.",
        lambda: _chart(ranked, lambda r: r.rank_correlation, axis="rank correlation", span=(0, 1)),
    )


def _level_maps(results: Results) -> Iterator[HeatMap]:
    def cell(share: float, tone: Tone) -> Heat:
        return Heat(f"{share:.0%}", share, tone)

    for category in dict.fromkeys(each.category for each in results):
        own = [each for each in results if each.category == category and each.levels]
        if own and len(own[0].levels) <= 12:
            fullest = max(own, key=lambda each: each.n).levels
            cells = [[cell(use.human, "good") for use in fullest]]
            cells += [[cell(use.machine, "plain") for use in each.levels] for each in own]
            names = ["People", *(each.machine for each in own)]
            yield HeatMap(own[0].label, names, [use.level for use in fullest], cells)
