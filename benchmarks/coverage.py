"""Measure how often the 95% intervals contain the true value.

    python benchmarks/coverage.py

Scores are simulated. Scenarios are a full grid of scales, shapes and reliabilities, with sample
size, rater bias and gross slips drawn for each from a seed. Studies in which the coefficient is
not estimable are left out, since they report no interval. The first row simulates 1,000 studies a
scenario and the others 200, so chance alone puts their worst case about 3 points too low.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

from secondpass.errors import InputError
from secondpass.stats import simulate
from secondpass.stats.bootstrap import Bootstrap
from secondpass.stats.kappa import kappa_difference
from secondpass.stats.panel import panel_alpha
from secondpass.stats.pooled import PairedScores, pooled_pairs
from secondpass.stats.resample import LongScores
from secondpass.stats.two_raters import table_kappa

SHAPES = ["bell", "flat", "skewed", "ceiling", "polarised"]
# A name, the declared levels and those in use.
SCALES = [
    ("0-1", range(2), range(2)),
    ("1-3", range(1, 4), range(1, 4)),
    ("1-4", range(1, 5), range(1, 5)),
    ("1-5", range(1, 6), range(1, 6)),
    ("1-7", range(1, 8), range(1, 8)),
    ("0-10", range(11), range(11)),
    ("0-10 using 6-9", range(11), range(6, 10)),
    ("0-100 using tens from 50", range(101), range(50, 101, 10)),
    ("0-40", range(41), range(41)),
]
POPULATION = 400_000
VALUE_ONLY = Bootstrap(resamples=0)


@dataclass(frozen=True)
class Scenario:
    name: str
    values: np.ndarray
    shares: np.ndarray
    kappa: float
    first: simulate.SimulatedScorer
    second: simulate.SimulatedScorer

    def scores(self, n, raters, rng):
        """Every other rater has the scenario's bias and slips."""
        scorers = [(self.first, self.second)[rater % 2] for rater in range(raters)]
        return self.values[simulate.sample_levels(scorers, self.shares, n, rng)]


def scenarios(rng):
    for (name, levels, used), shape, kappa in product(SCALES, SHAPES, [0.3, 0.6, 0.75, 0.9]):
        values, shares = np.array(levels, dtype=float), np.zeros(len(levels))
        shares[np.isin(levels, used)] = simulate.level_shares(len(used), shape)
        bias, slips = rng.choice([0, 0.25, 0.5]), rng.choice([0, 0.03, 0.1])
        while True:
            try:
                scorers = simulate.calibrate(values, kappa, shares, bias=bias, slips=slips)
                break
            except InputError:
                bias, slips = bias / 2, slips / 2
        label = f"{name}, {shape}, κw {kappa}, bias {bias:.2g}, slips {slips:.2g}"
        yield Scenario(label, values, shares, kappa, *scorers)


# Each *_study function takes a scenario and returns its true value, with a function
# estimate(n, bootstrap, rng) that simulates one study of n items.


def kappa_study(scenario, rng):
    joint = simulate.joint(scenario.first, scenario.second, scenario.shares)

    def estimate(n, bootstrap, rng):
        return table_kappa(
            simulate.sample_tables(joint, n, 1, rng)[0], scenario.values, bootstrap=bootstrap
        )

    return scenario.kappa, estimate


def alpha_study(raters, keep):
    """`keep` turns a matrix of uniform draws into a mask of the scores that exist."""

    def study(scenario, rng):
        level = rng.choice(["ordinal", "ordinal", "interval", "nominal"])

        def alpha(wide, bootstrap, rng):
            items, columns = np.nonzero(keep(rng.random(wide.shape)))
            scores = LongScores(
                items=items, scores=wide[items, columns], values=scenario.values, level=level
            )
            return panel_alpha(scores, bootstrap=bootstrap)

        return from_population(scenario.scores(POPULATION, raters, rng), alpha, rng)

    return study


def any_two(draws):
    return draws <= np.sort(draws, axis=1)[:, [1]]


def pooled_study(scenario, rng):
    """Four categories on the same items, of which the last is scored on most items only."""

    def pooled(wide, bootstrap, rng):
        present = [np.arange(len(wide))] * 3 + [np.flatnonzero(rng.random(len(wide)) < 0.7)]
        categories = [
            PairedScores(items=items, first=a[items], second=b[items], values=scenario.values)
            for items, a, b in zip(present, wide.T[::2], wide.T[1::2], strict=True)
        ]
        return pooled_pairs(categories, bootstrap=bootstrap).weighted_kappa

    # The first two categories share one trait; the others each have their own.
    wide = np.hstack([scenario.scores(POPULATION, raters, rng) for raters in (4, 2, 2)])
    return scenario.kappa, sampler(wide, pooled)


