"""A machine scorer against the human double-scored sample, day by day."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from secondpass.analysis.categories import resampling
from secondpass.analysis.machines import expected_of, judge_sample
from secondpass.analysis.machines_figures import compare
from secondpass.analysis.machines_gates import FEWEST, at_least
from secondpass.analysis.machines_results import MachineResult
from secondpass.analysis.machines_sample import Sample, samples
from secondpass.analysis.window.scorings import NEVER, date_of, local_days, times_of
from secondpass.protocol.model import Protocol
from secondpass.ratings import ids
from secondpass.stats.arrays import Ints
from secondpass.stats.estimate import Estimate

DAILY_RESAMPLES = 500
"""Enough for intervals that decide nothing, of which a long window has hundreds."""


@dataclass(frozen=True, kw_only=True)
class MachineDay:
    """`bias` is the machine's mean less people's. `slipped`: the difference is past its gate."""

    day: date
    n: int
    machine_kappa: Estimate
    human_kappa: Estimate
    difference: Estimate
    bias: float | None
    failure_rate: float | None
    slipped: bool


@dataclass(frozen=True, kw_only=True)
class MachineTrack:
    """`days` leaves out the responses whose human scores carry no date; `to_date` has them all."""

    to_date: MachineResult
    days: tuple[MachineDay, ...]

    @property
    def falls_short(self) -> bool:
        return self.to_date.falls_short


def track_machines(
    protocol: Protocol, ratings: pd.DataFrame, items: pd.DataFrame | None
) -> tuple[MachineTrack, ...]:
    """Each machine in each category, by day and to date; empty without machines.

    `ratings` holds the original human scores of the random double-scored sample and all the
    machines' rows, failures included. A response belongs to the day, in the study's time zone,
    of its last human score.
    """
    if not protocol.machines.names:
        return ()
    human = ~ratings["rater"].isin(protocol.machines.names).to_numpy()
    last = np.full(len(ratings["item"].cat.categories), NEVER)
    np.maximum.at(last, ids(ratings["item"])[human], times_of(ratings)[human])
    day = local_days(last, protocol.timezone)
    results, days = [], {}
    for sample in samples(protocol, ratings, items):
        results.append(judge_sample(protocol, sample))
        days[sample.machine, sample.category] = _days(protocol, sample, day)
    return tuple(
        MachineTrack(to_date=each, days=days[each.machine, each.category])
        for each in expected_of(protocol, results)
    )


def _days(protocol: Protocol, sample: Sample, day: Ints) -> tuple[MachineDay, ...]:
    if sample.own_scale:
        return ()
    how = resampling(protocol, "machine", sample.category)
    how = replace(how, resamples=min(how.resamples, DAILY_RESAMPLES))
    compared, item_ids = sample.responses(sample.due)
    due_days, found = day[sample.due], []
    for each, due in zip(*np.unique(due_days[due_days != NEVER], return_counts=True), strict=True):
        given = compared.where(day[item_ids] == each)
        machine, human, difference = compare(sample, given, how)
        past = at_least(difference, -protocol.machines.gates.kappa_drop) == "past"
        leans = len(given) and sample.scale.level != "nominal"
        found.append(
            MachineDay(
                day=date_of(each),
                n=len(given),
                machine_kappa=machine,
                human_kappa=human,
                difference=difference,
                bias=round(float(np.mean(given.machine - given.human_means)), 8) if leans else None,
                failure_rate=float((due - len(given)) / due),
                slipped=past and len(given) >= FEWEST,
            )
        )
    return tuple(found)
