"""A stored run, with its metrics computed."""

import pathlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, Self

import pandas as pd

from screenbench._base.arrays import Floats
from screenbench._base.clock import Span
from screenbench.analysis.cells import Cell, metric_entries, read_cells
from screenbench.analysis.contest import Contest, Lead, contest, pooled_contest
from screenbench.analysis.standings import Standing, acts_as_screen, standings
from screenbench.analysis.summary import comparisons_frame, fits_frame, summary_frame
from screenbench.metrics.ranking import is_coverage
from screenbench.store.manifest import Manifest, MetricEntry, Provenance
from screenbench.store.options import ReportOptions
from screenbench.store.sqlite import open_store

_PAIRS_KEPT, _CONTESTS_KEPT = 120, 4000  # at most 40 MB
_BUSY_SHARE = 0.2  # on a quiet machine, the run's own bookkeeping causes a few percent
_BUSY_SECONDS = 0.05  # less than this can be one unlucky fit


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    folder: pathlib.Path
    manifest: Manifest
    runs: dict[int, Provenance]
    cells: dict[str, dict[str, Cell]]  # by design, then by screener

    @classmethod
    def read(cls, folder: pathlib.Path, report: ReportOptions | None = None) -> Self:
        """`report` takes the place of the stored scenario's."""
        with open_store(folder) as store:
            manifest = replace(store.manifest(), report=report) if report else store.manifest()
            cells: dict[str, dict[str, Cell]] = {design.name: {} for design in manifest.designs}
            for cell in read_cells(store, manifest):
                cells[cell.design.name][cell.screener.label] = cell
            return cls(folder, manifest, store.runs(), cells)

    @cached_property
    def metrics(self) -> dict[str, MetricEntry]:
        return {metric.name: metric for metric in metric_entries(self.manifest)}

    def metric_of(self, column: str) -> MetricEntry:
        """The one behind a column of the summary."""
        if column.startswith("inclusion_") and column not in self.metrics:
            return MetricEntry(column, "rate", "higher", "That true variable is selected.")
        name = column if column in self.metrics else column.rpartition("_q")[0]
        return self.metrics.get(name) or MetricEntry(column, "mean", None, "")  # of a family that the run lacks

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
        return (comparisons_frame(design, list(self._contests(design, self.focus))) for design in self.cells)

    @cached_property
    def focus(self) -> list[str]:
        """Those that are tested against each rival, in place of all pairs; none if that would leave no rival."""
        chosen = [label for label in self.manifest.report.focus if label in self.ranked]
        return chosen if len(chosen) < len(self.ranked) else []

    @cached_property
    def leads(self) -> dict[str, dict[str, Lead]]:
        """By design, then by metric."""
        return {design: {c.metric.name: c.lead for c in self._contests(design)} for design in self.cells}

    @cached_property
    def against_focus(self) -> dict[str, dict[str, dict[str, int]]]:
        """By design, then by metric, as `Contest.rivals_apart` gives them."""
        return {d: {c.metric.name: c.rivals_apart for c in self._contests(d, self.focus)} for d in self.cells}

    def contest(self, design: str, metric: str, focus: Sequence[str] = ()) -> Contest:
        if (found := self._kept.get(key := (design, metric, *focus))) is None:
            found = contest(self.metrics[metric], self.contestants(design, metric), focus)
            if len(found.first) <= _PAIRS_KEPT and len(self._kept) < _CONTESTS_KEPT:
                self._kept[key] = found
        return found

    @cached_property
    def _kept(self) -> dict[tuple[str, ...], Contest]:
        """A report needs each contest three times, but memory must not grow with designs × pairs."""
        return {}

    def _contests(self, design: str, focus: Sequence[str] = ()) -> Iterator[Contest]:
        return (self.contest(design, name, focus) for name, metric in self.metrics.items() if metric.is_tested)

    @cached_property
    def distinct_designs(self) -> list[str]:
        """Designs that differ only in name have the same data, which must not count twice."""
        return list(
            {
                design.key: design.name for design in sorted(self.manifest.designs, key=self.manifest.replications_of)
            }.values()
        )

    @cached_property
    def ranked(self) -> list[str]:
        return [screener.label for screener in self.manifest.screeners if not screener.reference]

    @cached_property
    def screens(self) -> list[str]:
        def surpluses(label: str) -> Iterator[Floats]:
            return (cells[label].values["model_size"] - cells[label].true_count for cells in self.cells.values())

        declared = {screener.label for screener in self.manifest.screeners if screener.fixed_size}
        return [label for label in self.ranked if label in declared or acts_as_screen(surpluses(label))]

    @cached_property
    def standings(self) -> list[Standing]:
        return standings(self.ranked, self.screens, self.pooled, self.manifest.report.rank_by)

    def pooled(self, metric: str, labels: Sequence[str]) -> Contest:
        designs = [self.contestants(design, metric) for design in self.designs_pooled_for(metric)]
        return pooled_contest(self.metrics[metric], designs, labels)

    def designs_pooled_for(self, metric: str) -> list[str]:
        # With no true variable, selecting nothing has full coverage.
        with_signal = list(filter(self.has_signal, self.distinct_designs)) if is_coverage(metric) else []
        designs = with_signal or self.distinct_designs
        return [name for name in designs if any(c.defined(metric).size for c in self.cells[name].values())] or designs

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
