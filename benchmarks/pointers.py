"""How often planted causes are found, and how often others are invented.

    python benchmarks/pointers.py [WINDOWS]

Each simulated window has 20 scorers and five criteria on 1-5, over ten days. A scorer reads 600
papers, about 200 of them check papers or double scored. Scorers differ in leniency and care, and
the errors on one paper go together. Exits 1 if a cause is found under 80% of the time, or over 5%
of the scorers with nothing planted get a pointer. Nobody is stopped, so that every score stands.
"""

import sys
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from secondpass.protocol.manifest import build_manifest
from secondpass.protocol.model import Protocol
from secondpass.ratings import ratings_frame
from secondpass.study.data import StudyData
from secondpass.study.record import Record
from secondpass.window.comparisons import compare
from secondpass.window.pointers import pointers
from secondpass.window.state import state_of

CRITERIA = ["ideas", "organization", "voice", "fluency", "conventions"]
START = np.datetime64("2025-03-03T09:00", "us")
PLANTED = {
    "drift: half a point by the last day": ("drift", {"drift": 0.5}),
    "drift: 0.75 on one criterion": ("drift", {"drift": 0.75, "only": 2}),
    "drift: errors grow 2.5 times": ("drift", {"decay": 1.5}),
    "fatigue: errors grow 2.5 times": ("fatigue", {"tiring": 1.5}),
    "fatigue: half a point harsher": ("fatigue", {"souring": -0.5}),
    "contrast: 0.2 for each point before": ("contrast", {"contrast": 0.2}),
}
NOTHING = {
    "as above": {},
    "60 compared papers each": {"per_sitting": 9},
    "4 scorers": {"scorers": 4},
    "no check papers": {"checks": 0},
    "queues sorted by quality": {"in_order": True},
    "very accurate scorers": {"noise": 0.12},
}


def protocol_of(**more):
    rubric = {"scale": [1, 2, 3, 4, 5], "categories": CRITERIA}
    written = {"name": "simulated", "seed": 1, "design": "window", "rubric": rubric}
    return Protocol.model_validate(written | more)


