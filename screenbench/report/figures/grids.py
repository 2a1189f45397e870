"""Metrics against each parameter of a grid."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from screenbench.analysis.cells import Cell
from screenbench.analysis.results import Analysis
from screenbench.report.document import Picture
from screenbench.report.figures.canvas import Canvas, Palette, log_axis, percent_axis, shortened
from screenbench.store.manifest import DesignEntry, ScreenerEntry

_MOST_LINES = 12

_PANELS = {
    "correctly_fitted": "Correctly fitted (%)",
    "coverage": "Coverage (%)",
    "prediction_error": "Prediction error",
    "relative_test_error": "Relative test error",
}


def grid_pictures(results: Analysis, palette: Palette) -> Iterator[Picture]:
    grids: dict[str, list[DesignEntry]] = {}
    for design in results.manifest.designs:
        grids.setdefault(design.base_name, []).append(design)
    for number, (base_name, designs) in enumerate(grids.items(), start=1):
        varied = [key for key in designs[0].grid if len({design.grid.get(key) for design in designs}) > 1]
        for key in varied:
            pairs = {other: {(d.grid.get(key), d.grid.get(other)) for d in designs} for other in varied}
            tied = [other for other in varied if len(pairs[other]) == len(pairs[key])]  # as cases are
            if any(len({value for _, value in pairs[other]}) == len(pairs[key]) for other in tied[: tied.index(key)]):
                continue  # that key's figure is this one
            axis = key + "".join(f", and with it {other}" for other in tied if other != key)
            others = ", ".join(other for other in varied if other not in tied)
            caption = f"{base_name}: metrics against {axis}" + (f", averaged over {others}." if others else ".")
            canvas = _against(results, palette, [design for design in designs if key in design.grid], key, axis)
            yield canvas.picture(f"grid_{number}_{re.sub(r'[^A-Za-z0-9]+', '_', key)}", caption)


def parameter_pictures(results: Analysis) -> Iterator[Picture]:
    """For each parameter of a screener's grid, with a line for each design and each setting of its other ones."""
    grids: dict[str, list[ScreenerEntry]] = {}
    for screener in (screener for screener in results.manifest.screeners if screener.grid):
        grids.setdefault(screener.base_label, []).append(screener)
    for number, (label, variants) in enumerate(grids.items(), start=1):
        for key in (key for key in variants[0].grid if len({own.grid.get(key) for own in variants}) > 1):
            lines: dict[str, dict[Any, list[Cell]]] = {}
            for design, own in itertools.product(results.cells, (own for own in variants if key in own.grid)):
                name = ", ".join([design, *(f"{k}={value}" for k, value in own.grid.items() if k != key)])
                lines.setdefault(name, {})[own.grid[key]] = [results.cells[design][own.label]]
            shown = dict(list(lines.items())[:: math.ceil(len(lines) / _MOST_LINES)])
            caption = f"{label}: metrics against {key}." + f" Shown are {len(shown)} of {len(lines)} lines." * (
                shown != lines
            )
            canvas = _curves(results, Palette(list(shown)), shown, key, joined=True)
            yield canvas.picture(f"screener_{number}_{re.sub(r'[^A-Za-z0-9]+', '_', key)}", caption)


def _against(results: Analysis, palette: Palette, designs: list[DesignEntry], key: str, axis: str) -> Canvas:
    lines: dict[str, dict[Any, list[Cell]]] = {screener.label: {} for screener in results.manifest.screeners}
    for label, design in itertools.product(lines, designs):
        lines[label].setdefault(design.grid[key], []).append(results.cells[design.name][label])
    return _curves(results, palette, lines, axis)


def _curves(
    results: Analysis, palette: Palette, lines: dict[str, dict[Any, list[Cell]]], key: str, *, joined: bool = False
) -> Canvas:
    """Each line has, for each value of the key, the cells to average."""
    values = list(dict.fromkeys(value for line in lines.values() for value in line))
    numeric = not any(isinstance(value, str) for value in values)
    values = sorted(values) if numeric else values
    labels = list(lines)

    def curve(label: str, metric: str) -> list[Any]:
        groups = (lines[label].get(value, []) for value in values)
        return [
            np.mean([math.nan if c.untried else results.rows[c].get(metric, math.nan) for c in own] or math.nan)
            for own in groups
        ]

    curves = {metric: np.array([curve(label, metric) for label in labels]) for metric in _PANELS}
    # Across noise levels, only an error relative to the noise can be compared.
    errors = ["relative_test_error"] * key.startswith("noise") + ["prediction_error"]
    error = [name for name in errors if (curves[name] > 0).any()][:1]
    curves = {metric: curves[metric] for metric in ("correctly_fitted", "coverage", *error)}
    canvas = Canvas(
        [_PANELS[metric] for metric in curves], key, legend={label: palette.line(label) for label in labels}
    )
    for panel, (metric, table) in zip(canvas.panels, curves.items(), strict=True):
        for label, line in zip(labels, table, strict=True):
            panel.plot(
                values if numeric else range(len(values)),
                line,
                **palette.line(label) if numeric or joined else palette.points(label),
            )
        _parameter_axis(panel, values, numeric)
        if metric == "prediction_error":
            log_axis(panel.yaxis, table[table > 0].min(), table[table > 0].max())
        elif metric not in error:
            percent_axis(panel.yaxis)
    return canvas


def _parameter_axis(panel: Axes, values: Sequence[Any], numeric: bool) -> None:
    if not numeric:
        step = math.ceil(len(values) / 6)
        longest = max(4, 48 // len(values[::step]))
        panel.set_xticks(
            range(0, len(values), step), [shortened(str(value), longest) for value in values[::step]], size=7
        )
        panel.set_xlim(-0.5, len(values) - 0.5)
    elif values[0] > 0 and values[-1] >= 20 * values[0]:
        log_axis(panel.xaxis, values[0], values[-1])
    else:
        panel.locator_params(axis="x", nbins=4)
