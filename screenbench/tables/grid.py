"""A table's cells as they lie in its file, before any column has a role."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np

from screenbench._base.arrays import Array, Indices, Mask
from screenbench._base.errors import InputError
from screenbench.tables.column import Column, column_of, names_of
from screenbench.tables.lines import Row, fitted, flattened
from screenbench.tables.numbers import find_decimal, is_text, parse_numbers
from screenbench.tables.options import Decimal

_CHUNK_CELLS = 500_000


@dataclass(frozen=True, eq=False)
class Grid:
    header: list[str]
    values: Any  # an array, with NaN where a cell is empty or text; or a compact matrix, which is indexed alike
    text: Mask | None  # which cells hold text; None for an array
    spelt: Callable[[Indices, Indices], list[str]]  # the cells at these rows and columns, as written
    lines: Sequence[int] | None = None  # each row's line in the file
    notes: list[str] = field(default_factory=list)
    index: Sequence[int] = ()  # columns that the file itself marks as identifiers
    numbered: bool = False  # it has no names, so rows and columns go by their numbers
    row_names: list[str] | None = None  # of an array, which has no column for them
    about_rows: Sequence[Column] = ()  # what the file holds beside the table, with a value for each row
    about_columns: Sequence[Column] = ()

    def column(self, k: int) -> Column:
        def spelt(rows: Indices) -> list[str]:
            return self.spelt(rows, np.full_like(rows, k))

        return Column(self.header[k], self.values[:, k], self._text_mask[:, k], spelt, self.place)

    def row(self, k: int, name: str) -> Column:
        def spelt(columns: Indices) -> list[str]:
            return self.spelt(np.full_like(columns, k), columns)

        return Column(name, self.values[k], self._text_mask[k], spelt, lambda _: self.place(k))

    def cells(self, column: int) -> list[str]:
        return self.column(column).cells

    def place(self, row: int) -> str:
        return f"row {row}" if self.lines is None else f"line {self.lines[row]}"

    @property
    def _text_mask(self) -> Mask:
        return np.broadcast_to(False, self.values.shape) if self.text is None else self.text


def cell_grid(header: list[str], body: Iterator[Row], separator: str, decimal: Decimal | None) -> Grid:
    width, lines, chunks = len(header), [], []
    while batch := [fitted(row, width) for row in islice(body, max(1, _CHUNK_CELLS // width))]:
        lines += [row.line for row in batch]
        chunks.append(flattened(batch))
    if not lines:
        raise InputError("it has a header but no rows of data")

    decimal = decimal or find_decimal(chunks, separator)
    values, text = np.empty(len(lines) * width), np.empty(len(lines) * width, dtype=bool)
    text_columns = np.array([is_text(cell) for cell in chunks[-1][-width:].to_pylist()])
    start = 0
    for chunk in chunks:
        stop = start + len(chunk)
        values[start:stop], text[start:stop] = parse_numbers(chunk, decimal, np.tile(text_columns, len(chunk) // width))
        start = stop
    step = len(chunks[0])

    def spelt(rows: Indices, columns: Indices) -> list[str]:
        return _gathered(*np.divmod(rows * width + columns, step), lambda k, places: chunks[k].take(places).to_pylist())

    notes = ["Numbers were read with decimal commas."] if decimal == "comma" and separator else []
    # Fits take one column at a time, which in a tall table had better lie together.
    table = np.asarray(values.reshape(-1, width), order="F" if len(lines) > width else "C")
    return Grid(header, table, text.reshape(-1, width), spelt, lines, notes)


def array_grid(values: Array, header: list[str]) -> Grid:
    return Grid(header, values, None, lambda rows, columns: list(map(str, values[rows, columns])))


def column_grid(columns: Sequence[Column], index: int) -> Grid:
    """The first `index` columns identify the rows."""
    if not columns or not len(columns[0].values):
        raise InputError("it has no rows of data")

    def spelt(rows: Indices, which: Indices) -> list[str]:
        return _gathered(which, rows, lambda k, places: columns[k].spelt(places))

    values, text = np.array([c.values for c in columns], np.float64), np.array([c.text for c in columns])
    return Grid(names_of(columns), values.T, text.T, spelt, index=range(index))


def with_row_names(grid: Grid) -> Grid:
    """In a first column with no name, as R would write them."""
    if grid.row_names is None:
        return grid
    columns = [column_of("", grid.row_names), *map(grid.column, range(len(grid.header)))]
    shifted = np.arange(-1, len(grid.header))
    about_columns = [column.take(shifted) for column in grid.about_columns]
    return replace(column_grid(columns, 1), notes=grid.notes, about_rows=grid.about_rows, about_columns=about_columns)


def _gathered(parts: Indices, places: Indices, spelt: Callable[[int, Indices], list[str]]) -> list[str]:
    """Cells from several parts, each of which is asked once."""
    cells, order = np.empty(len(parts), dtype=object), np.argsort(parts, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(parts[order])) + 1) if len(parts) else ():
        cells[group] = spelt(int(parts[group[0]]), places[group])
    return cells.tolist()
