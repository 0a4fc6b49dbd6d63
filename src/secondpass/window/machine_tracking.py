"""A machine scorer against the human double-scored sample, day by day."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from secondpass.machines.gates import MIN_RESPONSES, check_lower_limit
from secondpass.machines.judge import judge_machine, reportable_results
from secondpass.machines.results import GATE_FAILED
from secondpass.machines.sample import MachineSample, machine_samples
from secondpass.machines.statistics import compare_kappas
from secondpass.protocol.study_yaml import Protocol
from secondpass.ratings import by_humans, category_codes
from secondpass.stats.arrays import Ints
from secondpass.window.results import MachineDay, MachineTrack
from secondpass.window.scorings import max_by
from secondpass.window.times import NEVER, local_days, rating_times, to_date

MAX_DAILY_RESAMPLES = 500
"""A long window has hundreds of daily intervals, and no verdict rests on them."""


def track_machines(
    protocol: Protocol, ratings: pd.DataFrame, items: pd.DataFrame | None
) -> tuple[MachineTrack, ...]:
    """Each machine in each category, by day and to date.

    `ratings` holds the original human scores of the random double-scored sample and all the
    machines' rows, failures included. A response belongs to the day, in the study's time zone,
    of its last human score.
    """
    human = by_humans(ratings, protocol.machines.names)
    item, n_items = category_codes(ratings["item"]), len(ratings["item"].cat.categories)
    last_scored = max_by(item[human], rating_times(ratings)[human], n_items, NEVER)
    day_by_item = local_days(last_scored, protocol.timezone)
    results, days = [], {}
    for sample in machine_samples(protocol, ratings, items):
        results.append(judge_machine(protocol, sample))
        days[sample.machine, sample.category] = tuple(_track_days(protocol, sample, day_by_item))
    return tuple(
        MachineTrack(to_date=result, days=days[result.machine, result.category])
        for result in reportable_results(protocol, results)
    )


def _track_days(
    protocol: Protocol, sample: MachineSample, day_by_item: Ints
) -> Iterator[MachineDay]:
    if sample.own_scale:
        return
    bootstrap = protocol.bootstrap("machine", sample.category)
    bootstrap = replace(bootstrap, resamples=min(bootstrap.resamples, MAX_DAILY_RESAMPLES))
    responses, item = sample.responses(sample.due)
    due_days = day_by_item[sample.due]
    for day, n_due in zip(*np.unique(due_days[due_days != NEVER], return_counts=True), strict=True):
        scored = responses.where(day_by_item[item] == day)
        machine_kappa, human_kappa, difference = compare_kappas(sample, scored, bootstrap)
        failed = check_lower_limit(difference, -protocol.machines.gates.kappa_drop) == GATE_FAILED
        bias = None
        if len(scored) and sample.scale.level != "nominal":
            bias = round(float(np.mean(scored.machine - scored.human_means)), 8)
        yield MachineDay(
            day=to_date(day),
            n=len(scored),
            machine_kappa=machine_kappa,
            human_kappa=human_kappa,
            difference=difference,
            bias=bias,
            failure_rate=float((n_due - len(scored)) / n_due),
            slipped=failed and len(scored) >= MIN_RESPONSES,
        )
