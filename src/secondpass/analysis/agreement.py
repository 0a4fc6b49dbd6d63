"""How well people agree: one measurement for retests, two raters, panels and pools."""

from collections.abc import Set

import pandas as pd

from secondpass.analysis.results import Agreement
from secondpass.protocol.model import Protocol


def measure(
    protocol: Protocol,
    ratings: pd.DataFrame,
    items: pd.DataFrame,
    *,
    hidden: Set[str] = frozenset(),
    blind: bool = False,
) -> Agreement:
    raise NotImplementedError
