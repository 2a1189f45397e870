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
    keys: Callable[[], Array] | None = None  # quickly, a number for each cell that only equal cells share

    @property
    def cells(self) -> list[str]:
        return self.spelt(np.arange(len(self.values)))

    @property
    def labels(self) -> list[str]:
        """The cells, but empty where a number is its format's code for a missing value."""
        lost = np.isnan(self.values) & ~self.text
        return ["" if gone and looks_numeric(cell) else cell for cell, gone in zip(self.cells, lost, strict=True)]

    def distinct(self) -> tuple[Column, Indices]:
        """Fewer rows that still have every cell, as they first come; and where each row is among them."""
        if self.keys is None:
            return self, np.arange(len(self.values))
        _, firsts, places = np.unique(self.keys(), return_index=True, return_inverse=True)
        return self.take(np.sort(firsts)), np.argsort(np.argsort(firsts))[places]

    def take(self, rows: Indices) -> Column:
        line, keys = self.line, self.keys
        return Column(
            self.name,
            self.values[rows],
            self.text[rows],
            lambda which: self.spelt(rows[which]),
            line and (lambda row: line(rows[row])),
            keys and (lambda: keys()[rows]),
        )

    def take_with_gaps(self, rows: Indices) -> Column:
        """A row of −1 is a missing value."""
        part, absent = self.take(rows), rows < 0
        return Column(
            self.name,
            np.where(absent, np.nan, part.values),
            part.text & ~absent,
            lambda which: ["" if gone else cell for cell, gone in zip(part.spelt(which), absent[which], strict=True)],
            part.line,
        )

    def missing_at(self, *codes: float) -> Column:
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

    def keys() -> Array:
        return np.asarray(pa.chunked_array(array).combine_chunks().dictionary_encode(null_encoding="encode").indices)

    return Column(name, values, text, spelt, keys=keys if pa.types.is_large_string(array.type) else None)


def _strings(array: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(pa.chunked_array(array.cast(pa.string()).fill_null("")).combine_chunks())


def names_of(columns: Sequence[Column]) -> list[str]:
    return [column.name for column in columns]


def joined(columns: Sequence[Column]) -> list[str]:
    """For a key that takes several columns."""
    return [" ".join(parts) for parts in zip(*(column.cells for column in columns), strict=True)]
