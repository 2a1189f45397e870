"""The program that a worker process runs: draw data, fit screeners, and report each fit as it ends."""

import faulthandler
import gc
import pickle
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
from numba.core import event

from screenbench._base.component import Use
from screenbench._base.errors import InputError, describe
from screenbench._base.machine import hardware
from screenbench._base.parameters import files_in
from screenbench._base.sources import module_files, package_build
from screenbench._base.usage import Usage, recording
from screenbench.families.gaussian import Gaussian
from screenbench.families.names import FAMILIES
from screenbench.plugins.registry import installed_registry
from screenbench.runner.calibration import Calibration
from screenbench.runner.identity import harness_digest
from screenbench.runner.protocol import Alive, Compiling, Drawn, Failure, Fitted, Read, Ready, Setup, Task
from screenbench.runner.tracker import Reader, Tracker
from screenbench.runner.trial import Trial
from screenbench.scenario.designs import resolve_design
from screenbench.screening.method import Method, Screener
from screenbench.screening.problem import select
from screenbench.screening.resolve import resolve_method
from screenbench.simulation.design import Design
from screenbench.simulation.seeds import digest
from screenbench.simulation.toy import toy_problem
from screenbench.store.record import Fit, Input
from screenbench.store.rows import to_row

_WORTH_REPEATING = 60.0  # seconds; past this, what a first call pays for imports and compiling is lost in the total


class Worker:
    def __init__(self, setup: Setup, send: Callable[[Any], None]) -> None:
        self._setup, self._send = setup, send
        sys.path += [entry for entry in setup.search_path if entry not in sys.path]
        self._tracker = Tracker(setup)
        with recording(Usage(listens=False)):
            self._registry = installed_registry().with_plugin_files(setup.plugin_files, setup.locate)
        sys.dont_write_bytecode = bool(setup.plugin_files)  # for helpers imported late, as in loading
        self._tracker.loaded(self._registry.plugins)
        _check_same_code(setup)
        self._readers: dict[int, Reader] = {}
        specs = pickle.loads(setup.screeners)
        self._methods = [(self._resolve_method(index, spec), seed) for index, (spec, seed) in enumerate(specs)]
        self._design = cache(self._resolve_design)
        self._reported: dict[int, set[Input]] = defaultdict(set)
        self._warm: set[tuple[int, str]] = set()
        self._calibration = Calibration()
        # The first kernel loads numba itself, which no worker need wait its turn for.
        Gaussian(np.arange(2.0)).given(np.empty((0, 2)))

    def load_kernels(self) -> None:
        """Load or compile kernels on toy data, outside any fit's deadline."""
        stages = [stage for method, _ in self._methods for stage in method.stages()]
        compiled = [stage for stage in stages if all(inner.screener.compiled for inner in stage.stages())]
        first = Method(Screener("first", lambda: [0], families=FAMILIES))  # the harness has kernels of its own
        for family in self._setup.families:
            X, y = toy_problem(family, np.random.default_rng(0), 30, 12, [0, 1])
            for method in (first, *compiled):
                with suppress(Exception):  # a real fault will show in the real fits
                    select(
                        np.asfortranarray(X),
                        y,
                        replace(method, keep=(), family=method.family or family),
                        self._registry,
                    )
        gc.freeze()  # so that no fit is charged for a sweep over numba's objects

    def run(self, tasks: list[Task]) -> None:
        self._reported.clear()  # a cluster can lose a batch's results, so each stands on its own
        for task in tasks:
            self._run(task)

    def _run(self, task: Task) -> None:
        with self._tracked(task.design):
            trial = Trial(
                self._design(task.design), self._setup.designs[task.design][1], task.replication, self._registry
            )
        calibration = self._calibration.seconds()
        self._send(Drawn(task.design, task.replication, to_row(trial.truth)))
        for screener in task.screeners:
            result = replace(self._warm_fit(trial, screener), calibration=calibration)
            self._send(Fitted(task.design, task.replication, screener, to_row(result)))

    def _warm_fit(self, trial: Trial, screener: int) -> Fit:
        """A screener's first call on each family is repeated, on the same data so that any failure is its own."""
        start = time.monotonic()
        result = self._fit(trial, screener)
        if (screener, trial.drawn.response.name) in self._warm or result.status != "ok":
            return result
        self._warm.add((screener, trial.drawn.response.name))
        if time.monotonic() - start > _WORTH_REPEATING:
            return result
        self._send(Alive())
        return self._fit(trial, screener)

    def _fit(self, trial: Trial, screener: int) -> Fit:
        with self._tracked(len(self._setup.designs) + screener):
            return trial.attempt(*self._methods[screener])

    @contextmanager
    def _tracked(self, number: int) -> Iterator[None]:
        """Report what a design or screener reads in this step."""

        def on_write(path: str) -> None:
            self._report(number, self._tracker.sightings.rewritten(path))

        with recording(Usage(self._runs_foreign_code(number), on_write)) as usage:
            yield
        self._report(number, self._tracker.inputs(self._reader(number), usage))

    def _report(self, number: int, inputs: Iterable[Input]) -> None:
        if new := set(inputs) - self._reported[number]:
            self._reported[number] |= new
            self._send(Read(number, sorted(new, key=lambda item: not item.made)))

    def _runs_foreign_code(self, number: int) -> bool:
        return bool(self._tracker.foreign(self._setup.plugins[number]))

    def _resolve_design(self, index: int) -> Design:
        return resolve_design(self._setup.designs[index][0], self._registry)

    def _resolve_method(self, index: int, spec: Any) -> Method:
        """Its `check` may read what its fits will use."""
        number = len(self._setup.designs) + index
        with recording(Usage(self._runs_foreign_code(number))) as usage:
            method = resolve_method(spec, self._registry)
        self._tracker.inputs(self._new_reader(number, method.uses()), usage)
        return method

    def _reader(self, number: int) -> Reader:
        return self._readers.get(number) or self._new_reader(number, self._design(number).uses())

    def _new_reader(self, number: int, uses: list[Use]) -> Reader:
        outside = {name: build for part, params in uses for name, build in part.outside_versions(params).items()}
        _refuse([name for name, build in outside.items() if build not in self._setup.outside.get(name, ())])
        files = frozenset(str(file) for _, params in uses for file in files_in(params))
        self._readers[number] = Reader(str(number), self._setup.plugins[number], files)
        return self._readers[number]


def _check_same_code(setup: Setup) -> None:
    """Fits are stored under the code that the run started with, so no worker may run any other."""
    differing = [name for name, version in setup.packages.items() if package_build(name) != version]
    differing += [name for name, expected in setup.installed.items() if digest(module_files(name)) != expected]
    _refuse(differing + ["screenbench"] * (harness_digest() != setup.harness))


def _refuse(differing: list[str]) -> None:
    if differing:
        raise InputError(f"a worker has another version of {', '.join(differing)} than the run started with")


class _CompileListener(event.Listener):
    def __init__(self, send: Callable[[Any], None]) -> None:
        self._send = send

    def on_start(self, _: Any) -> None:
        self._send(Compiling())

    def on_end(self, _: Any) -> None:
        pass


def serve(connection: Connection) -> None:
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR1)  # asked for at a time-out, to show where the fit hung
    send = connection.send
    try:
        worker = Worker(connection.recv(), send)
        send(Alive())
        connection.recv()
        with event.install_listener("numba:compile", _CompileListener(send)):
            worker.load_kernels()
        send(Ready(hardware()))
        while True:
            worker.run(connection.recv())
    except Exception as error:
        with suppress(OSError):
            send(Failure(describe(error)))
