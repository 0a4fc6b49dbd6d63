"""The daily table's cells, and which of them are out of line.

A cell is one scorer on one criterion, on check papers or double scores, for the day or to date.
It is out of line if either of these holds by more than chance explains:

- Low: its share of matches is under both the target and the other scorers' share. Needing both
  keeps a criterion that is hard for everyone from being blamed on each scorer in turn.
- Lenient or severe: its mean difference from the key or the partners is over `allowed_leniency`.

Chance is allowed for over the whole table (Bonferroni), so that under 5% of tables have a cell
out of line by luck.

`agreement/raters.py` decides by another rule which raters stand out. It serves a study that has no
key and no target for a single rater, so it holds each rater's kappa and leniency against the
median rater's. A window has a registered target for the share of matches, and one day's cell may
hold five papers, too few for a kappa. So the tests here are on counts, against that target.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from secondpass.stats import screening, tables
from secondpass.stats.arrays import Floats, Ints, Weights, divide, sum_by
from secondpass.stats.estimate import Estimate
from secondpass.stats.shares import wilson
from secondpass.window.comparisons import ScorePairs
from secondpass.window.criteria import Criterion
from secondpass.window.results import Cell, CellFault, Period, Source
from secondpass.window.state import WindowState

_TESTS_PER_CELL = 3
"""Low, lenient and severe."""
_DAYS_IN_PERIOD: dict[Period, slice] = {"day": slice(1, 2), "to_date": slice(0, 2)}
"""Counts have an axis of two: other days, then the day that is shown."""


@dataclass(frozen=True, kw_only=True)
class _CellColumn:
    """The cells of one criterion, source and period. Each array has an entry for each scorer."""

    criterion: Criterion
    source: Source
    period: Period
    counts: Ints
    """Count tables of the reference's level (rows) by the scorer's (columns)."""
    others_share: Floats
    low_z: Floats
    leniency_z: Floats


def build_cells(
    state: WindowState, comparisons: Sequence[ScorePairs], day: int | None
) -> list[Cell]:
    """Every cell that holds a paper."""
    columns = [column for pairs in comparisons for column in _count_and_test(state, pairs, day)]
    n_cells = sum(int(column.counts.any(axis=(1, 2)).sum()) for column in columns)
    critical_z = screening.threshold(_TESTS_PER_CELL * n_cells)
    return [cell for column in columns for cell in _cells(state, column, critical_z)]


def _count_and_test(
    state: WindowState, pairs: ScorePairs, day: int | None
) -> Iterator[_CellColumn]:
    """A cell's figures use all its papers, but its tests only those since a requalification."""
    scorings, n_scorers = state.scorings, len(state.histories)
    requalified_at = np.array([history.requalified_at for history in state.histories], np.int64)
    superseded = scorings.at[pairs.rows] < requalified_at[pairs.rater]
    on_day = scorings.day[pairs.rows] == day
    # Pairs are counted in groups, by whether superseded, whether on the day, and scorer.
    shape, n_groups = (2, 2, n_scorers), 4 * n_scorers
    stratum = (2 * superseded + on_day) * n_scorers
    scorer_group, partner_group = stratum + pairs.rater, stratum + pairs.partner
    for c, criterion in enumerate(state.criteria):
        both, given, reference = pairs.on_criterion(c)
        width = len(criterion.labels)
        counts = tables.count_tables(
            reference, given, width, groups=scorer_group[both], size=n_groups
        ).reshape(*shape, width, width)
        as_partner = np.zeros((*shape, 2))
        if pairs.source == "double":
            outcome = partner_group[both] * 2 + criterion.missed(given, reference)
            as_partner = sum_by(outcome, None, 2 * n_groups).reshape(*shape, 2)
        for period, days in _DAYS_IN_PERIOD.items():
            current = counts[0, days].sum(axis=0)
            low_z, others_share = _test_agreement(
                criterion, current, as_partner[0, days].sum(axis=0), pairs.sides
            )
            yield _CellColumn(
                criterion=criterion,
                source=pairs.source,
                period=period,
                counts=counts[:, days].sum(axis=(0, 1)),
                others_share=others_share,
                low_z=low_z,
                leniency_z=_test_leniency(
                    criterion, current, state.protocol.window.allowed_leniency
                ),
            )


