"""Time the public coefficients beside their peers: python benchmarks/speed_stats.py

Scores are simulated. Times are CPU seconds, the best of several runs. The alpha rows need the
krippendorff package, which is GPL and so is installed by hand, never as a dependency.
"""

import sys
import time
import warnings
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import bootstrap
from sklearn.metrics import cohen_kappa_score
from threadpoolctl import threadpool_limits

from secondpass import stats
from secondpass.stats import simulate

SCALE = [1, 2, 3, 4, 5]
RESAMPLES = 2000


def best_time(work, runs):
    times = []
    for _ in range(runs):
        start = time.process_time()
        outcome = work()
        times.append(time.process_time() - start)
    return min(times), outcome


def simulated_scores(n, rng):
    shares = simulate.level_shares(len(SCALE))
    scorers = list(simulate.calibrate(SCALE, 0.7, shares))
    return simulate.sample_levels(scorers, shares, n, rng) + 1


def scikit_kappa(a, b):
    return cohen_kappa_score(a, b, labels=SCALE, weights="quadratic")


def vectorised_kappa(a, b, axis=-1):
    expected = a.var(axis) + b.var(axis) + (a.mean(axis) - b.mean(axis)) ** 2
    return 1 - ((a - b) ** 2).mean(axis) / expected


def kappa_row(n, statistic, goal, rng):
    a, b = simulated_scores(n, rng).T.copy()
    by_hand = statistic is vectorised_kappa

    def peer():
        options = {"method": "percentile", "n_resamples": RESAMPLES, "batch": 100, "rng": 0}
        return bootstrap((a, b), statistic, paired=True, vectorized=by_hand, **options)

    ours, estimate = best_time(partial(stats.weighted_kappa, a, b, scale=SCALE), 20)
    theirs, _ = best_time(peer, 5 if by_hand else 1)
    name = "hand-vectorised" if by_hand else "scikit-learn"
    return f"κw, n = {n:,}, against {name}", ours, theirs, goal, estimate.value - statistic(a, b)


def alpha_rows(rng, n=200_000, raters=50):
    from krippendorff import alpha

    first = rng.integers(raters, size=n)
    who = np.column_stack([first, (first + rng.integers(1, raters, size=n)) % raters])
    ratings = pd.DataFrame(
        {
            "item": np.arange(2 * n) // 2,
            "rater": who.ravel(),
            "score": simulated_scores(n, rng).ravel(),
        }
    ).sample(frac=1, random_state=0)
    named = ratings.assign(item="clip-" + ratings["item"].astype(str))

    def matrix(frame):
        return frame.pivot(index="rater", columns="item", values="score").to_numpy(dtype=float)

    def peer(wide):
        return alpha(wide, value_domain=SCALE, level_of_measurement="ordinal")

    ready, value = best_time(partial(peer, matrix(ratings)), 3)
    pivoting, _ = best_time(lambda: peer(matrix(named)), 3)
    for name, frame, theirs in [
        ("integer ids, peer given its matrix", ratings, ready),
        ("text ids, both given the frame", named, pivoting),
    ]:
        work = partial(stats.krippendorff_alpha, frame["item"], frame["score"], scale=SCALE)
        ours, estimate = best_time(work, 7)
        yield f"alpha, {n:,} items, {name}", ours, theirs, 3, estimate.value - value


def rows():
    """Each comparison: its name, our time, the peer's, the goal and the difference in value."""
    rng = np.random.default_rng(8)
    yield kappa_row(28, scikit_kappa, 500, rng)
    yield kappa_row(1_000, vectorised_kappa, 2, rng)
    yield from alpha_rows(rng)
    yield kappa_row(100_000, scikit_kappa, 500, rng)


def main():
    warnings.simplefilter("ignore")
    missed = False
    print(f"{'Work':<60}{'ours':>10}{'peer':>10}{'ratio':>9}{'goal':>6}")
    with threadpool_limits(1):
        for name, ours, theirs, goal, difference in rows():
            miss = "  WRONG" if abs(difference) > 1e-9 else "  MISS" * (theirs / ours < goal)
            missed |= bool(miss)
            print(f"{name:<60}{ours:>9.4f}s{theirs:>9.3f}s{theirs / ours:>9,.1f}{goal:>6}{miss}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
