"""How often the machine-human difference's 95% interval holds the truth.

    python benchmarks/coverage_machine.py [STUDIES]

The truth of each simulated scenario is worked out from its definition on two million responses.
Exits 1 if a scenario falls under 93% by more than its simulation error, or a mean does at all.
"""

import sys
from itertools import combinations

import numpy as np

from secondpass.stats.bootstrap import Bootstrap
from secondpass.stats.estimate import from_resamples
from secondpass.stats.machine import Responses, kappa_gap, resample_responses
from secondpass.stats.simulate import level_shares

GOAL = 0.93
USUAL = {"levels": 5, "shape": "bell", "people": 2, "pool": False, "continuous": False}
USUAL |= {"bias": 0.0, "slips": 0.0, "shrink": 1.0}
SCENARIOS = {
    "equals, high agreement": {"human": 0.95, "machine": 0.95},
    "equals, middling": {"human": 0.75, "machine": 0.75},
    "equals, low agreement": {"human": 0.4, "machine": 0.4},
    "weak machine": {"human": 0.9, "machine": 0.4},
    "strong machine": {"human": 0.6, "machine": 0.98},
    "harsh machine": {"human": 0.8, "machine": 0.8, "bias": -0.6},
    "machine with 5% wild scores": {"human": 0.92, "machine": 0.92, "slips": 0.05},
    "ceiling": {"human": 0.8, "machine": 0.7, "shape": "ceiling"},
    "pass or fail": {"human": 0.85, "machine": 0.75, "levels": 2, "shape": "flat"},
    "three people": {"human": 0.8, "machine": 0.7, "people": 3, "levels": 6},
    "pool": {"human": 0.8, "machine": 0.7, "pool": True, "shape": "skewed"},
    "continuous, high": {"human": 0.95, "machine": 0.95, "continuous": True},
    "continuous, low": {"human": 0.45, "machine": 0.4, "continuous": True},
    "continuous, shrunk": {"human": 0.8, "machine": 0.8, "continuous": True, "shrink": 0.6},
    "continuous, lenient": {"human": 0.85, "machine": 0.7, "continuous": True, "bias": 0.5},
}


def simulate(n, rng, s):
    """Scores from 1, as (n, 1 + people) with the machine first."""
    trait = rng.normal(size=(n, 1))
    share = np.array([s["machine"]] + [s["human"]] * s["people"])
    seen = np.sqrt(share) * trait + np.sqrt(1 - share) * rng.normal(size=(n, len(share)))
    seen[:, 0] = s["shrink"] * seen[:, 0] + s["bias"]
    cuts = np.quantile(seen[:, 1], np.cumsum(level_shares(s["levels"], s["shape"]))[:-1])
    scores = 1.0 + np.searchsorted(cuts, seen)
    if s["continuous"]:
        scores[:, 0] = scores[:, 1].mean() + scores[:, 1].std() * seen[:, 0]
    wild = rng.random(n) < s["slips"]
    scores[wild, 0] = rng.integers(1, s["levels"] + 1, wild.sum())
    return scores


def kappa(a, b):
    return 2 * np.cov(a, b, ddof=0)[0, 1] / (a.var() + b.var() + (a.mean() - b.mean()) ** 2)


def true_difference(scores):
    machine, *people = scores.T
    with_machine = np.mean([kappa(machine, person) for person in people])
    return with_machine - np.mean([kappa(*pair) for pair in combinations(people, 2)])


def interval(scores, s, seed):
    n, people = len(scores), s["people"]
    order = np.argsort(scores[:, 1:], axis=1)
    given = Responses(
        machine=scores[:, 0],
        items=np.repeat(np.arange(n), people),
        humans=np.take_along_axis(scores[:, 1:], order, axis=1).ravel(),
        raters=(order + s["pool"] * (np.arange(n) % 7)[:, None]).ravel(),
    )
    drawn = resample_responses(given, range(1, s["levels"] + 1), Bootstrap(seed=seed))
    return from_resamples(kappa_gap(drawn, panel=given.panel is not None))


def main(studies):
    rng, covered = np.random.default_rng(1), []
    print(f"{'scenario':30}{'truth':>7}{'n=30':>8}{'width':>7}{'n=200':>8}{'width':>7}")
    for name, own in SCENARIOS.items():
        s = USUAL | own
        everyone = simulate(2_000_000, rng, s)
        truth = true_difference(everyone)
        line = f"{name:30}{truth:7.2f}"
        for n in (30, 200):
            found = [interval(everyone[k * n : (k + 1) * n], s, k) for k in range(studies)]
            low, high = np.array([(each.low, each.high) for each in found], dtype=float).T
            covered.append(np.mean((low <= truth) & (truth <= high)))
            line += f"{covered[-1]:8.1%}{np.nanmean(high - low):7.2f}"
        print(line, flush=True)
    by_size = np.reshape(covered, (-1, 2))
    for label, (small, large) in (("mean", by_size.mean(axis=0)), ("worst", by_size.min(axis=0))):
        print(f"{label:37}{small:8.1%}{large:15.1%}")
    error = 2 * np.sqrt(GOAL * (1 - GOAL) / studies)
    return by_size.mean(axis=0).min() < GOAL or by_size.min() < GOAL - error


if __name__ == "__main__":
    sys.exit(int(main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)))
