"""The program that a worker process runs: draw data, fit screeners, and report each fit as it ends."""

import faulthandler
import gc
import pickle
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
from numba.core import event

from screenbench.errors import InputError, describe
from screenbench.machine import hardware
from screenbench.record import Fit
from screenbench.registry import installed_registry
from screenbench.runner.calibration import Calibration
from screenbench.runner.identity import harness_digest
from screenbench.runner.protocol import Alive, Compiling, Drawn, Failure, Fitted, Ready, Setup, Task
from screenbench.runner.rows import to_row
from screenbench.runner.trial import Trial
from screenbench.scenario.designs import resolve_design
from screenbench.screening.data import Context, prepare
from screenbench.screening.fit import fit
from screenbench.screening.inputs import checked_inputs
from screenbench.screening.resolve import resolve_method
from screenbench.simulation.design import Design
from screenbench.simulation.seeds import digest
from screenbench.sources import file_digest, module_files, package_build

_WORTH_REPEATING = 60.0  # seconds; past this, what a first call pays for imports and compiling is lost in the total


class Worker:
    def __init__(self, setup: Setup, send: Callable[[Any], None]) -> None:
        self._setup, self._send = setup, send
        sys.path += [entry for entry in setup.search_path if entry not in sys.path]
        self._registry = installed_registry().with_plugin_files(setup.plugin_files, setup.locate)
        sys.dont_write_bytecode = bool(setup.plugin_files)  # for helpers imported late, as in loading
        _check_same_code(setup)
        self._methods = [(resolve_method(spec, self._registry), seed) for spec, seed in pickle.loads(setup.screeners)]
        self._design = cache(self._resolve_design)
        self._warm: set[int] = set()
        self._calibration = Calibration()

    def load_kernels(self) -> None:
        """Load or compile kernels on toy data, outside any fit's deadline."""
        X = np.random.default_rng(0).standard_normal((12, 30)).T
        toy = prepare(*checked_inputs(X, X[:, 0] + X[:, 1] ** 3), Context(self._registry, 0))
        toy.refit([0])
        for method, _ in self._methods:
            for stage in method.stages():
                if stage.screener.compiled and all(inner.screener.compiled for inner in stage.stages()):
                    with suppress(Exception):  # a real fault will show in the real fits
                        fit(stage, toy)
        gc.freeze()  # so that no fit is charged for a sweep over numba's objects

    def run(self, task: Task) -> None:
        seed = self._setup.designs[task.design][1]
        trial = Trial(self._design(task.design), seed, task.replication, self._registry)
        calibration = self._calibration.seconds()
        self._send(Drawn(task.design, task.replication, to_row(trial.truth)))
        for screener in task.screeners:
            result = replace(self._warm_fit(trial, screener), calibration=calibration)
            self._send(Fitted(task.design, task.replication, screener, to_row(result)))

    def _warm_fit(self, trial: Trial, screener: int) -> Fit:
        """A screener's first call is repeated. On the same data, so that any failure is this fit's own."""
        start = time.monotonic()
        result = trial.attempt(*self._methods[screener])
        if screener in self._warm or result.status != "ok":
            return result
        self._warm.add(screener)
        if time.monotonic() - start > _WORTH_REPEATING:
            return result
        self._send(Alive())
        return trial.attempt(*self._methods[screener])

    def _resolve_design(self, index: int) -> Design:
        return resolve_design(self._setup.designs[index][0], self._registry)


def _check_same_code(setup: Setup) -> None:
    """Fits are stored under the code that the run started with, so no worker may run any other."""
    for file, expected in setup.files.items():
        if file_digest(setup.locate(file)) != expected:
            raise InputError(f"{file} was changed during the run; run the command again")
    differing = [name for name, version in setup.packages.items() if package_build(name) != version]
    differing += [name for name, expected in setup.installed.items() if digest(module_files(name)) != expected]
    differing += ["screenbench"] if harness_digest() != setup.harness else []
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
            for task in connection.recv():
                worker.run(task)
    except Exception as error:
        with suppress(OSError):
            send(Failure(describe(error)))
