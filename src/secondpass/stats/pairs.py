"""Two sets of scores: every figure from one table and one resampling of it."""

from dataclasses import dataclass

import numpy as np

from secondpass.stats import tables
from secondpass.stats.arrays import Floats, Ints, Level, Values, Weights, divide, sum_by
from secondpass.stats.chance import gwet
from secondpass.stats.disagreement import cohen, krippendorff
from secondpass.stats.draws import DEFAULT, Resampling, draw_weights, form_units
from secondpass.stats.estimate import NO_PAIRS, NO_VARIANCE, ONE_ITEM, Estimate, from_draws
from secondpass.stats.intraclass import mean_squares
from secondpass.stats.resample import Drawn
from secondpass.stats.shares import share
from secondpass.stats.smoothing import IMAGINED, imagine, imagined_mass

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
    table: Ints, values: Values, *, level: Level = "ordinal", how: Resampling = DEFAULT
) -> PairAgreement:
    """Every figure for one (q, q) count table over the declared scale."""
    n, drawn = int(table.sum()), resample_table(table, values, how)
    reason = why_undefined(n)
    first, second = drawn.columns.T
    ordered = level != "nominal"
    unweighted = cohen(drawn, "unweighted")
    size = drawn.sums(np.ones(len(first)))

    def kappa(weights: Weights) -> Estimate:
        return _kappa(drawn, table, values, weights if ordered else "unweighted")

    def if_ordered(estimate: Estimate) -> Estimate:
        return estimate if ordered else Estimate(None, reason=UNORDERED)

    return PairAgreement(
        n=n,
        exact=share(int(tables.agreeing(table)), n),
        adjacent=if_ordered(share(int(tables.agreeing(table, within=1)), n)),
        mean_abs_diff=if_ordered(from_draws(divide(drawn.sums(abs(second - first)), size), reason)),
        bias=if_ordered(from_draws(divide(drawn.sums(second - first), size), reason)),
        chance=from_draws(1 - divide(unweighted.expected, size), reason),
        kappa=kappa("unweighted"),
        linear_kappa=kappa("linear"),
        weighted_kappa=kappa("quadratic"),
        ac1=from_draws(gwet(drawn, "unweighted"), reason),
        ac2=from_draws(gwet(drawn, "quadratic" if ordered else "unweighted"), reason),
        alpha=from_draws(krippendorff(drawn, level).coefficient, reason),
        icc=if_ordered(from_draws(mean_squares(drawn).disagreement().coefficient, reason)),
    )


def table_kappa(
    table: Ints, values: Values, *, weights: Weights = "quadratic", how: Resampling = DEFAULT
) -> Estimate:
    """One kappa alone, with the same interval as in `pair_agreement`."""
    return _kappa(resample_table(table, values, how), table, values, weights)


def kappa_intervals(
    stack: Ints, values: Values, *, weights: Weights = "quadratic", how: Resampling = DEFAULT
) -> tuple[Floats, Floats, Floats]:
    """Value, low and high for each table of a (..., q, q) stack; NaN where not estimable."""
    flat = stack.reshape(-1, *stack.shape[-2:])
    found = [table_kappa(table, values, weights=weights, how=how) for table in flat]
    ends = np.array([(each.value, each.low, each.high) for each in found], dtype=float)
    value, low, high = ends.reshape(-1, 3).T.reshape(3, *stack.shape[:-2])
    return value, low, high


def why_undefined(n: int) -> str:
    """The reason to give for a coefficient on `n` items that has no value."""
    return NO_PAIRS if n == 0 else ONE_ITEM if n == 1 else NO_VARIANCE


def resample_table(table: Ints, values: Values, how: Resampling) -> Drawn:
    """Draw counts of the table's cells, which costs the same for any number of items."""
    rng, width, n = np.random.default_rng(how.seed), len(values), int(table.sum())
    # A table and its transpose must get the same draws.
    skew = (table - table.T).ravel()
    flipped = bool(skew[np.argmax(skew != 0)] < 0)
    counts = (table.T if flipped else table).ravel()
    cells = np.flatnonzero(counts)
    kept, unit, counts = form_units(counts[cells], rng)
    cells, prior = cells[kept], np.zeros(len(counts))
    if how.smoothed and n:
        tally = (table.sum(axis=0) + table.sum(axis=1)).astype(float)
        levels = imagine(np.arange(2 * IMAGINED) // 2, tally, rng)
        extra, which = np.unique(levels[::2] * width + levels[1::2], return_inverse=True)
        cells, unit = np.r_[cells, extra], np.r_[unit, len(counts) + np.arange(len(extra))]
        prior = np.r_[prior, sum_by(which, imagined_mass(IMAGINED), len(extra))]
        counts = np.r_[counts, np.zeros_like(extra)]
    items = np.arange(len(cells))
    return Drawn(
        items=np.tile(items, 2),
        scores=np.asarray(values, dtype=float)[np.r_[cells // width, cells % width]],
        raters=np.repeat([1, 0] if flipped else [0, 1], len(cells)),
        values=values,
        level="ordinal",
        unit=unit,
        weights=draw_weights(counts, prior, n, how.resamples, rng),
        source=items,
    )


def _kappa(drawn: Drawn, table: Ints, values: Values, weights: Weights) -> Estimate:
    exact = tables.exact_kappa(table, values, weights=weights)
    if exact is None:
        return Estimate(None, reason=why_undefined(int(table.sum())))
    return from_draws(cohen(drawn, weights).coefficient, value=float(exact))
