"""What a run has to do, given what its store already holds."""

import inspect
import itertools
import pathlib
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import cloudpickle
import numpy as np

from screenbench._base import limits
from screenbench._base.arrays import Mask
from screenbench._base.errors import InputError, describe
from screenbench._base.machine import available_memory
from screenbench._base.sources import is_local
from screenbench._base.threads import usable_cores
from screenbench.runner.identity import Identities, harness_digest
from screenbench.runner.inputs import Surroundings
from screenbench.runner.protocol import Setup
from screenbench.runner.shards import Shard, owners
from screenbench.scenario.model import Scenario
from screenbench.screening.method import Screener
from screenbench.store.manifest import DesignEntry, Manifest, ScreenerEntry
from screenbench.store.migrations import EmptyStore
from screenbench.store.sqlite import FILE_NAME, open_store


@dataclass(frozen=True, eq=False)
class Plan:
    scenario: Scenario
    identities: Identities
    surroundings: Surroundings
    manifest: Manifest
    folder: pathlib.Path
    fresh: bool
    missing: list[Mask]  # for each design, replications × screeners
    distinct_fits: int  # entries that differ only in name share their fits

    @property
    def to_fit(self) -> int:
        return sum(int(table.sum()) for table in self.missing)

    @property
    def job_memory(self) -> int:
        is_spread_out = any(named.method.taking_dense() for named in self.scenario.screeners.values())
        return max(
            limits.job_memory(design.n, design.d, design.family != "gaussian")
            if design.compact_bytes is None
            else limits.compact_job_memory(design.n, design.d, design.compact_bytes, is_spread_out)
            for design in (named.design for named in self.scenario.designs)
        )

    @property
    def report_needs(self) -> tuple[int, int]:
        """Bytes of memory and of disk."""
        manifest = self.manifest
        replications = sum(map(manifest.replications_of, manifest.designs)) // len(manifest.designs)
        sizes = len(manifest.designs), len(manifest.screeners), replications
        return limits.report_memory(*sizes), limits.report_bytes(*sizes)

    def check_room_for_reports(self) -> None:
        """Before any fit, so that a long run does not fail at its very end."""
        existing = next(folder for folder in (self.folder, *self.folder.resolve().parents) if folder.exists())
        room = {"memory": available_memory(), "disk": shutil.disk_usage(existing).free}
        for needed, (what, available) in zip(self.report_needs, room.items(), strict=True):
            if needed > available:
                raise InputError(
                    f"the reports need about {needed / 1e9:.1f} GB of {what}, which is past the limit of the "
                    f"{available / 1e9:.1f} GB available; split the scenario, or use fewer screeners or replications"
                )

    def jobs(self, requested: int | None) -> int:
        """As many as were asked for, or else as the cores and the memory allow."""
        if requested is not None and requested < 1:
            raise InputError(f"jobs must be at least 1, not {requested}")
        memory = available_memory()
        if self.to_fit and self.job_memory * (requested or 1) > memory:
            raise InputError(
                f"the largest design's n × d needs about {self.job_memory / 1e9:.1f} GB for each job "
                f"({requested or 1} asked for), which is past the limit of the {memory / 1e9:.1f} GB of "
                "memory available"
            )
        return max(1, min(requested or min(usable_cores(), memory // self.job_memory), self.tasks))

    @property
    def tasks(self) -> int:
        return sum(int(table.any(axis=1).sum()) for table in self.missing)

    def setup(self) -> Setup:
        identities, manifest = self.identities, self.manifest
        designs = zip(self.scenario.designs, manifest.designs, strict=True)
        return Setup(
            designs=[(named.design.spec(), entry.seed) for named, entry in designs],
            screeners=self._pickled_screeners(),
            families=self.scenario.families,
            timeout=self.scenario.timeout,
            plugin_files=list(self.scenario.plugin_files),
            files=identities.files,
            installed=identities.installed,
            packages=identities.packages,
            harness=harness_digest(),
            outside=identities.outside_versions,
            plugins=identities.plugins_used,
            # A function from a notebook may import from wherever the notebook can.
            search_path=[] if all(entry.replayable for entry in manifest.screeners) else list(sys.path),
        )

    def _pickled_screeners(self) -> bytes:
        by_value = set()

        def refer(screener: Screener) -> Any:
            if self.scenario.registry.provider(screener):
                return screener.name
            module = inspect.getmodule(screener.function)
            file = getattr(module, "__file__", None)
            if module and file and is_local(pathlib.Path(file)) and not module.__name__.startswith("screenbench"):
                by_value.add(module)  # a worker may not find this module, or may find a newer copy
            return replace(screener)  # without its cached validators

        methods = zip(self.scenario.screeners.values(), self.manifest.screeners, strict=True)
        specs = [(named.method.spec(refer), entry.seed) for named, entry in methods]
        for module in by_value:
            cloudpickle.register_pickle_by_value(module)
        try:
            return bytes(cloudpickle.dumps(specs))
        except Exception as error:
            raise InputError(f"a screener cannot be sent to the workers: {describe(error)}") from None
        finally:
            for module in by_value:
                cloudpickle.unregister_pickle_by_value(module)


def make_plan(scenario: Scenario, folder: pathlib.Path, *, fresh: bool, shard: Shard | None = None) -> Plan:
    identities, surroundings = Identities(scenario), Surroundings(scenario)
    manifest = replace(identities.manifest(folder), shards=shard.among if shard else 1)
    designs, screeners = _first_with_each_key(manifest.designs), _first_with_each_key(manifest.screeners)
    missing = [np.zeros((0, len(manifest.screeners)), dtype=bool)] * len(manifest.designs)
    dealt = owners(manifest, manifest.shards)
    for i in designs:
        missing[i] = np.zeros((len(dealt[manifest.designs[i].key]), len(manifest.screeners)), dtype=bool)
        missing[i][np.ix_(dealt[manifest.designs[i].key] == (shard.number if shard else 1), screeners)] = True
    distinct = sum(int(table.sum()) for table in missing)
    if (folder / FILE_NAME).exists():
        with suppress(EmptyStore), open_store(folder) as store:
            manifest = replace(
                manifest,
                designs=[replace(entry, key=surroundings.key_for(entry.key, store)) for entry in manifest.designs],
                screeners=[replace(entry, key=surroundings.key_for(entry.key, store)) for entry in manifest.screeners],
            )
            for i, j in () if fresh else itertools.product(designs, screeners):
                done = store.finished(manifest.designs[i].key, manifest.screeners[j].key, len(missing[i]))
                missing[i][done, j] = False
    return Plan(scenario, identities, surroundings, manifest, folder, fresh, missing, distinct)


def _first_with_each_key(entries: Sequence[DesignEntry | ScreenerEntry]) -> list[int]:
    return list({entry.key: position for position, entry in reversed(list(enumerate(entries)))}.values())
