"""One variable, as numbers and as it was written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from screenbench._base.arrays import Array, Indices, Mask
from screenbench.tables.numbers import is_missing, looks_numeric, parse_numbers


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: Array  # NaN where a cell is missing or text
    text: Mask
    spelt: Callable[[Indices], list[str]]  # the cells of these rows
    line: Callable[[int], str] | None = None  # where a row's cell is in the file

    @property
    def cells(self) -> list[str]:
        return self.spelt(np.arange(len(self.values)))

    @property
    def labels(self) -> list[str]:
        """The cells, but empty where a number is its format's code for a missing value."""
        lost = np.isnan(self.values) & ~self.text
        return ["" if gone and looks_numeric(cell) else cell for cell, gone in zip(self.cells, lost, strict=True)]

    def take(self, rows: Indices) -> "Column":
        line = self.line
        return Column(
            self.name,
            self.values[rows],
            self.text[rows],
            lambda which: self.spelt(rows[which]),
            line and (lambda row: line(rows[row])),
        )

    def take_with_gaps(self, rows: Indices) -> "Column":
        """A row of −1 is a missing value."""
        part, absent = self.take(rows), rows < 0
        return Column(
            self.name,
            np.where(absent, np.nan, part.values),
            part.text & ~absent,
            lambda which: ["" if gone else cell for cell, gone in zip(part.spelt(which), absent[which], strict=True)],
            part.line,
        )

    def missing_at(self, *codes: float) -> "Column":
        """With a format's own codes for a missing value."""
        return replace(self, values=np.where(np.isin(self.values, codes), np.nan, self.values))


def column_of(name: str, cells: Any, *, labels: bool = False) -> Column:
    """From anything that Arrow takes. With `labels`, as for a factor, a cell that looks like a number is text too."""
    array = cells if isinstance(cells, pa.Array | pa.ChunkedArray) else pa.array(cells, from_pandas=True)
    if labels:
        values, text = np.full(len(array), np.nan), ~is_missing(_strings(array))
    elif any(test(array.type) for test in (pa.types.is_floating, pa.types.is_integer, pa.types.is_boolean)):
        values, text = np.asarray(array.cast(pa.float64(), safe=False)), np.zeros(len(array), dtype=bool)
    elif pa.types.is_nested(array.type):
        values, text = np.full(len(array), np.nan), np.ones(len(array), dtype=bool)
    else:
        values, text = parse_numbers(_strings(array), "point", np.ones(len(array), dtype=bool))

    def spelt(rows: Indices) -> list[str]:
        return ["" if cell is None else str(cell).strip() for cell in array.take(rows).to_pylist()]

    return Column(name, values, text, spelt)


def _strings(array: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(pa.chunked_array(array.cast(pa.string()).fill_null("")).combine_chunks())


def names_of(columns: Sequence[Column]) -> list[str]:
    return [column.name for column in columns]


def joined(columns: Sequence[Column]) -> list[str]:
    """For a key that takes several columns."""
    return [" ".join(parts) for parts in zip(*(column.cells for column in columns), strict=True)]
