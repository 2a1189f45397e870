"""The fits of one screener on one design, reduced to what summaries and figures use."""

import hashlib
import math
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from screenbench._base.arrays import Array, Floats, Mask
from screenbench._base.clock import NO_TIME, Span
from screenbench.analysis.outcomes import measure, outcome_of
from screenbench.metrics.builtin import applies, screenbench_metrics
from screenbench.metrics.linked import NEAR_METRICS, near_metrics
from screenbench.metrics.metric import Metric
from screenbench.metrics.ranking import coverage_at, coverage_name
from screenbench.store.manifest import DesignEntry, Manifest, MetricEntry, ScreenerEntry
from screenbench.store.record import RANKS_KEPT, Fit, Truth
from screenbench.store.sqlite import Store

NOT_RUN = "not run"  # the status of a fit that an interrupted run did not reach
FAILURES = ("error", "timeout", "crashed")


@dataclass(eq=False)
class Cell:
    """Each array has a place for every replication."""

    design: DesignEntry
    screener: ScreenerEntry
    checksum: str  # of all the design's data
    status: Array
    values: dict[str, Floats]  # by metric; NaN where not defined
    message: Array
    warnings: Array
    at_cap: Mask
    missed_count: Floats  # of true columns
    relative_time: Floats  # the time spent on a core, over the calibration workload's
    packed_supports: bytes = b""  # compressed, since they would outweigh all the rest
    runs: set[int] = field(default_factory=set)
    spent: Span = NO_TIME  # by all the finished fits
    longest_ranking: int = 0
    shortest_miss: float = math.inf  # the length of the shortest ranking that lacks a true column
    missed: Counter[int] = field(default_factory=Counter)  # by a true column's place among the true ones
    true_columns: list[int] | None = None  # where they are the same in every replication
    true_count: int = 0  # the most in any replication
    has_one_true_count: bool = False
    first_path: Fit | None = None  # replication 0, if it has a path
    first_failures: dict[str, Fit] = field(default_factory=dict)  # one example of each status

    def ordered(self, metric: str) -> Floats:
        """The finished fits' values, sorted, with a missing one counted as larger than any other."""
        values = self.values[metric][self.finished]
        return np.sort(np.where(np.isnan(values), np.inf, values))

    def defined(self, metric: str) -> Floats:
        """The values that are not missing, sorted."""
        return np.sort(self.values[metric][~np.isnan(self.values[metric])])

    def is_large(self, size: float) -> bool:
        """Whether a model of this size is much larger than the true one."""
        return size >= max(2 * self.true_count, self.true_count + 3)

    @property
    def support(self) -> Array:
        """Each fit's columns, as text."""
        return np.array(zlib.decompress(self.packed_supports).decode().split(","), dtype=object)

    @property
    def measured_budget(self) -> int:
        """The largest number of columns at which every ranking shows whether it holds the true ones."""
        return int(min(self.longest_ranking, self.shortest_miss))

    @cached_property
    def finished(self) -> Mask:
        return np.asarray(self.status == "ok")

    @cached_property
    def failed(self) -> int:
        return int(np.isin(self.status, FAILURES).sum())

    @property
    def as_linear(self) -> bool:
        return self.design.response_family in self.screener.linear_on

    @property
    def untried(self) -> int:
        return len(self.status) - self.failed - int(self.finished.sum())


def metric_entries(manifest: Manifest) -> list[MetricEntry]:
    built_in = [metric.entry() for metric in _built_in_metrics(manifest)]
    return built_in + manifest.plugin_metrics


def _built_in_metrics(manifest: Manifest) -> list[Metric]:
    """Those that some design can have, but for any whose name a stored run's plugin had used before it was ours."""
    families = {"gaussian", *(design.response_family for design in manifest.designs)}
    near = near_metrics(manifest.report.near_duplicate) if any(own.is_from_file for own in manifest.designs) else []
    taken = {metric.name for metric in manifest.plugin_metrics}
    ours = [metric for metric in (*screenbench_metrics(), *near) if metric.name not in taken]
    usable = [metric for metric in ours if any(applies(metric.name, family) for family in families)]
    return [*usable, *map(coverage_at, manifest.report.coverage_at)]


