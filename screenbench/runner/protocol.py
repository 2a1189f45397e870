"""What passes between a run and its workers."""

import pathlib
from dataclasses import dataclass
from typing import Any, NamedTuple

from screenbench.store.record import Input
from screenbench.store.rows import Row


@dataclass(frozen=True)
class Setup:
    """All that a worker needs to know about a scenario. Seeds travel, never matrices."""

    designs: list[tuple[dict[str, Any], str]]  # spec and seed
    screeners: bytes  # the same for screeners, cloudpickled, since a spec may hold a function
    families: list[str]  # of the designs
    timeout: float
    plugin_files: list[pathlib.Path]
    files: dict[pathlib.Path, str]  # this and the next five: the code that the run's keys stand for
    installed: dict[str, str]
    packages: dict[str, str]
    harness: str
    outside: dict[str, set[str]]  # software outside Python, of which two scripts may use different builds
    plugins: list[frozenset[str]]  # whose code is in each key: the designs' and then the screeners'
    search_path: list[str]
    root: pathlib.Path = pathlib.Path("/")  # where those files are mirrored, on another machine

    def locate(self, path: pathlib.Path) -> pathlib.Path:
        return self.root / path.relative_to("/") if path.is_absolute() else path.resolve()


class Task(NamedTuple):
    design: int
    replication: int
    screeners: tuple[int, ...]


class Drawn(NamedTuple):
    design: int
    replication: int
    row: Row


class Fitted(NamedTuple):
    design: int
    replication: int
    screener: int
    row: Row

    @property
    def status(self) -> str:
        return str(self.row[0])


class Read(NamedTuple):
    """Sent before the data or the fit that first used these inputs."""

    reader: int  # counting the designs and then the screeners
    inputs: list[Input]


class Ready(NamedTuple):
    hardware: str


class Compiling(NamedTuple):
    """The worker found a kernel that is not in the cache."""


class Alive(NamedTuple):
    """The worker has finished a step that has no result, so its deadline starts again."""


class Failure(NamedTuple):
    """The worker cannot go on, through no fault of a screener's."""

    message: str


Event = Read | Drawn | Fitted | Ready | Compiling
