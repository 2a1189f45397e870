"""Which fits remain, handed out in batches to any number of threads."""

import threading
from collections import Counter, deque
from collections.abc import Iterable, Iterator

import numpy as np

from screenbench._base.arrays import Mask
from screenbench.runner.protocol import Fitted, Task
from screenbench.store.record import Fit
from screenbench.store.rows import to_row

TIMEOUTS_BEFORE_SKIPPING = 3
_SKIPPED = to_row(Fit("skipped", f"not tried, after {TIMEOUTS_BEFORE_SKIPPING} time-outs in a row on this design"))


class Schedule:
    def __init__(self, missing: list[Mask]) -> None:
        """`missing` has replications × screeners for each design."""
        self._new = _tasks(missing)
        self._waiting: deque[Task] = deque()
        self._timeouts: Counter[tuple[int, int]] = Counter()
        self._abandoned: set[tuple[int, int]] = set()
        self._lock = threading.Lock()

    def take(self, design: int, count: int) -> tuple[list[Task], list[Fitted]]:
        """Up to `count` tasks of this design, or one of the next; and the fits passed over on the way."""
        tasks: list[Task] = []
        skipped: list[Fitted] = []
        with self._lock:
            while len(tasks) < count and (task := self._waiting.popleft() if self._waiting else next(self._new, None)):
                if task.design != design:
                    if tasks:
                        self._waiting.appendleft(task)
                        break
                    design, count = task.design, 1  # nothing is known yet of its cost
                dropped = [s for s in task.screeners if (design, s) in self._abandoned] if self._abandoned else []
                skipped += [Fitted(design, task.replication, screener, _SKIPPED) for screener in dropped]
                if len(dropped) < len(task.screeners):
                    tasks.append(task._replace(screeners=tuple(s for s in task.screeners if s not in dropped)))
        return tasks, skipped

    def settle(self, tasks: list[Task], fits: Iterable[Fitted]) -> None:
        """Note how a batch went, and put back what it did not reach."""
        done = set()
        with self._lock:
            for fit in fits:
                done.add((fit.replication, fit.screener))
                cell = fit.design, fit.screener
                self._timeouts[cell] = self._timeouts[cell] + 1 if fit.status == "timeout" else 0
                if self._timeouts[cell] >= TIMEOUTS_BEFORE_SKIPPING:
                    self._abandoned.add(cell)
            for task in reversed(tasks):
                if left := tuple(s for s in task.screeners if (task.replication, s) not in done):
                    self._waiting.appendleft(task._replace(screeners=left))


def _tasks(missing: list[Mask]) -> Iterator[Task]:
    for design, table in enumerate(missing):
        for replication in np.flatnonzero(table.any(axis=1)).tolist():
            yield Task(design, replication, tuple(table[replication].nonzero()[0].tolist()))
