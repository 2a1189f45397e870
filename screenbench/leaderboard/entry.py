"""One recorded run: the outcomes that paired tests need, as a small JSON file."""

import math
from collections.abc import Collection
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, model_validator

from screenbench._base.arrays import Floats, Mask
from screenbench._base.errors import InputError
from screenbench.analysis.cells import NOT_RUN, Cell
from screenbench.analysis.results import Analysis
from screenbench.analysis.standings import acts_as_screen
from screenbench.report.descriptions import describe
from screenbench.report.names import Names

FORMAT = 2
TIME_BLOCKS = 10
_FAILED, _SKIPPED = "x", "-"
_Counts = Annotated[str, Field(pattern=r"^(\d{1,9}|x|-)( (\d{1,9}|x|-))*$")]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Outcomes(_Frozen):
    """One screener on one design. The counts are per replication, with x for a failed fit and - for a skipped one."""

    missed: _Counts
    false_positives: _Counts
    model_size: float | None
    seconds: PositiveFloat | None
    # For each replication. Format 1 has only the lower quartiles of TIME_BLOCKS consecutive blocks of them.
    relative_times: list[PositiveFloat | None]

    @cached_property
    def values(self) -> dict[str, Floats]:
        """By metric. A failed fit has NaN for a count and, as in reports, 0 for a rate."""
        missed, false = (
            np.array([float(word) if word.isdigit() else math.nan for word in counts.split()])
            for counts in (self.missed, self.false_positives)
        )
        return {
            "coverage": 100.0 * (missed == 0),
            "correctly_fitted": 100.0 * (missed + false == 0),
            "missed": missed,
            "false_positives": false,
        }

    @cached_property
    def tried(self) -> Mask:
        return np.array(self.missed.split()) != _SKIPPED

    @property
    def complete(self) -> bool:
        return _SKIPPED not in self.missed

    @property
    def failed(self) -> int:
        return self.missed.count(_FAILED)


class RecordedDesign(_Frozen):
    name: str
    checksum: str  # of the data of all its replications
    has_signal: bool
    screeners: dict[str, Outcomes]
    description: str = ""  # which older entries lack


class Entry(_Frozen):
    format: int
    scenario: str
    date: AwareDatetime
    commit: str
    versions: dict[str, str]
    hardware: list[str]
    resumed: bool  # some fits are older than the run, so the times may not be this code's or this machine's
    busy: bool = False  # other work kept the fits waiting for a core; format 1 does not say
    replications: PositiveInt
    screeners: dict[str, dict[str, Any]]  # specs, by label
    fixed_size: list[str] = []  # those that are told how many columns to keep; older entries do not say
    designs: Annotated[list[RecordedDesign], Field(min_length=1)]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for design in self.designs:
            if design.screeners.keys() != self.screeners.keys():
                raise ValueError(f"design {design.name!r} does not list the entry's screeners")
            for label, outcomes in design.screeners.items():
                counts = {len(outcomes.missed.split()), len(outcomes.false_positives.split())}
                times = min(TIME_BLOCKS, self.replications) if self.format == 1 else self.replications
                if counts != {self.replications} or len(outcomes.relative_times) != times:
                    raise ValueError(f"{label} on {design.name!r} does not have {self.replications} replications")
        return self

    @property
    def distinct_designs(self) -> dict[str, RecordedDesign]:
        """By checksum, since designs that differ only in name must not count twice."""
        return {design.checksum: design for design in self.designs}

    @cached_property
    def screens(self) -> list[str]:
        values = {label: [design.screeners[label].values for design in self.designs] for label in self.screeners}
        return [
            k
            for k, own in values.items()
            if k in self.fixed_size or acts_as_screen(v["false_positives"] - v["missed"] for v in own)
        ]

    def only(self, checksums: Collection[str], labels: Collection[str]) -> Self:
        """The entry cut down to some designs and screeners."""
        designs = [
            design.model_copy(update={"screeners": {k: v for k, v in design.screeners.items() if k in labels}})
            for design in self.designs
            if design.checksum in checksums
        ]
        return self.model_copy(
            update={"designs": designs, "screeners": {k: v for k, v in self.screeners.items() if k in labels}}
        )

    @property
    def title(self) -> str:
        return f"{self.date:%Y-%m-%d %H:%M} UTC" + (
            f", commit {self.commit[:7]}{'+' * self.commit.endswith('+')}" if self.commit else ""
        )


def entry_of(results: Analysis) -> Entry:
    if any(NOT_RUN in cell.status for cell in results.all_cells):
        raise InputError(f"the run in {results.folder} was interrupted; finish it first")
    runs, manifest = results.contributing_runs, results.manifest
    if not manifest.has_equal_replications:
        raise InputError(
            "a leaderboard needs the same number of replications in every design; run it with --replications"
        )
    latest, ranked = results.runs[max(results.runs)], [own for own in manifest.screeners if not own.reference]
    return Entry(
        format=FORMAT,
        scenario=manifest.name,
        date=datetime.fromisoformat(latest.started),
        commit=latest.commit,
        versions=runs[max(runs)].versions,
        hardware=sorted({machine for run in runs.values() for machine in run.hardware}),
        resumed=runs.keys() != {max(results.runs)},
        busy=results.was_busy,
        replications=manifest.replications_of(manifest.designs[0]),
        screeners={screener.label: _without_folders(screener.spec) for screener in ranked},
        fixed_size=[screener.label for screener in ranked if screener.fixed_size],
        designs=[
            RecordedDesign(
                name=name,
                checksum=next(iter(cells.values())).checksum,
                has_signal=results.has_signal(name),
                description=str(describe([next(iter(cells.values())).design], Names())),
                screeners={own.label: _outcomes(cells[own.label], results.rows[cells[own.label]]) for own in ranked},
            )
            for name, cells in results.cells.items()
        ],
    )


def _outcomes(cell: Cell, row: dict[str, Any]) -> Outcomes:
    def counts(values: Floats) -> str:
        marks = np.where(cell.status == "skipped", _SKIPPED, _FAILED)
        return " ".join(
            mark if math.isnan(value) else f"{value:.0f}" for value, mark in zip(values, marks, strict=True)
        )

    return Outcomes(
        missed=counts(cell.missed_count),
        false_positives=counts(cell.values["false_positives"]),
        model_size=_rounded(row["model_size"], 6),
        seconds=_rounded(row["seconds"], 3),
        relative_times=[_rounded(time, 3) for time in cell.relative_time.tolist()],
    )


def _rounded(value: float, digits: int) -> float | None:
    return None if math.isnan(value) else float(f"{value:.{digits}g}")


def _without_folders(spec: Any) -> Any:
    """Entries are published, and where a script lay on one machine is nobody's business."""
    if isinstance(spec, dict):
        return {key: _without_folders(value) for key, value in spec.items()}
    if isinstance(spec, list):
        return [_without_folders(item) for item in spec]
    return spec.rpartition("/")[2] if isinstance(spec, str) and spec.startswith("/") else spec
