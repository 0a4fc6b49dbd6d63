"""Measure the coverage of one rater's intervals, and how often a fair rater is marked out.

    python benchmarks/coverage_raters.py [TRIALS]

All scores are simulated: a normal trait, seen with noise and cut into levels.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd

from secondpass.agreement.comparison import build_comparison
from secondpass.agreement.raters import rater_results
from secondpass.protocol.study_yaml import Protocol
from secondpass.ratings import ratings_frame

CUTS = {"5 even": [-1.3, -0.5, 0.5, 1.3], "5 skewed": [-2, -1.5, -1, -0.2], "pass/fail": [-0.5]}


def simulate_scores(rng, items, raters, noise, cuts, leniency=0.0):
    """A matrix of items by raters, in which only the first rater has `leniency`."""
    perceived = rng.normal(size=(items, 1)) + rng.normal(size=(items, raters)) * noise
    perceived[:, 0] += leniency
    return np.searchsorted(cuts, perceived).astype(float)


def measure_raters(wide, cuts, n):
    """Each rater's results. Every `n` items get a separate panel, so one call runs many trials."""
    rubric = {"scale": list(range(len(cuts) + 1)), "categories": ["c"]}
    protocol = Protocol(name="simulated", seed=0, design="raters", rubric=rubric)
    item, rater = np.indices(wide.shape).reshape(2, -1)
    rater += item // n * wide.shape[1]
    frame = pd.DataFrame({"item": item, "rater": rater, "category": "c", "score": wide.ravel()})
    return rater_results(
        build_comparison(protocol, ratings_frame(frame), hidden=set(), blind=False)
    )


def covers(estimate, truth):
    return np.nan if estimate.value is None else estimate.low <= truth <= estimate.high


def main(trials):
    rng, rows = np.random.default_rng(0), []
    for cuts, noise, raters, n in product(CUTS.values(), (0.3, 0.9), (3, 10), (12, 40, 200)):
        a, b = simulate_scores(rng, 400_000, 2, noise, cuts, 0.3).T
        kappa = 1 - np.mean((a - b) ** 2) / (a.var() + b.var() + (a.mean() - b.mean()) ** 2)
        results = measure_raters(
            simulate_scores(rng, n * trials, raters, noise, cuts, 0.3), cuts, n
        )
        lenient = [result for result in results if int(result.rater) % raters == 0]
        fair_panels = (
            measure_raters(simulate_scores(rng, n, raters, noise, cuts), cuts, n)
            for _ in range(trials // 20)
        )
        rows.append(
            (
                n,
                np.nanmean([covers(result.weighted_kappa, kappa) for result in lenient]),
                np.nanmean([covers(result.leniency, np.mean(a - b)) for result in lenient]),
                np.mean([any(result.stands_out for result in panel) for panel in fair_panels]),
            )
        )
    table = pd.DataFrame(rows, columns=["n", "kappa", "leniency", "false alarms"])
    print(table.groupby("n").agg(["mean", "min", "max"]).round(3).to_string())


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
