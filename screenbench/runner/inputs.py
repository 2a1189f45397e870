"""Whether the inputs that stored fits read are still as they were.

A key holds what is known before a run. The store lists, for each key, what its fits went on to read. Once one of
those has changed, the design or screener takes the next key in its series, and the old fits wait for it to change back.
"""

import itertools
import os
import pathlib
from collections.abc import Iterable

from screenbench._base.errors import RunError
from screenbench._base.sources import file_digest, package_build
from screenbench.scenario.model import Scenario
from screenbench.screening.method import Screener
from screenbench.simulation.seeds import digest
from screenbench.store.record import SCRATCH, Input
from screenbench.store.sqlite import Store


class Surroundings:
    """The files and software that a scenario would read here and now."""

    def __init__(self, scenario: Scenario) -> None:
        self._registry = scenario.registry
        self._folder = scenario.file.parent if scenario.file else pathlib.Path.cwd()
        self._versions: dict[tuple[str, str], str | None] = {}

    def key_for(self, base: str, store: Store) -> str:
        """The first key of the series whose recorded inputs all hold. A new one has none."""
        keys = itertools.chain([base], (digest(base, number) for number in itertools.count(1)))
        return next(key for key in keys if self._hold(store.inputs(key)))

    def record(self, key: str, inputs: list[Input], store: Store) -> None:
        """One key stands for one version of each input, the one that this machine has. Raises RunError for another."""
        known = {(item.kind, item.name): item for item in store.inputs(key)}
        self._look_up_software(inputs)
        for item in inputs:
            old = known.get((item.kind, item.name))
            if old and old.version in (item.version, SCRATCH):
                continue
            if old and (old.made or item.written):
                item = item._replace(version=SCRATCH, made=True)
            # A file that only a cluster's workers have cannot be checked here.
            elif old or not (item.made or self._version(item.kind, item.name) in (item.version, None)):
                raise RunError(
                    f"a worker used another version of {item.name} than the run started with: it was changed during "
                    "the run, or differs between machines. Run the command again once it is the same throughout"
                )
            known[item.kind, item.name] = item
            # By this path a moved or copied project finds its own file.
            beside = os.path.relpath(item.name, self._folder) if os.path.isabs(item.name) else ""
            store.add_input(key, item, beside)

    def _hold(self, recorded: dict[Input, str]) -> bool:
        self._look_up_software(recorded)
        return all(item.version == SCRATCH or self._holds(item, beside) for item, beside in recorded.items())

    def _holds(self, item: Input, beside: str) -> bool:
        # There is no telling which of the two a copied project would read, so neither may differ.
        names = {item.name, os.path.normpath(self._folder / beside)} if beside else {item.name}
        present = {self._version(item.kind, name) for name in names} - {None}
        return present == {item.version} or (item.made and not present)

    def _version(self, kind: str, name: str) -> str | None:
        if (kind, name) not in self._versions:
            if kind == "package":
                self._versions[kind, name] = package_build(name)
            elif kind == "file" and os.path.isfile(name):
                self._versions[kind, name] = file_digest(pathlib.Path(name))
        return self._versions.get((kind, name))

    def _look_up_software(self, items: Iterable[Input]) -> None:
        """All of a kind at once, since each look-up may start a process."""
        new = [item for item in items if (item.kind, item.name) not in self._versions]
        for screener in self._registry.screeners_named({item.kind for item in new} - {"file", "package"}):
            if isinstance(screener, Screener) and screener.software:
                builds = screener.software([item.name for item in new if item.kind == screener.name])
                self._versions |= {(screener.name, name): build for name, build in builds.items()}
