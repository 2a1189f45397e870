"""Carrying out a plan: a thread for each lane, and this thread to store what they report."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Protocol

from screenbench._base.errors import RunError
from screenbench._base.git import current_commit
from screenbench.runner.lane import Lane, LocalLane
from screenbench.runner.plan import Plan
from screenbench.runner.protocol import Compiling, Drawn, Event, Fitted, Read, Ready, Setup
from screenbench.runner.schedule import Schedule
from screenbench.store.manifest import Provenance
from screenbench.store.record import Input
from screenbench.store.rows import Row
from screenbench.store.sqlite import Store

_COMMIT_INTERVAL = 0.25


@dataclass
class Progress:
    total: int
    reused: int
    done: int = 0
    failed: int = 0
    compiling: bool = False
    waiting: bool = False  # a cluster has no workers


class Backend(Protocol):
    def capacity(self) -> int:
        """How many lanes can run now."""

    def lane(self, setup: Setup) -> Lane: ...


@dataclass(frozen=True)
class LocalBackend:
    jobs: int

    def capacity(self) -> int:
        return self.jobs

    def lane(self, setup: Setup) -> Lane:
        return LocalLane(setup)


class Execution:
    def __init__(self, plan: Plan, store: Store, backend: Backend, watch: Callable[[Progress], None]) -> None:
        self._plan, self._store, self._backend, self._watch = plan, store, backend, watch
        self._setup, self._schedule = plan.setup(), Schedule(plan.missing)
        self._progress = Progress(plan.to_fit, plan.distinct_fits - plan.to_fit)
        self._events: deque[Event] = deque()
        self._errors: list[Exception] = []
        self._spoilt: set[int] = set()  # designs, and then screeners, whose further results their keys do not describe
        self._lanes: dict[Lane, threading.Thread] = {}
        self._stopping, self._wake = threading.Event(), threading.Event()
        started = datetime.now(UTC).isoformat(timespec="milliseconds")
        self._provenance = Provenance(started, current_commit(), plan.identities.versions, [], 0)
        self._run = store.begin_run(plan.manifest, self._provenance, fresh=plan.fresh)

    def run(self) -> Progress:
        """Return when every fit is stored. On Ctrl-C or an error, store those that have finished and raise."""
        tasks = self._plan.tasks
        try:
            self._watch(self._progress)
            while self._progress.done < self._progress.total and not self._errors:
                capacity = self._backend.capacity()
                # At least one, since an adaptive cluster starts no worker until it has a task.
                while len(self._lanes) < min(max(capacity, 1), tasks):
                    self._add_lane()
                self._progress.waiting = not capacity
                self._wake.wait(_COMMIT_INTERVAL)
                self._wake.clear()
                self._store_events()
        except KeyboardInterrupt:
            self._stop()
            self._store_events()
            raise
        except RunError as error:
            self._errors.append(error)
        finally:
            self._stop()
        self._store_events()
        if self._errors:
            raise self._placed(self._errors[0])
        return self._progress

    def _add_lane(self) -> None:
        lane = self._backend.lane(self._setup)
        self._lanes[lane] = threading.Thread(target=self._feed, args=(lane,), daemon=True)
        self._lanes[lane].start()

    def _feed(self, lane: Lane) -> None:
        design, count = -1, 1
        try:
            while not self._stopping.is_set():
                tasks, skipped = self._schedule.take(design, count)
                self._events.extend(skipped)
                if not tasks:  # any that are put back, their own lane will take again
                    return
                start, fits = time.monotonic(), []
                for event in lane.run(tasks):
                    self._events.append(event)
                    if isinstance(event, Fitted):
                        fits.append(event)
                self._schedule.settle(tasks, fits)
                affordable = len(tasks) * lane.batch_seconds / (time.monotonic() - start)
                design, count = tasks[0].design, max(1, min(4 * len(tasks), int(affordable)))
        except Exception as error:
            if not self._stopping.is_set():
                self._errors.append(error)
        finally:
            lane.close()
            self._wake.set()

    def _stop(self) -> None:
        self._stopping.set()
        for lane in self._lanes:
            lane.interrupt()
        for thread in self._lanes.values():
            thread.join(10)

    def _store_events(self) -> None:
        # Only those already here, so that a fast run still commits. Each leaves the queue once it is stored,
        # so that Ctrl-C in between loses none.
        for _ in range(len(self._events)):
            try:
                self._store_event(self._events[0])
            except RunError as error:
                self._errors.append(error)
            self._events.popleft()
        self._store.commit()
        self._watch(self._progress)

    def _store_event(self, event: Event) -> None:
        manifest, progress = self._plan.manifest, self._progress
        match event:
            case Read(reader, inputs) if reader not in self._spoilt:
                self._store_inputs(reader, inputs)
            case Drawn(design) | Fitted(design) if design in self._spoilt:
                pass
            case Fitted(screener=screener) if len(manifest.designs) + screener in self._spoilt:
                pass
            case Fitted(design, replication, screener, row):
                self._store.add_fit(
                    manifest.designs[design].key,
                    manifest.screeners[screener].key,
                    replication,
                    self._run,
                    row,
                )
                progress.done += 1
                progress.failed += event.status != "ok"
            case Drawn(design, replication, row):
                self._store_truth(design, replication, row)
            case Ready(hardware):
                machines = sorted({*self._provenance.hardware, hardware})
                self._provenance = replace(self._provenance, hardware=machines, jobs=len(self._lanes))
                self._store.describe_run(self._run, self._provenance)
            case Compiling():
                progress.compiling = True

    def _store_inputs(self, reader: int, inputs: list[Input]) -> None:
        manifest = self._plan.manifest
        key = [entry.key for entry in manifest.designs + manifest.screeners][reader]
        try:
            self._plan.surroundings.record(key, inputs, self._store)
        except RunError:
            self._spoilt.add(reader)
            raise

    def _store_truth(self, design: int, replication: int, row: Row) -> None:
        key = self._plan.manifest.designs[design].key
        if self._store.add_truth(key, replication, row):
            return
        if not self._plan.fresh or self._store.has_fits(key, replication, self._run):
            self._spoilt.add(design)
            message = "the data differ from those stored; a generator must draw only from its `rng`"
            raise RunError(f"{message}. Use --fresh to start again.", design, replication)
        self._store.discard_data(key, replication)
        self._store.add_truth(key, replication, row)

    def _placed(self, error: Exception) -> Exception:
        if not isinstance(error, RunError) or not error.location:
            return error
        design, replication = map(int, error.location)
        return RunError(f"design {self._plan.manifest.designs[design].name!r}, replication {replication}: {error}")
