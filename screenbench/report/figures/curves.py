"""Metrics against a setting, with a line for each screener and a panel for each value of the other settings."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from screenbench._base.arrays import Floats
from screenbench.analysis.estimates import estimate
from screenbench.analysis.results import Analysis
from screenbench.metrics.builtin import applies
from screenbench.report.cautions import remarks
from screenbench.report.descriptions import by_base
from screenbench.report.document import Picture
from screenbench.report.entries import near_key
from screenbench.report.figures import axes
from screenbench.report.figures.canvas import Canvas, pictures, shifts
from screenbench.report.figures.layout import Layout
from screenbench.report.figures.style import Palette
from screenbench.report.names import Names
from screenbench.report.placing import Level, Placing
from screenbench.report.typeset import capitalised, joined
from screenbench.report.wording import is_percentage, listing, measure
from screenbench.store.options import DESIGN, METRIC, OF_SCREENER, SCREENER, FigureOptions

_LOG_RATIO = 20  # of the largest to the smallest, from which a scale is logarithmic


class Curves:
    def __init__(self, results: Analysis, names: Names, palette: Palette, options: FigureOptions) -> None:
        families = {name: results.cells[name][options.screeners[0]].design.response_family for name in options.designs}
        designs = [name for name, own in families.items() if any(applies(metric, own) for metric in options.metrics)]
        self._results, self._names, self._options = results, names, (options := replace(options, designs=designs))
        placed = [options.x, options.lines, *options.panels]
        self._placing = placing = Placing(results, names, options, placed)
        left = [own for own in (DESIGN, SCREENER) if own not in placed and placing.varies(own)]
        self._factors = [METRIC] * (METRIC not in placed) + left + options.panels + placing.tied_to(options.panels)
        points: dict[tuple[Level, ...], dict[Level, dict[Level, Sequence[float]]]] = {}
        metrics, owners = {}, dict[Level, str]()
        for metric in options.metrics:
            for cell in (cell for cell in placing.cells if applies(metric, cell.design.response_family)):
                panel = tuple(placing.level(cell, factor, metric) for factor in self._factors)
                line, x = placing.level(cell, options.lines), placing.level(cell, options.x)
                figures = [math.nan] * 3 if cell.untried else estimate(results, cell, metric)
                scale = 1000 if metric == "seconds" else 1
                points.setdefault(panel, {}).setdefault(line, {})[x] = [scale * own for own in figures]
                metrics[panel] = metric
                owners.setdefault(line, cell.screener.label)
        self._panels, self._lines = sorted(points), sorted(owners)
        self._metrics = [metrics[panel] for panel in self._panels]
        xs = sorted({x for lines in points.values() for line in lines.values() for x in line})
        self._is_numeric = not any(isinstance(x.value, str) for x in xs)
        self._xs = sorted(xs, key=lambda x: x.value) if self._is_numeric else xs
        # By panel, line and x: the figure, and the ends of its interval.
        self._values = np.array(
            [
                [[points[panel].get(line, {}).get(x, [math.nan] * 3) for x in self._xs] for line in self._lines]
                for panel in self._panels
            ]
        )
        self._is_present = np.array(
            [[[x in points[panel].get(line, {}) for x in self._xs] for line in self._lines] for panel in self._panels]
        )
        if options.lines != SCREENER:
            owners = {line: line.heading for line in self._lines}
            palette = Palette(list(owners.values()))
        is_joined = self._is_numeric or (
            options.x.startswith(OF_SCREENER) and all(isinstance(x.value, str) for x in xs)
        )
        self._styles = {
            own.heading: (palette.line if is_joined else palette.points)(owners[own]) for own in self._lines
        }

    def pictures(self, most: int | None = None) -> Iterator[Picture]:
        options, placing = self._options, self._placing
        by_metric = self._factors.index(METRIC)
        titles = [joined(own.heading for k, own in enumerate(panel) if k != by_metric) for panel in self._panels]
        y_labels = [panel[by_metric].heading for panel in self._panels]
        # Of several, each is named where it is drawn.
        design = capitalised(placing.mention) if len(by_base(placing.designs)) == 1 else ""
        design = joined([design, placing.only_screener if options.lines != SCREENER else ""])
        last = len({panel[-1] for panel in self._panels})
        layout = Layout(
            titles if any(titles) else [design] * len(titles),
            self._x_label(),
            y_labels if len(options.metrics) > 1 else y_labels[:1],
            self._styles,
            categories=[] if self._is_numeric else [placing.text(options.x, x) for x in self._xs],
            heading=design if any(titles) else "",
            given_inches=options.inches,
            given_columns=last if len(self._factors) > 1 else None,
        )
        return pictures(layout, self._draw, options.name, self._caption(), most)

    def _x_label(self) -> str:
        x, placing = self._options.x, self._placing
        if x.startswith(OF_SCREENER) and not placing.varies(SCREENER):
            return placing.title(x) + " of " + placing.level(placing.cells[0], SCREENER).heading
        tied = [placing.title(key) for key in placing.tied if key not in self._factors]
        return placing.title(x) + (", and with it " + listing(tied) if tied else "")

    def _caption(self) -> str:
        options, placing = self._options, self._placing
        shown = listing([self._names.label(metric, measure(metric)) for metric in options.metrics])
        along = f"by {options.x}" if options.x in (DESIGN, SCREENER) else "against " + placing.title(options.x)
        usual = [
            capitalised(shown) + " " + along + ", " + placing.scope + ".",
            placing.description or "For " + placing.mention + ".",
        ]
        kinds = {self._results.metric_of(metric).kind for metric in options.metrics if metric in self._results.metrics}
        bars = "Bars are 95% intervals" + ", and points with quantiles are medians" * ("quantiles" in kinds)
        apart = " Points are shifted sideways, so that none hides another." * (len(self._lines) > 1)
        notes = [
            near_key(self._results, options.metrics).strip(),
            *remarks(self._results, placing.cells, options.metrics),
        ]
        if np.isnan(self._values[self._is_present, 0]).any():
            worst = ", or is infinite and so the largest of all" * ("quantiles" in kinds)
            notes.append(f"Where a point is missing, its figure is not defined or not complete{worst}.")
        return joined([*([options.caption] if options.caption else usual), f"{bars}.{apart}", *notes], " ")

    def _draw(self, canvas: Canvas, panel: Axes, place: int, _: list[int]) -> None:
        x = np.array([own.value for own in self._xs] if self._is_numeric else range(len(self._xs)), dtype=float)
        least_gap = self._x_axis(panel, x) if self._is_numeric else 1 / len(x)
        floor = self._y_axis(panel, self._metrics[place])
        room = 0.55 * least_gap * 72 * canvas.layout.page_width
        apart = shifts(len(self._lines), 2.6, min(room, 14 if self._is_numeric else room))
        for k, (label, style) in enumerate(self._styles.items()):
            present, shift = self._is_present[place, k], (apart[k], 0)
            middle, low, high = self._values[place, k, present].T
            bars = np.column_stack([np.maximum(low, floor), np.minimum(high, 1e300), np.full(len(middle), math.nan)])
            thin = {"color": style["color"], "linewidth": 0.5, "zorder": 1.9}
            canvas.plot(panel, label, x[present].repeat(3), bars.ravel(), shift, **thin)
            canvas.plot(panel, label, x[present], middle, shift, **style)

    def _x_axis(self, panel: Axes, x: Floats) -> float:
        """Gives the least gap between two values, as a share of the panel."""
        is_geometric = (
            len(x) > 2 and x[0] > 0 and np.ptp(np.diff(np.log(x))) < 0.1 * np.log(x[1] / x[0]) and x[-1] >= 4 * x[0]
        )
        is_log = x[0] > 0 and (x[-1] >= _LOG_RATIO * x[0] or is_geometric)
        (axes.log_axis if is_log else axes.linear_axis)(panel.xaxis, x[0], x[-1], margin=0.11)
        spaced = np.log(x) if is_log else x
        least_gap = float(np.diff(spaced).min() / np.ptp(spaced)) / 1.22 if len(x) > 1 else 1.0
        if least_gap > 0.15:
            axes.set_ticks(panel.xaxis, x.tolist())
        return least_gap

    def _y_axis(self, panel: Axes, metric: str) -> float:
        """The same in all of a metric's panels. Gives its lower end."""
        values = self._values[[own == metric for own in self._metrics]]
        known = values[..., 0][np.isfinite(values[..., 0])]
        kind = self._results.metric_of(metric).kind
        if kind == "rate" or not known.size:
            axes.percent_axis(panel.yaxis)
        elif known.min() > 0 and known.max() >= _LOG_RATIO * known.min():
            axes.log_axis(panel.yaxis, known.min(), np.nanmax(values, where=np.isfinite(values), initial=0))
        else:
            ends = np.clip(
                values[np.isfinite(values)],
                0 if known.min() >= 0 else -np.inf,
                100 if is_percentage(metric, kind) else np.inf,
            )
            axes.linear_axis(panel.yaxis, ends.min(), ends.max())
        return panel.get_ylim()[0]
