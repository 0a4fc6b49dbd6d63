"""CPU time to judge machines, on simulated scores: python tests/benchmarks/speed_machine.py"""

import time

import numpy as np
import pandas as pd

from secondpass.analysis.machines import judge
from secondpass.protocol.model import Protocol
from secondpass.ratings import ratings_frame

CASES = {
    "723 responses, 4 machines, 6 categories, 2 runs": (723, 4, 6, 2, 2, False),
    "50,000 responses, continuous, 2 of 100 people, 5 groups": (50_000, 1, 1, 1, 100, True),
    "500,000 responses, the same": (500_000, 1, 1, 1, 100, True),
    "500,000 responses, whole points, 2 people, 5 groups": (500_000, 1, 1, 1, 2, False),
}


def simulate(n, machines, categories, runs, people, continuous):
    rng = np.random.default_rng(0)
    bots, traits = [f"bot{k}" for k in range(machines)], [f"trait{k}" for k in range(categories)]
    items = pd.DataFrame({"item": [f"e{k}" for k in range(n)], "group": np.arange(n) % 5})
    first = rng.integers(people, size=n)
    seats = [(first, 1), ((first + rng.integers(1, people, n)) % people, 1)]
    seats += [(np.full(n, people + k), run + 1) for k in range(machines) for run in range(runs)]
    parts = []
    for trait in traits:
        true = rng.normal(3, 1, n)
        for place, (rater, run) in enumerate(seats):
            seen = np.clip(true + rng.normal(0, 0.5, n), 1, 5)
            score = seen if continuous and place > 1 else seen.round()
            columns = {"item": items["item"], "rater": rater, "category": trait, "pass": run}
            parts.append(pd.DataFrame(columns | {"score": score}))
    frame = pd.concat(parts)
    frame["rater"] = pd.Categorical.from_codes(frame["rater"], [*map(str, range(people)), *bots])
    written = {"name": "speed", "seed": 1, "design": "raters"}
    written["rubric"] = {"scale": [1, 2, 3, 4, 5], "categories": traits}
    written["machines"] = {"names": bots, "group": "group" if n > 1000 else None}
    return Protocol.model_validate(written), ratings_frame(frame), items


if __name__ == "__main__":
    for name, case in CASES.items():
        given = simulate(*case)
        started = time.process_time()
        judge(*given)
        print(f"{name:58}{time.process_time() - started:6.2f} s")
