"""Splitting one large kernel call over the cores.

Plain threads, because numba's own pools either abort when entered twice or do not survive a fork.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any

_ELEMENTS_PER_THREAD = 3_000_000  # with fewer, waking a thread costs more than it saves


def thread_count(elements: int) -> int:
    """How many threads to give a pass over so many numbers. OMP_NUM_THREADS caps it, as it does BLAS."""
    useful = elements // _ELEMENTS_PER_THREAD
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


@cache
def usable_cores() -> int:
    """The cores that affinity and container quotas leave to this process."""
    from joblib import cpu_count

    return int(cpu_count())


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """Keyed by process, since a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(usable_cores())
