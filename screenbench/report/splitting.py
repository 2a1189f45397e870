"""Tables that are too wide or too long for their page, in parts."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, pairwise

from screenbench.report.document import Entry, Table

GAP = 1.0  # between columns, in ems
LONGEST_LINE = 32  # of a text that is wrapped, in characters


@lru_cache(maxsize=10_000)
def ems(text: str) -> float:
    """About its width in a book face."""
    wide = sum(unicodedata.east_asian_width(character) == "W" for character in text)
    narrow = sum(map(text.count, " .,[]()il"))
    return 0.5 * len(text) + 0.5 * wide - 0.2 * narrow + 0.2 * sum(map(str.isupper, text))


def column_widths(table: Table, longest: int = LONGEST_LINE) -> list[float]:
    """With headings and long texts wrapped."""
    widths = []
    for k, header in enumerate(table.headers):
        words = re.split(r"(?<!=) (?!=)", header)  # an equation stays whole
        body = _body_width([row[k] for row in table.rows], longest)
        widths.append(GAP + max(body, ems(header[: 3 * longest]) / 2.5, *(ems(word[:longest]) for word in words)))
    return widths


def _body_width(entries: Sequence[Entry], longest: int) -> float:
    figure = max((ems(own.text[:longest]) * (1.15 if own.lead else 1) for own in entries), default=0)
    return figure + max((0.9 * ems(own.detail) + 0.5 * len(own.mark) for own in entries), default=0)


def side_by_side(table: Table, width: float, longest: int = LONGEST_LINE) -> list[Table]:
    """As few parts of at most so many ems as can be, about equal, each with the columns that name the rows."""
    widths = column_widths(table, longest)
    room, columns = width - sum(widths[: table.stubs]), range(table.stubs, len(widths))
    if sum(widths) <= width or not columns:
        return [table]
    # Cut between the outermost headings whose columns fit together.
    for depth in range(1, len(table.above) + 2):
        paths = list(zip(*[*table.above, range(len(widths))][:depth], strict=True))
        groups = [list(own) for _, own in groupby(columns, paths.__getitem__)]
        sizes = [sum(widths[k] for k in group) for group in groups]
        if max(sizes) <= room:
            break
    return [_with_columns(table, [k for place in run for k in groups[place]]) for run in even_runs(sizes, room)]


def one_after_another(table: Table, heights: Sequence[int], lines: int) -> list[Table]:
    """Parts of at most so many lines, given each row's, cut between bands where that is possible."""
    edges = sorted({0, *table.bands, len(table.rows)})
    pieces = []
    for start, end in pairwise(edges):
        pieces += [(start + run[0], start + run[-1] + 1) for run in even_runs(heights[start:end], lines - 1.4)]
    sizes = [sum(heights[start:end]) + 1.4 * bool(table.bands) for start, end in pieces]
    parts = []
    for run in even_runs(sizes, lines):
        start, end = pieces[run[0]][0], pieces[run[-1]][1]
        bands = {max(first - start, 0): title for first, title in sorted(table.bands.items()) if first < end}
        parts.append(replace(table, rows=table.rows[start:end], bands=bands))
    return parts or [table]


def even_runs(sizes: Sequence[float], room: float) -> list[list[int]]:
    """Consecutive places, in the fewest runs that fit the room, and those as even as is easily had."""
    fewest = runs(sizes, room)
    tighter = (sum(sizes) / max(len(fewest), 1) * (1 + step / 20) for step in range(20))
    return next((own for limit in tighter if limit < room and len(own := runs(sizes, limit)) == len(fewest)), fewest)


def runs(sizes: Sequence[float], room: float) -> list[list[int]]:
    found: list[list[int]] = []
    used = math.inf
    for place, size in enumerate(sizes):
        if used + size > room + 1e-9:
            found.append([])
            used = 0
        found[-1].append(place)
        used += size
    return found


def _with_columns(table: Table, columns: Sequence[int]) -> Table:
    kept = [*range(table.stubs), *columns]
    return replace(
        table,
        headers=[table.headers[k] for k in kept],
        above=[[level[k] for k in kept] for level in table.above],
        rows=[[row[k] for k in kept] for row in table.rows],
    )
