"""Machine scorers in plain words: which is the problem, and why."""

from collections import Counter
from collections.abc import Iterator

from secondpass.errors import and_list, counted, some_of
from secondpass.machines.page_tables import VERDICT_TONES, Results
from secondpass.machines.results import MachineResult, MachineVerdict, deciding_results
from secondpass.report.blocks import Text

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
    machines = by_machine(deciding_results(results))
    if not machines:
        return Text("")
    worst = next(iter(machines.values()))
    tone = VERDICT_TONES[_worst(worst)] if _worst(worst) else "warn"
    if len(machines) == 1:
        return Text(_summary(worst), tone)
    if all(each.scale == "own" for each in results):
        return Text(_of_metrics(results), tone)
    good = [name for name, own in machines.items() if _worst(own) == "meets"]
    two = len(machines) == 2
    if len(good) == len(machines):
        return Text(f"{'Both' if two else f'All {len(good)}'} machines meet the gates.", tone)
    if good:
        lead = f"{some_of(good, 4)} {'meets' if len(good) == 1 else 'meet'} the gates."
        return Text(f"{lead} {_summary(worst)}", tone)
    none = "Neither machine" if two else f"None of the {len(machines)} machines"
    judged = any(each.verdict for each in results)
    said = [f"{none} {'meets the gates' if judged else 'gets a verdict'}.", _summary(worst)]
    # One that may yet meet them must not be taken for one that fails.
    undecided = [own for own in machines.values() if _worst(own) == "inconclusive"]
    said += [_summary(own) for own in undecided[-1:] if own is not worst]
    return Text(" ".join(said), tone)


def by_machine(results: Results) -> dict[str, list[MachineResult]]:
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
    start = f"{own[0].machine} {_DOES[verdict]} on"
    if len(worst) <= 2:
        causes = (some_of(_causes(each), 3) for each in worst)
        where = (each.label + (c and f" ({c})") for each, c in zip(worst, causes, strict=True))
        return f"{start} {' and '.join(where)}."
    named = []
    for problem, count in Counter(p for each in worst for p in each.problems).most_common(4):
        having = [each for each in worst if problem in each.problems]
        named.append(_sized(problem, having) + f" on {count}" * (count < len(worst)))
    how_many = "all" if len(worst) == len(own) else f"{len(worst)} of"
    return f"{start} {how_many} {len(own)} categories{': ' * bool(named)}{'; '.join(named)}."


def _causes(result: MachineResult) -> Iterator[str]:
    """Its problems, with the groups that share one named together."""
    groups: dict[str, list[str]] = {}
    for problem in result.problems:
        cause, _, group = problem.partition(" the group ")
        groups.setdefault(cause, []).append(group)
    for cause, names in groups.items():
        where = f" the group{'s' * (len(names) > 1)} {and_list(names)}"
        yield cause + where if names[0] else _sized(cause, [result])


def leans(result: MachineResult, problem: str) -> bool:
    """Whether `problem` is that the machine is harsh or lenient."""
    return any(check.gate == "smd" and check.problem == problem for check in result.checks)


def _sized(problem: str, having: Results) -> str:
    sizes = sorted(abs(each.bias.value or 0) for each in having)
    if not leans(having[0], problem) or not sizes[0]:
        return problem
    ends = dict.fromkeys(f"{size:.2f}" for size in (sizes[0], sizes[-1]))
    return f"{problem} by {' to '.join(ends)} points"


def _of_metrics(results: Results) -> str:
    best = max(results, key=lambda each: each.rank_correlation.value or -1)
    return (
        "These metrics are not on the rubric's scale, so they get a rank correlation and no "
        f"verdict. The highest is {best.machine} on {best.label}: {best.rank_correlation}."
    )


def findings(results: Results) -> Iterator[Text]:
    unscaled = [each for each in results if each.scale == "own"]
    judged = [each for each in deciding_results(results) if each.scale == "rubric"]
    if len(judged) <= FEW:
        for each in judged:
            yield Text(
                f"{each.machine} {_DOES[each.verdict]} on {each.label}. {each.reason}",
                VERDICT_TONES[each.verdict],
            )
    else:
        for own in by_machine(judged).values():
            yield Text(_summary(own), VERDICT_TONES[_worst(own)])
        for reason in dict.fromkeys(each.reason for each in judged if each.verdict is None):
            yield Text(reason, "muted")
    if unscaled:
        names = list(dict.fromkeys(each.machine for each in unscaled))
        others = f" The same goes for {some_of(names[1:])}." if names[1:] else ""
        yield Text(f"{names[0]} gets no verdict. {unscaled[0].reason}{others}", "muted")
    if mendable := [name for name, own in by_machine(judged).items() if _mendable(own)]:
        yield Text(
            f"Given people's mean and spread, {some_of(mendable, 4)} would come within the kappa "
            "gate. Try calibrating the scores, on responses other than these."
        )


def _mendable(own: Results) -> bool:
    """Whether a machine that fails on its mean orders the responses about as well as people."""
    past = {check.gate for each in own for check in each.checks if check.outcome == "past"}
    return past - {"kappa_drop"} == {"smd"} and all(
        (each.correlation.value or 0) >= (each.human_kappa.value or 1) - each.kappa_drop
        for each in own
    )


def cautions(results: Results) -> Iterator[Text]:
    weak = dict.fromkeys(
        each.label
        for each in deciding_results(results)
        for check in each.checks
        if check.gate == "human_kappa" and check.outcome != "clear" and check.estimate.value
    )
    if weak:
        yield Text(
            f"People themselves are under their kappa target on {some_of(weak, 6)}. No machine can "
            "meet the gates there until the human scoring improves.",
            "warn",
        )
    counting = {each.category for each in deciding_results(results)}
    if apart := dict.fromkeys(each.label for each in results if each.category not in counting):
        yield Text(
            f"In quarantine, so shown and left out of the answer: {some_of(apart)}.", "muted"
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
            "No responses are marked as held out (`--held-out`, or machines.held_out in a study), "
            "so all count. Any that a machine was trained or tuned on flatter it.",
            "muted",
        )
