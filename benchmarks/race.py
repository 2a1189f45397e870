"""One piece of work, timed beside a peer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.timing import interleaved

SLOW = 2.0  # seconds; a slower peer is timed once, after a warm-up on small data
TOY = np.random.default_rng(0).standard_normal((20, 50)), np.arange(20.0)


@dataclass(frozen=True)
class Race:
    peer: str
    ours: float
    theirs: float
    agreement: str

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


def medians(ours: Callable[[], Any], theirs: Callable[[], Any], first_time: float) -> tuple[float, float]:
    times = [*interleaved(ours), first_time] if first_time > SLOW else interleaved(ours, theirs)
    return times[0], times[1]
