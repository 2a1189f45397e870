"""A table for a paper: screeners down and settings across, or as the scenario lays it out."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from screenbench.analysis.cells import Cell
from screenbench.analysis.results import Analysis
from screenbench.report import entries, latex, splitting, wording
from screenbench.report.cautions import FAILED_MARK, remarks
from screenbench.report.descriptions import by_base, combinations, varied_keys
from screenbench.report.document import Entry, Table
from screenbench.report.names import Names
from screenbench.report.placing import Level, Placing
from screenbench.report.tables import asked_for, main_metrics
from screenbench.report.typeset import joined
from screenbench.report.wording import listing
from screenbench.store.manifest import DesignEntry
from screenbench.store.options import DESIGN, METRIC, SCREENER, TableOptions

_MOST_ACROSS = 10
_NEVER_EXACT = "Screens that are never correctly fitted have no row for that rate."
_Place = tuple[Level, ...]


def usual_rates(results: Analysis, designs: Sequence[DesignEntry]) -> list[str]:
    """Those of the two that say something here."""
    cells = [results.cells[design.name][label] for design in designs for label in results.ranked]
    has_signal = any(results.has_signal(design.name) for design in designs)
    is_ever_exact = any(results.rows[cell]["correctly_fitted"] > 0 for cell in cells)
    near = ["near_coverage"] * any(design.is_from_file for design in designs)
    return ["coverage", *near] * has_signal + ["correctly_fitted"] * (is_ever_exact or not has_signal)


def never_exact(results: Analysis, designs: Sequence[DesignEntry]) -> list[str]:
    """The screens that would only add zeros to the correctly fitted rate, unless nothing else would be left."""
    return [
        label
        for label in (results.screens if results.screens != results.ranked else [])
        if not any(results.rows[results.cells[design.name][label]]["correctly_fitted"] > 0 for design in designs)
    ]


def pivot(results: Analysis, names: Names, options: TableOptions) -> Table:
    is_usual, options = not options.metrics, _completed(results, options)
    placing = Placing(results, names, options, [*options.rows, *options.columns])
    # A setting that changes with the placed ones stands beside them.
    down = placing.tied_to(options.rows)
    rows, columns = [*options.rows, *down], [*options.columns, *(key for key in placing.tied if key not in down)]
    placed = [*rows, *columns]
    if SCREENER not in placed and placing.varies(SCREENER):
        rows.append(SCREENER)
    bands = [METRIC] * (METRIC not in placed) + [DESIGN] * (DESIGN not in placed and placing.varies(DESIGN))
    places = {metric: _places(results, placing.cells, metric, options) for metric in options.metrics}
    omitted = never_exact(results, placing.designs) if is_usual and METRIC in bands and SCREENER in rows else []

    found: dict[tuple[_Place, _Place], dict[_Place, Entry]] = {}
    for metric in options.metrics:
        for cell in (c for c in placing.cells if metric != "correctly_fitted" or c.screener.label not in omitted):
            band, row, column = (tuple(placing.level(cell, f, metric) for f in own) for own in (bands, rows, columns))
            entry = entries.cell_entry(results, cell, metric, places[metric])
            found.setdefault((band, row), {})[column] = replace(
                entry, mark=entry.mark + FAILED_MARK * bool(cell.failed)
            )

    across = sorted({column for own in found.values() for column in own})
    body: list[list[Entry]] = []
    titles: dict[_Place, int] = {}
    for (band, row), own in sorted(found.items(), key=lambda item: item[0]):
        titles.setdefault(band, len(body))
        stubs = [_stub(placing.text(factor, level), level) for factor, level in zip(rows, row, strict=True)]
        body.append([*stubs, *(own.get(column, Entry("", math.nan)) for column in across)])
    *above, headers = ([column[k].heading for column in across] for k in range(len(columns)))
    table = Table(
        [*map(placing.title, rows), *headers],
        body,
        options.caption or "Results for " + placing.mention + ", " + placing.scope + ".",
        {start: joined(level.heading for level in band) for band, start in titles.items() if band},
        [[""] * len(rows) + level for level in above],
        len(rows),
        name=options.name,
        inches=options.inches,
    )
    is_cut = "correctly_fitted" in options.metrics and set(omitted) & set(options.screeners)
    return _with_notes(results, placing, options, replace(table, notes=_NEVER_EXACT if is_cut else ""))


def _completed(results: Analysis, options: TableOptions) -> TableOptions:
    """With rows, columns and metrics, where they were left out."""
    designs = [results.cells[name][options.screeners[0]].design for name in options.designs]
    rows, columns = options.rows, options.columns
    is_one_grid = len(by_base(designs)) == 1
    free = [key for key in varied_keys(designs) if key not in rows] if is_one_grid else []
    if not columns and rows and SCREENER not in rows and len(options.screeners) > 1:
        columns = [SCREENER]
    elif not columns and DESIGN not in rows and (free or (len(options.metrics) == 1 and not is_one_grid)):
        columns = _across(designs, free) if free else [DESIGN]
    elif not columns:
        columns = [DESIGN] if METRIC in rows else [METRIC]
    rows = rows or [next(own for own in (SCREENER, DESIGN, METRIC, "n", "d") if own not in columns)]
    if columns == [METRIC] or rows == [METRIC]:
        usual = [name for design in designs for name in main_metrics(results, design)]
    else:
        usual = [*usual_rates(results, designs), "model_size", *asked_for(results, designs)]
    return replace(options, rows=rows, columns=columns, metrics=options.metrics or [*dict.fromkeys(usual)])


def _across(designs: Sequence[DesignEntry], keys: Sequence[str]) -> list[str]:
    """As many settings as fit across a page, those with most values first. The others make bands."""
    chosen: list[str] = []
    for key in sorted(keys, key=lambda key: -combinations(designs, [key])):
        if not chosen or combinations(designs, [*chosen, key]) <= max(_MOST_ACROSS, combinations(designs, chosen)):
            chosen.append(key)
    return [key for key in keys if key in chosen]


def _stub(text: str, level: Level) -> Entry:
    return Entry(text) if isinstance(level.value, str) else Entry(text, level.value, lower_is_better=True)


def _places(results: Analysis, cells: Sequence[Cell], column: str, options: TableOptions) -> int | None:
    """The same for all of a metric's figures, so that they line up."""
    metric = results.metric_of(column)
    if (given := options.digits.get(column, options.digits.get(metric.name, options.digits.get("")))) is not None:
        return given
    if metric.kind == "quantiles":
        return None
    if metric.kind == "rate" or column in entries.PLACES:
        return entries.PLACES.get(column, 1)
    values = np.abs([entries.cell_entry(results, cell, column).value or math.nan for cell in cells])
    values = values[np.isfinite(values)]
    typical = float(np.quantile(values, 0.25)) if values.size else 0
    return wording.significant_places(typical) if typical == 0 or typical >= 1e-4 else None


