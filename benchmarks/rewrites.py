"""How often a rewrite is validated, through the product's own steps on real study folders.

    python benchmarks/rewrites.py [STUDIES] [SHAPE]

Each simulated study has seven categories whose true weighted kappa is 0.5, on the default 28 items
with their holdout and reserve. The category that reads worst is rewritten. The study is then
finished twice: once by a scorer who has not changed, and once by one who has truly reached 0.9.
Exits with 1 unless the first is validated at most 5% of the time and the second at least 80%.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import csv
import json
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from secondpass.pipeline.commands.analyze import analyze
from secondpass.pipeline.commands.freeze import freeze
from secondpass.pipeline.commands.ingest import ingest
from secondpass.rewrites.commands import rewrite, validate
from secondpass.stats.shares import wilson
from secondpass.stats.simulate import calibrate, level_shares, sample_levels

SCALE = (1, 2, 3, 4, 5)
CATEGORIES = [f"category_{number}" for number in range(1, 8)]
POOL = [f"c{number:02}" for number in range(1, 61)]
BEFORE = 0.5
ARMS = {"unchanged": 0.5, "lifted": 0.9}


def simulate_scores(seed, shape):
    """Two passes for the first read and for each arm. An item keeps its trait throughout."""
    rng, shares = np.random.default_rng(seed), level_shares(len(SCALE), shape)
    truths = (BEFORE, *ARMS.values())
    scorers = [scorer for truth in truths for scorer in calibrate(SCALE, truth, shares)]
    return {
        category: dict(zip(POOL, 1 + sample_levels(scorers, shares, len(POOL), rng), strict=True))
        for category in CATEGORIES
    }


def score_from_orders(folder, version, scores, column):
    """Follow the orders as a scorer would, and ingest a file for each pass.

    The two passes are columns `column` and `column + 1` of each item's simulated scores.
    """
    for number in (1, 2):
        name = f"pass-{number}.csv" if version == 1 else f"v{version}-pass-{number}.csv"
        with (folder / "orders" / name).open(encoding="utf-8-sig") as order:
            items = [row["item"] for row in csv.DictReader(order)]
        rows = (
            f"{item},{category},{by_item[item][column + number - 1]}\n"
            for item in items
            for category, by_item in scores.items()
        )
        path = folder / "inbox" / name
        path.write_text("item,category,score\n" + "".join(rows))
        os.utime(path, (0, 0))  # so that nothing waits to see whether it is still growing
    assert not ingest(folder).open_rejects


def run_study(seed, shape):
    scores, test_by_arm = simulate_scores(seed, shape), {}
    protocol = {
        "name": "benchmark",
        "seed": seed,
        "design": "retest",
        "rubric": {"scale": SCALE, "categories": CATEGORIES},
        "sample": {"size": 28, "holdout": 0.35},
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "study")
        folder.mkdir()
        (folder / "study.yaml").write_text(json.dumps(protocol))
        (folder / "items.csv").write_text("\n".join(["item", *POOL]))
        freeze(folder)
        score_from_orders(folder, 1, scores, 0)
        worst = analyze(folder).categories[0].category
        rewrite(folder, {worst: {3: "New words."}})
        for number, arm in enumerate(ARMS, start=1):
            arm_folder = shutil.copytree(folder, Path(scratch, arm))
            score_from_orders(arm_folder, 2, {worst: scores[worst]}, 2 * number)
            (test_by_arm[arm],) = validate(arm_folder).categories
    return test_by_arm


def format_share(hits):
    low, high = wilson(sum(hits), len(hits))
    return f"{sum(hits)} of {len(hits)}, {np.mean(hits):.1%} (95% interval {low:.1%} to {high:.1%})"


def summarise(arm, tests):
    before = np.array([test.first_read.value for test in tests])
    after = np.array([test.holdout.value for test in tests])
    validated = [test.verdict == "validated" for test in tests]
    improved = [test.gain.improved for test in tests]
    verdicts = Counter(test.verdict for test in tests)
    print(f"\n{arm}: true weighted kappa {BEFORE} before, {ARMS[arm]} after")
    print(f"  mean reading, first read then evidence  {before.mean():.2f}, {after.mean():.2f}")
    print(f"  read higher than at first               {format_share(after > before)}")
    print(f"  better on the paired comparison         {format_share(improved)}")
    print(f"  validated                               {format_share(validated)}")
    print(f"  verdicts                                {dict(verdicts)}")
    return np.mean(validated)


def main(studies=120, shape="bell"):
    print(f"{studies} simulated studies, {shape}-shaped scores")
    with ProcessPoolExecutor() as workers:
        results = list(workers.map(partial(run_study, shape=shape), range(int(studies))))
    unchanged, lifted = (summarise(arm, [result[arm] for result in results]) for arm in ARMS)
    return int(unchanged > 0.05 or lifted < 0.8)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
