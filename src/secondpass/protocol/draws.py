"""Every random choice of a study.

Names are ranked by a SHA-256 hash that includes the seed. Anyone can redo such a draw, and it does
not depend on the order of rows or on a library's random number generator.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

import numpy as np

from secondpass.stats.arrays import Ints

Pool = Mapping[str, Sequence[str]]
"""items.csv by column, `item` among them."""

Quotas = dict[str, dict[str, int]]
"""How many items each level of each column should get."""

_MAX_EXCHANGES = 200
_MAX_CANDIDATES = 1500
"""How many strata on each side are compared in the search for the best exchange."""


def ticket(seed: int, purpose: str, name: str) -> bytes:
    """SHA-256 of `seed:purpose:name` in UTF-8. Lower tickets are drawn first."""
    return hashlib.sha256(f"{seed}:{purpose}:{name}".encode()).digest()


def ranked(names: Iterable[str], *, seed: int, purpose: str) -> list[str]:
    """The names in the random order of their tickets."""
    return sorted(names, key=lambda name: ticket(seed, purpose, name))


def subseed(seed: int, purpose: str, name: str = "") -> int:
    """A seed for one resampling or simulation, independent of all others."""
    return int.from_bytes(ticket(seed, purpose, name)[:8])


def select_rows(pool: Pool, items: Iterable[str]) -> Pool:
    """The rows of the pool that belong to `items`, in the pool's order."""
    wanted = set(items)
    rows = [row for row, item in enumerate(pool["item"]) if item in wanted]
    return {column: [cells[row] for row in rows] for column, cells in pool.items()}


def planned_quotas(
    pool: Pool, mix: Mapping[str, Mapping[str, float]], size: int, *, seed: int
) -> Quotas:
    """The written shares as counts; a column without shares is spread evenly over its levels."""
    return {
        column: _apportion(shares or dict.fromkeys(pool[column], 1), size, seed, column)
        for column, shares in mix.items()
    }


def proportional_quotas(pool: Pool, columns: Iterable[str], size: int, *, seed: int) -> Quotas:
    """Counts that keep the proportions that `pool` has."""
    return {column: _apportion(Counter(pool[column]), size, seed, column) for column in columns}


def _apportion(weights: Mapping[str, float], size: int, seed: int, column: str) -> dict[str, int]:
    """Divide `size` between the levels by the largest remainder method. Tickets break ties."""
    exact_weights = {level: Fraction(str(weight)) for level, weight in weights.items()}
    total = sum(exact_weights.values())
    exact_counts = {level: weight * size / total for level, weight in exact_weights.items()}
    counts = {level: int(exact_counts[level]) for level in sorted(exact_counts)}
    by_ticket = ranked(exact_counts, seed=seed, purpose=f"quota:{column}")
    by_remainder = sorted(by_ticket, key=lambda level: -(exact_counts[level] % 1))
    for level in by_remainder[: size - sum(counts.values())]:
        counts[level] += 1
    return counts


def draw(pool: Pool, size: int, quotas: Quotas, *, seed: int, purpose: str) -> list[str]:
    """Draw `size` items that come close to every quota at once, and sort them by id.

    Items with the same level in every column form a stratum. A greedy allocation, improved by
    exchanges, decides how many to take from each stratum, and tickets decide which. The arithmetic
    is in integers, so the draw is the same on every machine.
    """
    by_ticket = ranked(pool["item"], seed=seed, purpose=purpose)
    if not quotas or size >= len(by_ticket) or size == 0:
        return sorted(by_ticket[:size])

    rows = zip(*(pool[column] for column in quotas), strict=True)
    levels_by_item = dict(zip(pool["item"], rows, strict=True))
    ranks_by_levels: dict[tuple[str, ...], list[int]] = {}
    for rank, item in enumerate(by_ticket):
        ranks_by_levels.setdefault(levels_by_item[item], []).append(rank)
    strata = list(ranks_by_levels.values())

    margins, targets = _index_margins(ranks_by_levels, quotas)
    allocation = _allocate_greedily(strata, margins, targets, size)
    _improve_by_exchange(allocation, np.array([len(ranks) for ranks in strata]), margins, targets)
    chosen = (rank for ranks, n in zip(strata, allocation, strict=True) for rank in ranks[:n])
    return sorted(by_ticket[rank] for rank in chosen)


def _index_margins(strata: Iterable[tuple[str, ...]], quotas: Quotas) -> tuple[Ints, Ints]:
    """Number the margins, each of which is one level of one column.

    Returns the margins to which each stratum adds, as (strata, columns), and each margin's quota.
    """
    index: dict[tuple[str, str], int] = {}
    margins = [
        [index.setdefault(margin, len(index)) for margin in zip(quotas, levels, strict=True)]
        for levels in strata
    ]
    return np.array(margins), np.array([quotas[column].get(level, 0) for column, level in index])


def _allocate_greedily(strata: list[list[int]], margins: Ints, targets: Ints, size: int) -> Ints:
    """Take one item at a time from the stratum whose margins are furthest behind their quotas.

    `strata` holds the ticket ranks of each stratum's items. The lowest next rank breaks a tie.
    """
    exhausted = -1
    allocation = np.zeros(len(strata), dtype=np.int64)
    filled = np.zeros_like(targets)
    next_rank = np.array([ranks[0] for ranks in strata])
    for step in range(1, size + 1):
        # The shortfall against step / size of each quota, times size. A quota of 0 comes last.
        shortfall = np.where(targets > 0, targets * step - filled * size, -size * size)
        available = np.flatnonzero(next_rank != exhausted)
        need = shortfall[margins[available]].sum(axis=1)
        tied = available[need == need.max()]
        stratum = tied[next_rank[tied].argmin()]
        allocation[stratum] += 1
        filled[margins[stratum]] += 1
        ranks, taken = strata[stratum], allocation[stratum]
        next_rank[stratum] = ranks[taken] if taken < len(ranks) else exhausted
    return allocation


def _improve_by_exchange(allocation: Ints, stock: Ints, margins: Ints, targets: Ints) -> None:
    """Move one draw between strata for as long as that lowers the sum of squared quota errors."""
    for _ in range(_MAX_EXCHANGES):
        margin_excess = -targets
        np.add.at(margin_excess, margins, allocation[:, None])
        excess = margin_excess[margins].sum(axis=1)
        by_excess = np.argsort(excess, kind="stable")
        donors = by_excess[allocation[by_excess] > 0][::-1][:_MAX_CANDIDATES]
        receivers = by_excess[(allocation < stock)[by_excess]][:_MAX_CANDIDATES]
        differing_columns = (margins[donors, None] != margins[None, receivers]).sum(axis=2)
        # Half of the amount by which each exchange would lower the sum of squares.
        gain = excess[donors, None] - excess[None, receivers] - differing_columns
        if gain.max() <= 0:
            return
        donor, receiver = np.unravel_index(gain.argmax(), gain.shape)
        allocation[donors[donor]] -= 1
        allocation[receivers[receiver]] += 1
