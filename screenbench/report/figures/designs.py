"""Figures with a panel for each design."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from screenbench.analysis.cells import Cell
from screenbench.analysis.results import Analysis
from screenbench.report.cautions import remarks
from screenbench.report.descriptions import by_base
from screenbench.report.document import Picture
from screenbench.report.figures import axes
from screenbench.report.figures.canvas import Canvas, pictures, shifts
from screenbench.report.figures.layout import Layout
from screenbench.report.figures.style import GREY, Palette, Style
from screenbench.report.names import FileNames, Names
from screenbench.report.placing import Placing
from screenbench.report.typeset import capitalised, joined
from screenbench.report.wording import replications_text
from screenbench.store.manifest import DesignEntry
from screenbench.store.options import DESIGN, SCREENER, Exhibit

_MOST_VARIABLES, _MOST_SHEETS = 40, 6
_Shown = Mapping[str, Sequence[Cell]]  # by design


class DesignFigures:
    def __init__(
        self, results: Analysis, names: Names, palette: Palette, designs: Sequence[DesignEntry], files: FileNames
    ) -> None:
        self._results, self._palette, self._files = results, palette, files
        labels = [screener.label for screener in results.manifest.screeners]
        exhibit = Exhibit(name="", designs=list(results.cells), screeners=labels)
        placing = Placing(results, names, exhibit, [])
        self._cells = {design.name: list(results.cells[design.name].values()) for design in designs}
        self._titles = {design: placing.level(cells[0], DESIGN).heading for design, cells in self._cells.items()}
        self._labels = {k: placing.level(cell, SCREENER).heading for k, cell in results.cells[designs[0].name].items()}
        bases = by_base(results.manifest.designs)
        self._heading = capitalised(placing.mention) if len(bases) == 1 < len(designs) else ""
        some = f"Shown for {len(designs)} of the {len(results.cells)} settings, evenly spaced."
        self._remark = joined(["For " + placing.mention + ".", some * (len(designs) < len(results.cells))], " ")

    def _where(self, applies: Callable[[Cell], Any]) -> _Shown:
        shown = {design: [c for c in cells if not c.untried and applies(c)] for design, cells in self._cells.items()}
        return {design: cells for design, cells in shown.items() if cells}

    def _legend(self, shown: _Shown, style: Callable[[str], Style]) -> dict[str, Style]:
        present = {cell.screener.label for cells in shown.values() for cell in cells}
        return {text: style(label) for label, text in self._labels.items() if label in present}

    def _label(self, cell: Cell) -> str:
        return self._labels[cell.screener.label]

    def _pictures(
        self,
        name: str,
        caption: str,
        shown: _Shown,
        draw: Callable[[Canvas, Axes, Sequence[Cell]], None],
        **layout: Any,
    ) -> Iterable[Picture]:
        def draw_one(canvas: Canvas, panel: Axes, place: int, rows: list[int]) -> None:
            cells = list(shown.values())[place]
            draw(canvas, panel, [cells[k] for k in rows] or cells)

        own = Layout([self._titles[design] for design in shown], heading=self._heading, **layout)
        caption = joined([caption, self._remark], " ")
        return pictures(own, draw_one, self._files.new(name), caption, _MOST_SHEETS) if shown else []

    def rates(self) -> Iterator[Picture]:
        marks = {"coverage": {"marker": "o", "markerfacecolor": "white"}, "correctly_fitted": {"marker": "s"}}

        def draw(canvas: Canvas, panel: Axes, cells: Sequence[Cell]) -> None:
            axes.percent_axis(panel.xaxis)
            for place, cell in enumerate(cells):
                row, colour = self._results.rows[cell], self._palette.line(cell.screener.label)["color"]
                if cell.untried:
                    panel.text(50, place, "incomplete", ha="center", va="center", color="#a33b00")
                for (name, style), y in zip(marks.items(), (place - 0.2, place + 0.2), strict=True):
                    ends = [row[f"{name}_low"], row[name], row[f"{name}_high"]]
                    canvas.plot(
                        panel, self._label(cell), ends, [y] * 3, color=colour, markevery=[1], markersize=3.2, **style
                    )

        legend = {
            text: {"color": "black", **style}
            for text, style in zip(("Coverage", "Correctly fitted"), marks.values(), strict=True)
        }
        replications = replications_text(self._results.manifest)
        caption = f"Coverage and correctly fitted rates over {replications}, with 95% Wilson intervals."
        yield from self._pictures(
            "rates",
            " ".join([caption, *remarks(self._results, [c for cells in self._cells.values() for c in cells], [])]),
            self._cells,
            draw,
            x_label="% of replications",
            legend=legend,
            row_labels=list(self._labels.values()),
            row_inches=0.16,
        )

    def budget(self) -> Iterator[Picture]:
        def draw(canvas: Canvas, panel: Axes, cells: Sequence[Cell]) -> None:
            d = cells[0].design.spec["d"]
            for place, (cell, shift) in enumerate(zip(cells, shifts(len(cells), 0.6, 2.4), strict=True)):
                sizes, end = cell.ordered("min_model_size"), cell.measured_budget
                # Markers are staggered, so that lines which coincide can still be told apart.
                marked = np.geomspace(1, d, 2 * len(cells) + 2)[1 + place : -1 : len(cells)]
                marked = np.append(marked[(marked < end) & (marked >= sizes[0])], [end] if end < d else [])
                budgets = np.unique(np.concatenate([[1, end], sizes[(sizes >= 1) & (sizes <= end)], marked]))
                covered = 100 * np.searchsorted(sizes, budgets, side="right") / len(cell.status)
                style = self._palette.line(cell.screener.label)
                canvas.plot(
                    panel,
                    self._label(cell),
                    budgets,
                    covered,
                    (0, shift),
                    **style | {"marker": "none", "drawstyle": "steps-post"},
                )
                canvas.plot(
                    panel,
                    self._label(cell),
                    marked,
                    covered[np.searchsorted(budgets, marked)],
                    (0, shift),
                    **style | {"linestyle": "none", "zorder": 3},
                )
            axes.log_axis(panel.xaxis, 1, d)
            axes.percent_axis(panel.yaxis)

        shown = self._where(lambda cell: cell.measured_budget and cell.true_count)
        caption = (
            "Coverage when every screener may keep the same number of variables, taken from the top of its ranking. "
            "A curve ends with the shortest ranking that lacks a true variable, since nothing is known beyond it. "
            "A path method ranks only the variables that entered before its limit on size. "
            "Curves are shifted a little up or down, so that none hides another."
        )
        legend = self._legend(shown, self._palette.line)
        yield from self._pictures(
            "budget", caption, shown, draw, x_label="Variables kept", y_labels=["Coverage (%)"], legend=legend
        )

    def frontier(self) -> Iterator[Picture]:
        shown = self._where(lambda cell: cell.finished.any() and not cell.screener.reference)
        rows = self._results.rows
        exact = any(rows[cell]["correctly_fitted"] > 0 for cells in shown.values() for cell in cells)
        metric, name = ("correctly_fitted", "Correctly fitted") if exact else ("coverage", "Coverage")

        def draw(canvas: Canvas, panel: Axes, cells: Sequence[Cell]) -> None:
            points = np.array([(max(1000 * rows[cell]["seconds"], 1e-4), rows[cell][metric]) for cell in cells])
            times, rates = np.array(sorted(points.tolist())).T
            panel.plot(times, np.maximum.accumulate(rates), drawstyle="steps-post", color=GREY, linewidth=0.6, zorder=1)
            axes.log_axis(panel.xaxis, times[0], times[-1], margin=0.1)
            axes.percent_axis(panel.yaxis)
            at = panel.transData.transform(points) * 72 / canvas.figure.dpi
            for k, (cell, (time, rate)) in enumerate(zip(cells, points, strict=True)):
                beneath = min(int((np.hypot(*(at[:k] - at[k]).T) < 3.5).sum()), 5)
                nested = {"markersize": 4 + 2.6 * beneath, "zorder": 3 - beneath / 10, "clip_on": False}
                hollow = {"markerfacecolor": "none"} if beneath else {}
                canvas.plot(
                    panel, self._label(cell), time, rate, **self._palette.points(cell.screener.label) | nested | hollow
                )

        caption = (
            "Accuracy against time. The grey frontier is the best rate to be had within a given time. Markers that "
            "coincide are drawn larger and hollow, one around another."
        )
        legend = self._legend(shown, self._palette.points)
        yield from self._pictures(
            "frontier",
            caption,
            shown,
            draw,
            x_label="Median time of a fit (ms)",
            y_labels=[f"{name} (%)"],
            legend=legend,
        )

    def missed(self) -> Iterator[Picture]:
        def draw(canvas: Canvas, panel: Axes, cells: Sequence[Cell]) -> None:
            count, columns = min(cells[0].true_count, _MOST_VARIABLES), cells[0].true_columns
            panel.grid(False)
            for row, cell in enumerate(cells):
                finished, gid = int(cell.finished.sum()), canvas.gid(self._label(cell))
                shares = np.array([100 * cell.missed[k] / finished if finished else math.nan for k in range(count)])
                if not finished:
                    panel.text((count - 1) / 2, row, "no finished fit", ha="center", va="center", color=GREY, gid=gid)
                elif shares.any():
                    edges = np.arange(count + 1) - 0.5, [row - 0.5, row + 0.5]
                    panel.pcolormesh(
                        *edges, shares[None], cmap="Blues", vmin=0, vmax=100, edgecolors="white", linewidth=0.4, gid=gid
                    )
                for k in np.flatnonzero(shares > 0).tolist() if count <= canvas.layout.width / 0.17 else ():
                    text = "<1" if shares[k] < 1 else ">99" if 99 < shares[k] < 100 else f"{shares[k]:.0f}"
                    colour = "white" if shares[k] > 55 else "black"
                    panel.text(k, row, text, ha="center", va="center_baseline", size=6.5, color=colour, gid=gid)
            if not any(cell.missed or not cell.finished.any() for cell in cells):
                panel.text(0.5, 0.5, "none missed", ha="center", color=GREY, transform=panel.transAxes)
            ticks = range(0, count, math.ceil(count / (8 if max(columns or [0]) < 100 else 4)))
            panel.set_xticks(ticks, [str(columns[k]) if columns else f"#{k + 1}" for k in ticks])
            panel.set_xlim(-0.5, count - 0.5)

        shown = {design: cells for design, cells in self._cells.items() if cells[0].true_count}
        cut = any(cells[0].true_count > _MOST_VARIABLES for cells in shown.values())
        moving = any(cells[0].true_columns is None for cells in shown.values())
        caption = (
            "How often each true variable is missed, in % of the fits that finished: the darker, the more often."
            + f" Only the first {_MOST_VARIABLES} are shown." * cut
            + " Where their columns change between replications, # is their order." * moving
        )
        yield from self._pictures(
            "missed", caption, shown, draw, x_label="True variable (column)", row_labels=list(self._labels.values())
        )

    def criterion(self) -> Iterator[Picture]:
        def draw(canvas: Canvas, panel: Axes, cells: Sequence[Cell]) -> None:
            fits = {cell: cell.first_path for cell in cells if cell.first_path}
            curves = {}
            for cell, fit in fits.items():
                sizes = np.unique(fit.path_sizes)
                curves[cell] = sizes, np.array([fit.path_scores[fit.path_sizes == size].min() for size in sizes])
            for (cell, (sizes, scores)), shift in zip(curves.items(), shifts(len(curves), 1.6, 9), strict=True):
                style = self._palette.line(cell.screener.label)
                canvas.plot(
                    panel, self._label(cell), sizes, scores, (shift, 0), **style, markevery=[int(scores.argmin())]
                )
            panel.axvline(cells[0].true_count, color=GREY, linestyle=":", zorder=1)
            sizes, scores = map(np.concatenate, zip(*curves.values(), strict=True))
            known = scores[np.isfinite(scores)] if np.isfinite(scores).any() else np.zeros(1)
            axes.linear_axis(panel.xaxis, 0, max(int(sizes.max()), cells[0].true_count), integer=True)
            axes.linear_axis(panel.yaxis, known.min(), known.max())

        used = Counter(c.first_path.criterion for cells in self._cells.values() for c in cells if c.first_path)
        criterion = used.most_common(1)[0][0] if used else ""  # different criteria do not share a scale
        shown = self._where(lambda cell: cell.first_path and cell.first_path.criterion == criterion)
        names = {"cv": "Cross-validation error", "validation": "Validation error", "none": "Misfit"}
        name = names.get(criterion, criterion.upper())
        caption = (
            f"{name} along the path, in replication 0, for the screeners that use it. A marker is at each minimum, "
            "and the dotted line at the true size. Curves are shifted a little sideways, so that none hides another."
        )
        legend = self._legend(shown, self._palette.line)
        yield from self._pictures(
            "criterion", caption, shown, draw, x_label="Model size", y_labels=[name] * len(shown), legend=legend
        )
