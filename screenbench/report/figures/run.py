"""All the figures of a run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from screenbench.analysis.results import Analysis
from screenbench.metrics.builtin import applies
from screenbench.report.descriptions import by_base, combinations, value_of, varied_keys
from screenbench.report.document import Picture
from screenbench.report.figures.curves import Curves
from screenbench.report.figures.designs import DesignFigures
from screenbench.report.figures.style import Palette, house_style
from screenbench.report.names import FileNames, Names
from screenbench.report.pivot import never_exact, usual_rates
from screenbench.store.manifest import DesignEntry, ScreenerEntry
from screenbench.store.options import DESIGN, OF_SCREENER, FigureOptions

_MOST_GRID_FIGURES = 12
_MOST_PANELS, _MOST_LINES, _MOST_SHEETS = 12, 8, 3


def run_pictures(results: Analysis, names: Names) -> tuple[list[Picture], bool]:
    """Those of the scenario's choice or of its grids, then those of each design; and whether any were left out."""
    manifest = results.manifest
    palette = Palette(
        [own.label for own in manifest.screeners], [own.label for own in manifest.screeners if own.reference]
    )
    files = FileNames(own.name for own in manifest.report.figures)
    designs = DesignFigures(results, names, palette, _evenly_spaced(manifest.designs, _MOST_PANELS), files)
    with house_style():
        of_designs = [*designs.rates(), *designs.budget(), *designs.frontier(), *designs.missed(), *designs.criterion()]
        if manifest.report.figures:
            chosen = (_completed(results, own) for own in manifest.report.figures)
            return [p for own in chosen for p in Curves(results, names, palette, own).pictures()] + of_designs, False
        usual = chain(_of_design_grids(results), _of_screener_grids(results))
        named = (replace(own, name=files.new(own.name)) for own in usual)
        drawn = (p for own in named for p in Curves(results, names, palette, own).pictures(_MOST_SHEETS))
        return [*islice(drawn, _MOST_GRID_FIGURES), *of_designs], next(named, None) is not None


def _evenly_spaced[T](items: Sequence[T], most: int) -> list[T]:
    return [items[k] for k in np.unique(np.linspace(0, len(items) - 1, most).round().astype(int))]


def _completed(results: Analysis, options: FigureOptions) -> FigureOptions:
    designs = [results.cells[name][options.screeners[0]].design for name in options.designs]
    return options if options.metrics else replace(options, metrics=usual_rates(results, designs))


def _usual_metrics(results: Analysis, designs: Sequence[DesignEntry]) -> list[str]:
    # Across noise levels, only an error relative to the noise can be compared.
    errors = ["relative_test_error"] * any(key.startswith("noise") for key in varied_keys(designs)) + [
        "prediction_error"
    ]
    rows = [results.rows[cell] for design in designs for cell in results.cells[design.name].values()]
    error = [name for name in errors if any(row[name] > 0 for row in rows)][:1]
    ranking = [
        name
        for name in [results.manifest.report.rank_by]
        if name and any(applies(name, d.response_family) for d in designs)
    ]
    return [*dict.fromkeys([*ranking, *usual_rates(results, designs), *error])]


def _of_design_grids(results: Analysis) -> Iterator[FigureOptions]:
    labels = [screener.label for screener in results.manifest.screeners]
    for base, cells in by_base(results.manifest.designs).items():
        if not (keys := varied_keys(cells)):
            continue
        counts = {key: combinations(cells, [key]) for key in keys}
        numeric = [key for key in keys if not any(isinstance(value_of(cell, key), str) for cell in cells)]
        x = max(numeric or keys, key=counts.__getitem__)
        panels = [key for key in keys if combinations(cells, [x, key]) > counts[x]]
        panels.sort(key=lambda key: counts[key] * (counts[key] <= 4))  # the last runs across
        omitted = never_exact(results, cells)
        for metric in _usual_metrics(results, cells):
            yield FigureOptions(
                name=f"grid_{base}_{metric}",
                metrics=[metric],
                designs=[cell.name for cell in cells],
                screeners=[k for k in labels if metric != "correctly_fitted" or k not in omitted],
                x=x,
                panels=panels,
            )


def _of_screener_grids(results: Analysis) -> Iterator[FigureOptions]:
    """For each parameter of a screener's grid, with a line for each of a few designs."""
    grids: dict[str, list[ScreenerEntry]] = {}
    for screener in (screener for screener in results.manifest.screeners if screener.grid):
        grids.setdefault(screener.base_label, []).append(screener)
    designs = _evenly_spaced(results.manifest.designs, _MOST_LINES)
    for label, variants in grids.items():
        is_screen = all(own.label in results.screens for own in variants)
        for key in (key for key in variants[0].grid if len({own.grid.get(key) for own in variants}) > 1):
            yield FigureOptions(
                name=f"screener_{label}_{key}",
                metrics=[m for m in _usual_metrics(results, designs) if m != "correctly_fitted" or not is_screen]
                or ["coverage"],
                designs=[design.name for design in designs],
                screeners=[own.label for own in variants if key in own.grid],
                x=OF_SCREENER + key,
                lines=DESIGN,
            )
