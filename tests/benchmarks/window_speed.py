"""A window's analyses on a large simulated window: python tests/benchmarks/window_speed.py [ITEMS]

Each response is scored on five criteria by two of 100 scorers, over 20 days. Times are CPU seconds
from ratings in memory; memory is the most that a call held at once, measured in a second run.
"""

import sys
import time
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
from stop_rule import CRITERIA, START, protocol_of, window_of

from secondpass.analysis.window.finals import finals
from secondpass.analysis.window.monitor import monitor, reliability_ratings
from secondpass.analysis.window.queueing import hand_out
from secondpass.analysis.window.state import state_of
from secondpass.ratings import ratings_frame, stack

SCORERS = 100


def large_window(items, rng):
    checks = window_of(protocol_of("sequential"), [0.85] * 5, rng)
    first = rng.integers(SCORERS, size=items)
    rater = np.column_stack([first, (first + rng.integers(1, SCORERS, items)) % SCORERS])
    view = rng.normal(3, 1, (items, 1, 5)) + rng.normal(0, 0.3, (items, 2, 5))
    seconds = rng.integers(20, size=2 * items) * 86400 + rng.integers(8 * 3600, size=2 * items)
    names = pd.Index([f"r{number:07}" for number in range(items)])
    live = {
        "item": pd.Categorical.from_codes(np.arange(items).repeat(10), names),
        "rater": pd.Categorical.from_codes(rater.repeat(5), [str(n) for n in range(SCORERS)]),
        "category": pd.Categorical.from_codes(np.tile(np.arange(5), 2 * items), CRITERIA),
        "score": view.round().clip(1, 5).ravel(),
        "scored_at": START + pd.to_timedelta(seconds.repeat(5), "s"),
    }
    ratings = stack([checks.ratings, ratings_frame(live)])
    ratings["item"] = ratings["item"].cat.reorder_categories(
        ratings["item"].cat.categories.sort_values()
    )
    listed = pd.DataFrame({"item": names})
    return replace(checks, ratings=ratings, items=listed), replace(checks, items=listed)


def jobs(scored, unscored):
    def queue(evidence):
        return hand_out(state_of(evidence), joining=(), away=(), limit=None)

    return {
        "monitor": lambda: monitor(scored),
        "reliability ratings": lambda: reliability_ratings(scored),
        "finals": lambda: finals(state_of(scored)),
        "queue, all scored": lambda: queue(scored),
        "queue, none scored": lambda: queue(unscored),
    }


def main(items):
    scored, unscored = large_window(items, np.random.default_rng(5))
    print(f"{len(scored.ratings):,} ratings")
    for name, job in jobs(scored, unscored).items():
        began = time.process_time()
        job()
        seconds = time.process_time() - began
        tracemalloc.start()
        job()
        print(f"{name}: {seconds:.2f} s, {tracemalloc.get_traced_memory()[1] / 2**20:.0f} MB")
        tracemalloc.stop()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 500_000)
