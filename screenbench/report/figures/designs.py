"""Figures with a panel for each design."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from screenbench.analysis.cells import Cell
from screenbench.analysis.results import Analysis
from screenbench.report.document import Picture
from screenbench.report.figures.canvas import Canvas, Palette, log_axis, percent_axis

_MOST_VARIABLES = 40


@dataclass(frozen=True)
class DesignFigures:
    results: Analysis
    designs: list[str]
    palette: Palette
    remark: str  # added to each caption

    @property
    def _labels(self) -> list[str]:
        return [screener.label for screener in self.results.manifest.screeners]

    def _cells(self, design: str) -> dict[str, Cell]:
        return {label: cell for label, cell in self.results.cells[design].items() if not cell.untried}

    def _picture(self, canvas: Canvas, name: str, caption: str) -> Picture:
        return canvas.picture(name, f"{caption} {self.remark}".strip())

    def rates(self) -> Iterator[Picture]:
        key = {"marker": "o", "color": "#555555", "linestyle": "none"}
        legend = {"Coverage": key | {"markerfacecolor": "white"}, "Correctly fitted": key}
        canvas = Canvas(self.designs, "% of replications", legend=legend, row_labels=self._labels)
        for panel, design in zip(canvas.panels, self.designs, strict=True):
            percent_axis(panel.xaxis)
            for place, (label, cell) in enumerate(self.results.cells[design].items()):
                row, style = self.results.rows[cell], self.palette.points(label)
                if place % 2:
                    panel.axhspan(place - 0.5, place + 0.5, color="#f4f6f8", zorder=0, linewidth=0)
                if cell.untried:
                    panel.text(50, place, "incomplete", ha="center", va="center", color="#a33b00")
                for name, y, fill in (
                    ("coverage", place - 0.2, "white"),
                    ("correctly_fitted", place + 0.2, style["color"]),
                ):
                    ends = [row[f"{name}_low"], row[name], row[f"{name}_high"]]
                    panel.plot(
                        ends,
                        [y] * 3,
                        "-",
                        color=style["color"],
                        marker=style["marker"],
                        markevery=[1],
                        markerfacecolor=fill,
                    )
        yield self._picture(canvas, "rates", "Coverage and correctly fitted rates, with 95% Wilson intervals.")

    def budget(self) -> Iterator[Picture]:
        shown = {
            d: {k: c for k, c in self._cells(d).items() if c.measured_budget and c.true_count} for d in self.designs
        }
        shown = {design: cells for design, cells in shown.items() if cells}
        if not shown:
            return
        legend = {label: self.palette.line(label) for label in self._labels if any(label in c for c in shown.values())}
        canvas = Canvas(list(shown), "Model-size budget", "Coverage (%)", legend=legend)
        for panel, cells in zip(canvas.panels, shown.values(), strict=True):
            d = next(iter(cells.values())).design.spec["d"]
            for place, (label, cell) in enumerate(cells.items()):
                sizes, end = cell.ordered("min_model_size"), cell.measured_budget
                # Markers are staggered, so that lines which coincide can still be told apart.
                marked = np.geomspace(1, d, 3 * len(cells) + 2)[1 + place : -1 : len(cells)]
                marked = np.append(marked[marked < end], [end] if end < d else [])
                budgets = np.unique(np.concatenate([[1, end], sizes[(sizes >= 1) & (sizes <= end)], marked]))
                covered = 100 * np.searchsorted(sizes, budgets, side="right") / len(cell.status)
                panel.plot(
                    budgets,
                    covered,
                    drawstyle="steps-post",
                    color=legend[label]["color"],
                    linestyle=legend[label]["linestyle"],
                )
                panel.plot(marked, covered[np.searchsorted(budgets, marked)], **self.palette.points(label))
            log_axis(panel.xaxis, 1, d)
            percent_axis(panel.yaxis)
        caption = (
            "Coverage when every screener may keep the same number of variables, taken from the top of its ranking. "
            "A curve ends with the shortest ranking that lacks a true variable, since nothing is known beyond it. "
            "A path method ranks only the variables that entered before max_size."
        )
        yield self._picture(canvas, "budget", caption)

    def frontier(self) -> Iterator[Picture]:
        rivals = {d: [c for c in self._cells(d).values() if not c.screener.reference] for d in self.designs}
        rows = {d: {c.screener.label: self.results.rows[c] for c in rivals[d] if c.finished.any()} for d in rivals}
        rows = {design: found for design, found in rows.items() if found}
        if not rows:
            return
        exact = any(row["correctly_fitted"] > 0 for found in rows.values() for row in found.values())
        metric, name = ("correctly_fitted", "Correctly fitted") if exact else ("coverage", "Coverage")
        legend = {label: self.palette.points(label) for label in self._labels if any(label in r for r in rows.values())}
        canvas = Canvas(list(rows), "Median time of a fit (ms)", f"{name} (%)", legend=legend)
        for panel, found in zip(canvas.panels, rows.values(), strict=True):
            points = {label: (max(1000 * row["seconds"], 1e-4), row[metric]) for label, row in found.items()}
            times, rates = np.array(sorted(points.values())).T
            panel.plot(times, np.maximum.accumulate(rates), drawstyle="steps-post", color="#9aa3ad", zorder=1)
            for label, (time, rate) in points.items():
                panel.plot(time, rate, **legend[label], markersize=6.5)
            log_axis(panel.xaxis, times[0], times[-1])
            percent_axis(panel.yaxis)
        caption = "Accuracy against time. The grey frontier is the best rate to be had within a given time."
        yield self._picture(canvas, "frontier", caption)

    def missed(self) -> Iterator[Picture]:
        shown = {d: cells for d in self.designs if (cells := list(self.results.cells[d].values()))[0].true_count}
        if not shown:
            return
        canvas = Canvas(list(shown), "True variable (column)", row_labels=self._labels)
        for panel, cells in zip(canvas.panels, shown.values(), strict=True):
            count, columns = min(cells[0].true_count, _MOST_VARIABLES), cells[0].true_columns
            with np.errstate(invalid="ignore"):
                shares = np.array(
                    [100 * np.array([c.missed[k] for k in range(count)]) / c.finished.sum() for c in cells]
                )
            edges = np.arange(count + 1) - 0.5, np.arange(len(cells) + 1) - 0.5
            panel.grid(False)
            panel.pcolormesh(*edges, shares, cmap="Blues", vmin=0, vmax=100, edgecolors="white", linewidth=0.5)
            panel.set_facecolor("#bbbbbb")
            if not (shares > 0).any():
                panel.text(0.5, 0.5, "none missed", ha="center", color="#5b6673", transform=panel.transAxes)
            ticks = range(0, count, -(-count // (8 if max(columns or [0]) < 100 else 4)))
            panel.set_xticks(ticks, [str(columns[k] if columns else k + 1) for k in ticks])
            if columns is None:
                panel.set_xlabel("True variable (in column order)")
            for (row, k), share in np.ndenumerate(shares if count <= 10 else shares[:, :0]):
                if share > 0:
                    text = "<1" if share < 1 else ">99" if 99 < share < 100 else f"{share:.0f}"
                    panel.text(
                        k,
                        row,
                        text,
                        ha="center",
                        va="center",
                        size=7,
                        color="white" if share > 55 else "black",
                    )
        caption = (
            "How often each true variable is missed, in % of the fits that finished: from white, never, to "
            "dark blue, always. Grey rows have no finished fit."
        )
        cut = any(cells[0].true_count > _MOST_VARIABLES for cells in shown.values())
        yield self._picture(
            canvas, "missed", caption + (f" Only the first {_MOST_VARIABLES} are shown." if cut else "")
        )

    def criterion(self) -> Iterator[Picture]:
        paths = {d: {k: c.first_path for k, c in self.results.cells[d].items() if c.first_path} for d in self.designs}
        used = Counter(fit.criterion for fits in paths.values() for fit in fits.values())
        if not used:
            return
        criterion = used.most_common(1)[0][0]  # different criteria do not share a scale
        paths = {d: {k: fit for k, fit in fits.items() if fit.criterion == criterion} for d, fits in paths.items()}
        paths = {design: fits for design, fits in paths.items() if fits}
        name = {"cv": "Cross-validation error", "validation": "Validation error", "none": "Misfit"}.get(
            criterion, criterion.upper()
        )
        legend = {label: self.palette.line(label) for label in self._labels if any(label in p for p in paths.values())}
        canvas = Canvas(list(paths), "Model size", name, legend=legend)
        for panel, (design, fits) in zip(canvas.panels, paths.items(), strict=True):
            for label, fit in fits.items():
                sizes = np.unique(fit.path_sizes)
                scores = np.array([fit.path_scores[fit.path_sizes == size].min() for size in sizes])
                panel.plot(sizes, scores, **legend[label], markevery=[int(scores.argmin())])
            panel.axvline(
                next(iter(self.results.cells[design].values())).true_count,
                color="#9aa3ad",
                linestyle=":",
                zorder=1,
            )
            panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
            panel.yaxis.set_major_locator(MaxNLocator(5))
        caption = (
            f"{name} along the path, in replication 0 of each design, for the screeners that use it. "
            "A marker is at each minimum, and the dotted line at the true size."
        )
        yield self._picture(canvas, "criterion", caption)
