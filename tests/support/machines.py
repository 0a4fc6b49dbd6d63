"""Simulated scores of people and a machine called `bot`."""

import numpy as np
import pandas as pd

from secondpass.machines.judge import judge_machines
from secondpass.protocol.model import Protocol
from secondpass.ratings import ratings_frame


def people(n, count, *, noise=0.4, seed=0):
    """`count` scorers of equal skill, on 1-5."""
    rng = np.random.default_rng(seed)
    return np.clip(np.rint(rng.normal(3, 1, n) + rng.normal(0, noise, (count, n))), 1, 5)


def long(*, run=1, category="essay", **scores):
    """A row for each score. Text is a code, and NaN gives no row."""
    rows = [
        (f"e{place:04}", rater, category, run, *((np.nan, s) if isinstance(s, str) else (s, None)))
        for rater, column in scores.items()
        for place, s in enumerate(column)
        if s == s
    ]
    return pd.DataFrame(rows, columns=["item", "rater", "category", "pass", "score", "code"])


def protocol_for(*, scale=(1, 2, 3, 4, 5), level="ordinal", categories=None, **machines):
    rubric = {"scale": scale, "level": level, "categories": categories or ["essay"]}
    written = {"name": "t", "seed": 3, "design": "raters", "rubric": rubric, "resamples": 400}
    return Protocol.model_validate(written | {"machines": {"names": ["bot"], **machines}})


def judged(*, bot, a, b=(), c=(), columns=None, **protocol):
    """The one result. `columns` are those of the items."""
    items = pd.DataFrame({"item": [f"e{place:04}" for place in range(len(a))], **(columns or {})})
    ratings = ratings_frame(long(a=a, b=b, c=c, bot=bot))
    [result] = judge_machines(protocol_for(**protocol), ratings, items)
    return result
