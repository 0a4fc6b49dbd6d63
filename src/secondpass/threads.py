"""Use a second core on large inputs. Threads are enough, because numpy releases the GIL.

Without them, `agree` on five million ratings takes about an eighth longer.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Part = TypeVar("Part")
Value = TypeVar("Value")

MIN_PARALLEL_ROWS = 100_000


def parallel_map(
    function: Callable[[Part], Value], parts: Iterable[Part], *, rows: int
) -> list[Value]:
    """Apply `function` to each part, on two threads if the parts hold enough `rows` in all."""
    if rows < MIN_PARALLEL_ROWS:
        return list(map(function, parts))
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(function, parts))


def parallel_calls(*jobs: Callable[[], Any], rows: int) -> list[Any]:
    """Call each job as `parallel_map` would, and return their results. Give the longest first."""
    return parallel_map(lambda job: job(), jobs, rows=rows)
