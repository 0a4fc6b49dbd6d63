"""Whom the stop rule stops, through `monitor`: python benchmarks/stop_rule.py [SCORERS]

Simulated scorers each take 100 check papers on five criteria, against a target of 70%. Beside each
share stands the exact one that `secondpass plan` prints. Exits with 1 if a requirement is missed.
"""

import sys
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from secondpass.protocol.manifest import build_manifest
from secondpass.protocol.model import Protocol
from secondpass.ratings import ratings_frame
from secondpass.study.data import StudyData
from secondpass.study.record import Record
from secondpass.window.monitor import monitor
from secondpass.window.operating_characteristic import stop_curve

CRITERIA, PAPERS, TOGETHER = list("abcde"), 100, 100
START = datetime(2025, 4, 7, 9, tzinfo=UTC)


def protocol_of(rule):
    rubric = {"scale": [1, 2, 3, 4, 5], "categories": CRITERIA}
    settings = {"rubric": rubric, "targets": {"exact": 0.7}, "window": {"stop_rule": rule}}
    return Protocol.model_validate({"name": "trial", "seed": 1, "design": "window", **settings})


def window_of(protocol, rates, rng):
    """`TOGETHER` scorers, each matching the key at `rates` and else one level off."""
    rater, paper, criterion = np.indices((TOGETHER, PAPERS, len(CRITERIA))).reshape(3, -1)
    agreed = rng.integers(2, 5, (PAPERS, len(CRITERIA)))[paper, criterion]
    off = (rng.random(len(rater)) >= np.array(rates)[criterion]) * rng.choice([-1, 1], len(rater))
    scores = {
        "item": pd.Categorical(paper),
        "rater": pd.Categorical(rater),
        "category": pd.Categorical.from_codes(criterion, CRITERIA),
        "scored_at": START + pd.to_timedelta(paper, "h"),
    }
    ratings = ratings_frame(scores | {"score": agreed + off})
    key = ratings[["item", "category"]].assign(score=agreed, use="check")[rater == 0]
    record = Record(build_manifest(protocol, {}, frozen_at=START))
    queue = pd.DataFrame(columns=["rater", "item", "purpose"])
    return StudyData(record, ratings, pd.DataFrame(columns=["item"]), key, queue)


def trial(protocol, rates, scorers, rng):
    """The check papers seen at each scorer's stop, and the share of tables with a cell marked."""
    results = [monitor(window_of(protocol, rates, rng)) for _ in range(scorers // TOGETHER)]
    stops = [each.checks_at_stop or np.inf for result in results for each in result.scorers]
    return np.array(stops), np.mean([result.out_of_line_total > 0 for result in results])


def main(scorers):
    rng, met = np.random.default_rng(20250407), True
    bounds = {0.8: (0, 0.02), 0.75: (0, 0.10), 0.7: (0, 1), 0.6: (0.95, 1)}
    for rule in ("sequential", "literal"):
        protocol = protocol_of(rule)
        exact = {odds.agreement: odds for odds in stop_curve(protocol).points}
        for rate, (least, most) in bounds.items() if rule == "sequential" else [(0.8, (0, 1))]:
            stops, alarms = trial(protocol, [rate] * 5, scorers, rng)
            share = np.isfinite(stops).mean()
            met &= least <= share <= most
            print(
                f"{rule}, truly {rate:.0%}: {share:.2%} of {len(stops):,} stopped (exact "
                f"{exact[rate].stopped:.2%}); tables with a cell out of line {alarms:.0%}"
            )
    for rest in (1.0, 0.8):
        stops, _ = trial(protocol_of("sequential"), [0.5] + [rest] * 4, scorers, rng)
        met &= np.median(stops) <= 35
        print(f"50% on one criterion, {rest:.0%} on the rest: median {np.median(stops):g} papers")
    return met


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if len(sys.argv) > 1 else 5000) else 1)
