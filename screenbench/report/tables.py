"""The tables of a run."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from screenbench._base.arrays import Floats
from screenbench.analysis.cells import Cell
from screenbench.analysis.contest import Contest
from screenbench.analysis.intervals import wilson
from screenbench.analysis.published import Reproduction
from screenbench.analysis.results import Analysis
from screenbench.analysis.summary import has_inclusions
from screenbench.metrics.builtin import PERCENTAGES, applies
from screenbench.metrics.metric import QUANTILES
from screenbench.metrics.ranking import inclusion_name
from screenbench.report import wording
from screenbench.report.cautions import notes
from screenbench.report.document import Entry, Table
from screenbench.report.wording import MISSING, percent, significant
from screenbench.store.manifest import DesignEntry, MetricEntry

MAIN_METRICS = ("coverage", "correct_zeros", "incorrect_zeros", "correctly_fitted", "model_size", "seconds")
KEY = (
    "Brackets hold 95% Wilson intervals and parentheses Monte Carlo standard errors. Time is the median for one fit. "
    "{mark} marks the best in a column and all that paired, Holm-adjusted tests cannot separate from it at "
    "the 5% level, unless that is every row."
)
_INCLUSIONS_SHOWN = 15
_ABSENT = Entry(MISSING, math.nan)


def main_table(results: Analysis, design: DesignEntry, also: Sequence[str] = ()) -> Table:
    table = _metric_table(results, design, (*MAIN_METRICS, *also))
    cells = results.cells[design.name].values()
    headers = [*table.headers, "Failed"]
    rows = [[*row, failed_entry(cell.failed)] for row, cell in zip(table.rows, cells, strict=True)]
    remarks = [notes(results, cell) for cell in cells]
    if any(remarks):
        headers, rows = (
            [*headers, "Notes"],
            [[*row, Entry(text, alert=True)] for row, text in zip(rows, remarks, strict=True)],
        )
    return Table(headers, rows)


def further_tables(results: Analysis, design: DesignEntry) -> list[Table]:
    added = {metric.name for metric in results.manifest.plugin_metrics}
    names = [name for name in results.metrics if name in added or applies(name, design.response_family)]
    further, cells = [name for name in names if name not in MAIN_METRICS], results.cells[design.name].values()
    found = []
    for part in filter(None, ([name for name in further if _is_of_fit(name) == side] for side in (False, True))):
        table = _metric_table(results, design, part)
        rows = [[*row, failed_entry(cell.failed)] for row, cell in zip(table.rows, cells, strict=True)]
        found.append(Table([*table.headers, "Failed"], rows))
    return found


def _is_of_fit(name: str) -> bool:
    """As against the metrics of selection."""
    return name.startswith(("estimation_", "prediction_", "relative_", "test_"))


def inclusion_tables(results: Analysis, design: DesignEntry) -> list[Table]:
    """One, if there are a few true variables."""
    cells = results.cells[design.name]
    first = next(iter(cells.values()))
    if not has_inclusions(first) or not 1 < first.true_count <= _INCLUSIONS_SHOWN:
        return []
    places = range(first.true_count)
    rates = {label: [results.rows[cell][inclusion_name(k)] for k in places] for label, cell in cells.items()}
    headers = [f"x{j}" for j in first.true_columns] if first.true_columns else [f"No. {k + 1}" for k in places]
    rows = [[Entry(label), *(Entry(percent(rate), rate) for rate in own)] for label, own in rates.items()]
    named = "by its column, from 0" if first.true_columns else "in the order of their columns"
    return [Table(["Screener", *headers], rows, f"How often each true variable is selected (%), {named}.")]


def _metric_table(results: Analysis, design: DesignEntry, names: Sequence[str]) -> Table:
    leads, metrics = results.leads[design.name], [results.metrics[name] for name in names]
    rows = []
    for label, cell in results.cells[design.name].items():
        marks = [metric.name in leads and label in leads[metric.name].marked for metric in metrics]
        rows.append(
            [
                Entry(label),
                *(_entry(m, cell, results.rows[cell], lead) for m, lead in zip(metrics, marks, strict=True)),
            ]
        )
    return Table(["Screener", *map(heading, metrics)], rows)


def heading(metric: MetricEntry) -> str:
    unit = " (%)" if wording.is_percentage(metric.name, metric.kind) else ""
    return wording.title(metric.name) + (" [5%, 95%]" if metric.kind == "quantiles" else unit)


def failed_entry(failed: int) -> Entry:
    return Entry(str(failed), failed, alert=failed > 0)


def time_entry(seconds: float) -> Entry:
    return Entry(significant(1000 * seconds), seconds)


def rate_entry(value: float, trials: int, lead: bool = False) -> Entry:
    if math.isnan(value):
        return _ABSENT
    low, high = wilson(round(value * trials / 100), trials)
    return Entry(percent(value), value, wording.interval(100 * low, 100 * high), lead)


def mean_entry(value: float, error: float, lead: bool = False, places: int | None = None) -> Entry:
    if math.isnan(value):
        return _ABSENT
    if places is None and value and not 1e-4 <= abs(value) < 1e7:
        return Entry(significant(value), value, () if math.isnan(error) else (f"{error:.1e}",), lead)
    places = wording.significant_places(value) if places is None else places
    return Entry(f"{value:.{places}f}", value, () if math.isnan(error) else (f"{error:.{places}f}",), lead)


def _entry(metric: MetricEntry, cell: Cell, row: dict[str, Any], lead: bool) -> Entry:
    name = metric.name
    if metric.kind == "quantiles":
        low, _, middle, _, high = (row[f"{name}_{suffix}"] for suffix in QUANTILES)
        if not cell.finished.any() or (name == "min_model_size" and not cell.longest_ranking and math.isnan(low)):
            return _ABSENT
        low, text, high = ("∞" if math.isnan(value) else f"{round(value, 1):g}" for value in (low, middle, high))
        return Entry(text, 1e300 if math.isnan(middle) else middle, (low, high), lead)
    value = row[name]
    if metric.kind == "median":
        return time_entry(value) if name == "seconds" else Entry(significant(value), value)
    if metric.kind == "rate":
        return rate_entry(value, int(np.count_nonzero(~np.isnan(cell.values[name]))), lead)
    places = {
        "model_size": 2,
        "false_positives": 2,
        "true_positives": 2,
        "relative_risk": 3,
        "relative_test_error": 3,
        "fdp": 3,
        "f1": 3,
    }.get(name)
    if wording.is_percentage(name, metric.kind):
        places = wording.percent_places(value, 3 if name == "correct_zeros" else 1)
    return mean_entry(value, row[f"{name}_se"], lead, places)


def pooled(results: Analysis, label: str, metric: str) -> Any:
    """A screener's values on every design, where they are defined."""
    values = np.concatenate([cells[label].values[metric] for cells in results.cells.values()])
    return values[~np.isnan(values)]


