"""A resolved scenario as plain values: all that reports need, with no plugin loaded."""

import json
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from screenbench.store.options import ReportOptions
from screenbench.store.record import Direction, Kind


@dataclass(frozen=True)
class Published:
    screener: str
    column: str  # of the summary
    value: float
    source: str
    note: str = ""
    replications: int | None = None


@dataclass(frozen=True)
class DesignEntry:
    name: str
    base_name: Annotated[str, Field(alias="family")]  # before a grid added its values; the alias is what is stored
    grid: dict[str, Any]
    spec: dict[str, Any]
    seed: str  # from the scenario's seed and the generating parameters
    key: str  # from those and the generators' code; names its rows in the store
    published: list[Published]
    notes: list[str]
    response_family: str = "gaussian"
    replications: int | None = None  # in place of the scenario's

    @property
    def is_from_file(self) -> bool:
        return is_from_file(self.spec)


def is_from_file(spec: dict[str, Any]) -> bool:
    return bool(spec.get("predictors", {}).get("kind") == "file")


@dataclass(frozen=True)
class ScreenerEntry:
    label: str
    spec: dict[str, Any]
    seed: str  # from the method alone, so that its variants draw the same numbers
    key: str  # from that, its parameters, its code and its packages' versions
    replayable: bool  # false for a function passed from Python
    linear_on: list[str] = field(default_factory=list)  # the families whose responses it takes as plain numbers
    base_label: str = ""  # before a grid added its values
    grid: dict[str, Any] = field(default_factory=dict)
    reference: bool = False  # it knows the truth, and so is never ranked
    fixed_size: bool = False  # its last stage is told how many columns to keep


@dataclass(frozen=True)
class MetricEntry:
    name: str
    kind: Kind
    better: Direction | None
    summary: str
    code: str = ""  # a hash of a plugin's

    @property
    def is_tested(self) -> bool:
        return self.better is not None and self.kind in ("rate", "mean", "quantiles")


@dataclass(frozen=True)
class Manifest:
    name: str
    description: str
    file: str | None
    folder: str  # in format 1 and 2, whose paths are absolute: where the run was made
    seed: int
    replications: int
    timeout: float
    plugin_files: list[str]
    designs: list[DesignEntry]
    screeners: list[ScreenerEntry]
    plugin_metrics: list[MetricEntry]
    report: ReportOptions = field(default_factory=ReportOptions)
    shards: int = 1  # among which its replications were dealt
    origins: dict[str, str] = field(default_factory=dict)  # where the study's folders came from, seen from the run's

    def replications_of(self, design: DesignEntry) -> int:
        return design.replications or self.replications

    @property
    def has_equal_replications(self) -> bool:
        return len(set(map(self.replications_of, self.designs))) == 1

    def to_json(self) -> str:
        return json.dumps(_adapter().dump_python(self, by_alias=True))

    @classmethod
    def from_json(cls, text: str) -> Manifest:
        return _adapter().validate_python(json.loads(text))


@cache
def _adapter() -> TypeAdapter[Manifest]:
    return TypeAdapter(Manifest)


@dataclass(frozen=True)
class Provenance:
    """When and on what one invocation of a scenario ran."""

    started: str
    commit: str  # of the working folder, with + if tracked files had changed; empty outside a repository
    versions: dict[str, str]
    hardware: list[str]  # of the workers; empty if nothing had to be fitted
    jobs: int
