"""Loading plugins, each on its own, so that a broken one takes no other with it."""

import hashlib
import importlib
import importlib.metadata
import pathlib
import sys
import traceback
import types
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

import pluggy

from screenbench._base.component import Component
from screenbench._base.errors import InputError, describe, unknown
from screenbench._base.sources import Sources, is_local, module_files, trace
from screenbench._base.usage import Usage, is_recording, recording
from screenbench.metrics.metric import Metric
from screenbench.plugins import hookspecs
from screenbench.screening.method import Screener
from screenbench.simulation.generators import Generator

_HOOKS = {
    "screenbench_screeners": Screener,
    "screenbench_generators": Generator,
    "screenbench_metrics": Metric,
}
_CORE = ("screenbench.metrics.builtin", "screenbench.simulation.builtin")

# What plugin files have added to this process, to be undone before the next one is loaded.
_helper_modules: set[str] = set()
_helper_folders: list[str] = []


@dataclass(frozen=True, eq=False)
class Plugin:
    origin: str  # a distribution's name, or a file's
    components: tuple[Component, ...] = ()
    module: str = ""
    file: pathlib.Path | None = None  # set for a plugin that was named as a file
    error: str = ""
    usage: Usage | None = None  # what it read as it loaded, if that was being recorded

    @property
    def name(self) -> str:
        """The same on every machine."""
        return self.origin if self.file else self.module

    def sources(self) -> Sources:
        return trace([self.file] if self.file else module_files(self.module))

    @property
    def is_core(self) -> bool:
        """Part of the harness, whose code every key holds."""
        return self.module in _CORE

    @property
    def is_built_in(self) -> bool:
        return self.origin == "screenbench"


def installed_plugins() -> list[Plugin]:
    plugins = [_load("screenbench", name, partial(importlib.import_module, name)) for name in _CORE]
    points = importlib.metadata.entry_points
    # Asked of each distribution in turn, because two of them may use one entry-point name.
    found = {
        (point.dist.name if point.dist else point.name, point.value): point for point in points(group="screenbench")
    }
    for origin, value in sorted(found, key=lambda key: (key[0] != "screenbench", key)):
        plugins.append(_load(origin, found[origin, value].module, found[origin, value].load))
    return plugins


def file_plugin(file: pathlib.Path) -> Plugin:
    module = f"screenbench_plugin_{hashlib.sha256(bytes(file)).hexdigest()[:12]}"
    return _load(file.name, module, partial(_execute, file, module), file)


def _load(origin: str, module: str, importer: Callable[[], Any], file: pathlib.Path | None = None) -> Plugin:
    try:
        with recording(Usage(listens=origin != "screenbench")) if is_recording() else nullcontext() as usage:
            return Plugin(origin, _components(importer()), module, file, usage=usage)
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        return Plugin(origin, (), module, file, describe(error) + (f" (line {lines[-1]})" if lines else ""))


def _components(plugin: Any) -> tuple[Component, ...]:
    manager = pluggy.PluginManager("screenbench")
    manager.add_hookspecs(hookspecs)
    manager.register(plugin)
    implemented = {caller.name for caller in manager.get_hookcallers(plugin) or []}
    for name in sorted(implemented - _HOOKS.keys()):
        raise InputError(unknown("hook", name, _HOOKS))
    for name in sorted(_HOOKS.keys() & set(dir(plugin)) - implemented):
        raise InputError(f"{name} lacks its @hookimpl decorator")
    components: list[Component] = []
    for hook, kind in _HOOKS.items():
        for returned in getattr(manager.hook, hook)():
            if not isinstance(returned, list | tuple) or not all(isinstance(item, kind) for item in returned):
                raise InputError(f"{hook} must return a list of {kind.__name__} objects")
            components += returned
    if not components:
        raise InputError(f"it registers nothing; it needs a @hookimpl function named {' or '.join(_HOOKS)}")
    return tuple(components)


def _execute(file: pathlib.Path, name: str) -> types.ModuleType:
    """Run a file as a module, with its folder's modules importable and freshly read."""
    # A notebook may have imported a helper before it was last edited.
    beside = {helper for helper, place in trace([file]).helpers.items() if place.parent == file.parent}
    for helper in _helper_modules | {loaded for loaded in sys.modules if loaded.partition(".")[0] in beside}:
        sys.modules.pop(helper, None)
    _helper_modules.clear()
    folder = str(file.parent)
    if folder in _helper_folders or folder not in sys.path:
        # After the installed packages, so that a stray file shadows none, but before other plugins' folders.
        others = [entry for entry in sys.path if entry not in _helper_folders]
        _helper_folders[:] = dict.fromkeys([folder, *_helper_folders])
        sys.path[:] = others + _helper_folders
    importlib.invalidate_caches()

    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = str(file)
    before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.dont_write_bytecode = True  # cached bytecode misses an edit made within the same second
    try:
        exec(compile(file.read_bytes(), str(file), "exec"), vars(module))
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        for added in sys.modules.keys() - before:
            source = getattr(sys.modules[added], "__file__", None)
            if source and is_local(pathlib.Path(source)) and not added.startswith("screenbench"):
                _helper_modules.add(added)
    return module
