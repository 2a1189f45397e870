"""A validated scenario."""

import pathlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from screenbench.plugins.registry import Registry
from screenbench.screening.method import Method
from screenbench.simulation.design import Design
from screenbench.store.manifest import Published
from screenbench.store.options import ReportOptions


@dataclass(frozen=True, eq=False)
class NamedDesign:
    name: str
    base_name: str  # the name before a grid added its values
    grid: Mapping[str, Any]
    design: Design
    published: tuple[Published, ...]
    replications: int | None  # in place of the scenario's


@dataclass(frozen=True, eq=False)
class NamedScreener:
    label: str
    base_label: str  # before a grid added its values
    grid: Mapping[str, Any]
    method: Method
    position: int  # of its entry in the scenario


@dataclass(frozen=True, eq=False)
class Scenario:
    name: str
    description: str
    seed: int
    replications: int
    timeout: float
    designs: tuple[NamedDesign, ...]
    screeners: Mapping[str, NamedScreener]  # by label
    plugin_files: tuple[pathlib.Path, ...]
    registry: Registry
    file: pathlib.Path | None
    report: ReportOptions
    content: Mapping[str, Any]  # as it was given, with any overrides and added screeners
    located: Mapping[pathlib.Path, pathlib.Path]  # the file that each path in it names

    @property
    def families(self) -> list[str]:
        return list(dict.fromkeys(named.design.family for named in self.designs))
