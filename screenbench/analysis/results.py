"""A stored run, with its metrics computed."""

import pathlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, Self

import pandas as pd

from screenbench._base.arrays import Floats
from screenbench._base.clock import Span
from screenbench.analysis.cells import Cell, metric_entries, read_cells
from screenbench.analysis.contest import Contest, Lead, contest, is_contested, pooled_contest
from screenbench.analysis.summary import comparisons_frame, fits_frame, summary_frame
from screenbench.store.manifest import Manifest, MetricEntry, Provenance
from screenbench.store.sqlite import open_store

_BUSY_SHARE = 0.2  # on a quiet machine, the run's own bookkeeping causes a few percent
_BUSY_SECONDS = 0.05  # less than this can be one unlucky fit


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    folder: pathlib.Path
    manifest: Manifest
    runs: dict[int, Provenance]
    cells: dict[str, dict[str, Cell]]  # by design, then by screener

    @classmethod
    def read(cls, folder: pathlib.Path) -> Self:
        with open_store(folder) as store:
            manifest = store.manifest()
            cells: dict[str, dict[str, Cell]] = {design.name: {} for design in manifest.designs}
            for cell in read_cells(store, manifest):
                cells[cell.design.name][cell.screener.label] = cell
            return cls(folder, manifest, store.runs(), cells)

    @cached_property
    def metrics(self) -> dict[str, MetricEntry]:
        return {metric.name: metric for metric in metric_entries(self.manifest)}

    @cached_property
    def all_cells(self) -> list[Cell]:
        return [cell for cells in self.cells.values() for cell in cells.values()]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each design and screener, as in summary.csv."""
        return summary_frame(self.all_cells, list(self.metrics.values()))

    @cached_property
    def rows(self) -> dict[Cell, dict[str, Any]]:
        """Each cell's row of the summary."""
        return dict(zip(self.all_cells, self.summary.to_dict("records"), strict=True))

    @cached_property
    def fits(self) -> pd.DataFrame:
        """A row for each design, screener and replication, as in fits.csv."""
        return fits_frame(self.all_cells, list(self.metrics.values()))

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """A row for each design, metric and pair of screeners, as in comparisons.csv."""
        return pd.concat(self.comparisons_by_design(), ignore_index=True)

    def fits_by_design(self) -> Iterator[pd.DataFrame]:
        return (fits_frame(list(cells.values()), list(self.metrics.values())) for cells in self.cells.values())

    def comparisons_by_design(self) -> Iterator[pd.DataFrame]:
        return (comparisons_frame(design, list(self._contests(design))) for design in self.cells)

    @cached_property
    def leads(self) -> dict[str, dict[str, Lead]]:
        """By design, then by metric. The tests behind them, one for each pair of screeners, are too many to keep."""
        return {design: {c.metric.name: c.lead for c in self._contests(design)} for design in self.cells}

    def _contests(self, design: str) -> Iterator[Contest]:
        return (contest(m, self.contestants(design, m.name)) for m in self.metrics.values() if is_contested(m))

    @property
    def distinct_designs(self) -> list[str]:
        """Designs that differ only in name have the same data, which must not count twice."""
        return list(
            {
                design.key: design.name for design in sorted(self.manifest.designs, key=self.manifest.replications_of)
            }.values()
        )

    @cached_property
    def overall(self) -> dict[str, Contest]:
        distinct = self.distinct_designs
        # With no true variable, selecting nothing has full coverage.
        pooled = {"correctly_fitted": distinct, "coverage": list(filter(self.has_signal, distinct)) or distinct}
        return {
            name: pooled_contest(self.metrics[name], [self.contestants(design, name) for design in designs])
            for name, designs in pooled.items()
        }

    def has_signal(self, design: str) -> bool:
        return any(cell.true_count for cell in self.cells[design].values())

    @cached_property
    def spent(self) -> Span:
        return reduce(Span.plus, (cell.spent for cell in self.all_cells))

    @property
    def was_busy(self) -> bool:
        """Whether other work kept the fits waiting for a core."""
        return self.spent.queued > max(_BUSY_SHARE * self.spent.seconds, _BUSY_SECONDS)

    @property
    def unfinished(self) -> int:
        """How many fits failed, were skipped or were never reached."""
        return sum(cell.failed + cell.untried for cell in self.all_cells)

    @property
    def contributing_runs(self) -> dict[int, Provenance]:
        used = set().union(*(cell.runs for cell in self.all_cells))
        return {number: provenance for number, provenance in self.runs.items() if number in used}

    def contestants(self, design: str, metric: str) -> dict[str, Floats]:
        cells = self.cells[design].items()
        return {label: cell.values[metric] for label, cell in cells if not cell.untried and not cell.screener.reference}
