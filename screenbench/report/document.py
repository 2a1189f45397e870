"""A report's content, with no markup in it. Every string is plain text, which each renderer escapes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise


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


@dataclass(frozen=True)
class Picture:
    name: str  # its files are figures/NAME.png and figures/NAME.pdf
    caption: str
    png: bytes
    pdf: bytes


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence["Block"]
    folded: bool = False  # in HTML, closed until it is clicked
    searchable: bool = False  # in HTML, with a box that filters its subsections by title

    def pictures(self) -> Iterator[Picture]:
        for block in self.blocks:
            if isinstance(block, Section):
                yield from block.pictures()
            elif isinstance(block, Picture):
                yield block


Block = Section | Table | Paragraph | Bullets | Code | Picture
