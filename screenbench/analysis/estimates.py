"""One figure of the summary, with its Monte Carlo uncertainty."""

import math
from typing import NamedTuple

from screenbench.analysis.cells import Cell
from screenbench.analysis.intervals import Z, quantile_interval, wilson
from screenbench.analysis.results import Analysis
from screenbench.metrics.builtin import PERCENTAGES
from screenbench.metrics.metric import QUANTILES


class Estimate(NamedTuple):
    value: float
    low: float  # the 95% interval
    high: float


def estimate(results: Analysis, cell: Cell, column: str) -> Estimate:
    """For a column of the summary. A metric that is summarised by quantiles stands for its median."""
    row, kind = results.rows[cell], results.metric_of(column).kind
    column = f"{column}_q50" if f"{column}_q50" in row else column
    value, (metric, _, suffix) = row.get(column, math.nan), column.rpartition("_")
    if math.isnan(value):
        return Estimate(value, value, value)
    if kind == "rate":
        return Estimate(value, row[f"{column}_low"], row[f"{column}_high"])
    if kind == "quantiles":
        return Estimate(value, *quantile_interval(cell.ordered(metric), QUANTILES[suffix]))
    if kind == "median":
        return Estimate(value, *quantile_interval(cell.defined(column), 0.5))
    if column in PERCENTAGES and value in (0, 100):  # no spread was seen, which does not rule one out
        count = int(cell.finished.sum())
        return Estimate(value, *(100 * end for end in wilson(value * count / 100, count)))
    error = Z * row[f"{column}_se"]
    return Estimate(value, value - error, value + error)
