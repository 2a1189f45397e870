"""Timing work on a machine that has other work to do."""

import os
import threading
import time
from functools import lru_cache
from typing import BinaryIO, NamedTuple


class Span(NamedTuple):
    seconds: float = 0.0  # by the wall clock
    queued: float = 0.0  # of those, how many were spent ready to run but kept off a core

    def plus(self, other: Span) -> Span:
        return Span(self.seconds + other.seconds, self.queued + other.queued)

    def minus(self, other: Span) -> Span:
        return Span(self.seconds - other.seconds, self.queued - other.queued)

    @property
    def working(self) -> float:
        return max(self.seconds - self.queued, 1e-7)


NO_TIME = Span()


def now() -> Span:
    """This thread's two clocks, with no wait for a core between their readings."""
    queued = _seconds_queued()
    while True:
        reading, queued = Span(time.perf_counter(), queued), _seconds_queued()
        if reading.queued == queued:
            return reading


def _seconds_queued() -> float:
    """0 where the system does not say."""
    try:
        return int(os.pread(_statistics(threading.get_native_id()).fileno(), 128, 0).split()[1]) / 1e9
    except OSError:
        return 0.0


@lru_cache(maxsize=8)
def _statistics(thread: int) -> BinaryIO:
    """Kept open, since opening it would add to the time of a fit."""
    return open(f"/proc/self/task/{thread}/schedstat", "rb", buffering=0)
