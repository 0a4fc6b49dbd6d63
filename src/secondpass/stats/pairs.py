"""Two sets of scores: every figure from one table and one resampling of it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from secondpass.stats import tables
from secondpass.stats.arrays import Floats, Ints, Level, Values, Weights, divide, sum_by
from secondpass.stats.bootstrap import BLOCKS, DEFAULT, Bootstrap, draw_weights, form_units
from secondpass.stats.disagreement import cohen, krippendorff
from secondpass.stats.estimate import NO_PAIRS, Estimate, coefficient, from_resamples
from secondpass.stats.fleiss_gwet import RatingCounts
from secondpass.stats.intraclass import ALIKE, mean_squares
from secondpass.stats.moments import from_moments, moment_terms
from secondpass.stats.resample import BootstrapSample
from secondpass.stats.shares import share
from secondpass.stats.smoothing import IMAGINED, IMAGINED_MASS, draw_pseudo_items

UNORDERED = "the scale is nominal, so its levels have no order or distance"


@dataclass(frozen=True)
class PairAgreement:
    """How two sets of scores on the same `n` items agree.

    `bias` is the second side's mean less the first's, so positive means that the second is more
    lenient. `chance` is the exact agreement expected by chance, and `icc` is ICC(2,1). On a
    nominal scale the weighted figures equal the unweighted, and those that need distances are N/A.
    """

    n: int
    exact: Estimate
    adjacent: Estimate
    mean_abs_diff: Estimate
    bias: Estimate
    chance: Estimate
    kappa: Estimate
    linear_kappa: Estimate
    weighted_kappa: Estimate
    ac1: Estimate
    ac2: Estimate
    alpha: Estimate
    icc: Estimate


def pair_agreement(
    table: Ints, values: Values, *, level: Level = "ordinal", bootstrap: Bootstrap = DEFAULT
) -> PairAgreement:
    """Every figure for one (q, q) count table over the declared scale."""
    n, drawn = int(table.sum()), resample_table(table, values, bootstrap)
    first, second = drawn.columns.T
    ordered, votes = level != "nominal", RatingCounts.of(drawn)

    def kappa(weights: Weights) -> Estimate:
        return _kappa(drawn, table, values, weights if ordered else "unweighted")

    def mean(totals: Floats) -> Estimate:
        return from_resamples(divide(totals, votes.n), NO_PAIRS)

    def if_ordered(estimate: Estimate) -> Estimate:
        return estimate if ordered else Estimate(None, reason=UNORDERED)

    return PairAgreement(
        n=n,
        exact=share(int(tables.agreeing(table)), n),
        adjacent=if_ordered(share(int(tables.agreeing(table, within=1)), n)),
        mean_abs_diff=if_ordered(mean(drawn.sums(abs(second - first)))),
        bias=if_ordered(mean(drawn.sums(second - first))),
        chance=mean(votes.n - cohen(drawn, "unweighted").expected),
        kappa=kappa("unweighted"),
        linear_kappa=kappa("linear"),
        weighted_kappa=kappa("quadratic"),
        ac1=coefficient(votes.gwet("unweighted"), n),
        ac2=coefficient(votes.gwet("quadratic" if ordered else "unweighted"), n),
        alpha=coefficient(krippendorff(drawn, level).coefficient, n),
        icc=if_ordered(coefficient(mean_squares(drawn).disagreement().coefficient, n, ALIKE)),
    )


def table_kappa(
    table: Ints, values: Values, *, weights: Weights = "quadratic", bootstrap: Bootstrap = DEFAULT
) -> Estimate:
    """One kappa alone, with the same interval as in `pair_agreement`."""
    return _kappa(resample_table(table, values, bootstrap), table, values, weights)


def kappa_intervals(
    stack: Ints, values: Values, *, bootstrap: Bootstrap = DEFAULT
) -> tuple[Floats, Floats, Floats]:
    """Weighted kappa, low and high for each table of a (..., q, q) stack; NaN where not estimable.

    The method is that of `table_kappa`. Small tables of one size share their draws, which is
    several times quicker, so the ends differ from that function's as they would under a new seed.
    """
    flat, rng = stack.reshape(-1, *stack.shape[-2:]), np.random.default_rng(bootstrap.seed)
    value, sizes = tables.kappas(flat, values), flat.sum(axis=(1, 2))
    ends = np.full((2, len(flat)), np.nan)
    for n in np.unique(sizes[np.isfinite(value)]):
        places = np.flatnonzero((sizes == n) & np.isfinite(value))
        if n <= BLOCKS:
            found = _sharing_draws(flat[places], np.subtract(values, values[0]), bootstrap, rng)
        else:
            found = (
                cohen(resample_table(t, values, bootstrap), "quadratic").coefficient
                for t in flat[places]
            )
        for place, draws in zip(places, found, strict=True):
            estimate = from_resamples(draws, value=value[place])
            ends[:, place] = estimate.low, estimate.high
    low, high = ends.reshape(2, *stack.shape[:-2])
    return value.reshape(low.shape), low, high


def resample_table(table: Ints, values: Values, bootstrap: Bootstrap) -> BootstrapSample:
    """Draw counts of the table's cells, which costs the same for any number of items."""
    rng, width, n = np.random.default_rng(bootstrap.seed), len(values), int(table.sum())
    counts, flipped = _upright(table)
    cells = np.flatnonzero(counts)
    kept, unit, counts = form_units(counts[cells], rng)
    cells, prior = cells[kept], np.zeros(0)
    if bootstrap.smoothed and n:
        extra, which = np.unique(_imagined_cells(table, rng), return_inverse=True)
        cells, unit = np.r_[cells, extra], np.r_[unit, len(counts) + np.arange(len(extra))]
        prior = sum_by(which, IMAGINED_MASS, len(extra))
    items = np.arange(len(cells))
    return BootstrapSample(
        items=np.tile(items, 2),
        scores=np.asarray(values, dtype=float)[np.r_[cells // width, cells % width]],
        raters=np.repeat([1, 0] if flipped else [0, 1], len(cells)),
        values=values,
        level="ordinal",
        unit=unit,
        repeats=np.ones(len(cells)),
        weights=draw_weights(counts, prior, bootstrap.resamples, rng),
        source=items,
    )


def _kappa(drawn: BootstrapSample, table: Ints, values: Values, weights: Weights) -> Estimate:
    exact = tables.exact_kappa(table, values, weights=weights)
    value = None if exact is None else float(exact)
    return coefficient(cohen(drawn, weights).coefficient, int(table.sum()), value=value)


def _upright(table: Ints) -> tuple[Ints, bool]:
    """The flat cells of the table or of its transpose, the same for both, and which it was."""
    skew = (table - table.T).ravel()
    flipped = bool(skew[np.argmax(skew != 0)] < 0)
    return (table.T if flipped else table).ravel(), flipped


def _imagined_cells(table: Ints, rng: np.random.Generator) -> Ints:
    tally = (table.sum(axis=0) + table.sum(axis=1)).astype(float)
    levels = draw_pseudo_items(np.arange(2 * IMAGINED) // 2, tally, rng)
    return levels[::2] * len(table) + levels[1::2]


def _sharing_draws(
    stack: Ints, values: Floats, bootstrap: Bootstrap, rng: np.random.Generator
) -> Iterator[Floats]:
    """Weighted kappa in the data and each resample, for tables with the same number of items."""
    n, width = int(stack[0].sum()), len(values)
    imagined = IMAGINED_MASS if bootstrap.smoothed else IMAGINED_MASS[:0]
    weights = draw_weights(np.ones(n, dtype=np.intp), imagined, bootstrap.resamples, rng).T.copy()
    terms = np.array(moment_terms(np.repeat(values, width), np.tile(values, width)))
    for start in range(0, len(stack), 32):
        cells = []
        for table in stack[start : start + 32]:
            real = np.repeat(np.arange(width**2), _upright(table)[0])
            cells.append(np.concatenate([real, _imagined_cells(table, rng)[: len(imagined)]]))
        sums = np.tensordot(terms[:, cells], weights, 1)
        yield from from_moments([weights.sum(axis=0), *sums]).coefficient
