"""What the analysis of machine scorers shows first: which machine is the problem, and why."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from secondpass.analysis.machines_results import MachineResult, MachineVerdict
from secondpass.errors import counted, some_of
from secondpass.report.blocks import (
    Block,
    Bullets,
    Figure,
    Heat,
    HeatMap,
    Section,
    Text,
    Tone,
)
from secondpass.report.charts import Row, interval_plot
from secondpass.report.pages import machines_tables as tables
from secondpass.report.pages.machines_tables import VERDICT_TONES, verdict_word
from secondpass.stats.estimate import Estimate

Results = Sequence[MachineResult]
FEW = 3
"""Up to this many results are each given their reason in full at the top."""
_WORST_FIRST: tuple[MachineVerdict | None, ...] = ("fails", "inconclusive", None, "meets")
_DOES = {
    "fails": "fails",
    "inconclusive": "is inconclusive",
    None: "gets no verdict",
    "meets": "meets the gates",
}


def machine_answer(results: Results) -> Text:
    """The worst of the news, in a sentence or two."""
    machines = _by_machine(results)
    if not machines:
        return Text("")
    worst = next(iter(machines.values()))
    tone = VERDICT_TONES[_worst(worst)] if _worst(worst) else "warn"
    if len(machines) == 1:
        return Text(_summary(worst), tone)
    if all(each.scale == "own" for each in results):
        return Text(_of_metrics(results), tone)
    good = [name for name, own in machines.items() if _worst(own) == "meets"]
    if len(good) == len(machines):
        return Text(f"All {len(machines)} machines meet the gates.", tone)
    lead = f"None of the {len(machines)} machines meets the gates."
    if good:
        lead = f"{some_of(good, 4)} {'meets' if len(good) == 1 else 'meet'} the gates."
    return Text(f"{lead} {_summary(worst)}", tone)


def machine_sections(results: Results) -> list[Section]:
    if not results:
        return []
    ordered = [each for own in _by_machine(results).values() for each in own]
    scaled = [each for each in ordered if each.scale == "rubric"]
    metrics = [each for each in ordered if each.scale == "own"]
    top: list[Block] = [Bullets([*findings(ordered), *_cautions(ordered)]), *_grid(scaled)]
    top += [tables.summary(scaled), *_kappa_chart(scaled)] if scaled else []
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


def _by_machine(results: Results) -> dict[str, list[MachineResult]]:
    """Each machine's results, the machine with most against it first."""
    machines: dict[str, list[MachineResult]] = {}
    for each in results:
        machines.setdefault(each.machine, []).append(each)

    def standing(own: Results) -> tuple[float, ...]:
        counts = Counter(each.verdict for each in own)
        shortfall = sum(each.difference.value or 0 for each in own)
        return (*(-counts[verdict] for verdict in _WORST_FIRST[:3]), round(shortfall, 9))

    return dict(sorted(machines.items(), key=lambda entry: standing(entry[1])))


def _worst(own: Results) -> MachineVerdict | None:
    return min((each.verdict for each in own), key=_WORST_FIRST.index)


def _summary(own: Results) -> str:
    """A machine's worst verdict, where it gets it, and the causes, the commonest first."""
    verdict = _worst(own)
    worst = [each for each in own if each.verdict == verdict]
    where = f"on {some_of(each.label for each in worst)}"
    if len(worst) > 2:
        count = "all" if len(worst) == len(own) else f"{len(worst)} of"
        where = f"on {count} {len(own)} categories"
    causes = Counter(problem for each in worst for problem in each.problems)
    named = [
        problem + (f" ({count})" if len(worst) > 2 and count < len(worst) else "")
        for problem, count in causes.most_common()
    ]
    return f"{own[0].machine} {_DOES[verdict]} {where}{': ' * bool(named)}{some_of(named, 4)}."


def _of_metrics(results: Results) -> str:
    best = max(results, key=lambda each: each.rank_correlation.value or -1)
    return (
        "These metrics are not on the rubric's scale, so they get a rank correlation and no "
        f"verdict. The highest is {best.machine} on {best.label}: {best.rank_correlation}."
    )


def findings(results: Results) -> Iterator[Text]:
    unscaled = [each for each in results if each.scale == "own"]
    judged = [each for each in results if each.scale == "rubric"]
    if len(judged) <= FEW:
        for each in judged:
            yield Text(f"{_summary([each])} {each.reason}", VERDICT_TONES[each.verdict])
    else:
        machines = _by_machine(judged)
        for own in machines.values() if len(machines) > 1 else ():
            yield Text(_summary(own), VERDICT_TONES[_worst(own)])
        for reason in dict.fromkeys(each.reason for each in judged if each.verdict is None):
            yield Text(reason, "muted")
    if unscaled:
        yield Text(f"{_summary(unscaled[:1])} {unscaled[0].reason}", "muted")


def _cautions(results: Results) -> Iterator[Text]:
    weak = dict.fromkeys(
        each.label
        for each in results
        for check in each.checks
        if check.gate == "human_kappa" and check.outcome != "clear" and check.estimate.value
    )
    if weak:
        yield Text(
            f"People themselves are under their kappa target on {some_of(weak, 6)}. No machine can "
            "meet the gates there until the human scoring improves.",
            "warn",
        )
    small = dict.fromkeys(g.group for each in results for g in each.groups if not g.judged)
    if small and len(results) > FEW:
        yield Text(f"Groups too small to judge: {some_of(small)}.", "warn")
    notes = [f"{each.machine}, {each.label}: {note}" for each in results for note in each.notes]
    yield from (Text(note, "warn") for note in notes[:6])
    if len(notes) > 6:
        yield Text(f"{counted(len(notes) - 6, 'more such note')}, with the reasons below.", "warn")
    if not results[0].held_out:
        yield Text(
            "No responses are marked as held out (machines.held_out), so all count. Any that a "
            "machine was trained or tuned on flatter it.",
            "muted",
        )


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
        text = verdict_word(each.verdict) + (f": {each.problems[0]}" if each.problems else "")
        shade = 0.45 if each.verdict == "fails" else 0.2
        return Heat(text, shade, VERDICT_TONES[each.verdict], each.reason)

    cells = [[cell(machine, category) for machine in machines] for category in labels]
    return [HeatMap("Verdicts, each with its first cause", list(labels.values()), machines, cells)]


def _chart(
    results: Results,
    figure: Callable[[MachineResult], Estimate],
    *,
    axis: str,
    span: tuple[float, float],
    gate: float | None = None,
) -> str:
    """A row for each category, with the machines side by side; or a row for each result."""
    machines, labels, places = _cells(results)
    if len(machines) > 1 and len(labels) > 1 and len(machines) <= 6:
        found = {pair: figure(results[place]) for pair, place in places.items()}
        rows = [
            Row(label, [found.get((machine, category)) for machine in machines], gate)
            for category, label in labels.items()
        ]
        return interval_plot(rows, axis=axis, series=machines, span=span, target_name="gate")
    rows = []
    for each in results:
        names = [each.machine] * (len(machines) > 1) + [each.label] * (len(labels) > 1)
        rows.append(Row(", ".join(names) or each.machine, [figure(each)], gate))
    return interval_plot(rows, axis=axis, span=span, target_name="gate")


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
            lambda: _chart(results, lambda r: r.bias, axis=axis, span=(-0.3, 0.3)),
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
