"""Is a machine as good as a second person? It is held against people on the same responses."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from secondpass.errors import counted
from secondpass.machines.gates import checks_of, verdict_of
from secondpass.machines.results import Failures, GateCheck, MachineResult, MachineVerdict
from secondpass.machines.sample import MachineSample, ScoreState, machine_samples
from secondpass.machines.scales import outside
from secondpass.machines.statistics import figures_of, groups_of, levels_of, stability_of
from secondpass.protocol.model import Protocol


def judge_machines(
    protocol: Protocol, ratings: pd.DataFrame, items: pd.DataFrame | None
) -> tuple[MachineResult, ...]:
    """Each machine in each category. `ratings` are of one version, humans and machines alike."""
    if not protocol.machines.names:
        return ()
    results = [judge_machine(protocol, each) for each in machine_samples(protocol, ratings, items)]
    return results_by_machine(protocol, results)


def results_by_machine(
    protocol: Protocol, results: list[MachineResult]
) -> tuple[MachineResult, ...]:
    """The results by machine. Silence in a category counts, unless it is optional or a metric's."""
    kept = []
    for machine in protocol.machines.names:
        own = [each for each in results if each.machine == machine]
        scales = {each.scale for each in own if each.failures.all_rows}
        for each in own:
            optional = protocol.rubric.categories[each.category].optional
            if each.failures.all_rows or not scales or not (optional or scales == {"own"}):
                kept.append(each)
    return tuple(kept)


def judge_machine(protocol: Protocol, sample: MachineSample) -> MachineResult:
    rules, bootstrap = protocol.machines, protocol.bootstrap("machine", sample.category)
    figures, dsm = figures_of(sample, bootstrap)
    failures = sample.failures(sample.held)
    groups = groups_of(sample, dsm, rules.min_group, bootstrap)
    verdict: MachineVerdict | None = None
    checks: tuple[GateCheck, ...] = ()
    problems: tuple[str, ...]
    if obstacle := _obstacle(protocol, sample):
        problems, reason = obstacle[:1], obstacle[1]
    else:
        target = protocol.targets_of(sample.category).weighted_kappa
        ordered = sample.scale.level != "nominal"
        checks = checks_of(figures, failures, groups, rules, target=target, ordered=ordered)
        verdict, problems, reason = verdict_of(checks, groups)
    scale: Literal["rubric", "own"] = "own" if sample.own_scale else "rubric"
    return MachineResult(
        **vars(figures),
        machine=sample.machine,
        category=sample.category,
        label=protocol.rubric.label_of(sample.category),
        verdict=verdict,
        problems=problems,
        reason=reason,
        scale=scale,
        held_out=rules.held_out is not None,
        kappa_drop=rules.gates.kappa_drop,
        kappa_guide=rules.gates.kappa_guide,
        failure_rate=failures.rate,
        failures=failures,
        stability=stability_of(sample, bootstrap),
        groups=groups,
        checks=tuple(replace(c, problem="") if c.outcome == "clear" else c for c in checks),
        levels=levels_of(sample),
        notes=tuple(_notes(sample, None if checks else failures)),
    )


def _obstacle(protocol: Protocol, sample: MachineSample) -> tuple[str, str] | None:
    """Why no verdict can be given, briefly and in full."""
    column = protocol.machines.held_out
    if (sample.runs[0].state == ScoreState.MISSING).all():
        return "no scores", (
            "The machine has no scores in this category. Supply them, or leave the category out: "
            "with `--exclude`, or with machines.categories in a study."
        )
    if not sample.held.any():
        return "nothing held out", f'The column "{column}" marks no scored response as held out.'
    if sample.own_scale:
        return "not on the rubric's scale", (
            f"It is read as a metric with a scale of its own, because {sample.own_scale}. Kappa "
            "and the gates would mean nothing, so it gets a rank correlation. For a verdict, map "
            "it to the rubric's scale on other responses. To state which it is, use `--metric`, or "
            "machines.scales in a study."
        )
    if not sample.double_scored:
        return "no double-scored human sample", (
            f"There is no double-scored human sample: no {'held-out ' * bool(column)}response has "
            "scores from two people, so there is no human agreement to hold the machine against. "
            "Have a second person score a random sample of the responses."
        )
    return None


def _notes(sample: MachineSample, ungated: Failures | None) -> Iterator[str]:
    run = sample.runs[0]
    if ungated and ungated.rate and ungated.all_rows:
        yield f"No usable score for {ungated.rate:.1%} of {counted(ungated.due, 'response')}."
    if off := np.count_nonzero(run.state[sample.held] == ScoreState.OFF_SCALE):
        yield (
            f"{counted(int(off), 'value')} off the scale {sample.scale}: counted as failing to "
            "score, and left out of the other figures."
        )
    over = 0 if sample.own_scale else outside(run.scores[sample.held], sample.scale).sum()
    if over:
        yield f"{counted(int(over), 'score')} a little past the scale's ends: used as given."
