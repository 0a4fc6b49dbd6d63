"""A second core for large inputs. numpy lets go of the interpreter while it works."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

A = TypeVar("A")
T = TypeVar("T")
_WORTHWHILE = 100_000


def parallel_map(work: Callable[[A], T], parts: Iterable[A], *, rows: int) -> list[T]:
    """`work` on each part, in order. Two run at once, if they share enough `rows` to gain by it."""
    if rows < _WORTHWHILE:
        return list(map(work, parts))
    with ThreadPoolExecutor(2) as threads:
        return list(threads.map(work, parts))


def parallel_calls(*jobs: Callable[[], Any], rows: int) -> list[Any]:
    """`side_by_side` for jobs of different kinds. Give the longest first."""
    return parallel_map(lambda job: job(), jobs, rows=rows)