def _test_agreement(
    criterion: Criterion, counts: Ints, as_partner: Floats, sides: int
) -> tuple[Floats, Floats]:
    """How far each scorer is under both the target and the others, as a z; and the others' share.

    `as_partner` holds each scorer's matches and misses as someone else's partner. They are taken
    out of the others' share, which a poor scorer would otherwise drag down.
    """
    n = counts.sum(axis=(1, 2)).astype(float)
    matches = _count_matches(criterion, counts, criterion.within)
    others_n = np.maximum(n.sum() - n - as_partner.sum(axis=1), 0) / sides
    others_matches = np.clip((matches.sum() - matches - as_partner[:, 0]) / sides, 0, others_n)
    z = np.minimum(
        screening.short_of_rate(matches, n, criterion.target),
        screening.short_of_others(matches, n, others_matches, others_n),
    )
    return z, divide(others_matches, others_n)


def _test_leniency(criterion: Criterion, counts: Ints, allowed_steps: float) -> Floats:
    """Each scorer's leniency as a z, or 0 where it is within what is allowed."""
    scores = _without_codes(criterion, counts)
    too_large = abs(tables.bias(scores, criterion.values)) > allowed_steps * criterion.step
    return np.where(
        too_large & criterion.ordered, screening.leniency_z(scores, criterion.values), 0.0
    )


def _without_codes(criterion: Criterion, counts: Ints) -> Ints:
    return counts[:, : criterion.n_levels, : criterion.n_levels]


def _count_matches(criterion: Criterion, counts: Ints, within: int) -> Floats:
    """The pairs that are at most `within` levels apart, or have the same code."""
    scores = _without_codes(criterion, counts)
    same_code = tables.agreeing(counts) - tables.agreeing(scores)
    return (tables.agreeing(scores, within=within) + same_code).astype(float)


def _cells(state: WindowState, column: _CellColumn, critical_z: float) -> Iterator[Cell]:
    criterion, counts = column.criterion, column.counts
    n, scores = counts.sum(axis=(1, 2)), _without_codes(criterion, counts)
    exact = _count_matches(criterion, counts, 0)
    adjacent = _count_matches(criterion, counts, 1)
    matches = _count_matches(criterion, counts, criterion.within)
    low, high = wilson(matches, n)
    leniency = tables.bias(scores, criterion.values)
    weights: Weights = "quadratic" if criterion.ordered else "unweighted"
    kappa = tables.kappas(scores, criterion.values, weights=weights)
    for r in np.flatnonzero(n).tolist():
        z_by_fault: dict[CellFault, float] = {
            "low": float(column.low_z[r]),
            "lenient": float(column.leniency_z[r]),
            "severe": -float(column.leniency_z[r]),
        }
        faults = tuple(fault for fault, z in z_by_fault.items() if z > critical_z)
        yield Cell(
            rater=state.histories[r].rater,
            category=criterion.name,
            source=column.source,
            period=column.period,
            n=int(n[r]),
            exact=float(exact[r] / n[r]),
            adjacent=float(adjacent[r] / n[r]) if criterion.ordered else None,
            weighted_kappa=_none_if_nan(kappa[r]),
            leniency=_none_if_nan(leniency[r]) if criterion.ordered else None,
            agreement=Estimate(float(matches[r] / n[r]), float(low[r]), float(high[r])),
            target=criterion.target,
            others=_none_if_nan(column.others_share[r]),
            thin=bool(n[r] < state.protocol.window.thin_below),
            out_of_line=bool(faults),
            faults=faults,
            z=round(max(z_by_fault.values()), 6) + 0.0,  # Adding 0.0 turns -0.0 into 0.0.
        )


def _none_if_nan(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
