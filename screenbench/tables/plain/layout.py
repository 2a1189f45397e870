"""Finding the header and the body of a table among titles, comments, blank rows and footnotes."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from screenbench._base.errors import InputError
from screenbench._base.text import folded
from screenbench.tables.lines import Row, extent, is_blank
from screenbench.tables.names import is_id_name
from screenbench.tables.numbers import is_text, looks_numeric

_HEAD_ROWS = 200
_CELLS_SAMPLED = 60
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|mean|average|median|st\.? ?dev|standard deviation)\W*", re.IGNORECASE)
# Also genes' names and people's initials, so these count only after one of the above.
_FURTHER_SUMMARY = re.compile(r"(sd|std|se|sem|min|max|minimum|maximum|range|count|n|cv)\W*", re.IGNORECASE)
_COMMENT = re.compile(r"\s*(#(?!\d+$|N/A|[A-Z/0]+[!?]$)|!|//|```)")  # but not #7, nor a spreadsheet's #N/A or #REF!


@dataclass
class Layout:
    header: list[str]
    body: Iterator[Row]
    skipped: Counter[str] = field(default_factory=Counter)  # complete once the body has been read


def find_layout(rows: Iterator[Row], header_line: int | None, wanted: Collection[str]) -> Layout:
    """`wanted` are names that the caller expects in the header."""
    skipped: Counter[str] = Counter()
    rows = _without_blanks(rows, skipped)
    head = _head(rows, header_line)
    if not head:
        raise InputError("the file is empty")
    if header_line:
        place = next((k for k, row in enumerate(head) if row.line == header_line), None)
        if place is None:
            raise InputError(f"line {header_line}, given as the header, is blank or past the end")
    else:
        place = _header_place(head, wanted, named=header_line is None)

    skipped["lines above the table"] = place
    if header_line == 0:
        header = [str(k) for k in range(_width(head[place:]))]
    else:
        header, place = _header(head[place].cells, head[place + 1 :]), place + 1
    if len(head) > place + 1 and _is_units(head[place], head[place + 1]):
        skipped[f"the units on line {head[place].line}"], place = 1, place + 1
    body = without_remarks(chain(head[place:], rows), len(header), skipped)
    return Layout(header, body, skipped)


def _without_blanks(rows: Iterator[Row], skipped: Counter[str]) -> Iterator[Row]:
    for row in rows:
        if not is_blank(row):
            yield row
        else:
            skipped["blank rows"] += 1


def _head(rows: Iterator[Row], header_line: int | None) -> list[Row]:
    """Enough rows to see the header and some data, however many comments come first."""
    head: list[Row] = []
    cells = plain = 0
    for row in rows:
        head.append(row)
        if not _is_comment(row) and row.line >= (header_line or 0):
            plain, cells = plain + 1, cells + len(row.cells)
        if plain >= _HEAD_ROWS or (plain >= 20 and cells > 500_000):
            break
    return head


def _is_comment(row: Row) -> bool:
    return _COMMENT.match(row.cells[0]) is not None


def _width(rows: list[Row]) -> int:
    """The extent of the rows that hold most of the cells."""
    cells: Counter[int] = Counter()
    for row in [row for row in rows if not _is_comment(row)] or rows:
        cells[extent(row.cells)] += extent(row.cells)
    return cells.most_common(1)[0][0] if cells else 0


def _header_place(head: list[Row], wanted: Collection[str], *, named: bool) -> int:
    width, keys = _width(head), {folded(name) for name in wanted if not looks_numeric(name)}

    def is_wanted(k: int) -> bool:
        return bool(keys) and not keys.isdisjoint(folded(cell.lstrip("# ")) for cell in head[k].cells)

    full = [k for k, row in enumerate(head) if _is_full(row, width)]
    full = [k for k in full if extent(head[k].cells) > 1 or width == 1 or is_wanted(k)] or [0]
    if not named:
        return next((k for k in full if not _is_comment(head[k])), full[0])
    first = next((k for k, row in enumerate(head) if not row.cells[0].startswith("#")), 0)
    if first and first in full and is_wanted(first):  # whatever the comments above it hold, such as cBioPortal's "#1"
        return first
    # Below the header come rows that are mostly numbers, if the table has any.
    start = next((k for k in full if _numeric_share(head[k]) > 0.5 and not _is_comment(head[k])), len(head))
    above = [k for k in full if k < start]

    plain = [k for k in above if not _is_comment(head[k])]
    # A row of numbers that starts with the name is the header only if nothing above it could be.
    for k in [*reversed(above), *([start] if start < len(head) and not plain else [])]:
        if is_wanted(k):
            return k
    if len(plain) > 1 and start < len(head):
        plain = [k for k in plain if extent(head[k].cells) >= width] or plain
        plain = [k for k in plain if 2 * len(set(head[k].cells)) > width] or plain  # labels repeat; names do not
        if len(plain) > 1 and _numeric_share(head[plain[1]]) == 0:
            raise InputError(
                f"lines {head[plain[0]].line} and {head[plain[1]].line} could each be the header; say which "
                "with --header"
            )
    if plain or start == len(head):
        return (plain or full)[0]
    if _is_numeric_header(head[start].cells, [head[k].cells for k in full if k > start], width):
        return start
    if above:
        return above[-1]  # a header written as a comment, as NumPy does
    raise InputError(
        f"line {head[start].line} looks like data, not like column names; "
        f"add a line of names or, for the data file, use --header 0 if it has none, "
        f"or --header {head[start].line} if these are the names"
    )


def _is_full(row: Row, width: int) -> bool:
    """Unlike a title, which a spreadsheet may have padded with empty cells."""
    filled = sum(map(bool, islice(row.cells, 1000)))
    return 2 * filled >= min(width, 1000) and extent(row.cells) >= width - 1


def _numeric_share(row: Row) -> float:
    cells = [cell for cell in islice(row.cells, _CELLS_SAMPLED) if cell.strip()]
    return sum(map(looks_numeric, cells)) / max(len(cells), 1)


def _is_numeric_header(cells: Sequence[str], below: list[Sequence[str]], width: int) -> bool:
    """Names may be numbers, such as wavelengths, but then something else gives the header away."""
    if is_id_name(cells[0]) or (extent(cells) == width - 1 and all(extent(row) == width for row in below)):
        return True
    return any(
        is_text(cell) and all(looks_numeric(row[k]) for row in below[:5] if k < len(row))
        for k, cell in enumerate(cells)
    )


def _header(cells: Sequence[str], below: list[Row]) -> list[str]:
    names = [" ".join(cell.split()) for cell in cells]
    names[0] = names[0].removeprefix("#").strip() if names[0] != "#" else ""
    data = [row for row in below if not _is_comment(row)]
    width = _width(data)
    if (cells[0] == "#" or cells[0].endswith(":")) and len(names) == width + 1:  # "# a b c" or "Data: a b c"
        return names[1:]
    if len(names) == width - 1 and names[-1] and len({row.cells[0] for row in data}) == len(data):
        return ["", *names]  # R writes no name over its row names
    return names[: max(extent(names), min(width, len(names)))]


def _is_units(row: Row, following: Row) -> bool:
    """A row with no name and no number, between the header and rows of numbers."""
    return not row.cells[0].strip() and _numeric_share(row) == 0 and _numeric_share(following) > 0.5


def without_remarks(rows: Iterator[Row], width: int, skipped: Counter[str]) -> Iterator[Row]:
    """Without comments, footnotes and labelled totals."""
    held: list[Row] = []  # rows that are footnotes if no data follow them
    for row in rows:
        cells = row.cells
        if _is_comment(row) and extent(cells) != width and not any(map(looks_numeric, cells[1:3])):
            skipped["comment lines"] += 1
        elif _is_footnote(cells, width) or (held and _FURTHER_SUMMARY.fullmatch(cells[0].strip())):
            held.append(row)
        else:
            yield from (*held, row)
            held = []
    for row in held:
        skipped[f"the closing line {row.cells[0].strip()[:40]!r}"] += 1


def _is_footnote(cells: Sequence[str], width: int) -> bool:
    if _SUMMARY.fullmatch(cells[0].strip()):
        return True
    used = extent(cells)
    cut_short = used == 1 or (len(cells) < width and 2 * used < width)
    return width > 1 and cut_short and " " in cells[0].strip() and not any(map(looks_numeric, cells[:used]))
