"""The rows of summary.csv, fits.csv and comparisons.csv."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from screenbench.analysis.cells import NOT_RUN, Cell
from screenbench.analysis.contest import Contest
from screenbench.analysis.intervals import censored_quantile, mean_and_error, wilson
from screenbench.metrics.metric import QUANTILES
from screenbench.store.manifest import MetricEntry


def summarise(cell: Cell, metrics: Sequence[MetricEntry]) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for metric in metrics:
        row |= _columns(cell, metric)
    return row


def _columns(cell: Cell, metric: MetricEntry) -> dict[str, float]:
    name, values = metric.name, cell.values[metric.name]
    defined = values[~np.isnan(values)]
    if metric.kind == "rate":
        if cell.untried or not defined.size:
            return dict.fromkeys((name, f"{name}_low", f"{name}_high"), math.nan)
        low, high = wilson(defined.sum() / 100, len(defined))
        return {name: float(defined.mean()), f"{name}_low": 100 * low, f"{name}_high": 100 * high}
    if metric.kind == "mean":
        return dict(zip((name, f"{name}_se"), mean_and_error(defined), strict=True))
    if metric.kind == "median":
        return {name: float(np.median(defined)) if defined.size else math.nan}
    ordered = cell.ordered(name)
    return {f"{name}_{suffix}": censored_quantile(ordered, p) for suffix, p in QUANTILES.items()}


def summary_frame(cells: Sequence[Cell], metrics: Sequence[MetricEntry]) -> pd.DataFrame:
    grid_keys = dict.fromkeys(key for cell in cells for key in cell.design.grid)
    return pd.DataFrame(
        {
            "design": cell.design.name,
            "screener": cell.screener.label,
            "replications": len(cell.status),
            "failed": cell.failed,
            "incomplete": cell.untried > 0,
            **{key: cell.design.grid.get(key, math.nan) for key in grid_keys},
            "n": cell.design.spec["n"],
            "d": cell.design.spec["d"],
            **summarise(cell, metrics),
            "at_cap": int(cell.at_cap.sum()),
            "family": cell.design.response_family,
            "as_linear": cell.as_linear,
        }
        for cell in cells
    )


def fits_frame(cells: Sequence[Cell], metrics: Sequence[MetricEntry]) -> pd.DataFrame:
    count = len(cells[0].status)

    def joined(name: str) -> Any:
        return np.concatenate([getattr(cell, name) for cell in cells])

    values = {metric.name: np.concatenate([cell.values[metric.name] for cell in cells]) for metric in metrics}
    frame = pd.DataFrame(
        {
            "design": np.repeat(np.array([cell.design.name for cell in cells], dtype=object), count),
            "screener": np.repeat(np.array([cell.screener.label for cell in cells], dtype=object), count),
            "replication": np.tile(np.arange(count), len(cells)),
            **{name: joined(name) for name in ("status", "message", "support")},
            **{name: np.where(np.isinf(column), np.nan, column) for name, column in values.items()},
            **{name: joined(name) for name in ("at_cap", "warnings")},
        }
    )
    return frame[frame["status"] != NOT_RUN].reset_index(drop=True)


def comparisons_frame(design: str, contests: Sequence[Contest]) -> pd.DataFrame:
    parts = [_comparison_columns(design, contest) for contest in contests]
    return pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})


def _comparison_columns(design: str, contest: Contest) -> dict[str, Any]:
    labels, first, second = np.array([*contest.labels, ""], dtype=object), contest.first, contest.second
    better = np.where(contest.beats[first, second], first, np.where(contest.beats[second, first], second, -1))
    return {
        "design": np.full(len(first), design, dtype=object),
        "metric": np.full(len(first), contest.metric.name, dtype=object),
        "first": labels[first],
        "second": labels[second],
        **contest.tests._asdict(),
        "p_holm": contest.adjusted,
        "better": labels[better],
    }
