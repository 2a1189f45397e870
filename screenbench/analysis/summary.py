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
from screenbench.metrics.ranking import MOST_INCLUSIONS, inclusion_name
from screenbench.store.manifest import MetricEntry

_FIXED = ("design", "screener", "replications", "failed", "incomplete", "n", "d", "at_cap", "family", "as_linear")


def summarise(cell: Cell, metrics: Sequence[MetricEntry]) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for metric in metrics:
        row |= _columns(cell, metric)
    return row


def _columns(cell: Cell, metric: MetricEntry) -> dict[str, float]:
    name, values = metric.name, cell.values[metric.name]
    defined = values[~np.isnan(values)]
    if metric.kind == "rate":
        return _rate(name, float(defined.sum()) / 100, 0 if cell.untried else len(defined))
    if metric.kind == "mean":
        return dict(zip((name, f"{name}_se"), mean_and_error(defined), strict=True))
    if metric.kind == "median":
        return {name: float(np.median(defined)) if defined.size else math.nan}
    ordered = cell.ordered(name)
    return {f"{name}_{suffix}": censored_quantile(ordered, p) for suffix, p in QUANTILES.items()}


def _inclusions(cell: Cell) -> dict[str, float]:
    """How often each true column is selected. A failed fit selects none."""
    row: dict[str, float] = {}
    for place in range(cell.true_count if has_inclusions(cell) else 0):
        row |= _rate(
            inclusion_name(place),
            int(cell.finished.sum()) - cell.missed[place],
            0 if cell.untried else len(cell.status),
        )
    return row


def has_inclusions(cell: Cell) -> bool:
    return cell.has_one_true_count and 0 < cell.true_count <= MOST_INCLUSIONS


def _rate(name: str, successes: float, trials: int) -> dict[str, float]:
    low, high = wilson(successes, trials) if trials else (math.nan, math.nan)
    return {name: 100 * successes / (trials or math.nan), f"{name}_low": 100 * low, f"{name}_high": 100 * high}


def summary_frame(cells: Sequence[Cell], metrics: Sequence[MetricEntry]) -> pd.DataFrame:
    grid_keys = dict.fromkeys(key for cell in cells for key in cell.design.grid)
    taken = {*_FIXED, *grid_keys, *summarise(cells[0], metrics)}
    own_keys = {key: f"screener.{key}" if key in taken else key for cell in cells for key in cell.screener.grid}
    return pd.DataFrame(
        {
            "design": cell.design.name,
            "screener": cell.screener.label,
            "replications": len(cell.status),
            "failed": cell.failed,
            "incomplete": cell.untried > 0,
            **{key: cell.design.grid.get(key, math.nan) for key in grid_keys},
            **{name: cell.screener.grid.get(key, math.nan) for key, name in own_keys.items()},
            "n": cell.design.spec["n"],
            "d": cell.design.spec["d"],
            **summarise(cell, metrics),
            "at_cap": int(cell.at_cap.sum()),
            "family": cell.design.response_family,
            "as_linear": cell.as_linear,
            **_inclusions(cell),
        }
        for cell in cells
    )


def fits_frame(cells: Sequence[Cell], metrics: Sequence[MetricEntry]) -> pd.DataFrame:
    count = [len(cell.status) for cell in cells]

    def joined(name: str) -> Any:
        return np.concatenate([getattr(cell, name) for cell in cells])

    values = {metric.name: np.concatenate([cell.values[metric.name] for cell in cells]) for metric in metrics}
    frame = pd.DataFrame(
        {
            "design": np.repeat(np.array([cell.design.name for cell in cells], dtype=object), count),
            "screener": np.repeat(np.array([cell.screener.label for cell in cells], dtype=object), count),
            "replication": np.concatenate([*map(np.arange, count)]),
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