def difference_study(scenario, rng):
    """The same items scored twice more, by scorers whose noise is the same, halved or doubled."""
    noise = (1 - scenario.first.correlation) * rng.choice([0.5, 1, 2])
    new = replace(scenario.first, correlation=max(1 - noise, 0))
    scorers = [new, new, scenario.first, scenario.second]
    wide = scenario.values[simulate.sample_levels(scorers, scenario.shares, POPULATION, rng)]

    def difference(wide, bootstrap, rng):
        return kappa_difference(wide.T[:2], wide.T[2:], values=scenario.values, bootstrap=bootstrap)

    return from_population(wide, difference, rng)


def from_population(wide, statistic, rng):
    return statistic(wide, VALUE_ONLY, rng).value, sampler(wide, statistic)


def sampler(wide, statistic):
    return lambda n, bootstrap, rng: statistic(
        wide[rng.integers(len(wide), size=n)], bootstrap, rng
    )


def measure_coverage(truth, estimate, n, bootstrap, studies, seed):
    """The share of intervals that hold the truth, and their mean width."""
    rng = np.random.default_rng(seed)
    estimates = [estimate(n, replace(bootstrap, seed=study), rng) for study in range(studies)]
    low, high = np.array([(e.low, e.high) for e in estimates if e.low is not None]).T
    return np.mean((low <= truth) & (truth <= high)), np.mean(high - low)


@dataclass(frozen=True)
class Row:
    """One row of the output, which uses every `stride`th scenario.

    A stride of 7 shares no factor with the grid's sides, so it samples them all evenly.
    """

    name: str
    study: Callable
    sizes: tuple[int, ...]
    stride: int = 7
    studies: int = 200


ROWS = [
    Row("weighted kappa", kappa_study, (25, 28, 30), stride=1, studies=1000),
    *(Row("weighted kappa", kappa_study, (n,)) for n in (10, 200)),
    *(
        Row(name, study, (n,))
        for name, study in [
            ("alpha, panel of 3", alpha_study(3, lambda draws: draws >= 0)),
            ("alpha, panel of 8, 30% missing", alpha_study(8, lambda draws: draws >= 0.3)),
            ("alpha, pool, any 2 of 6", alpha_study(6, any_two)),
            ("pooled weighted kappa", pooled_study),
            ("paired difference", difference_study),
        ]
        for n in (30, 200)
    ),
]


def print_row(row, grid, options):
    """Compare the smoothed and percentile intervals on the same simulated studies."""
    rng, chosen = np.random.default_rng(options.seed), grid[:: row.stride]
    smoothed = Bootstrap(resamples=options.resamples)
    percentile = replace(smoothed, interval="percentile")
    figures, studies = [], options.studies or row.studies
    for scenario in chosen:
        truth, estimate = row.study(scenario, rng)
        n, seed = rng.choice(row.sizes), rng.integers(2**32)
        figures.append(
            [
                measure_coverage(truth, estimate, n, bootstrap, studies, seed)
                for bootstrap in (smoothed, percentile)
            ]
        )
    (coverage, width), (percentile_coverage, percentile_width) = np.transpose(figures, (1, 2, 0))
    size = "-".join(map(str, sorted({min(row.sizes), max(row.sizes)})))
    print(
        f"{row.name:<31}{size:>6}{len(chosen):>6}{coverage.mean():>8.1%}{coverage.min():>8.1%}"
        f"{percentile_coverage.mean():>12.1%}{percentile_coverage.min():>8.1%}"
        f"{width.mean() / percentile_width.mean():>7.2f}  {chosen[coverage.argmin()].name}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, help="to simulate for each scenario")
    parser.add_argument("--resamples", type=int, default=Bootstrap().resamples)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="run the rows whose name starts with this")
    options = parser.parse_args()
    grid = list(scenarios(np.random.default_rng(options.seed)))
    print(
        f"{'Interval':<31}{'n':>6}{'cases':>6}{'mean':>8}{'worst':>8}"
        f"{'percentile':>12}{'worst':>8}{'width':>7}  Worst case"
    )
    with threadpool_limits(1):
        for row in ROWS:
            if row.name.startswith(options.only):
                print_row(row, grid, options)


if __name__ == "__main__":
    main()
