"""A report's content, with no markup in it. Every string is plain text, which each renderer escapes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from screenbench._base.arrays import Floats


@dataclass(frozen=True, slots=True)
class Entry:
    """One cell of a table."""

    text: str
    value: float | None = None  # what it sorts by; given for a number
    spread: tuple[str, ...] = ()  # its standard error, or the ends of its interval
    lead: bool = False  # the best, or not separable from it
    alert: bool = False
    mark: str = ""  # raised, and explained in the table's notes
    lower_is_better: bool = False
    link: str = ""  # a file beside the page

    @property
    def detail(self) -> str:
        return ("", "({})", "[{}, {}]")[len(self.spread)].format(*self.spread)


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]
    rows: Sequence[Sequence[Entry]]
    caption: str = ""
    bands: Mapping[int, str] = field(default_factory=dict)  # titles of groups of rows, by each one's first row
    above: Sequence[Sequence[str]] = ()  # further rows of headings, from the top, with a text for each column
    stubs: int = 1  # how many columns name the row
    notes: str = ""
    key: str = ""  # notes that the page gives once for many tables, and that a download must carry
    name: str = ""  # of its file, and its LaTeX label
    inches: float | None = None  # of the space that it will have in a paper

    @property
    def full_headers(self) -> list[str]:
        return [", ".join(filter(None, texts)) for texts in zip(*self.above, self.headers, strict=True)]

    def spans(self, level: int) -> list[tuple[str, int]]:
        """The headings in a row of `above`, each with the number of columns below it."""
        paths = zip(*self.above[: level + 1], strict=True)
        return [(path[-1], len(list(own))) for path, own in groupby(paths)]

    def banded(self) -> list[tuple[str, Sequence[Sequence[Entry]]]]:
        ends = pairwise(sorted({0, *self.bands, len(self.rows)}))
        return [(self.bands.get(start, ""), self.rows[start:end]) for start, end in ends]

    @cached_property
    def numeric(self) -> list[bool]:
        return [any(row[k].value is not None for row in self.rows) for k in range(len(self.headers))]


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Code:
    text: str


class Key(NamedTuple):
    """An item of a figure's legend, or one of its rows."""

    label: str
    svg: str  # a sample of its line and marker, if it has them
    can_be_picked: bool


@dataclass(frozen=True)
class Picture:
    name: str  # its files are figures/NAME.png and figures/NAME.pdf
    caption: str
    png: bytes
    pdf: bytes
    inches: float  # across
    # For a page, which sets as many panels side by side as there is room for.
    panels: Sequence[tuple[str, str]]  # each one's title and SVG, in which all text is escaped
    panel_points: float  # across
    columns: int  # at most
    keys: Sequence[Key]


class PairTest(NamedTuple):
    """Numbers, or arrays of them. NaN where there is none."""

    difference: Any = math.nan  # the first less the second
    low: Any = math.nan
    high: Any = math.nan
    p: Any = math.nan
    adjusted: Any = math.nan
    better: Any = math.nan  # 1 or −1 if the first is better or worse


@dataclass(frozen=True)
class Pairs:
    """Tests of every pair of screeners, of which a page shows the one that its reader chooses."""

    labels: Sequence[str]
    metrics: Sequence[str]
    scopes: Sequence[str]  # the rows: designs, or the like
    scope_heading: str
    tests: Floats  # a `PairTest` by metric, scope and pair, as np.triu_indices has them
    shown_first: tuple[str, str]


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    folded: bool = False  # in HTML, closed until it is clicked
    aside: str = ""  # beside the title, so that it shows while that is closed
    settings: Mapping[str, str] = field(default_factory=dict)  # by which its parent's filter finds it
    filters: Mapping[str, str] | None = None  # in HTML: the headings of its subsections' settings, to narrow them by

    @property
    def is_interactive(self) -> bool:
        """If so, it is only for a page."""
        return any(isinstance(block, Pairs) for block in self.blocks)

    def values_of(self, setting: str) -> list[str]:
        sections = (block for block in self.blocks if isinstance(block, Section))
        return [*{section.settings[setting]: None for section in sections if setting in section.settings}]

    def walk(self) -> Iterator[Block]:
        for block in self.blocks:
            yield block
            if isinstance(block, Section):
                yield from block.walk()

    def pictures(self) -> Iterator[Picture]:
        return (block for block in self.walk() if isinstance(block, Picture))


Block = Section | Table | Paragraph | Bullets | Code | Picture | Pairs
