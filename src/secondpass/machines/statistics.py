"""The figures for one machine in one category."""

from dataclasses import replace

import numpy as np

from secondpass.machines.results import LevelUse, MachineFigures, MachineGroupResult, RunStability
from secondpass.machines.sample import MachineSample, Run
from secondpass.stats.arrays import Floats, Values, sum_by
from secondpass.stats.bootstrap import Bootstrap
from secondpass.stats.estimate import NO_VARIANCE, Estimate, from_resamples
from secondpass.stats.machine import (
    Moments,
    Responses,
    human_exact,
    kappa_gap,
    machine_and_human_kappas,
    rank_correlation,
    resample_responses,
)
from secondpass.stats.moments import continuous_kappa
from secondpass.stats.pairs import UNORDERED, table_kappa
from secondpass.stats.resample import BootstrapSample
from secondpass.stats.tables import count_table, nearest_level

NO_DOUBLES = "no response has scores from two people"
TOO_FEW = "fewer than two responses have scores from both the machine and people"
OWN_SCALE = "the machine does not score on the rubric's scale"
CONSTANT = "one side gave every response the same score"
_ESTIMATES = ("machine_kappa", "human_kappa", "difference", "alpha", "correlation")
_ESTIMATES_OF_ALL = ("bias", "smd", "spread", "prmse", "rank_correlation")


def figures_of(
    sample: MachineSample, bootstrap: Bootstrap
) -> tuple[MachineFigures, list[Estimate]]:
    """The overall figures, and each group's DSM."""
    compared, _ = sample.responses(sample.due)
    scored, item_ids = sample.responses(sample.held)
    nominal = sample.scale.level == "nominal"
    why = OWN_SCALE if sample.own_scale else UNORDERED if nominal and len(compared) > 1 else TOO_FEW
    absent = Estimate(None, reason=why)
    blanks = dict.fromkeys(_ESTIMATES + _ESTIMATES_OF_ALL, absent)
    figures = MachineFigures(n=len(compared), n_scored=len(scored), **blanks)  # type: ignore[arg-type]
    dsm = [absent] * len(sample.group_names)
    if len(scored) > 1 and not nominal:
        figures = replace(
            figures, rank_correlation=rank_correlation(scored.machine, scored.human_means)
        )
    if sample.own_scale:
        return replace(figures, n=len(scored)), dsm
    if len(compared) < 2:
        return figures, dsm

    groups = sample.groups[item_ids] if sample.group_names else None
    same = len(scored) == len(compared)
    drawn = resample_responses(compared, _values(sample), bootstrap, groups if same else None)
    machine, human, apart = _kappas(sample, compared, drawn)
    figures = replace(figures, machine_kappa=machine, human_kappa=human, difference=apart)
    figures = _with_direction(figures, sample, compared)
    if nominal:
        return figures, dsm
    near = Moments(drawn)
    wide = near if same else Moments(resample_responses(scored, _values(sample), bootstrap, groups))
    if groups is not None:
        dsm = [from_resamples(draws, CONSTANT) for draws in wide.dsm(groups, len(dsm))]
    no_truth = "the human scores show no true differences" if sample.double_scored else NO_DOUBLES
    return replace(
        figures,
        alpha=from_resamples(near.alpha),
        correlation=from_resamples(near.correlation, CONSTANT),
        bias=from_resamples(wide.bias),
        smd=from_resamples(wide.smd, CONSTANT),
        spread=from_resamples(wide.spread, CONSTANT),
        prmse=from_resamples(wide.prmse, no_truth),
    ), dsm


def _values(sample: MachineSample) -> Values | None:
    return None if sample.scale.continuous else sample.scale.values


def _kappas(
    sample: MachineSample, given: Responses, drawn: BootstrapSample
) -> tuple[Estimate, Estimate, Estimate]:
    nominal = sample.scale.level == "nominal"
    panel = given.panel is not None
    machine, human = machine_and_human_kappas(drawn, panel=panel, nominal=nominal)
    apart = kappa_gap(drawn, panel=panel, nominal=nominal)
    reason = NO_VARIANCE if sample.double_scored else NO_DOUBLES
    return from_resamples(machine), from_resamples(human, reason), from_resamples(apart, reason)


