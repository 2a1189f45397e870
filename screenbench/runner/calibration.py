"""A fixed workload, timed between fits, against which a screener's time can be followed from run to run."""

import time

import numpy as np

from screenbench._base.clock import now

_INTERVAL = 0.1


class Calibration:
    """Leaderboard entries are relative to this workload, so it must never change."""

    def __init__(self) -> None:
        self._matrix = np.sin(np.arange(100 * 1000.0)).reshape(100, 1000)
        self._due, self._seconds = 0.0, 0.0

    def seconds(self) -> float:
        """Its time at most a tenth of a second ago."""
        if time.monotonic() >= self._due:
            self._seconds = sorted(self._measure() for _ in range(3))[1]
            self._due = time.monotonic() + _INTERVAL
        return self._seconds

    def _measure(self) -> float:
        start = now()
        # Passes over a matrix, a sort and interpreted code: the mix that screeners are made of.
        for column in range(8):
            order = np.argsort(np.abs(self._matrix[:, column] @ self._matrix))
            sum(index * index for index in order[:400].tolist())
        return now().minus(start).working
