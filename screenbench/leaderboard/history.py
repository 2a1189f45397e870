"""Each screener's accuracy and time from entry to entry, in a row of its own."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from screenbench.leaderboard.entry import Entry
from screenbench.leaderboard.gate import Comparison
from screenbench.report.document import Picture
from screenbench.report.figures.axes import set_ticks
from screenbench.report.figures.canvas import Canvas, pictures
from screenbench.report.figures.layout import Layout
from screenbench.report.figures.style import GREY, Palette, house_style
from screenbench.report.wording import percent, significant

# With the least change that fills half a row, so that noise looks flat: in points, or as a log ratio.
_PANELS = {
    "correctly_fitted": ("Correctly fitted (%)", 10.0),
    "coverage": ("Coverage (%)", 10.0),
    "time": ("Time of a fit (ms)", math.log(2)),
}


def history_pictures(entries: Sequence[Entry], comparisons: Sequence[Comparison], name: str) -> list[Picture]:
    labels = list(dict.fromkeys(label for entry in entries for label in entry.screeners))
    palette, places = Palette(labels), np.arange(1, len(entries) + 1)

    def draw(canvas: Canvas, panel: Axes, place: int, rows: list[int]) -> None:
        metric = list(_PANELS)[place]
        values = np.array([[_value(entry, labels[row], metric) for entry in entries] for row in rows])
        scaled = np.log(values) if metric == "time" else values
        changes = np.ma.masked_invalid(scaled)
        changes -= (changes.max(axis=1, keepdims=True) + changes.min(axis=1, keepdims=True)) / 2
        heights = 0.36 * changes.filled(np.nan) / max(np.abs(changes.filled(0)).max(), _PANELS[metric][1])
        end = len(entries) + 0.3 * max(len(entries) - 1, 1)
        for y, row in enumerate(rows):
            label, curve, colour = labels[row], y - heights[y], palette.line(labels[row])["color"]
            canvas.plot(
                panel, label, places, curve, color=colour, marker="o", markersize=2.4 if len(entries) < 25 else 1
            )
            changed = [k for k, own in enumerate(comparisons, start=1) if _has_changed(own, label, metric)]
            ring = {"marker": "o", "markersize": 7, "markerfacecolor": "none", "color": "black", "linestyle": "none"}
            canvas.plot(panel, label, places[changed], curve[changed], **ring)
            text = (significant if metric == "time" else percent)(values[y, -1])
            panel.text(end, y, text, ha="right", va="center_baseline", size=7.5, gid=canvas.gid(label))
        for k, comparison in enumerate(comparisons, start=1):
            if metric == "time" and comparison.before.hardware != comparison.after.hardware:
                panel.axvline(k + 0.5, color=GREY, linestyle="--")
        ticks = MaxNLocator(5, integer=True, min_n_ticks=1).tick_values(1, len(entries))
        set_ticks(panel.xaxis, [tick for tick in ticks if tick in places] or [1])
        panel.set_xlim(1 - 0.06 * max(len(entries) - 1, 1), end + 0.02 * len(entries))

    caption = (
        "History, over all designs. Each row shows how one screener has risen or fallen, on a scale that the panel's "
        "rows share, and ends with its latest figure. A ring marks a significant change, and a dashed line a change of "
        "hardware."
    )
    layout = Layout([title for title, _ in _PANELS.values()], "Entry", row_labels=labels, row_inches=0.2)
    with house_style():
        return list(pictures(layout, draw, name, caption))


def _has_changed(comparison: Comparison, label: str, metric: str) -> bool:
    return any(c.screener == label and c.metric == metric and c.verdict != "not gated" for c in comparison.changes)


def _value(entry: Entry, label: str, metric: str) -> float:
    cells = [design.screeners.get(label) for design in entry.distinct_designs.values()]
    complete = [cell for cell in cells if cell and cell.complete]
    if len(complete) < len(cells):
        return math.nan
    if metric == "time":
        return 1000 * float(np.median([cell.seconds or math.nan for cell in complete]))
    return float(np.mean([cell.values[metric].mean() for cell in complete]))