def read_cells(store: Store, manifest: Manifest) -> Iterator[Cell]:
    metrics, entries = _built_in_metrics(manifest), metric_entries(manifest)
    for design in manifest.designs:
        truths = store.truths(design.key, manifest.replications_of(design))
        checksum = hashlib.sha256("".join(truths[k].checksum for k in sorted(truths)).encode()).hexdigest()[:16]
        supports = {tuple(truth.support.tolist()) for truth in truths.values()}
        cells = [_read_cell(store, manifest, design, own, truths, checksum, metrics) for own in manifest.screeners]
        rates = [entry for entry in entries if entry.kind == "rate" and not _is_undefined(entry.name, cells)]
        for cell in cells:
            _count_failures(cell, rates)
            _drop_short_rankings(cell, manifest)
            for metric in (own for own in metrics if own.name in NEAR_METRICS and not design.is_from_file):
                cell.values[metric.name][:] = np.nan
            cell.true_columns = list(next(iter(supports))) if len(supports) == 1 else None
            cell.true_count = max(map(len, supports), default=0)
            cell.has_one_true_count = len(set(map(len, supports))) == 1
            yield cell


def _read_cell(
    store: Store,
    manifest: Manifest,
    design: DesignEntry,
    screener: ScreenerEntry,
    truths: dict[int, Truth],
    checksum: str,
    metrics: list[Metric],
) -> Cell:
    count = manifest.replications_of(design)
    table = np.full((count, len(metrics)), np.nan)
    status, message, warnings = (np.full(count, text, dtype=object) for text in (NOT_RUN, "", ""))
    support = [""] * count
    values = {metric.name: column for metric, column in zip(metrics, table.T, strict=True)}
    at_cap, missed_count, relative_time = (
        np.zeros(count, bool),
        np.full(count, np.nan),
        np.full(count, np.nan),
    )
    cell = Cell(
        design,
        screener,
        checksum,
        status,
        values,
        message,
        warnings,
        at_cap,
        missed_count,
        relative_time,
    )
    for k, run, fit in store.fits(design.key, screener.key, count, manifest.timeout):
        if k not in truths and fit.status == "ok":  # a run in progress has stored both since the truths were read
            continue
        status[k], message[k], warnings[k] = map(sys.intern, (fit.status, fit.message, fit.warnings))
        cell.runs.add(run)
        if fit.status != "ok":
            cell.first_failures.setdefault(fit.status, fit)
            continue
        outcome = outcome_of(design, truths[k], fit)
        table[k] = [measure(metric, outcome) for metric in metrics]
        support[k], cell.at_cap[k] = " ".join(map(str, fit.support.tolist())), fit.at_cap
        if fit.seconds and fit.calibration:
            cell.relative_time[k] = values["seconds"][k] / fit.calibration
            cell.spent = cell.spent.plus(Span(fit.seconds, fit.queued))
        missed_count[k] = len(outcome.true - outcome.selected)
        ranked, holds_all = fit.ranking.size, bool(fit.true_ranks.all())
        cell.longest_ranking = max(cell.longest_ranking, outcome.d if ranked == RANKS_KEPT else ranked)
        cell.shortest_miss = min(cell.shortest_miss, math.inf if holds_all else ranked)
        cell.missed.update(place for place, j in enumerate(outcome.truth.support.tolist()) if j not in outcome.selected)
        if k == 0 and fit.criterion:
            cell.first_path = fit
    cell.packed_supports = zlib.compress(",".join(support).encode(), 1)
    for entry in manifest.plugin_metrics:
        stored = store.metric(design.key, screener.key, entry.name)
        values[entry.name] = np.array([stored.get(k, math.nan) for k in range(count)], dtype=float)
    return cell


def _is_undefined(metric: str, cells: list[Cell]) -> bool:
    """On their design, as far as any finished fit shows."""
    return any(cell.finished.any() for cell in cells) and all(np.isnan(cell.values[metric]).all() for cell in cells)


def _count_failures(cell: Cell, rates: list[MetricEntry]) -> None:
    """In a rate, a failure counts as the worse answer."""
    for entry in rates:
        cell.values[entry.name][np.isin(cell.status, FAILURES)] = 100.0 if entry.better == "lower" else 0.0


def _drop_short_rankings(cell: Cell, manifest: Manifest) -> None:
    """A short ranking can show that it covers but not that it does not, so a rate over the known ones would flatter."""
    for values in (cell.values[coverage_name(size)] for size in manifest.report.coverage_at):
        if np.isnan(values[cell.finished]).any():
            values[:] = np.nan
