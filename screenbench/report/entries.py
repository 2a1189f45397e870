"""A figure of a run as the entry of a table."""

import math
from collections.abc import Collection
from dataclasses import replace

from screenbench.analysis.cells import Cell
from screenbench.analysis.intervals import wilson
from screenbench.analysis.results import Analysis
from screenbench.metrics.linked import NEAR_METRICS
from screenbench.report import wording
from screenbench.report.document import Entry
from screenbench.report.wording import MISSING, listing, percent, significant

ABSENT = Entry(MISSING, math.nan)
PLACES = {
    **dict.fromkeys(["model_size", "false_positives", "near_false_positives", "true_positives"], 2),
    **dict.fromkeys(["relative_risk", "relative_test_error", "fdp", "near_fdp", "f1", "correct_zeros"], 3),
    "incorrect_zeros": 1,
}
_SIGNS = {1: "+", -1: "−", 0: ""}


def bold_key(mark: str = "Bold") -> str:
    return (
        f"{mark} marks the best, and any that paired tests (5%, Holm-adjusted) do not separate from it; where all tie, "
        "none is marked."
    )


def marks_key(results: Analysis, mark: str = "Bold") -> str:
    if not results.focus:
        return bold_key(mark)
    return (
        f"A raised + marks a rival that is better than {'each of ' * (len(results.focus) > 1)}"
        f"{listing(results.focus)}, and a raised − one that is worse, by paired tests at the 5% level, "
        "Holm-adjusted over the rivals."
    )


def near_key(results: Analysis, metrics: Collection[str]) -> str:
    if not any(name in metrics for name in NEAR_METRICS):
        return ""
    return (
        "A metric that is “near” lets a variable stand in for a true one if their absolute correlation is at least "
        f"{results.manifest.report.near_duplicate:g}. "
    )


def failed_entry(failed: int) -> Entry:
    return Entry(str(failed), failed, alert=failed > 0, lower_is_better=True)


def time_entry(seconds: float) -> Entry:
    return Entry(significant(1000 * seconds), 1000 * seconds, lower_is_better=True)


def rate_entry(value: float, trials: int) -> Entry:
    if math.isnan(value):
        return ABSENT
    low, high = wilson(round(value * trials / 100), trials)
    return Entry(percent(value), value, wording.interval(100 * low, 100 * high))


def mean_entry(value: float, error: float, places: int | None = None) -> Entry:
    if math.isnan(value):
        return ABSENT
    if abs(value) >= 1e7 or (places is None and 0 < abs(value) < 1e-4):
        return Entry(significant(value), value, () if math.isnan(error) else (f"{error:.1e}",))
    places = wording.significant_places(value) if places is None else places
    return Entry(f"{value:.{places}f}", value, () if math.isnan(error) else (f"{error:.{places}f}",))


def cell_entry(results: Analysis, cell: Cell, column: str, places: int | None = None) -> Entry:
    """A column of the summary, with its uncertainty and its mark. With no `places`, it has as many as it needs."""
    metric, label = results.metric_of(column), cell.screener.label
    entry = _figure(results, cell, column, places)
    if entry is ABSENT:
        return entry
    text = entry.text
    if places is not None and entry.value is not None and abs(entry.value) < 1e7:
        text = wording.fixed(entry.value, places, is_percentage=wording.is_percentage(column, metric.kind))
    lead = None if results.focus else results.leads[cell.design.name].get(column)
    sign = results.against_focus[cell.design.name].get(column, {}).get(label, 0) if results.focus else 0
    return Entry(
        text,
        entry.value,
        entry.spread,
        lead=bool(lead and label in lead.marked),
        mark=_SIGNS[sign],
        lower_is_better=metric.better != "higher",
    )


def _figure(results: Analysis, cell: Cell, column: str, places: int | None) -> Entry:
    metric, row = results.metric_of(column), results.rows[cell]
    if metric.kind == "quantiles":
        return _quantile(results, cell, column)
    if math.isnan(value := row.get(column, math.nan)):
        return ABSENT
    if metric.kind == "median":
        return time_entry(value) if column == "seconds" else Entry(significant(value), value)
    if metric.kind == "rate":
        return Entry(percent(value), value, wording.interval(row[f"{column}_low"], row[f"{column}_high"]))
    if places is None and wording.is_percentage(column, metric.kind):
        places = wording.percent_places(value, PLACES[column])
    return mean_entry(value, row[f"{column}_se"], PLACES.get(column) if places is None else places)


def _quantile(results: Analysis, cell: Cell, column: str) -> Entry:
    """One quantile or, for the metric itself, the median between the outer two."""
    name, row = results.metric_of(column).name, results.rows[cell]
    low, middle, high = (row[f"{name}_{suffix}"] for suffix in ("q05", "q50", "q95"))
    if not cell.finished.any() or (name == "min_model_size" and not cell.longest_ranking and math.isnan(low)):
        return ABSENT
    if column != name:
        return quantile_entry(row[column])
    return replace(quantile_entry(middle), spread=(quantile_entry(low).text, quantile_entry(high).text))


def quantile_entry(value: float) -> Entry:
    return (
        Entry("∞", math.inf)
        if math.isnan(value)
        else Entry(f"{value:.3g}" if abs(value) < 10 else f"{round(value, 1):g}", value)
    )