def _with_notes(results: Analysis, placing: Placing, options: TableOptions, table: Table) -> Table:
    has_room = len(splitting.side_by_side(table, latex.ems_for(options.inches))) == 1
    is_spread = options.uncertainty if options.uncertainty is not None else has_room or options.columns == [METRIC]
    if not is_spread:
        table = replace(table, rows=[[replace(entry, spread=()) for entry in row] for row in table.rows])
    kinds = {results.metric_of(column).kind for column in options.metrics}
    shown = [entry for row in table.rows for entry in row]
    notes = [
        placing.description,
        "The screener is " + placing.only_screener + "." if options.caption and placing.only_screener else "",
        table.notes,
        entries.near_key(results, options.metrics).strip(),
        *(_spread_key(kinds) if is_spread else _largest_errors(results, placing.cells, options.metrics)),
        "A metric with quantiles is given by its median" + ", between its 5% and 95% quantiles" * is_spread + "."
        if any(
            results.metric_of(column).name == column and results.metric_of(column).kind == "quantiles"
            for column in options.metrics
        )
        else "",
        "Time is the median for one fit." * ("seconds" in options.metrics),
        entries.marks_key(results) * any(entry.lead or entry.mark.strip(FAILED_MARK) for entry in shown),
        "The tests include screeners that are not shown." * (not set(results.ranked) <= set(options.screeners)),
        *remarks(results, placing.cells, options.metrics, mark=FAILED_MARK),
        "A dash is a figure that is not defined or not complete."
        * any(entry.text == wording.MISSING for entry in shown),
    ]
    return replace(table, notes=joined(notes, " "))


def _spread_key(kinds: Collection[str]) -> Iterator[str]:
    if "rate" in kinds:
        yield "A rate has its 95% Wilson interval in brackets."
    if "mean" in kinds:
        yield "A mean has its Monte Carlo standard error in parentheses."


def _largest_errors(results: Analysis, cells: Sequence[Cell], columns: Sequence[str]) -> Iterator[str]:
    bounds: dict[str, float] = {}
    for column in columns:
        if results.metric_of(column).kind == "rate":
            fewest = min(
                len(cell.defined(column) if column in cell.values else cell.status) or math.inf for cell in cells
            )
            bounds["a rate"] = max(bounds.get("a rate", 0.0), 50 / math.sqrt(fewest))
        elif errors := [error for cell in cells if (error := results.rows[cell].get(f"{column}_se", math.nan)) >= 0]:
            bounds[wording.measure(column)] = max(errors)
    if bounds:
        texts = [f"{_rounded_up(bound)} for {what}" for what, bound in bounds.items()]
        yield f"Monte Carlo standard errors are at most {listing(texts, len(texts))}."


def _rounded_up(bound: float) -> str:
    """To two digits."""
    step = 10.0 ** (math.floor(math.log10(bound)) - 1) if 0 < bound < math.inf else 0
    return f"{math.ceil(bound / step - 1e-9) * step:g}" if step else f"{bound:g}"