def compare_kappas(
    sample: MachineSample, given: Responses, bootstrap: Bootstrap
) -> tuple[Estimate, Estimate, Estimate]:
    """The machine's kappa, the humans' and their difference, on a part of the sample."""
    if sample.own_scale or len(given) < 2:
        absent = Estimate(None, reason=OWN_SCALE if sample.own_scale else TOO_FEW)
        return absent, absent, absent
    return _kappas(sample, given, resample_responses(given, _values(sample), bootstrap))


def _with_direction(
    figures: MachineFigures, sample: MachineSample, given: Responses
) -> MachineFigures:
    machine, humans = given.machine, given.humans
    if not sample.scale.continuous:
        machine = np.asarray(sample.scale.values)[nearest_level(machine, sample.scale.values)]
    side = np.sign(machine[given.items] - humans).astype(np.intp) + 1
    lower, exact, higher = _shares(side, given, 3).tolist()
    if sample.scale.level != "nominal":
        figures = replace(figures, lower=lower, higher=higher)
    if sample.scale.continuous:
        return figures
    among = human_exact(given) if sample.double_scored else None
    return replace(figures, exact=exact, human_exact=among)


def _shares(bins: np.ndarray, given: Responses, size: int) -> Floats:
    """The share of human scores in each bin, with every response counting alike."""
    # Rounding takes away the last digits, which depend on the order of the sum.
    return np.round(sum_by(bins, 1 / given.counts[given.items], size) / len(given), 10)


def groups_of(
    sample: MachineSample, dsm: list[Estimate], least: int, bootstrap: Bootstrap
) -> tuple[MachineGroupResult, ...]:
    """The groups that have a response in the human sample."""
    found = []
    for number, name in enumerate(sample.group_names):
        members = sample.groups == number
        if not (members & sample.due).any():
            continue
        given, _ = sample.responses(members & sample.due)
        machine, human, apart = compare_kappas(sample, given, bootstrap)
        found.append(
            MachineGroupResult(
                group=name,
                n=len(given),
                judged=len(given) >= least,
                machine_kappa=machine,
                human_kappa=human,
                difference=apart,
                dsm=dsm[number],
                failures=sample.failures(members),
            )
        )
    return tuple(found)


def levels_of(sample: MachineSample) -> tuple[LevelUse, ...]:
    given, _ = sample.responses(sample.due)
    scale = sample.scale
    if sample.own_scale or scale.continuous or not len(given):
        return ()
    machine, human = (
        _shares(nearest_level(scores, scale.values), given, len(scale.values)).tolist()
        for scores in (given.machine[given.items], given.humans)
    )
    uses = zip(scale.labels, machine, human, strict=True)
    return tuple(LevelUse(level=level, machine=m, human=h) for level, m, h in uses)


def stability_of(sample: MachineSample, bootstrap: Bootstrap) -> RunStability | None:
    later = [run for run in sample.runs[1:] if _both(sample, run).shape[1] > 1]
    if not later:
        return None
    run = max(later, key=lambda each: np.mean(np.diff(_both(sample, each), axis=0) ** 2))
    first, second = _both(sample, run)
    found = RunStability(
        pass_=run.pass_,
        n=len(first),
        exact=float(np.mean(first == second)),
        coefficient=Estimate(None),
        measure="weighted_kappa",
    )
    values = sample.scale.values
    if sample.own_scale:
        ranks = rank_correlation(first, second)
        return replace(found, coefficient=ranks, measure="rank_correlation")
    if not np.isin([first, second], values).all():
        return replace(found, coefficient=continuous_kappa(first, second, bootstrap=bootstrap))
    table = count_table(nearest_level(first, values), nearest_level(second, values), len(values))
    if sample.scale.level == "nominal":
        kappa = table_kappa(table, values, weights="unweighted", bootstrap=bootstrap)
        return replace(found, coefficient=kappa, measure="kappa")
    return replace(found, coefficient=table_kappa(table, values, bootstrap=bootstrap))


def _both(sample: MachineSample, run: Run) -> Floats:
    """The judged run's scores over another's, on the held-out responses that have both."""
    pair = np.stack([sample.runs[0].scores, run.scores])
    return pair[:, sample.held & ~np.isnan(pair).any(axis=0)]
