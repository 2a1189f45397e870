"""Sharing one large kernel call, or many large fits, among the cores.

Plain threads, because numba's own pools either abort when entered twice or do not survive a fork.
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any

_ELEMENTS_PER_THREAD = 3_000_000  # with fewer, waking a thread costs more than it saves
_LEAST_TABLE = 400_000  # numbers; the fits on a smaller one are mostly Python, which threads only take turns at
_MOST_AT_ONCE = 50_000_000  # numbers in all threads' tables, of which each fit holds a few copies


def thread_count(elements: int) -> int:
    """How many threads to give a pass over so many numbers."""
    return _allowed(elements // _ELEMENTS_PER_THREAD)


def _allowed(useful: int) -> int:
    """OMP_NUM_THREADS caps it, as it does BLAS."""
    if useful < 2:
        return 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(useful, int(limit) if limit.isdigit() else usable_cores()))


def split[T](function: Callable[..., T], *arguments: Any, count: int, cost: int) -> list[T]:
    """Call `function(*arguments, start, stop)` on ranges that cover `count` items of `cost` numbers each."""
    threads = thread_count(count * cost)
    if threads == 1:
        return [function(*arguments, 0, count)]
    first, *others = pairwise(count * part // threads for part in range(threads + 1))
    futures = [_pool(os.getpid()).submit(function, *arguments, *bounds) for bounds in others]
    return [function(*arguments, *first), *(future.result() for future in futures)]


def side_by_side[T, R](function: Callable[[T], R], items: Iterable[T], cells: int) -> list[R]:
    """As `map`, for fits on tables of so many cells. Items are drawn in order, and only as they are needed."""
    threads = _allowed(_MOST_AT_ONCE // cells if cells >= _LEAST_TABLE else 1)
    if threads == 1:
        return list(map(function, items))
    from joblib import Parallel, delayed
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        return list(Parallel(threads, backend="threading")(map(delayed(function), items)))


@cache
def usable_cores() -> int:
    """The cores that affinity and container quotas leave to this process."""
    from joblib import cpu_count

    return int(cpu_count())


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """Keyed by process, since a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(usable_cores())
