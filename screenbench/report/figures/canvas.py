"""One figure. In its files, panels share their labels; on the page, each stands alone, so that they can be stacked."""

import io
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation, Transform

from screenbench.report.document import Key, Picture
from screenbench.report.figures import lettering
from screenbench.report.figures.layout import LINE, SAMPLE, Layout, lines_of
from screenbench.report.figures.style import BAND
from screenbench.report.figures.svg import PICK, Pieces
from screenbench.report.typeset import joined

_DPI = 170


class Canvas:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.figure = layout, Figure((layout.inches, layout.total))
        self._picks: dict[str, int] = {}
        self._texts: list[tuple[Text, str]] = []
        self._page_only: list[Artist] = []
        self._file_only: list[Artist] = []
        self.panels = [self._panel(k) for k in range(len(layout.titles))]
        if layout.heading:
            heading = lines_of(layout.heading, layout.inches - layout.left)[:1]
            at = layout.left, layout.total - LINE
            self._file_only += self._write(self.figure, heading, at, self.figure.dpi_scale_trans)
        self._samples = [*self._legend()]

    def plot(self, panel: Axes, label: str, x: Any, y: Any, shift: Any = (0, 0), **style: Any) -> None:
        """Something that the page shows when `label` is picked out. `shift`, in points, keeps it clear of its like."""
        line = Line2D(np.atleast_1d(x), np.atleast_1d(y), **style, gid=self.gid(label))
        line.set_transform(self._shifted(panel.transData, shift[0] / 72, shift[1] / 72))
        panel.add_artist(line)

    def gid(self, label: str) -> str:
        return f"{PICK}{self._picks.setdefault(str(label), len(self._picks))}"

    def _shifted(self, transform: Transform, x: float, y: float) -> Transform:
        return transform + ScaledTranslation(x, y, self.figure.dpi_scale_trans) if x or y else transform

    def _write(
        self, owner: Axes | Figure, lines: Sequence[str], at: tuple[float, float], transform: Transform, **style: Any
    ) -> list[Text]:
        """Each line by itself, since an SVG aligns only single lines. The first is at `at`, and the rest below."""
        texts = []
        for k, line in enumerate(lines):
            own = self._shifted(transform, 0, -k * LINE)
            texts.append(owner.text(*at, lettering.plain(line), transform=own, **style))
            self._texts.append((texts[-1], line))
        return texts

    def _box(self, k: int, width: float) -> tuple[float, float, float, float]:
        layout = self.layout
        row, column = divmod(k, layout.columns)
        bottom = layout.total - layout.top - (row + 1) * layout.pitch + layout.below
        return layout.left + column * (layout.width + layout.gap), bottom, width, layout.height

    def _place(self, panel: Axes, k: int, width: float) -> None:
        left, bottom, width, height = self._box(k, width)
        across, up = self.layout.inches, self.layout.total
        panel.set_position((left / across, bottom / up, width / across, height / up))

    def _panel(self, k: int) -> Axes:
        layout, panel = self.layout, self.figure.add_axes((0, 0, 1, 1), gid=f"panel-{k}", label=str(k))
        self._place(panel, k, layout.page_width)
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_label_coords(0, 0)  # or matplotlib measures every tick, to place a label that is not used
        is_first, is_lowest = k % layout.columns == 0, k + layout.columns >= len(layout.titles)

        def write(lines: Sequence[str], at: tuple[float, float], x: float, y: float, **style: Any) -> list[Text]:
            return self._write(panel, lines, at, self._shifted(panel.transAxes, x, y), **style)

        self._file_only += write(layout.title_lines[k], (0, 1), 0, LINE * (len(layout.title_lines[k]) - 1) + 0.05)
        x_label = write([layout.x_label], (0.5, 0), 0, -layout.below - LINE + 0.02, ha="center")
        self._page_only += [] if is_lowest else x_label
        if layout.y_labels:
            style = {"ha": "center", "rotation": 90, "rotation_mode": "anchor"}
            lines = enumerate(layout.y_lines[k % len(layout.y_lines)], start=1)
            y_label = [
                t for j, line in lines for t in write([line], (0, 0.5), j * LINE - 0.01 - layout.left, 0, **style)
            ]
            self._page_only += [] if is_first or len(layout.y_labels) > 1 else y_label
        if layout.row_labels:
            labels = self._rows(panel)
            self._page_only += [] if is_first else labels
        if layout.categories:
            self._categories(panel)
        return panel

    def _rows(self, panel: Axes) -> list[Text]:
        panel.set_yticks([])
        panel.set_ylim(len(self.layout.row_labels) - 0.5, -0.5)
        texts = []
        for place, (label, lines) in enumerate(zip(self.layout.row_labels, self.layout.row_lines, strict=True)):
            beside = self._shifted(panel.get_yaxis_transform(), -0.05, LINE * (len(lines) - 1) / 2 - 0.035)
            texts += self._write(
                panel, lines, (0, place), beside, ha="right", gid=self.gid(label) if self.layout.picks_rows else None
            )
        corners = [[(0, y), (1, y), (1, y + 1), (0, y + 1)] for y in np.arange(0.5, len(self.layout.row_labels) - 1, 2)]
        panel.add_collection(
            PolyCollection(corners, facecolors=BAND, linewidths=0, zorder=0, transform=panel.get_yaxis_transform()),
            autolim=False,
        )
        return texts

    def _categories(self, panel: Axes) -> None:
        panel.set_xticks([])
        panel.set_xlim(-0.5, len(self.layout.categories) - 0.5)
        upright = self.layout.are_categories_upright
        under = self._shifted(panel.get_xaxis_transform(), *((0, -LINE) if upright else (0.035, -0.05)))
        style: dict[str, Any] = (
            {"ha": "center"} if upright else {"ha": "right", "rotation": 90, "rotation_mode": "anchor"}
        )
        for place, lines in enumerate(self.layout.category_lines):
            self._write(panel, lines, (place, 0), under, **style)

    def _legend(self) -> Iterator[tuple[float, float]]:
        """Draws it, and gives where each item's sample begins."""
        layout, inches = self.layout, self.figure.dpi_scale_trans
        widths = layout.legend_widths
        for k, (style, lines) in enumerate(zip(layout.legend.values(), layout.legend_lines, strict=True)):
            row, column = divmod(k, len(widths))
            x = (layout.inches - sum(widths) + 0.14) / 2 + sum(widths[:column])
            y = layout.foot - 2 * LINE - 0.05 - row * layout.legend_row
            sample = Line2D([x, x + SAMPLE / 2, x + SAMPLE], [y] * 3, **style, markevery=[1], transform=inches)
            self.figure.add_artist(sample).set_gid(f"key-{k}")
            self._file_only += self._write(self.figure, lines, (x + SAMPLE + 0.06, y - 0.035), inches)
            yield x, y

    def picture(self, name: str, caption: str) -> Picture:
        layout = self.layout
        for artist in self._file_only:
            artist.set_visible(False)
        with matplotlib.rc_context({"svg.hashsalt": name}):
            pieces = Pieces(self._saved("svg"), list(self._picks))
        width, left = layout.page_width, layout.page_left
        below = layout.below + LINE + 0.05
        panels = []
        for k, title in enumerate(layout.titles):
            x, bottom, _, height = self._box(k, width)
            box = self._points(x - left, bottom + height + 0.05, left + width + 0.15, height + 0.05 + below)
            panels.append((title, pieces.cut(f"panel-{k}", box)))
        samples = [
            pieces.cut(f"key-{k}", self._points(x, y + 0.07, SAMPLE, 0.14)) for k, (x, y) in enumerate(self._samples)
        ]
        keys = [Key(label, svg, label in self._picks) for label, svg in zip(layout.legend, samples, strict=True)]
        keys += [Key(label, "", True) for label in layout.row_labels if layout.picks_rows]

        self._prepare_for_files()
        png = self._saved("png", dpi=_DPI, pil_kwargs={"compress_level": 3})
        pdf = self._saved("pdf", metadata={"CreationDate": None})
        return Picture(name, caption, png, pdf, layout.inches, panels, 72 * (left + width + 0.15), layout.columns, keys)

    def _prepare_for_files(self) -> None:
        for artist in self._file_only:
            artist.set_visible(True)
        for artist in self._page_only:
            artist.set_visible(False)
        for artist, text in self._texts:
            lettering.letter(artist, text)
        for k, panel in enumerate(self.panels):
            self._place(panel, k, self.layout.width)
            if k % self.layout.columns and len(self.layout.y_labels) == 1:
                panel.tick_params(labelleft=False)

    def _points(self, left: float, top: float, width: float, height: float) -> tuple[float, float, float, float]:
        """From inches upwards, to an SVG's points downwards."""
        return 72 * left, 72 * (self.layout.total - top), 72 * width, 72 * height

    def _saved(self, kind: str, **options: Any) -> bytes:
        file = io.BytesIO()
        self.figure.savefig(file, format=kind, **options)
        return file.getvalue()


def pictures(
    layout: Layout,
    draw: Callable[[Canvas, Axes, int, list[int]], None],
    name: str,
    caption: str,
    most: int | None = None,
) -> Iterator[Picture]:
    """As many as it takes for each to fit a page. `draw` is given a panel, its place, and the places of its rows."""
    sheets = list(layout.sheets())
    for number, (own, places, rows) in enumerate(islice(sheets, most), start=1):
        canvas = Canvas(own)
        for panel, place in zip(canvas.panels, places, strict=True):
            draw(canvas, panel, place, rows)
        cut = f"; only the first {most} are drawn" * (len(sheets) > (most or len(sheets)))
        part = f"Part {number} of {len(sheets)}{cut}." * (len(sheets) > 1)
        yield canvas.picture(name + f"--{number}" * (number > 1), joined([caption, part], " "))


def shifts(count: int, step: float, room: float) -> list[float]:
    """Around zero, `step` apart if they then fit the room."""
    step = min(step, room / max(count - 1, 1))
    return [step * (k - (count - 1) / 2) for k in range(count)]