def assign(rng, scorers, days, per_day, checks, doubles):
    """Each scorer's papers by day, and how many check papers there are. Those come first."""
    n_checks, n_doubles = round(per_day * checks), round(per_day * doubles)
    item = days * n_checks + np.arange(scorers * days * per_day).reshape(scorers, days, per_day)
    order = rng.random((scorers, days * n_checks)).argsort(axis=1)
    item[:, :, :n_checks] = order.reshape(scorers, days, n_checks)
    for day, slot in np.ndindex(days, n_doubles):
        first, second = rng.permutation(scorers)[: scorers // 2 * 2].reshape(2, -1)
        item[second, day, n_checks + slot] = item[first, day, n_checks + slot]
    return rng.permuted(item, axis=2), days * n_checks


def simulate(seed, *, scorers=20, days=10, per_sitting=30, checks=0.1, noise=0.3, **plant):
    """A window, with whatever is planted in the scorer s00."""
    rng, width = np.random.default_rng(seed), len(CRITERIA)
    item, n_checks = assign(rng, scorers, days, 2 * per_sitting, checks, 0.24)
    quality = 3 + rng.normal(0, 0.9, (item.max() + 1, 1))
    true = np.clip(np.rint(quality + rng.normal(0, 0.45, (len(quality), width))), 1, 5)
    if plant.get("in_order"):
        item = np.take_along_axis(item, quality[item, 0].argsort(axis=2), axis=2)
    item = item.reshape(scorers, days, 2, per_sitting)
    late = np.linspace(0, 1, per_sitting)[:, None]
    day = np.linspace(0, 1, days)[:, None, None, None]
    error = 0.7 * rng.normal(size=(*item.shape, 1)) + 0.7 * rng.normal(size=(*item.shape, width))
    care = noise * rng.uniform(0.8, 1.25, (scorers, 1, 1, 1, 1))
    error *= care * np.where(np.arange(width) == plant.get("vague"), 2.5, 1)
    error[0] *= 1 + plant.get("decay", 0) * day + plant.get("tiring", 0) * late
    reach = np.arange(width) == plant["only"] if "only" in plant else 1
    error[0] += (plant.get("drift", 0) * day + plant.get("souring", 0) * late) * reach
    error[0, :, :, 1:] -= plant.get("contrast", 0) * (true[item[0, :, :, :-1]] - 3)
    error[0] += plant.get("lenient", 0)
    leniency = rng.normal(0, noise / 3, (scorers, 1, 1, 1, 1))
    scores = np.clip(np.rint(true[item] + error + leniency), 1, 5).reshape(-1, width)

    pace = rng.uniform(0.5, 1.5, item.shape) * 90 / per_sitting
    minutes = (
        pace.cumsum(axis=3) + 240 * np.arange(2)[:, None] + 1440 * np.arange(days)[:, None, None]
    )
    at = START + (minutes.ravel() * 60).astype("m8[s]")
    return evidence_of(
        item.ravel(), np.repeat(np.arange(scorers), item[0].size), at, scores, true, n_checks
    )


def evidence_of(item, rater, at, scores, true, n_checks):
    def named(codes, names):
        return pd.Categorical.from_codes(codes, pd.Index(names, dtype="str"))

    width = len(CRITERIA)
    ratings = ratings_frame(
        {
            "item": named(item.repeat(width), [f"p{k}" for k in range(len(true))]),
            "rater": named(rater.repeat(width), [f"s{k:02}" for k in range(rater.max() + 1)]),
            "category": named(np.tile(np.arange(width), len(item)), CRITERIA),
            "score": scores.ravel(),
            "scored_at": pd.DatetimeIndex(at.repeat(width), tz="UTC"),
        }
    )
    paper, criterion = np.indices((n_checks, width)).reshape(2, -1)
    key = pd.DataFrame({"item": [f"p{k}" for k in paper], "category": np.take(CRITERIA, criterion)})
    key = key.assign(score=true[:n_checks].ravel(), use="check")
    protocol = protocol_of(window={"stop_rule": "literal", "batch": 1000})
    record = Record(build_manifest(protocol, {}, frozen_at=datetime(2025, 3, 1, tzinfo=UTC)))
    queue = pd.DataFrame(columns=["rater", "item", "purpose"])
    return StudyData(record, ratings, pd.DataFrame(columns=["item"]), key, queue)


def pointers_in(window, ratings=None):
    state = state_of(window if ratings is None else replace(window, ratings=ratings))
    return pointers(state, *compare(state))


def search(windows, first_seed, **options):
    return [pointers_in(simulate(first_seed + k, **options)) for k in range(windows)]


def accused(results, scorers, *, but=None):
    names = [{each.rater for each in result.found} - {None, but} for result in results]
    return sum(map(len, names)) / (len(results) * (scorers - bool(but)))


def ever_accused(windows):
    """The share of scorers who get a pointer on any of ten mornings."""
    names = set()
    for seed in range(windows):
        window = simulate(90_000 + seed)
        for day in range(1, 11):
            end = pd.Timestamp(START + np.timedelta64(day * 24 - 9, "h"), tz="UTC")
            result = pointers_in(window, window.ratings[window.ratings["scored_at"] < end])
            names |= {(seed, each.rater) for each in result.found if each.rater}
    return len(names) / (20 * windows)


def main(windows):
    found, false = [], []
    print(f"{'planted in one scorer':42}{'found':>7}{'other scorers':>15}")
    for place, (name, (kind, plant)) in enumerate(PLANTED.items()):
        results = search(windows, 1000 * place, **plant)
        found.append(np.mean([any(p.kind == kind for p in r.of("s00")) for r in results]))
        false.append(accused(results, 20, but="s00"))
        print(f"{name:42}{found[-1]:7.0%}{false[-1]:15.1%}", flush=True)
    results = search(windows, 40_000, vague=1)
    weak = [[p.category for p in r.found if p.kind == "rubric"] for r in results]
    found.append(np.mean([each == [CRITERIA[1]] for each in weak]))
    print(f"{'one criterion vague for everyone':42}{found[-1]:7.0%}{accused(results, 20):15.1%}")
    print(f"\n{'nothing planted':42}{'rubric':>7}{'scorers':>15}")
    for place, (name, options) in enumerate(NOTHING.items()):
        results = search(windows, 50_000 + 1000 * place, **options)
        false.append(accused(results, options.get("scorers", 20)))
        rubric = np.mean([any(p.kind == "rubric" for p in r.found) for r in results])
        print(f"{name:42}{rubric:7.0%}{false[-1]:15.1%}", flush=True)
    print(f"{'on any of ten mornings':49}{ever_accused(max(windows // 4, 1)):15.1%}")
    return min(found) < 0.8 or max(false) > 0.05


if __name__ == "__main__":
    sys.exit(int(main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)))
