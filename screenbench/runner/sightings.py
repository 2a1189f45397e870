"""In a worker: what each path that a step opened stands for, and in which version."""

import importlib.util
import os
import pathlib
import sys
import sysconfig
from collections.abc import Collection

from screenbench._base.about import HOME
from screenbench._base.errors import InputError
from screenbench._base.sources import Sources, file_digest, module_files, package_build
from screenbench._base.usage import Signature, Usage, first_folder, signature
from screenbench.runner.protocol import Setup
from screenbench.store.record import SCRATCH, Input

_CLOCK_SLACK = 20_000_000  # nanoseconds by which a file's time can lag behind the clock
_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/bin/", "/lib/", "/usr/bin/", "/usr/lib/", "/usr/share/", "/System/")


class Sightings:
    def __init__(self, setup: Setup) -> None:
        """Made before any plugin loads, so that an edit from then on shows."""
        self._setup = setup
        self._libraries = [os.path.join(entry, "") for entry in sys.path if _holds_packages(pathlib.Path(entry))]
        self._ignored = (*_SYSTEM, *(f"{place}/" for place in (sysconfig.get_path("stdlib"), HOME)))
        self._keyed = {str(file): (signature(file), file_digest(file)) for file in map(setup.locate, setup.files)}
        for file, expected in setup.files.items():
            if self._keyed[str(setup.locate(file))][1] != expected:
                raise self._changed(str(setup.locate(file)))
        installed = [file for name in setup.installed for file in module_files(name)]
        self._code = {name for name in self._keyed if name.endswith(".py")} | set(map(str, installed))
        self._keyed |= {str(file): (signature(file), file_digest(file)) for file in installed}
        self._found: dict[str, tuple[Signature, Input]] = {}  # the files that no key holds
        self._temporary: set[str] = set()
        self._written: set[str] = set()
        self._packages: dict[str, Input] = {}

    def inputs(self, usage: Usage, parameters: Collection[str]) -> set[Input]:
        """The files and packages that a step used, but for its code and file parameters, which must not change."""
        self._written |= set(map(_whole, usage.written))
        self._temporary |= set(filter(os.path.exists, usage.temporary))
        paths = {*usage.read, *usage.named, *parameters}
        return {item for path in paths if (item := self._input(path, parameters, usage))}

    def code(self, sources: Sources) -> set[Input]:
        """For a plugin that was called by a name that only the run could tell."""
        files = {str(file): self._keyed.get(str(file)) or (None, file_digest(file)) for file in sources.files}
        found = {Input("file", self._original(path), digest) for path, (_, digest) in files.items()}
        return found | set(map(self._package, sources.packages))

    def rewritten(self, path: str) -> list[Input]:
        """If this was taken for an input, the news that it is none, which other workers must not beat to the run."""
        known = self._found.get(_whole(path))
        unreported = known and known[1].version != SCRATCH and not known[1].made
        return [known[1]._replace(version=SCRATCH, made=True, written=True)] if known and unreported else []

    def _input(self, path: str, parameters: Collection[str], usage: Usage) -> Input | None:
        if path.endswith(".pyc") and "__pycache__" in path:
            path = importlib.util.source_from_cache(path)
        whole = _whole(path)
        if whole in self._keyed:
            self._check_unchanged(whole, usage)
            known_already = whole in self._code or whole in parameters
            return None if known_already else Input("file", self._original(path), self._keyed[whole][1])
        if library := next((folder for folder in self._libraries if whole.startswith(folder)), None):
            name = whole.removeprefix(library).partition("/")[0].partition(".")[0]
            return self._package(name) if name.isidentifier() and name not in ("__pycache__", "screenbench") else None
        if whole.startswith(self._ignored) or whole.endswith((".nbi", ".nbc")):  # the latter are numba's cache
            return None
        if (state := signature(whole)) is None or self._temporary & {whole, *map(str, pathlib.Path(whole).parents)}:
            return None
        if whole not in self._found or self._found[whole][0] != state:
            self._found[whole] = state, self._file(path, state, usage)
        return self._found[whole][1]

    def _file(self, path: str, state: Signature, usage: Usage) -> Input:
        """A file that is new to this worker, or has changed. It is for the run to judge a second version."""
        whole, name, recent = _whole(path), self._original(path), _is_from_during(state, usage)
        written = whole in self._written
        if whole in self._found and (written or self._found[whole][1].made):
            return Input("file", name, SCRATCH, made=True, written=True)
        when_read = usage.read.get(path)
        was_older = whole in self._found or (when_read and not _is_from_during(when_read, usage))
        if recent and was_older and not written:
            return Input("file", name, "changed while in use")
        # A recent file may be a child process's.
        return Input("file", name, file_digest(pathlib.Path(whole)), made=written or recent, written=written)

    def _check_unchanged(self, path: str, usage: Usage) -> None:
        (before, digest), state = self._keyed[path], signature(path)
        if state == before:
            return
        # An edit during the step may have been undone since.
        if state is None or _is_from_during(state, usage) or file_digest(pathlib.Path(path)) != digest:
            raise self._changed(path)
        self._keyed[path] = state, digest

    def _package(self, name: str) -> Input:
        if name not in self._packages:
            self._packages[name] = Input("package", name, package_build(name))
        return self._packages[name]

    def _original(self, path: str) -> str:
        """Its name where the run was started, if this is a cluster worker's copy."""
        root = str(self._setup.root).rstrip("/")
        return path.removeprefix(root) if path.startswith(f"{root}/") else path

    def _changed(self, path: str) -> InputError:
        return InputError(f"{self._original(path)} was changed during the run; run the command again")


def _whole(path: str) -> str:
    return os.path.normpath(os.path.join(first_folder(), path))


def _holds_packages(folder: pathlib.Path) -> bool:
    return folder.name in ("site-packages", "dist-packages")


def _is_from_during(state: Signature, usage: Usage) -> bool:
    return state[0] >= usage.started - _CLOCK_SLACK
