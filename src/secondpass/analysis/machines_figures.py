"""The figures for one machine in one category."""

from dataclasses import replace

import numpy as np

from secondpass.analysis.machines_results import Figures, GroupResult, LevelUse, Stability
from secondpass.analysis.machines_sample import Run, Sample
from secondpass.stats.arrays import Floats, Values, sum_by
from secondpass.stats.draws import Resampling
from secondpass.stats.estimate import NO_VARIANCE, Estimate, from_draws
from secondpass.stats.machine import (
    Moments,
    Responses,
    difference,
    human_exact,
    kappas,
    nearest,
    rank_correlation,
    resample_responses,
)
from secondpass.stats.moments import continuous_kappa
from secondpass.stats.pairs import UNORDERED, table_kappa
from secondpass.stats.resample import Drawn
from secondpass.stats.tables import count_table

NO_DOUBLES = "no response has scores from two people"
TOO_FEW = "fewer than two responses have scores from both the machine and people"
OWN_SCALE = "the machine does not score on the rubric's scale"
CONSTANT = "one side gave every response the same score"
_ESTIMATES = ("machine_kappa", "human_kappa", "difference", "alpha", "correlation")
_ESTIMATES_OF_ALL = ("bias", "smd", "spread", "prmse", "rank_correlation")


def figures_of(sample: Sample, how: Resampling) -> tuple[Figures, list[Estimate]]:
    """The overall figures, and each group's DSM."""
    compared, _ = sample.responses(sample.due)
    scored, item_ids = sample.responses(sample.held)
    nominal = sample.scale.level == "nominal"
    why = OWN_SCALE if sample.own_scale else UNORDERED if nominal and len(compared) > 1 else TOO_FEW
    absent = Estimate(None, reason=why)
    blanks = dict.fromkeys(_ESTIMATES + _ESTIMATES_OF_ALL, absent)
    figures = Figures(n=len(compared), n_scored=len(scored), **blanks)  # type: ignore[arg-type]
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
    drawn = resample_responses(compared, _values(sample), how, groups if same else None)
    machine, human, apart = _kappas(sample, compared, drawn)
    figures = replace(figures, machine_kappa=machine, human_kappa=human, difference=apart)
    figures = _with_direction(figures, sample, compared)
    if nominal:
        return figures, dsm
    near = Moments(drawn)
    wide = near if same else Moments(resample_responses(scored, _values(sample), how, groups))
    if groups is not None:
        dsm = [from_draws(draws, CONSTANT) for draws in wide.dsm(groups, len(dsm))]
    no_truth = "the human scores show no true differences" if sample.double_scored else NO_DOUBLES
    return replace(
        figures,
        alpha=from_draws(near.alpha),
        correlation=from_draws(near.correlation, CONSTANT),
        bias=from_draws(wide.bias),
        smd=from_draws(wide.smd, CONSTANT),
        spread=from_draws(wide.spread, CONSTANT),
        prmse=from_draws(wide.prmse, no_truth),
    ), dsm


def _values(sample: Sample) -> Values | None:
    return None if sample.scale.continuous else sample.scale.values


def _kappas(sample: Sample, given: Responses, drawn: Drawn) -> tuple[Estimate, Estimate, Estimate]:
    nominal = sample.scale.level == "nominal"
    panel = given.panel is not None
    machine, human = kappas(drawn, panel=panel, nominal=nominal)
    apart = difference(drawn, panel=panel, nominal=nominal)
    reason = NO_VARIANCE if sample.double_scored else NO_DOUBLES
    return from_draws(machine), from_draws(human, reason), from_draws(apart, reason)


def compare(
    sample: Sample, given: Responses, how: Resampling
) -> tuple[Estimate, Estimate, Estimate]:
    """The machine's kappa, the humans' and their difference, on a part of the sample."""
    if sample.own_scale or len(given) < 2:
        absent = Estimate(None, reason=OWN_SCALE if sample.own_scale else TOO_FEW)
        return absent, absent, absent
    return _kappas(sample, given, resample_responses(given, _values(sample), how))


def _with_direction(figures: Figures, sample: Sample, given: Responses) -> Figures:
    machine, humans = given.machine, given.humans
    if not sample.scale.continuous:
        machine = np.asarray(sample.scale.values)[nearest(machine, sample.scale.values)]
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
    sample: Sample, dsm: list[Estimate], least: int, how: Resampling
) -> tuple[GroupResult, ...]:
    """The groups that have a response in the human sample."""
    found = []
    for number, name in enumerate(sample.group_names):
        members = sample.groups == number
        if not (members & sample.due).any():
            continue
        given, _ = sample.responses(members & sample.due)
        machine, human, apart = compare(sample, given, how)
        found.append(
            GroupResult(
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


def levels_of(sample: Sample) -> tuple[LevelUse, ...]:
    given, _ = sample.responses(sample.due)
    scale = sample.scale
    if sample.own_scale or scale.continuous or not len(given):
        return ()
    machine, human = (
        _shares(nearest(scores, scale.values), given, len(scale.values)).tolist()
        for scores in (given.machine[given.items], given.humans)
    )
    uses = zip(scale.labels, machine, human, strict=True)
    return tuple(LevelUse(level=level, machine=m, human=h) for level, m, h in uses)


def stability_of(sample: Sample, how: Resampling) -> Stability | None:
    later = [run for run in sample.runs[1:] if _both(sample, run).shape[1] > 1]
    if not later:
        return None
    run = max(later, key=lambda each: np.mean(np.diff(_both(sample, each), axis=0) ** 2))
    first, second = _both(sample, run)
    found = Stability(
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
        return replace(found, coefficient=continuous_kappa(first, second, how=how))
    table = count_table(nearest(first, values), nearest(second, values), len(values))
    if sample.scale.level == "nominal":
        kappa = table_kappa(table, values, weights="unweighted", how=how)
        return replace(found, coefficient=kappa, measure="kappa")
    return replace(found, coefficient=table_kappa(table, values, how=how))


def _both(sample: Sample, run: Run) -> Floats:
    """The judged run's scores over another's, on the held-out responses that have both."""
    pair = np.stack([sample.runs[0].scores, run.scores])
    return pair[:, sample.held & ~np.isnan(pair).any(axis=0)]
