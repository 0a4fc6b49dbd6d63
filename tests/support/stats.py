"""Scores in the forms that the statistics take."""

import numpy as np

from secondpass.stats import simulate
from secondpass.stats.pooled import PairedScores
from secondpass.stats.resample import LongScores


def simulated_scores(n, raters, rng, levels=5):
    scorers = [
        simulate.SimulatedScorer(correlation=0.7, bias=0.1 * rater) for rater in range(raters)
    ]
    return simulate.sample_levels(scorers, simulate.level_shares(levels), n, rng).astype(float)


def as_long(wide, values=range(5)):
    items, raters = np.nonzero(~np.isnan(wide))
    return LongScores(items=items, raters=raters, scores=wide[items, raters], values=values)


def as_pairs(first, second, values, items=None):
    items = np.arange(len(first)) if items is None else np.array(items)
    return PairedScores(items=items, first=np.array(first), second=np.array(second), values=values)
