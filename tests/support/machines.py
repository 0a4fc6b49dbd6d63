"""Simulated scores of people and a machine called `bot`."""

import numpy as np
import pandas as pd

from secondpass.machines.judge import judge_machines
from secondpass.protocol.study_yaml import Protocol
from secondpass.ratings import ratings_frame


def people(n, count, *, noise=0.4, seed=0):
    """`count` scorers of equal skill, on 1-5."""
    rng = np.random.default_rng(seed)
    return np.clip(np.rint(rng.normal(3, 1, n) + rng.normal(0, noise, (count, n))), 1, 5)


def with_first(count, value, scores):
    """`scores`, with `value` in place of the first `count`."""
    return [value] * count + list(scores[count:])


def long(*, run=1, category="essay", **scores):
    """A row for each score. Text is a code, and NaN gives no row."""
    rows = []
    for rater, entries in scores.items():
        for number, entry in enumerate(entries):
            if not pd.isna(entry):
                score, code = (np.nan, entry) if isinstance(entry, str) else (entry, None)
                rows.append((f"e{number:04}", rater, category, run, score, code))
    return pd.DataFrame(rows, columns=["item", "rater", "category", "pass", "score", "code"])


def protocol_for(*, scale=(1, 2, 3, 4, 5), level="ordinal", categories=None, **machines):
    rubric = {"scale": scale, "level": level, "categories": categories or ["essay"]}
    settings = {"name": "t", "seed": 3, "design": "raters", "rubric": rubric, "resamples": 400}
    return Protocol.model_validate(settings | {"machines": {"names": ["bot"], **machines}})


def judged(*, bot, a, b=(), c=(), columns=None, **protocol):
    """The result of `bot` against up to three people. `columns` are those of the items."""
    items = pd.DataFrame({"item": [f"e{number:04}" for number in range(len(a))], **(columns or {})})
    ratings = ratings_frame(long(a=a, b=b, c=c, bot=bot))
    [result] = judge_machines(protocol_for(**protocol), ratings, items)
    return result
