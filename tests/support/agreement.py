"""Simulated raters in two categories, and `measure_agreement` with a small protocol."""

import numpy as np
import pandas as pd
from sklearn.metrics import cohen_kappa_score

from secondpass.agreement.measure import measure_agreement
from secondpass.protocol.study_yaml import Protocol
from secondpass.ratings import ratings_frame

LEVELS = [1, 2, 3, 4, 5]


def simulate(seed=0, *, items=40, raters=2, per_item=None, passes=1, leniency=None, noise=None):
    """Scores by `per_item` of the raters, or by all. `leniency` and `noise` are by rater number."""
    rng, rows = np.random.default_rng(seed), []
    leniency, noise = leniency or {}, noise or {}
    for item in range(items):
        chosen = np.sort(rng.permutation(raters)[:per_item])
        for category in ("look", "motion"):
            true_score = rng.normal(3, 1)
            for rater in chosen:
                for pass_ in range(1, passes + 1):
                    error = rng.normal(leniency.get(rater, 0), noise.get(rater, 0.5))
                    score = float(np.clip(round(true_score + error), 1, 5))
                    rows.append((f"c{item:03}", f"r{rater}", category, pass_, score))
    return pd.DataFrame(rows, columns=["item", "rater", "category", "pass", "score"])


def measure(frame, *, items=None, hidden=(), blind=False, rubric=None, **settings):
    rubric = {"scale": LEVELS, "categories": ["look", "motion"], **(rubric or {})}
    defaults = {"name": "t", "seed": 1, "design": "raters", "rubric": rubric, "resamples": 200}
    protocol = Protocol.model_validate(defaults | settings)
    table = pd.DataFrame() if items is None else items
    return measure_agreement(
        protocol, ratings_frame(frame), table, hidden=frozenset(hidden), blind=blind
    )


def wide(frame, category, columns="rater"):
    return frame[frame["category"] == category].pivot(index="item", columns=columns, values="score")


def sklearn_kappa(first, second, weights="quadratic", **options):
    return cohen_kappa_score(first, second, labels=LEVELS, weights=weights, **options)
