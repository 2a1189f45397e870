"""A long-lived Rscript process that serves one function."""

import json
import os
import pathlib
import subprocess
import tempfile
import warnings
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from screenbench.kernels import Array, Floats
from screenbench.plugins import note_file, signature

_SERVER = pathlib.Path(__file__).with_name("server.R")


class RError(RuntimeError):
    """R's own message."""


class Answer(NamedTuple):
    parts: dict[str, Array]
    seconds: float  # of the function alone
    queued: float


class RProcess:
    def __init__(self, script: pathlib.Path, function: str) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="screenbench-r-")
        ours, theirs = os.pipe()
        self._process = subprocess.Popen(
            ["Rscript", str(_SERVER), f"/dev/fd/{theirs}", self._folder.name, str(script), function],
            stdin=subprocess.PIPE,
            pass_fds=[theirs],
            cwd=script.parent,
            bufsize=0,
        )
        os.close(theirs)
        self._replies = open(ours, encoding="utf-8", errors="replace")  # noqa: SIM115
        self.close = weakref.finalize(self, _stop, self._process, self._replies, self._folder)
        self.packages: dict[str, str] = {}  # the folders of those that are loaded
        self._files: dict[str, bool] = {}  # whether each that was opened was written
        self._reply()
        self._sources = {path: signature(path) for path, written in self._files.items() if not written}

    @property
    def is_current(self) -> bool:
        """Whether it is alive, and all that it read as it started is unchanged."""
        alive = self.close.alive and self._process.poll() is None
        return alive and all(signature(path) == state for path, state in self._sources.items())

    def call(
        self,
        X: Floats,
        y: Floats,
        seed: int,
        args: Mapping[str, Any],
        family: str | None = None,
        classes: Sequence[str] = (),
    ) -> Answer:
        """A function with an argument `family` is passed it, unless that is None or in `args`."""
        with open(os.path.join(self._folder.name, "input"), "wb") as file:
            y.T.tofile(file)
            X.T.tofile(file)
        shape = {"n": X.shape[0], "d": X.shape[1], "columns": y.size // len(y)}
        request = r_literal(shape | {"seed": seed, "args": args, "family": family, "classes": list(classes)})
        seconds, queued, *written = self._ask(request).split()
        kinds = dict(part.split(":") for part in written)
        parts = {name: np.fromfile(os.path.join(self._folder.name, name)) for name in kinds}
        if any(np.isnan(values).any() for values in parts.values()):
            raise RError("the function returned NA")
        parts = {name: values != 0 if kinds[name] == "logical" else values for name, values in parts.items()}
        return Answer(parts, float(seconds), float(queued))

    def _ask(self, command: str) -> str:
        assert self._process.stdin is not None
        try:
            self._process.stdin.write(f"{command}\n".encode())
            return self._reply()
        except KeyboardInterrupt:  # R is part way through the exchange
            self.close()
            raise

    def _reply(self) -> str:
        while True:
            kind, _, text = self._replies.readline().strip().partition(" ")
            if kind == "ok":
                return text
            if kind == "warning":
                warnings.warn(f"R: {text}", stacklevel=2)
            elif kind in ("read", "named", "wrote"):
                self._files[text] = self._files.get(text) or kind == "wrote"
                note_file(text, cast(Any, kind))
            elif kind == "package":
                name, _, self.packages[name] = text.partition(" ")
            else:
                raise RError(text if kind == "error" else f"R ended with status {self._process.wait()}")


def _stop(process: subprocess.Popen[bytes], replies: Any, folder: tempfile.TemporaryDirectory[str]) -> None:
    process.kill()
    process.communicate()
    replies.close()
    folder.cleanup()


def r_literal(value: Any) -> str:
    """A value as R source, on one line. Text is quoted, so it can never run as code."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return json.dumps(value).replace("Infinity", "Inf")
    if isinstance(value, Mapping):
        return f"list({', '.join(f'{r_literal(str(key))} = {r_literal(item)}' for key, item in value.items())})"
    if isinstance(value, list | tuple):
        if any(isinstance(item, list | tuple | Mapping | np.ndarray) for item in value):
            return f"list({', '.join(map(r_literal, value))})"
        return f"c({', '.join('NA' if item is None else r_literal(item) for item in value)})"  # c() drops NULL
    plain = (c if c.isascii() and (c.isalnum() or c in " ._-") else f"\\U{{{ord(c):x}}}" for c in str(value))
    return f'"{"".join(plain)}"'
