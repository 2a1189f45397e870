"""Redoing one stored fit in this process."""

import os
import pathlib
from dataclasses import dataclass

from screenbench._base.errors import InputError, unknown
from screenbench._base.folder import STUDY
from screenbench.plugins.registry import installed_registry
from screenbench.runner.trial import Trial
from screenbench.scenario.designs import resolve_design
from screenbench.screening.method import Method
from screenbench.screening.resolve import resolve_method
from screenbench.store.record import Fit
from screenbench.store.sqlite import open_store


@dataclass(frozen=True, eq=False)
class Replay:
    trial: Trial
    method: Method
    seed: str
    same_data: bool  # false if a generator has changed since the run

    def fit(self) -> Fit:
        """The stored fit's data and seed, with the screener's code as it is now. Exceptions get through."""
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1):
            return self.trial.fit(self.method, self.seed)


def prepare_replay(folder: pathlib.Path, design: str, screener: str, replication: int) -> Replay:
    with open_store(folder) as store:
        manifest = store.manifest()
        designs = {entry.name: entry for entry in manifest.designs}
        screeners = {entry.label: entry for entry in manifest.screeners}
        if design not in designs:
            raise InputError(unknown("design", design, designs))
        if screener not in screeners:
            raise InputError(unknown("screener", screener, screeners))
        if not 0 <= replication < (count := manifest.replications_of(designs[design])):
            raise InputError(f"the replications are numbered 0 to {count - 1}")
        checksum = store.checksum(designs[design].key, replication)
    if not screeners[screener].replayable:
        raise InputError(f"{screener} was passed as a Python object, so its code is not stored")

    def locate(path: pathlib.Path) -> pathlib.Path:
        """The project's own file, even if the two have been moved together, and else the copy that the run kept."""
        if path.is_absolute():
            places = [folder.resolve() / os.path.relpath(path, manifest.folder or folder), path]
        else:
            origins = reversed(manifest.origins.items())  # the study's own folder, which holds every path, is the first
            places = [
                folder.resolve() / way / path.relative_to(own) for own, way in origins if path.is_relative_to(own)
            ]
            places = [*places[:1], folder / STUDY / path]
        return next((place for place in places if place.exists()), places[-1]).resolve()

    registry = installed_registry().with_plugin_files(map(pathlib.Path, manifest.plugin_files), locate)
    trial = Trial(resolve_design(designs[design].spec, registry), designs[design].seed, replication, registry)
    method = resolve_method(screeners[screener].spec, registry)
    return Replay(trial, method, screeners[screener].seed, checksum in (None, trial.truth.checksum))
