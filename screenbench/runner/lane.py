"""One job: a worker process under a deadline, replaced whenever a fit hangs or kills it."""

import threading
from collections.abc import Iterator
from typing import Any, Protocol

from screenbench._base.errors import RunError
from screenbench.runner.process import Died, WorkerProcess
from screenbench.runner.protocol import Alive, Compiling, Event, Failure, Fitted, Read, Setup, Task
from screenbench.store.record import Fit
from screenbench.store.rows import to_row

_PATIENCE = 600.0  # the least time allowed for starting up, and for drawing data
_kernels_lock = threading.Lock()  # one worker compiles; the next finds the cache filled


class Lane(Protocol):
    batch_seconds: float  # how much work is worth sending at once

    def run(self, tasks: list[Task]) -> Iterator[Event]:
        """Work through the tasks, stopping early after a fit that timed out or crashed."""

    def interrupt(self) -> None:
        """Make `run` end soon. Safe to call from any thread."""

    def close(self) -> None: ...


class LocalLane:
    batch_seconds = 0.2

    def __init__(self, setup: Setup) -> None:
        self._setup, self._interrupted = setup, False
        self._process: WorkerProcess | None = None

    def run(self, tasks: list[Task]) -> Iterator[Event]:
        if self._process is None:
            yield from self._start()
        process = self._process
        assert process is not None
        process.send(tasks)
        for task in tasks:
            while isinstance(message := self._expect(process, "drawing the data", task), Read):
                yield message
            yield message
            for screener in task.screeners:
                try:
                    while isinstance(message := process.receive(self._setup.timeout), Alive | Read):
                        if isinstance(message, Read):
                            yield message
                except TimeoutError:
                    failed = Fit(
                        "timeout",
                        f"no answer within the time-out of {self._setup.timeout:g} s",
                        process.output(),
                    )
                except Died as death:
                    failed = Fit("crashed", f"the process {death}", process.output())
                else:
                    if isinstance(message, Failure):
                        raise RunError(message.message)
                    yield message
                    continue
                self.close()
                if not self._interrupted:
                    yield Fitted(task.design, task.replication, screener, to_row(failed))
                return

    def interrupt(self) -> None:
        self._interrupted = True
        if process := self._process:
            process.kill()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()

    def _start(self) -> Iterator[Event]:
        process = self._process = WorkerProcess()
        if self._interrupted:
            process.kill()
        process.send(self._setup)
        self._expect(process, "starting a worker")
        with _kernels_lock:
            process.send("load kernels")
            while isinstance(message := self._expect(process, "compiling kernels"), Compiling):
                yield message
        yield message

    def _expect(self, process: WorkerProcess, activity: str, task: Task | None = None) -> Any:
        """The next message, at a step whose failure is no screener's."""
        try:
            message = process.receive(max(_PATIENCE, self._setup.timeout))
        except TimeoutError:
            message = Failure("it did not finish in time")
        except Died as death:
            message = Failure(f"the process {death}\n{process.output()}".strip())
        if isinstance(message, Failure):
            self.close()
            location = () if task is None else (task.design, task.replication)
            raise RunError(f"{activity} failed: {message.message}", *location)
        return message
