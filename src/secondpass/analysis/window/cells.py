"""The daily table's cells, and which of them are out of line."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from secondpass.analysis.window.comparisons import Compared, Source
from secondpass.analysis.window.criteria import Criterion
from secondpass.analysis.window.state import State
from secondpass.stats import screening, tables
from secondpass.stats.arrays import Floats, Ints, divide, sum_by
from secondpass.stats.estimate import Estimate
from secondpass.stats.shares import wilson

Period = Literal["day", "to_date"]
Fault = Literal["low", "lenient", "severe"]
_TAILS = 3
"""Each cell is tested for low agreement, for leniency and for severity."""


@dataclass(frozen=True, kw_only=True)
class Cell:
    """One scorer on one criterion. `n` counts papers, and `leniency` is in the scale's units.

    `agreement` is the share held against `target`: exact agreement, but on a long scale.
    `others` is the same share among the other scorers. `z` is the strength of the evidence that
    the cell is out of line, and `faults` says how it is.
    """

    rater: str
    category: str
    source: Source
    period: Period
    n: int
    exact: float
    adjacent: float | None
    weighted_kappa: float | None
    leniency: float | None
    agreement: Estimate
    target: float
    others: float | None
    thin: bool
    out_of_line: bool = False
    faults: tuple[Fault, ...] = ()
    z: float = 0.0


@dataclass(frozen=True)
class _Tested:
    cell: Cell
    low: float
    leaning: float


def cells_of(state: State, compared: Sequence[Compared], day: int | None) -> list[Cell]:
    """Every cell that holds a paper. Luck alone puts one out of line in under 5% of tables."""
    tested = [cell for each in compared for cell in _source_cells(state, each, day)]
    limit = screening.threshold(_TAILS * len(tested))
    return [_judged(each, limit) for each in tested]


def _judged(tested: _Tested, limit: float) -> Cell:
    evidence: dict[Fault, float] = {
        "low": tested.low,
        "lenient": tested.leaning,
        "severe": -tested.leaning,
    }
    faults = tuple(fault for fault, z in evidence.items() if z > limit)
    z = round(max(evidence.values()), 6) + 0.0
    return replace(tested.cell, out_of_line=bool(faults), faults=faults, z=z)


def _source_cells(state: State, compared: Compared, day: int | None) -> Iterator[_Tested]:
    scorings, size = state.scorings, len(state.scorings.raters)
    today = scorings.day[compared.own] == day
    groups = scorings.rater[compared.own] + today * size
    paired = compared.source == "double"
    partners = scorings.rater[compared.other] + today * size if paired else groups
    for c, criterion in enumerate(state.criteria):
        kept, given, reference = compared.on(state, c)
        width = len(criterion.labels)
        counts = tables.count_tables(reference, given, width, groups=groups[kept], size=2 * size)
        # A scorer is also half of each pair in which they are the partner.
        involved = np.zeros((2 * size, 2))
        if paired:
            outcome = partners[kept] * 2 + criterion.missed(given, reference)
            involved = sum_by(outcome, None, 4 * size).reshape(-1, 2)
        spans: dict[Period, slice] = {"day": slice(1, 2), "to_date": slice(0, 2)}
        for period, span in spans.items():
            own = counts.reshape(2, size, width, width)[span].sum(axis=0)
            shared = involved.reshape(2, size, 2)[span].sum(axis=0)
            yield from _column(state, criterion, compared.source, period, own, shared)


def _column(
    state: State, criterion: Criterion, source: Source, period: Period, counts: Ints, shared: Floats
) -> Iterator[_Tested]:
    """`counts` holds a table for each scorer; `shared` their matches and misses as a partner."""
    n, scored = counts.sum(axis=(1, 2)), counts[:, : criterion.levels, : criterion.levels]
    codes = tables.agreeing(counts) - tables.agreeing(scored)
    exact, adjacent, hits = (
        tables.agreeing(scored, within=reach) + codes for reach in (0, 1, criterion.within)
    )
    sides = 2 if source == "double" else 1
    others = np.maximum(n.sum() - n - shared.sum(axis=1), 0) / sides
    other_hits = np.clip((hits.sum() - hits - shared[:, 0]) / sides, 0, others)
    low = np.minimum(
        screening.short_of_rate(hits * 1.0, n * 1.0, criterion.target),
        screening.short_of_others(hits * 1.0, n * 1.0, other_hits, others),
    )
    ordered = 1.0 if criterion.ordered else np.nan
    leniency = tables.bias(scored, criterion.values) * ordered
    matters = abs(leniency) > state.protocol.window.allowed_leniency * criterion.step
    leaning = np.where(matters, screening.leaning(scored, criterion.values), 0.0)
    weights: tables.Weights = "quadratic" if criterion.ordered else "unweighted"
    kappa = tables.kappas(scored, criterion.values, weights=weights)
    ends, usual = wilson(hits, n), divide(other_hits, others)
    for r in np.flatnonzero(n):
        cell = Cell(
            rater=state.scorings.raters[r],
            category=criterion.name,
            source=source,
            period=period,
            n=int(n[r]),
            exact=float(exact[r] / n[r]),
            adjacent=_number(adjacent[r] / n[r] * ordered),
            weighted_kappa=_number(kappa[r]),
            leniency=_number(leniency[r]),
            agreement=Estimate(float(hits[r] / n[r]), float(ends[0][r]), float(ends[1][r])),
            target=criterion.target,
            others=_number(usual[r]),
            thin=bool(n[r] < state.protocol.window.thin_below),
        )
        yield _Tested(cell, float(low[r]), float(leaning[r]))


def _number(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
