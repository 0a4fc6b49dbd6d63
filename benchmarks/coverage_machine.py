"""Measure the coverage of the 95% interval for machine-human κw minus human-human κw.

    python benchmarks/coverage_machine.py [STUDIES]

The truth of each simulated scenario is worked out from its definition on two million responses.
"""

import sys
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from secondpass.stats.bootstrap import Bootstrap
from secondpass.stats.estimate import from_resamples
from secondpass.stats.machine import MachineResponses, kappa_gap, resample_responses
from secondpass.stats.simulate import level_shares


@dataclass(frozen=True)
class Scenario:
    """`human` and `machine` are the shares of each scorer's variance that come from the trait."""

    human: float
    machine: float
    levels: int = 5
    shape: str = "bell"
    people: int = 2
    pool: bool = False
    continuous: bool = False
    bias: float = 0.0
    slips: float = 0.0
    shrink: float = 1.0


SCENARIOS = {
    "equals, high agreement": Scenario(human=0.95, machine=0.95),
    "equals, middling": Scenario(human=0.75, machine=0.75),
    "equals, low agreement": Scenario(human=0.4, machine=0.4),
    "weak machine": Scenario(human=0.9, machine=0.4),
    "strong machine": Scenario(human=0.6, machine=0.98),
    "harsh machine": Scenario(human=0.8, machine=0.8, bias=-0.6),
    "machine with 5% wild scores": Scenario(human=0.92, machine=0.92, slips=0.05),
    "ceiling": Scenario(human=0.8, machine=0.7, shape="ceiling"),
    "pass or fail": Scenario(human=0.85, machine=0.75, levels=2, shape="flat"),
    "three people": Scenario(human=0.8, machine=0.7, people=3, levels=6),
    "pool": Scenario(human=0.8, machine=0.7, pool=True, shape="skewed"),
    "continuous, high": Scenario(human=0.95, machine=0.95, continuous=True),
    "continuous, low": Scenario(human=0.45, machine=0.4, continuous=True),
    "continuous, shrunk": Scenario(human=0.8, machine=0.8, continuous=True, shrink=0.6),
    "continuous, lenient": Scenario(human=0.85, machine=0.7, continuous=True, bias=0.5),
}


def simulate_scores(n, scenario, rng):
    """A matrix of scores from 1, with a row for each response and the machine in column 0."""
    trait = rng.normal(size=(n, 1))
    reliability = np.array([scenario.machine] + [scenario.human] * scenario.people)
    noise = rng.normal(size=(n, len(reliability)))
    perceived = np.sqrt(reliability) * trait + np.sqrt(1 - reliability) * noise
    perceived[:, 0] = scenario.shrink * perceived[:, 0] + scenario.bias
    shares = level_shares(scenario.levels, scenario.shape)
    cuts = np.quantile(perceived[:, 1], np.cumsum(shares)[:-1])
    scores = 1.0 + np.searchsorted(cuts, perceived)
    if scenario.continuous:
        scores[:, 0] = scores[:, 1].mean() + scores[:, 1].std() * perceived[:, 0]
    wild = rng.random(n) < scenario.slips
    scores[wild, 0] = rng.integers(1, scenario.levels + 1, wild.sum())
    return scores


def kappa(a, b):
    return 2 * np.cov(a, b, ddof=0)[0, 1] / (a.var() + b.var() + (a.mean() - b.mean()) ** 2)


def true_difference(scores):
    machine, *people = scores.T
    with_machine = np.mean([kappa(machine, person) for person in people])
    return with_machine - np.mean([kappa(*pair) for pair in combinations(people, 2)])


def estimate_difference(scores, scenario, seed):
    n = len(scores)
    raters = np.argsort(scores[:, 1:], axis=1)
    human_scores = np.take_along_axis(scores[:, 1:], raters, axis=1)
    if scenario.pool:
        # Rotating the raters' ids means that nobody has scored every response.
        raters = raters + (np.arange(n) % 7)[:, None]
    responses = MachineResponses(
        machine=scores[:, 0],
        items=np.repeat(np.arange(n), scenario.people),
        humans=human_scores.ravel(),
        raters=raters.ravel(),
    )
    resamples = resample_responses(responses, range(1, scenario.levels + 1), Bootstrap(seed=seed))
    return from_resamples(kappa_gap(resamples, panel=responses.panel is not None))


def main(studies):
    rng, coverage = np.random.default_rng(1), []
    print(f"{'scenario':30}{'truth':>7}{'n=30':>8}{'width':>7}{'n=200':>8}{'width':>7}")
    for name, scenario in SCENARIOS.items():
        population = simulate_scores(2_000_000, scenario, rng)
        truth = true_difference(population)
        line = f"{name:30}{truth:7.2f}"
        for n in (30, 200):
            estimates = [
                estimate_difference(population[study * n : (study + 1) * n], scenario, seed=study)
                for study in range(studies)
            ]
            low, high = np.array([(e.low, e.high) for e in estimates], dtype=float).T
            coverage.append(np.mean((low <= truth) & (truth <= high)))
            line += f"{coverage[-1]:8.1%}{np.nanmean(high - low):7.2f}"
        print(line, flush=True)
    by_size = np.reshape(coverage, (-1, 2))
    for label, (small, large) in (("mean", by_size.mean(axis=0)), ("worst", by_size.min(axis=0))):
        print(f"{label:37}{small:8.1%}{large:15.1%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
