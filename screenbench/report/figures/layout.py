"""The sizes of a figure's parts, in inches. matplotlib's own layout engines would draw every figure twice more."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from screenbench.report.figures import lettering
from screenbench.report.figures.style import Style
from screenbench.report.splitting import even_runs
from screenbench.report.typeset import wrapped
from screenbench.store.options import INCHES

LINE, SAMPLE = 0.135, 0.32  # of text; and the length of a legend's line
_TALLEST = 6.7  # which leaves a page room for the caption
_NARROWEST = 1.1  # of a panel
_SANS = 1.25  # a browser's font may be this much wider than ours
_PHONE = 3.6
_WIDEST_ROW_LABEL = 1.65


def lines_of(text: str, inches: float, most: int = 4) -> list[str]:
    if lettering.inches(text) <= inches:
        return [text]
    room = max(int(0.92 * inches * len(text) / lettering.inches(text)), 1)
    length = len(text)
    while len(lines := wrapped(lettering.shortened(text, length), room)) > most and length > 8:
        length = min(length - 4, (most + 1) * max(room, 24))
    return [line if lettering.inches(line) <= inches else lettering.shortened(line, max(room, 6)) for line in lines]


@dataclass(frozen=True)
class Layout:
    """Titled panels in rows, with a legend below, and with either a scale or a label for each row at their left."""

    titles: Sequence[str]
    x_label: str
    y_labels: Sequence[str] = ()  # one for all, which then share a scale, or one for each panel
    legend: Mapping[str, Style] = field(default_factory=dict)
    row_labels: Sequence[str] = ()
    categories: Sequence[str] = ()  # along x, in place of a scale
    heading: str = ""
    given_inches: float | None = None
    given_columns: int | None = None
    row_inches: float = LINE
    picks_rows: bool = True  # on the page, as against the legend's items

    @cached_property
    def inches(self) -> float:
        is_small = len(self.titles) == 1 and self.left < 1.6 and len(self.categories) < 7 and len(self.legend) < 13
        return self.given_inches or INCHES["column" if is_small else "page"]

    @cached_property
    def row_lines(self) -> list[list[str]]:
        return [lines_of(label, _WIDEST_ROW_LABEL, 2) for label in self.row_labels]

    @cached_property
    def y_lines(self) -> list[list[str]]:
        return [lines_of(label, 1.3) for label in self.y_labels]

    @cached_property
    def left(self) -> float:
        widths = [lettering.inches(line) for lines in self.row_lines for line in lines]
        return max(widths) + 0.1 if widths else 0.39 + LINE * max(map(len, self.y_lines), default=0)

    @property
    def gap(self) -> float:
        return self.left + 0.08 if len(self.y_labels) > 1 else 0.17

    @cached_property
    def columns(self) -> int:
        most = max(1, int((self.inches - self.left + self.gap) / (_NARROWEST + self.gap)))
        if self.given_columns and 1 < self.given_columns <= most:
            return self.given_columns
        count = len(self.titles)
        return min(count, most, 4 if count in (4, 7, 8) or count > 9 else 3)

    @property
    def width(self) -> float:
        """Of a panel."""
        return max((self.inches - self.left - 0.1 - self.gap * (self.columns - 1)) / self.columns, 0.2)

    @property
    def page_left(self) -> float:
        return self.left * (_SANS if self.row_labels else 1)

    @property
    def page_width(self) -> float:
        """Of a panel on a page, where its text must still be legible on a phone."""
        return min(self.width, 2.3, max(_PHONE - self.page_left, _NARROWEST))

    @cached_property
    def _row_height(self) -> float:
        return max(self.row_inches, LINE * max(map(len, self.row_lines), default=1))

    @cached_property
    def height(self) -> float:
        if self.row_labels:
            return max(0.5, self._row_height * len(self.row_labels))
        return min(max(0.7 * self.width, 0.95), 2.2 if self.columns == 1 else 1.7)

    @cached_property
    def title_lines(self) -> list[list[str]]:
        return [lines_of(title, self.width + 0.08) for title in self.titles]

    @cached_property
    def above(self) -> float:
        return LINE * max(map(len, self.title_lines)) + 0.1

    @cached_property
    def are_categories_upright(self) -> bool:
        slot = 0.92 * self.width / max(len(self.categories), 1)
        words = [word for category in self.categories for word in wrapped(category, 1)]
        return all(lettering.inches(word) <= slot for word in words)

    @cached_property
    def category_lines(self) -> list[list[str]]:
        if self.are_categories_upright:
            return [lines_of(own, 0.92 * self.width / len(self.categories)) for own in self.categories]
        step = math.ceil(len(self.categories) * LINE / self.width)
        return [[lettering.shortened(own, 30)] * (k % step == 0) for k, own in enumerate(self.categories)]

    @cached_property
    def below(self) -> float:
        """For the ticks' labels."""
        if self.are_categories_upright:
            return LINE * max(map(len, self.category_lines), default=1) + 0.05
        return max(lettering.inches(line) for lines in self.category_lines for line in lines) + 0.08

    @cached_property
    def legend_lines(self) -> list[list[str]]:
        return [lines_of(label, self.inches - SAMPLE - 0.2) for label in self.legend]

    @cached_property
    def legend_widths(self) -> list[float]:
        """Of as many columns as fit."""
        widths = [SAMPLE + 0.2 + max(map(lettering.inches, lines)) for lines in self.legend_lines]
        for rows in range(1, len(widths) + 1):
            count = math.ceil(len(widths) / rows)
            if sum(columns := [max(widths[k::count]) for k in range(count)]) <= self.inches or count == 1:
                return columns
        return []

    @cached_property
    def legend_row(self) -> float:
        return LINE * max(map(len, self.legend_lines), default=0) + 0.01

    @property
    def top(self) -> float:
        return (LINE + 0.03) * bool(self.heading)

    @cached_property
    def foot(self) -> float:
        """For the label of x, and the legend."""
        rows = math.ceil(len(self.legend) / len(self.legend_widths)) if self.legend else 0
        return LINE + 0.05 + (rows * self.legend_row + 0.06 if rows else 0)

    @property
    def pitch(self) -> float:
        return self.above + self.height + self.below

    @property
    def total(self) -> float:
        return self.top + math.ceil(len(self.titles) / self.columns) * self.pitch + self.foot

    def sheets(self) -> Iterator[tuple[Layout, list[int], list[int]]]:
        """Figures that each fit a page, with the places of their panels and of their rows."""
        room = max(_TALLEST - self.top - self.foot, 3)
        for rows in even_runs([self._row_height] * len(self.row_labels), room - self.above - self.below) or [[]]:
            own = replace(self, row_labels=[self.row_labels[k] for k in rows], given_inches=self.inches)
            starts = range(0, len(self.titles), own.columns)
            for run in even_runs([own.pitch] * len(starts), room):
                panels = list(range(starts[run[0]], min(starts[run[-1]] + own.columns, len(self.titles))))
                y_labels = [self.y_labels[k] for k in panels] if len(self.y_labels) > 1 else self.y_labels
                titles = [self.titles[k] for k in panels]
                yield replace(own, titles=titles, y_labels=y_labels, given_columns=own.columns), panels, rows
