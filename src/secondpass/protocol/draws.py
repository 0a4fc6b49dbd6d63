"""Every random choice of a study. Each follows from the seed, and anyone can redo it."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

import numpy as np

Pool = Mapping[str, Sequence[str]]
"""items.csv by column, `item` among them."""

Quotas = dict[str, dict[str, int]]
"""How many items each level of each column should get."""

_EXCHANGES = 200
_MOST_COMPARED = 1500


def ticket(seed: int, purpose: str, name: str) -> bytes:
    """SHA-256 of `seed:purpose:name` in UTF-8. Lower tickets are drawn first."""
    return hashlib.sha256(f"{seed}:{purpose}:{name}".encode()).digest()


def ranked(names: Iterable[str], *, seed: int, purpose: str) -> list[str]:
    return sorted(names, key=lambda name: ticket(seed, purpose, name))


def subseed(seed: int, purpose: str, name: str = "") -> int:
    """A seed for one resampling or simulation, apart from all others."""
    return int.from_bytes(ticket(seed, purpose, name)[:8])


def rows_of(pool: Pool, items: Iterable[str]) -> Pool:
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


def mirrored_quotas(pool: Pool, columns: Iterable[str], size: int, *, seed: int) -> Quotas:
    """Counts that keep the proportions that `pool` has."""
    return {column: _apportion(Counter(pool[column]), size, seed, column) for column in columns}


def _apportion(weights: Mapping[str, float], size: int, seed: int, column: str) -> dict[str, int]:
    """Largest remainders, with ties settled by ticket."""
    exact = {level: Fraction(str(weight)) for level, weight in weights.items()}
    total = sum(exact.values())
    due = {level: weight * size / total for level, weight in exact.items()}
    counts = {level: int(due[level]) for level in sorted(due)}
    levels = ranked(due, seed=seed, purpose=f"quota:{column}")
    for level in sorted(levels, key=lambda each: -(due[each] % 1))[: size - sum(counts.values())]:
        counts[level] += 1
    return counts


def draw(pool: Pool, size: int, quotas: Quotas, *, seed: int, purpose: str) -> list[str]:
    """`size` items that come close to every quota at once, in the order of their ids.

    Items with the same levels form a stratum and are taken by ticket. The arithmetic is in
    integers, so the draw is the same on every machine.
    """
    order = ranked(pool["item"], seed=seed, purpose=purpose)
    if not quotas or size >= len(order) or size == 0:
        return sorted(order[:size])
    levels_of = dict(zip(pool["item"], zip(*(pool[c] for c in quotas), strict=True), strict=True))
    strata: dict[tuple[str, ...], list[int]] = {}
    for place, item in enumerate(order):
        strata.setdefault(levels_of[item], []).append(place)
    slots: dict[tuple[str, str], int] = {}
    fills = np.array(
        [
            [slots.setdefault(slot, len(slots)) for slot in zip(quotas, levels, strict=True)]
            for levels in strata
        ]
    )
    wanted = np.array([quotas[column].get(level, 0) for column, level in slots])
    queues = list(strata.values())
    taken = _fill(queues, fills, wanted, size)
    _exchange(taken, np.array([len(queue) for queue in queues]), fills, wanted)
    return sorted(order[p] for queue, n in zip(queues, taken, strict=True) for p in queue[:n])


def _fill(queues: list[list[int]], fills: np.ndarray, wanted: np.ndarray, size: int) -> np.ndarray:
    """Take, one at a time, the item whose levels are furthest behind their quotas."""
    taken = np.zeros(len(queues), dtype=np.int64)
    have = np.zeros_like(wanted)
    front = np.array([queue[0] for queue in queues])
    for step in range(1, size + 1):
        behind = np.where(wanted > 0, wanted * step - have * size, -size * size)
        left = np.flatnonzero(front >= 0)
        need = behind[fills[left]].sum(axis=1)
        tied = left[need == need.max()]
        best = tied[front[tied].argmin()]
        taken[best] += 1
        have[fills[best]] += 1
        front[best] = queues[best][taken[best]] if taken[best] < len(queues[best]) else -1
    return taken


def _exchange(taken: np.ndarray, stock: np.ndarray, fills: np.ndarray, wanted: np.ndarray) -> None:
    """Swap one item for another for as long as that lowers the squared misses."""
    for _ in range(_EXCHANGES):
        excess = -wanted
        np.add.at(excess, fills, taken[:, None])
        over = excess[fills].sum(axis=1)
        by_excess = np.argsort(over, kind="stable")
        leaving = by_excess[taken[by_excess] > 0][::-1][:_MOST_COMPARED]
        joining = by_excess[(taken < stock)[by_excess]][:_MOST_COMPARED]
        unlike = (fills[leaving, None] != fills[None, joining]).sum(axis=2)
        gain = over[leaving, None] - over[None, joining] - unlike
        if gain.max() <= 0:
            return
        out, into = np.unravel_index(gain.argmax(), gain.shape)
        taken[leaving[out]] -= 1
        taken[joining[into]] += 1
