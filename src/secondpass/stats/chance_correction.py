"""The form that kappa, alpha and the ICC share: 1 - observed / expected disagreement."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from secondpass.stats.arrays import Floats, Ints, Values, Weights, divide


@dataclass(frozen=True)
class DisagreementSums:
    """Observed and chance disagreement, summed over items, for the data and each resample.

    Distances are on a scale of length 1, so that sums from different categories can be added.
    """

    observed: Floats
    expected: Floats

    @property
    def coefficient(self) -> Floats:
        return 1 - divide(self.observed, self.expected)


def add_disagreements(parts: Iterable[DisagreementSums]) -> DisagreementSums:
    """Add up categories or levels. A part that is undefined in a resample adds nothing there."""
    sums = np.array([(part.observed, part.expected) for part in parts])
    undefined = np.isnan(sums).any(axis=1, keepdims=True)
    observed, expected = np.where(undefined, 0, sums).sum(axis=0)
    return DisagreementSums(observed, expected)


def level_distances(values: Values, weights: Weights) -> Floats:
    """The disagreement weight of each two levels, from 0 to 1."""
    length = np.ptp(values) if len(values) > 1 else 1
    linear = np.abs(np.subtract.outer(values, values)) / length
    return {"unweighted": np.sign(linear), "linear": linear, "quadratic": linear**2}[weights]


def count_by_item_and_level(items: Ints, levels: Ints, n_levels: int) -> tuple[Ints, Ints, Floats]:
    """The item, level and count of each non-empty cell of the items-by-levels table, in order."""
    cells, counts = np.unique(items * n_levels + levels, return_counts=True)
    item, level = np.divmod(cells, max(n_levels, 1))
    return item, level, counts.astype(float)
