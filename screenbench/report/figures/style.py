"""The look that all figures share."""

import colorsys
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib

FONT, FONT_SIZE = "STIXGeneral", 8.5  # a Times, which comes with matplotlib
GREY, BAND = "#7d858e", "#f1f3f5"
# Okabe and Ito's palette, without the yellow that is lost on white, and then the darker of Paul Tol's.
_COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00", "#56B4E9"),
    *("#882255", "#999933", "#332288", "#44AA99", "#AA4499", "#117733", "#EE3377", "#663333"),
)
# With filled and hollow in turn, 26 markers differ before one repeats, and then its dashes differ.
_MARKERS = "os^DvPX<>*phd"
_DASHES = (
    "-",
    (0, (4, 1.5)),
    (0, (1, 1.2)),
    (0, (5, 1.3, 1, 1.3)),
    (0, (2.2, 2.2)),
    (0, (8, 2)),
    (0, (3, 1, 1, 1, 1, 1)),
)
_SETTINGS: Any = {
    "font.family": FONT,
    "font.size": FONT_SIZE,
    "mathtext.fontset": "stix",
    "axes.titley": 1.0,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-6, 9),
    "grid.color": "#e6e9ed",
    "grid.linewidth": 0.5,
    **{f"{axis}tick.major.{key}": value for axis in "xy" for key, value in (("size", 2), ("width", 0.5), ("pad", 2))},
    "lines.linewidth": 0.9,
    "lines.markersize": 3.6,
    "lines.markeredgewidth": 0.7,
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "svg.fonttype": "none",  # so that a browser sets the text, in any script
    "text.parse_math": False,  # a label is text, dollar signs and all
}
Style = dict[str, Any]


@contextmanager
def house_style() -> Iterator[None]:
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    with matplotlib.rc_context(defaults | _SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # in measuring for the SVG, which holds no glyphs
        yield


class Palette:
    """A colour, marker and dash for each screener, the same in every figure. No two need colour to be told apart."""

    def __init__(self, labels: Sequence[str], references: Collection[str] = ()) -> None:
        self._places = {label: place for place, label in enumerate(k for k in labels if k not in references)}

    def line(self, label: str) -> Style:
        if (place := self._places.get(label)) is None:
            return {
                "color": "#a9afb6",
                "marker": "_",
                "markersize": 6,
                "markeredgewidth": 2,
                "linewidth": 2,
                "zorder": 1.8,
            }
        return {
            "color": _colour(place),
            "marker": _MARKERS[place % len(_MARKERS)],
            "linestyle": _DASHES[place % len(_DASHES)],
        } | ({"markerfacecolor": "white"} if place % 2 else {})

    def points(self, label: str) -> Style:
        return self.line(label) | {"linestyle": "none"}


def _colour(place: int) -> str | tuple[float, float, float]:
    if place < len(_COLOURS):
        return _COLOURS[place]
    return colorsys.hls_to_rgb(place * 0.382 % 1, (0.3, 0.42, 0.52)[place % 3], 0.7)  # golden steps never meet
