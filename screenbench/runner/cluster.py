"""Running the same lanes on dask.distributed. Each Dask thread supervises a worker process of its own."""

import logging
import pathlib
import shutil
import ssl
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from typing import Any

from screenbench._base.errors import InputError, RunError, describe
from screenbench.runner.lane import Lane, LocalLane
from screenbench.runner.protocol import Event, Setup, Task

try:
    import distributed
except ImportError:
    raise InputError("--scheduler needs Dask: pip install distributed cryptography") from None

_MAX_LANES = 1000


@contextmanager
def dask_backend(scheduler: Any, jobs: int | None) -> Iterator[DaskBackend]:
    """On an address, a cluster, or the caller's client, which is left open."""
    with ExitStack() as stack:
        # Dask logs a traceback for each call that a lost scheduler cuts short; the run reports the loss once.
        for logger in map(logging.getLogger, ("distributed.client", "distributed.comm", "distributed.batched")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        client = scheduler if isinstance(scheduler, distributed.Client) else stack.enter_context(_connect(scheduler))
        yield stack.enter_context(closing(DaskBackend(client, jobs)))


def _connect(scheduler: Any) -> Any:
    try:
        return distributed.Client(scheduler, timeout=15, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None


class DaskBackend:
    def __init__(self, client: Any, jobs: int | None) -> None:
        self._client, self._jobs = client, jobs or _MAX_LANES
        self._name = f"screenbench-{uuid.uuid4().hex}"
        self._registered, self._idle = False, False

    def capacity(self) -> int:
        """Asked again and again, since a batch system's workers arrive late and leave early."""
        try:
            threads = sum(self._client.nthreads().values())
        except Exception:
            raise _lost_scheduler() from None
        if not threads and not self._idle:
            logging.getLogger("screenbench").warning("The scheduler has no workers. Waiting for one to join.")
        self._idle = not threads
        return min(int(threads), self._jobs)

    def lane(self, setup: Setup) -> Lane:
        if not self._registered:
            _allow_abrupt_closes(self._client)
            self._client.run_on_scheduler(lambda dask_scheduler: _allow_abrupt_closes(dask_scheduler))
            files = {file: file.read_bytes() for file in setup.files}
            self._client.register_plugin(_Outpost(setup, files), name=self._name)
            self._client.register_plugin(_Cleanup(self._client.id, self._name), name=self._name)
            self._registered = True
        return _DaskLane(self._client, self._name)

    def close(self) -> None:
        if self._registered and self._client.status == "running":
            with suppress(Exception):  # what is left goes when the client does
                self._client.unregister_worker_plugin(self._name)
                self._client.unregister_scheduler_plugin(self._name)


def _allow_abrupt_closes(node: Any) -> None:
    """Dask closes TLS connections without notice, and Python may then fail the thread's other ones (CPython gh-148594).

    Its messages carry their lengths, so one that is cut short is still found out.
    """
    listening = [getattr(listener, "server_args", {}).get("ssl_options") for listener in getattr(node, "listeners", ())]
    for context in filter(None, [node.connection_args.get("ssl_context"), *listening]):
        context.options |= ssl.OP_IGNORE_UNEXPECTED_EOF


def _lost_scheduler() -> RunError:
    return RunError("lost the Dask scheduler. The finished fits are stored, and the same command resumes.")


class _DaskLane:
    batch_seconds = 1.0

    def __init__(self, client: Any, name: str) -> None:
        self._client, self._name = client, name
        self._future: Any = None

    def run(self, tasks: list[Task]) -> Iterator[Event]:
        try:
            # Dask sends a task to another worker if the one that has it dies.
            self._future = self._client.submit(_run_batch, self._name, [tuple(task) for task in tasks], pure=False)
            events, error = self._future.result()
        except Exception as problem:
            if self._client.status != "running" or isinstance(
                problem, CancelledError | distributed.comm.CommClosedError
            ):
                raise _lost_scheduler() from None
            raise RunError(f"Dask could not run a task: {describe(problem)}") from None
        yield from events
        if error:
            raise RunError(error[0], *error[1])

    def interrupt(self) -> None:
        with suppress(Exception):
            self._future.cancel()

    def close(self) -> None:
        self._future = None


class _Outpost(distributed.WorkerPlugin):
    """On each Dask worker, late arrivals included: a copy of the scenario's files, and the lanes."""

    def __init__(self, setup: Setup, files: dict[pathlib.Path, bytes]) -> None:
        self._setup, self._files = setup, files

    def setup(self, worker: Any) -> None:
        _allow_abrupt_closes(worker)
        self._root = pathlib.Path(tempfile.mkdtemp(prefix="screenbench-", dir=worker.local_directory))
        self._setup = replace(self._setup, root=self._root)
        for file, content in self._files.items():
            self._setup.locate(file).parent.mkdir(parents=True, exist_ok=True)
            self._setup.locate(file).write_bytes(content)
        self._files = {}
        self._lanes: dict[int, LocalLane] = {}

    def lane(self) -> LocalLane:
        return self._lanes.setdefault(threading.get_ident(), LocalLane(self._setup))

    def teardown(self, worker: Any) -> None:
        for lane in self._lanes.values():
            lane.interrupt()
        shutil.rmtree(self._root, ignore_errors=True)


class _Cleanup(distributed.SchedulerPlugin):
    """Removes the outposts when the run's client goes, however it goes."""

    def __init__(self, client: str, name: str) -> None:
        self._client, self._name = client, name

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client:
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self._name)
            scheduler.loop.add_callback(scheduler.remove_plugin, self._name)


def _run_batch(name: str, tasks: list[tuple[Any, ...]]) -> tuple[list[Event], tuple[str, Any] | None]:
    plugins: dict[str, Any] = distributed.get_worker().plugins
    deadline = time.monotonic() + 30
    # A worker can be handed a task before its outpost has been set up.
    while not hasattr(plugins.get(name), "_lanes") and time.monotonic() < deadline:
        time.sleep(0.05)
    events: list[Event] = []
    try:
        for event in plugins[name].lane().run([Task(*task) for task in tasks]):
            events.append(event)
    except RunError as error:
        return events, (str(error), error.location)
    return events, None
