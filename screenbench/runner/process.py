"""A child process that, with everything it starts, cannot outlive this one."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from select import POLLIN, poll
from typing import Any

_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
_ENVIRONMENT = {f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD} | {
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    # glibc would otherwise hand each fit's arrays back to the system, and charge the next fit for new pages.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
}
_MAIN = """
import os, sys
from multiprocessing.connection import Connection
from screenbench.runner.worker import serve
os.set_inheritable(int(sys.argv[1]), False)
serve(Connection(int(sys.argv[1])))
"""
_OUTPUT_KEPT = 8000


class Died(Exception):
    """The process ended; the message says how."""


class WorkerProcess:
    def __init__(self) -> None:
        # The guard's input closes when this process ends, even by SIGKILL; it then kills its process group.
        # It is a process of its own because a thread in the worker could be starved by a hang in C code.
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", "read line; kill -9 0"], stdin=subprocess.PIPE, process_group=0
        )
        self._output = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-c", _MAIN, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[theirs.fileno()],
                process_group=self._guard.pid,
                env=os.environ | _ENVIRONMENT,
            )
        self._connection = Connection(ours.detach())
        self._poll = poll()
        self._poll.register(self._connection.fileno(), POLLIN)

    def send(self, message: Any) -> None:
        self._output.truncate(0)
        with suppress(OSError):  # if it has died, `receive` says how
            self._connection.send(message)

    def receive(self, timeout: float) -> Any:
        """The next message. Raises TimeoutError or Died."""
        deadline = time.monotonic() + timeout
        # A forked child of the worker can hold the socket open, so silence alone does not show that it lives.
        while not self._poll.poll(1000 * min(0.25, max(deadline - time.monotonic(), 0))):
            if self._process.poll() is not None:
                raise Died(self._ending())
            if time.monotonic() >= deadline:
                self._process.send_signal(signal.SIGUSR1)
                time.sleep(0.05)
                raise TimeoutError
        try:
            return self._connection.recv()
        except EOFError, OSError:
            raise Died(self._ending()) from None

    def output(self) -> str:
        """The end of what it has printed since the last message to it."""
        self._output.seek(max(0, self._output.seek(0, os.SEEK_END) - _OUTPUT_KEPT))
        return self._output.read().decode(errors="replace")

    def kill(self) -> None:
        """Safe to call from any thread."""
        if self._guard.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._guard.pid, signal.SIGKILL)
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        self._guard.communicate()
        self._connection.close()
        self._output.close()

    def _ending(self) -> str:
        try:
            code = self._process.wait(5)
        except subprocess.TimeoutExpired:
            return "closed its connection"
        if code >= 0:
            return f"exited with status {code}"
        hint = ", which may mean that memory ran out" if -code == signal.SIGKILL else ""
        return f"was killed by signal {-code} ({signal.strsignal(-code)}){hint}"
