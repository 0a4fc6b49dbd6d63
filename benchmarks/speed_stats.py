"""Time the public coefficients beside their peers, for the statistics part of speed.py.

Scores are simulated. Times are CPU seconds, the best of several runs. The alpha rows need the
krippendorff package, which is GPL and so is installed by hand, never as a dependency.
"""

import sys
import time
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import bootstrap
from sklearn.metrics import cohen_kappa_score

from secondpass import stats
from secondpass.stats import simulate

SCALE = [1, 2, 3, 4, 5]
RESAMPLES = 2000


class Timing(NamedTuple):
    work: str
    seconds: float
    peer: str
    peer_seconds: float


def best_time(function, runs):
    """The shortest CPU time of several calls, and the function's result."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = function()
        times.append(time.process_time() - start)
    return min(times), result


def simulated_scores(n, rng):
    shares = simulate.level_shares(len(SCALE))
    scorers = list(simulate.calibrate(SCALE, 0.7, shares))
    return simulate.sample_levels(scorers, shares, n, rng) + 1


def scikit_kappa(a, b):
    return cohen_kappa_score(a, b, labels=SCALE, weights="quadratic")


def vectorised_kappa(a, b, axis=-1):
    expected = a.var(axis) + b.var(axis) + (a.mean(axis) - b.mean(axis)) ** 2
    return 1 - ((a - b) ** 2).mean(axis) / expected


def time_kappa(n, rng, *, vectorised):
    a, b = simulated_scores(n, rng).T.copy()
    statistic = vectorised_kappa if vectorised else scikit_kappa

    def run_peer():
        options = {"method": "percentile", "n_resamples": RESAMPLES, "batch": 100, "rng": 0}
        return bootstrap((a, b), statistic, paired=True, vectorized=vectorised, **options)

    seconds, estimate = best_time(partial(stats.weighted_kappa, a, b, scale=SCALE), 20)
    np.testing.assert_allclose(estimate.value, statistic(a, b), rtol=0, atol=1e-9)
    peer_seconds, _ = best_time(run_peer, 5 if vectorised else 1)
    peer = "vectorised numpy" if vectorised else "scikit-learn"
    return Timing(f"κw, {n:,} items", seconds, peer, peer_seconds)


def time_alpha(rng, n=200_000, raters=50):
    """Time alpha with integer ids against a ready matrix, then with text ids against a pivot."""
    from krippendorff import alpha

    first = rng.integers(raters, size=n)
    second = (first + rng.integers(1, raters, size=n)) % raters
    ratings = pd.DataFrame(
        {
            "item": np.arange(2 * n) // 2,
            "rater": np.column_stack([first, second]).ravel(),
            "score": simulated_scores(n, rng).ravel(),
        }
    ).sample(frac=1, random_state=0)
    with_text_ids = ratings.assign(item="clip-" + ratings["item"].astype(str))

    def to_matrix(frame):
        return frame.pivot(index="rater", columns="item", values="score").to_numpy(dtype=float)

    def peer_alpha(matrix):
        return alpha(matrix, value_domain=SCALE, level_of_measurement="ordinal")

    for case, frame, run_peer in [
        ("peer given its matrix", ratings, partial(peer_alpha, to_matrix(ratings))),
        ("both given a frame", with_text_ids, lambda: peer_alpha(to_matrix(with_text_ids))),
    ]:
        run = partial(stats.krippendorff_alpha, frame["item"], frame["score"], scale=SCALE)
        seconds, estimate = best_time(run, 7)
        peer_seconds, peer_value = best_time(run_peer, 3)
        np.testing.assert_allclose(estimate.value, peer_value, rtol=0, atol=1e-9)
        yield Timing(f"Alpha, {n:,} items, {case}", seconds, "krippendorff", peer_seconds)


def time_coefficients(rng):
    yield time_kappa(28, rng, vectorised=False)
    yield time_kappa(1_000, rng, vectorised=True)
    yield time_kappa(100_000, rng, vectorised=False)
    if find_spec("krippendorff"):
        yield from time_alpha(rng)
    else:
        print("Skipped alpha, which needs the krippendorff package.", file=sys.stderr)
