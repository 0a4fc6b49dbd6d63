"""The daily table's cells, and which of them are out of line."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from secondpass.stats import screening, tables
from secondpass.stats.arrays import Floats, Ints, Weights, divide, sum_by
from secondpass.stats.estimate import Estimate
from secondpass.stats.shares import wilson
from secondpass.window.comparisons import Compared
from secondpass.window.criteria import Criterion
from secondpass.window.results import Cell, Fault, Period, Source
from secondpass.window.state import WindowState

_SPANS: dict[Period, slice] = {"day": slice(1, 2), "to_date": slice(0, 2)}
_TAILS = 3
"""Each cell is tested for low agreement, for leniency and for severity."""


@dataclass(frozen=True)
class _Column:
    """The cells of one kind. The arrays run along the scorers; `low` and `leaning` are each a z."""

    criterion: Criterion
    source: Source
    period: Period
    counts: Ints
    others: Floats
    low: Floats
    leaning: Floats


def cells_of(state: WindowState, compared: Sequence[Compared], day: int | None) -> list[Cell]:
    """Every cell that holds a paper. Luck alone puts one out of line in under 5% of tables."""
    columns = [column for each in compared for column in _columns(state, each, day)]
    held = sum(int(column.counts.any(axis=(1, 2)).sum()) for column in columns)
    limit = screening.threshold(_TAILS * held)
    return [cell for column in columns for cell in _cells(state, column, limit)]


def _columns(state: WindowState, compared: Compared, day: int | None) -> Iterator[_Column]:
    """Counts are kept by scorer, apart for the day and for what came before a requalification."""
    scorings, size = state.scorings, len(state.scorings.raters)
    rater, paired = scorings.rater[compared.own], compared.source == "double"
    since = np.array([standing.requalified_at for standing in state.standings], dtype=np.int64)
    part = 2 * (scorings.at[compared.own] < since[rater]) + (scorings.day[compared.own] == day)
    groups = part * size + rater
    partners = part * size + scorings.rater[compared.other] if paired else groups
    for c, criterion in enumerate(state.criteria):
        kept, given, reference = compared.on(state, c)
        width = len(criterion.labels)
        counts = tables.count_tables(reference, given, width, groups=groups[kept], size=4 * size)
        counts = counts.reshape(2, 2, size, width, width)
        # A scorer is also half of each pair in which they are the partner.
        outcomes = partners[kept] * 2 + criterion.missed(given, reference) if paired else groups[:0]
        shared = sum_by(outcomes, None, 8 * size).reshape(2, 2, size, 2)
        for period, span in _SPANS.items():
            fresh, whole = counts[0, span].sum(axis=0), counts[:, span].sum(axis=(0, 1))
            low, others = _shortfall(criterion, fresh, shared[0, span].sum(axis=0), paired=paired)
            leaning = _leaning(criterion, fresh, state.protocol.window.allowed_leniency)
            yield _Column(criterion, compared.source, period, whole, others, low, leaning)


def _scored(criterion: Criterion, counts: Ints) -> Ints:
    """The part of each table in which neither side gave a code."""
    return counts[:, : criterion.levels, : criterion.levels]


def _agreeing(criterion: Criterion, counts: Ints, within: int) -> Floats:
    scored = _scored(criterion, counts)
    same_code = tables.agreeing(counts) - tables.agreeing(scored)
    return (tables.agreeing(scored, within=within) + same_code).astype(float)


def _shortfall(
    criterion: Criterion, counts: Ints, shared: Floats, *, paired: bool
) -> tuple[Floats, Floats]:
    """How far each scorer is under both the target and the others, and the others' share.

    `shared` holds each scorer's matches and misses as a partner.
    """
    n, hits = counts.sum(axis=(1, 2)).astype(float), _agreeing(criterion, counts, criterion.within)
    others = np.maximum(n.sum() - n - shared.sum(axis=1), 0) / (1 + paired)
    other_hits = np.clip((hits.sum() - hits - shared[:, 0]) / (1 + paired), 0, others)
    low = np.minimum(
        screening.short_of_rate(hits, n, criterion.target),
        screening.short_of_others(hits, n, other_hits, others),
    )
    return low, divide(other_hits, others)


def _leaning(criterion: Criterion, counts: Ints, allowed: float) -> Floats:
    scored = _scored(criterion, counts)
    matters = abs(tables.bias(scored, criterion.values)) > allowed * criterion.step
    return np.where(matters & criterion.ordered, screening.leaning(scored, criterion.values), 0.0)


def _cells(state: WindowState, column: _Column, limit: float) -> Iterator[Cell]:
    criterion, counts = column.criterion, column.counts
    n, scored = counts.sum(axis=(1, 2)), _scored(criterion, counts)
    exact, adjacent, hits = (_agreeing(criterion, counts, k) for k in (0, 1, criterion.within))
    ordered = 1.0 if criterion.ordered else np.nan
    leniency = tables.bias(scored, criterion.values) * ordered
    weights: Weights = "quadratic" if criterion.ordered else "unweighted"
    kappa, ends = tables.kappas(scored, criterion.values, weights=weights), wilson(hits, n)
    for r in np.flatnonzero(n).tolist():
        low, leaning = float(column.low[r]), float(column.leaning[r])
        evidence: dict[Fault, float] = {"low": low, "lenient": leaning, "severe": -leaning}
        faults = tuple(fault for fault, z in evidence.items() if z > limit)
        yield Cell(
            rater=state.standings[r].rater,
            category=criterion.name,
            source=column.source,
            period=column.period,
            n=int(n[r]),
            exact=float(exact[r] / n[r]),
            adjacent=_number(adjacent[r] / n[r] * ordered),
            weighted_kappa=_number(kappa[r]),
            leniency=_number(leniency[r]),
            agreement=Estimate(float(hits[r] / n[r]), float(ends[0][r]), float(ends[1][r])),
            target=criterion.target,
            others=_number(column.others[r]),
            thin=bool(n[r] < state.protocol.window.thin_below),
            out_of_line=bool(faults),
            faults=faults,
            z=round(max(evidence.values()), 6) + 0.0,
        )


def _number(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
