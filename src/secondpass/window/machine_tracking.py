"""A machine scorer against the human double-scored sample, day by day."""

from dataclasses import replace

import numpy as np
import pandas as pd

from secondpass.machines.gates import MIN_RESPONSES, at_least
from secondpass.machines.judge import judge_machine, results_by_machine
from secondpass.machines.sample import MachineSample, machine_samples
from secondpass.machines.statistics import compare_kappas
from secondpass.protocol.model import Protocol
from secondpass.ratings import category_codes
from secondpass.stats.arrays import Ints
from secondpass.window.results import MachineDay, MachineTrack
from secondpass.window.scorings import NEVER, date_of, local_days, times_of

DAILY_RESAMPLES = 500
"""Enough for intervals that decide nothing, of which a long window has hundreds."""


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
    np.maximum.at(last, category_codes(ratings["item"])[human], times_of(ratings)[human])
    day = local_days(last, protocol.timezone)
    results, days = [], {}
    for sample in machine_samples(protocol, ratings, items):
        results.append(judge_machine(protocol, sample))
        days[sample.machine, sample.category] = _days(protocol, sample, day)
    return tuple(
        MachineTrack(to_date=each, days=days[each.machine, each.category])
        for each in results_by_machine(protocol, results)
    )


def _days(protocol: Protocol, sample: MachineSample, day: Ints) -> tuple[MachineDay, ...]:
    if sample.own_scale:
        return ()
    bootstrap = protocol.bootstrap("machine", sample.category)
    bootstrap = replace(bootstrap, resamples=min(bootstrap.resamples, DAILY_RESAMPLES))
    compared, item_ids = sample.responses(sample.due)
    due_days, found = day[sample.due], []
    for each, due in zip(*np.unique(due_days[due_days != NEVER], return_counts=True), strict=True):
        given = compared.where(day[item_ids] == each)
        machine, human, difference = compare_kappas(sample, given, bootstrap)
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
                slipped=past and len(given) >= MIN_RESPONSES,
            )
        )
    return tuple(found)
