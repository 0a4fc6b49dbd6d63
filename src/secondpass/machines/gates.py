"""From a machine's figures to its verdict, with the reason in plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from secondpass.errors import counted, some_of
from secondpass.machines.results import (
    Failures,
    GateCheck,
    GateOutcome,
    MachineFigures,
    MachineGroupResult,
    MachineVerdict,
)
from secondpass.protocol.machines import Gates, Machines
from secondpass.stats.estimate import Estimate
from secondpass.stats.shares import share
from secondpass.stats.verdict import compare_with_target

MIN_RESPONSES = 10
"""With fewer responses than this, an interval is too rough to hold against a machine."""


def at_least(estimate: Estimate, limit: float, *, whole: bool = False) -> GateOutcome:
    """`past` needs the whole interval under the limit; `clear`, with `whole`, all of it above."""
    read = compare_with_target(estimate, limit)
    if read.flagged:
        return "past" if read.certain else "unsure"
    return "clear" if estimate.value is not None and (read.certain or not whole) else "unsure"


def _within(estimate: Estimate, limit: float) -> GateOutcome:
    ends = (estimate.value, estimate.high, estimate.low)
    value, low, high = (None if end is None else -end for end in ends)
    upward = (estimate.value or 0) > 0
    return at_least(Estimate(value, low, high) if upward else estimate, -limit)


def checks_of(
    figures: MachineFigures,
    failures: Failures,
    groups: Sequence[MachineGroupResult],
    rules: Machines,
    *,
    target: float,
    ordered: bool,
) -> tuple[GateCheck, ...]:
    """Every gate that applies. Without `ordered` levels there are no means to compare."""
    gates = rules.gates
    found = [*([_smd(figures, gates)] if ordered else []), _drop(figures, gates)]
    if figures.n < MIN_RESPONSES:
        found = [_doubted(check) for check in found]
    found += _failures(failures, gates)
    for group in groups:
        found += _of_group(group, gates, ordered=ordered) if len(groups) > 1 else []
    return (_humans(figures, target), *found, *_size(figures, groups, rules.min_group))


def _doubted(check: GateCheck) -> GateCheck:
    return replace(check, outcome="unsure") if check.outcome == "past" else check


def _of_group(group: MachineGroupResult, gates: Gates, *, ordered: bool) -> list[GateCheck]:
    """A small group is heard only where its evidence is plain, and then only to raise a doubt."""
    agreement = [_drop(group, gates), *([_dsm(group, gates)] if ordered else [])]
    if not group.judged:
        plain = (each for each in agreement if each.outcome == "past" and group.n >= MIN_RESPONSES)
        agreement = [_doubted(each) for each in plain]
    failing = [each for each in _failures(group.failures, gates) if each.outcome == "past"][:1]
    return [
        replace(
            check,
            group=group.group,
            problem=f"{check.problem}{' in' * (check.gate != 'dsm')} the group {group.group}",
            finding=f"In the group {group.group}, {check.finding[0].lower()}{check.finding[1:]}",
        )
        for check in agreement + [each if group.judged else _doubted(each) for each in failing]
    ]


def _drop(figures: MachineFigures | MachineGroupResult, gates: Gates) -> GateCheck:
    difference, limit = figures.difference, -gates.kappa_drop
    outcome = at_least(difference, limit, whole=True)
    problem = "agrees less than people"
    if figures.machine_kappa.value is None or figures.human_kappa.value is None:
        problem, finding = "kappa not estimable", f"Kappa has no value: {difference.reason}."
    else:
        finding = (
            f"Its kappa with people is {figures.machine_kappa.value:z.2f} and theirs with each "
            f"other is {figures.human_kappa.value:z.2f}: a difference of {difference}, where the "
            f"gate is {limit:z.2f}."
        )
        if outcome == "unsure" and not compare_with_target(difference, limit).flagged:
            problem = "needs more responses"
            finding += f" {counted(figures.n, 'response')} cannot rule out a larger drop."
    return GateCheck(
        gate="kappa_drop",
        estimate=difference,
        limit=limit,
        outcome=outcome,
        problem=problem,
        finding=finding,
    )


def _smd(figures: MachineFigures, gates: Gates) -> GateCheck:
    bias, outcome = figures.bias.value or 0.0, _within(figures.smd, gates.smd)
    return GateCheck(
        gate="smd",
        estimate=figures.smd,
        limit=gates.smd,
        outcome=outcome,
        problem="too lenient" if bias > 0 else "too harsh" if bias < 0 else "SMD not estimable",
        finding=f"It scores {abs(bias):.2f} points {'higher' if bias > 0 else 'lower'} than people "
        f"on average: an SMD of {figures.smd}, where the gate is ±{gates.smd:.2f}.",
    )


def _dsm(group: MachineGroupResult, gates: Gates) -> GateCheck:
    favoured = (group.dsm.value or 0.0) > 0
    return GateCheck(
        gate="dsm",
        estimate=group.dsm,
        limit=gates.dsm,
        outcome=_within(group.dsm, gates.dsm),
        problem="marks up" if favoured else "marks down",
        finding=f"It places responses {'higher' if favoured else 'lower'} among the rest than "
        f"people do: a DSM of {group.dsm}, where the gate is ±{gates.dsm:.2f}.",
    )


def _failures(failures: Failures, gates: Gates) -> Iterator[GateCheck]:
    """Only failures on record fail a machine: it may never have been given a missing response."""

    def check(gate: str, count: int, of: int, detail: str) -> GateCheck:
        rate = share(count, of)
        return GateCheck(
            gate=gate,
            estimate=rate,
            limit=gates.failure_rate,
            outcome=_within(rate, gates.failure_rate),
            problem="fails to score",
            finding=f"It gave no usable score for {count:,} of {counted(of, 'response')} "
            f"({count / of:.1%}){detail}, where the gate is {gates.failure_rate:.1%}.",
        )

    if failures.due:
        kinds = {
            "failed": failures.failed,
            "given a code": failures.declined,
            "off the scale": failures.off_scale,
            "with no row": failures.missing,
        }
        detail = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)
        lost = failures.recorded + failures.missing
        found = check("failure_rate", lost, failures.due, detail and f": {detail}")
        proven = _within(share(failures.recorded, failures.due), gates.failure_rate) == "past"
        if found.outcome != "clear" and failures.missing and not proven:
            advice = " Supply the missing rows, or leave those responses out of the held-out set."
            found = replace(_doubted(found), problem="rows missing", finding=found.finding + advice)
        yield found
    if failures.all_rows > failures.due - failures.missing:
        detail = ", counting those outside the human sample"
        yield check("failure_rate_all", failures.all_failed, failures.all_rows, detail)


def _humans(figures: MachineFigures, target: float) -> GateCheck:
    clear = at_least(figures.human_kappa, target) == "clear"
    return GateCheck(
        gate="human_kappa",
        estimate=figures.human_kappa,
        limit=target,
        outcome="clear" if clear else "unsure",
        problem="people under target",
        finding=f"People agree with each other at a kappa of {figures.human_kappa}, against a "
        f"target of {target:.2f}"
        + ("." if clear else ", so matching them proves little. Improve the human scoring first."),
    )


def _size(
    figures: MachineFigures, groups: Sequence[MachineGroupResult], least: int
) -> Iterator[GateCheck]:
    largest = max((group.n for group in groups), default=figures.n)
    if largest < least:
        where = "The largest group has" if len(groups) > 1 else "The comparison rests on"
        yield GateCheck(
            gate="min_group",
            estimate=Estimate(largest),
            limit=least,
            outcome="unsure",
            problem="needs more responses",
            finding=f"{where} {counted(largest, 'response')}, and it takes {least} to judge.",
        )


def verdict_of(
    checks: Sequence[GateCheck], groups: Sequence[MachineGroupResult]
) -> tuple[MachineVerdict, tuple[str, ...], str]:
    """The verdict, each cause in a few words, and its reason in full."""
    small = [group.group for group in groups if not group.judged]
    unjudged = f" Groups too small to judge: {some_of(small)}." if small else ""
    causes: dict[MachineVerdict, GateOutcome] = {"fails": "past", "inconclusive": "unsure"}
    for verdict, outcome in causes.items():
        against = [check for check in checks if check.outcome == outcome]
        overall = {check.gate for check in against if check.group is None}
        # What is wrong overall is wrong in most groups too, and is said once.
        against = [check for check in against if check.group is None or check.gate not in overall]
        # Where one group is marked down another is marked up, and the first is the news.
        against.sort(key=lambda check: check.gate == "dsm" and (check.estimate.value or 0) > 0)
        if against:
            problems = tuple(dict.fromkeys(check.problem for check in against))
            findings = " ".join(check.finding for check in against[:4])
            more = f" The table of gates has {len(against) - 4} more." if len(against) > 4 else ""
            return verdict, problems, findings + more + unjudged
    drop = next(check for check in checks if check.gate == "kappa_drop")
    return "meets", (), f"It clears every gate. {drop.finding}{unjudged}"
