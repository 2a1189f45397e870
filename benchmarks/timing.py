"""Fair timing: warmed up, interleaved, and summarised by medians."""

import signal
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class OutOfTime(BaseException):
    pass


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    def expire(*_: Any) -> None:
        raise OutOfTime

    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds, 0.1)  # again and again, since a finaliser can swallow it
    try:
        yield
    except SystemError as error:  # which is how compiled code passes it on
        raise OutOfTime from error
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def timed(function: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def interleaved(*functions: Callable[[], Any], budget: float = 1.5) -> list[float]:
    """Median seconds of functions that have been called before: 3 rounds, and up to 25 within the budget."""
    rounds: list[list[float]] = []
    while len(rounds) < 3 or (len(rounds) < 25 and sum(map(sum, rounds)) < budget):
        rounds.append([timed(function)[0] for function in functions])
    return [statistics.median(times) for times in zip(*rounds, strict=True)]