def overall_table(results: Analysis) -> Table:
    labels = [screener.label for screener in results.manifest.screeners]
    extras = {}
    for label in labels:
        failed = sum(cells[label].failed for cells in results.cells.values())
        extras[label] = cost_entries(pooled(results, label, "model_size"), pooled(results, label, "seconds"), failed)
    references = [screener.label for screener in results.manifest.screeners if screener.reference]
    ranked = {label: own for label, own in extras.items() if label not in references}
    table = standings(results.overall["correctly_fitted"], results.overall["coverage"], ranked)
    rows = [[Entry(label), Entry("reference", math.nan), _ABSENT, _ABSENT, *extras[label]] for label in references]
    return Table(table.headers, [*table.rows, *rows])


def cost_entries(sizes: Floats, times: Floats, failed: int) -> list[Entry]:
    """The last three columns of the standings."""
    return [
        Entry(f"{sizes.mean():.2f}", float(sizes.mean())) if sizes.size else _ABSENT,
        time_entry(float(np.median(times))) if times.size else _ABSENT,
        failed_entry(failed),
    ]


def standings(fitted: Contest, coverage: Contest, extras: dict[str, list[Entry]]) -> Table:
    """Ranked by the correctly fitted rate, with ties. `extras` has each screener's size, time and failures."""
    ranks = fitted.ranks
    rows = []
    for label in [*ranks, *(label for label in extras if label not in ranks)]:
        if label in ranks:
            tied = list(ranks.values()).count(ranks[label]) > 1
            rank = Entry(f"{ranks[label]}{'=' if tied else ''}", ranks[label])
            rates = [rate_entry(c.mean(label), c.replications, label in c.lead.marked) for c in (fitted, coverage)]
        else:
            rank, rates = Entry("incomplete", math.nan, alert=True), [_ABSENT, _ABSENT]
        rows.append([Entry(label), rank, *rates, *extras[label]])
    return Table(
        ["Screener", "Rank", "Correctly fitted (%)", "Coverage (%)", "Model size", "Time (ms)", "Failed"],
        rows,
    )


def published_table(found: Sequence[Reproduction]) -> Table:
    rows = []
    for item in found:
        percentage = item.is_rate or item.printed.column in PERCENTAGES
        places = 3 if item.printed.column == "correct_zeros" else 1 if percentage or "_q" in item.printed.column else 2
        low, high = (max(item.low, 0), min(item.high, 100)) if percentage else (item.low, item.high)
        reach = () if item.agrees is None else tuple(f"{end:.{places}f}".replace("inf", "∞") for end in (low, high))
        places = wording.percent_places(item.value, places) if percentage else places
        rows.append(
            [
                Entry(item.cell.design.name),
                Entry(item.printed.screener),
                Entry(wording.title(item.printed.column) + (" (%)" if percentage else "")),
                Entry(f"{item.printed.value:g}", item.printed.value),
                _ABSENT if math.isnan(item.value) else Entry(f"{item.value:.{places}f}", item.value, reach),
                Entry({True: "agrees", False: "differs", None: MISSING}[item.agrees], alert=item.agrees is False),
                failed_entry(item.cell.failed),
            ]
        )
    return Table(["Design", "Screener", "Metric", "Printed", "Ours [95% interval]", "Verdict", "Failed"], rows)
