"""In a worker: which design or screener depends on which inputs.

Code can keep what it has read, so an input counts for all that share a plugin or a file parameter with its
reader, and a module for every plugin.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from screenbench._base.usage import Usage
from screenbench.plugins.loading import Plugin
from screenbench.runner.protocol import Setup
from screenbench.runner.sightings import Sightings
from screenbench.store.record import Input

_ANY_PLUGIN = "any plugin"


class Reader(NamedTuple):
    """A design or a screener."""

    name: str
    plugins: frozenset[str]  # whose code its key holds
    files: frozenset[str]  # its parameters, whose content its key holds


class Tracker:
    def __init__(self, setup: Setup) -> None:
        self.sightings, self._keyed_packages = Sightings(setup), setup.packages
        self._plugins: dict[str, Plugin] = {}
        self._called: dict[str, set[str]] = defaultdict(set)  # by reader, the plugins that its key does not hold
        self._inputs: dict[str, set[Input]] = defaultdict(set)  # by reader, plugin or file parameter

    def loaded(self, plugins: Iterable[Plugin]) -> None:
        """Take note of what the plugins read as they loaded."""
        self._plugins = {plugin.name: plugin for plugin in plugins if not plugin.is_core}
        for name, plugin in self._plugins.items():
            if plugin.usage and not plugin.is_built_in:
                self.inputs(Reader(name, frozenset([name]), frozenset()), plugin.usage)

    def foreign(self, plugins: Iterable[str]) -> list[str]:
        """Those that are not screenbench's own, which read nothing unannounced."""
        return [name for name in plugins if name in self._plugins and not self._plugins[name].is_built_in]

    def inputs(self, reader: Reader, usage: Usage) -> set[Input]:
        """All that the reader is known to depend on beyond its key, now that it has done this step."""
        found = self.sightings.inputs(usage, reader.files)
        found |= {Input(screener, name, build) for (screener, name), build in usage.software.items()}
        called = self._called[reader.name]
        for name in (usage.plugins & self._plugins.keys()) - reader.plugins - called:
            called.add(name)
            self._inputs[reader.name] |= self.sightings.code(self._plugins[name].sources())
        foreign = self.foreign(reader.plugins | called)
        owners = [reader.name, *reader.files, *foreign]
        for owner in owners:
            self._inputs[owner] |= found
        self._inputs[_ANY_PLUGIN] |= set(filter(self._is_unforeseen_module, found))
        return set().union(*(self._inputs[owner] for owner in ([*owners, _ANY_PLUGIN] if foreign else owners)))

    def _is_unforeseen_module(self, item: Input) -> bool:
        if item.kind == "package":
            return item.name not in self._keyed_packages
        return item.kind == "file" and item.name.endswith(".py")
