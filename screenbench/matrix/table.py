"""A matrix with the names of its rows and columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from screenbench._base.arrays import NO_INDICES, Floats, Indices
from screenbench._base.errors import InputError, unknown
from screenbench.matrix.heading import Alleles, Heading
from screenbench.matrix.interface import Matrix
from screenbench.matrix.numbers import unusable


@dataclass(frozen=True, eq=False)
class Table:
    matrix: Matrix
    column_labels: Sequence[Any] | None = None
    row_labels: Sequence[Any] | None = None
    alleles: Alleles | None = None  # if its columns are genotypes
    groups: Indices | None = None  # a code for each row, where rows are not independent

    @property
    def heading(self) -> Heading:
        return Heading(self.matrix.shape[1], self.column_labels, self.alleles)

    @cached_property
    def names(self) -> list[str] | None:
        return None if self.column_labels is None else [str(label) for label in self.column_labels]

    def locate(self, columns: Iterable[int | str]) -> Indices:
        """The sorted indices of columns given by index or by name."""
        found = [self._locate(column) for column in columns]
        return np.unique(np.array(found, dtype=np.intp)) if found else NO_INDICES

    def _locate(self, column: int | str) -> int:
        names, d = self.names or [], self.matrix.shape[1]
        if isinstance(column, str):
            if column not in names:
                raise InputError(unknown("column", column, names))
            if names.count(column) > 1:
                raise InputError(f"several columns are named {column!r}")
            return names.index(column)
        if str(column) in names and names.index(str(column)) != column:
            raise InputError(f"column {column} is both an index and a name; give the name as text: '{column}'")
        if not 0 <= column < d:
            raise InputError(f"there is no column {column}: X has columns 0 to {d - 1}")
        return column

    def load_as(self, heading: Heading, columns: Indices) -> Floats:
        """Its values for some columns of another table, one to a row. NaN for those that it lacks."""
        rows = np.arange(self.matrix.shape[0])

        def load(places: Indices) -> Floats:
            values = self.matrix.load(rows, places)
            if not (finite := np.isfinite(values).all(axis=1)).all():
                raise self.refuse_column(int(places[finite.argmin()]), rows)
            return values

        return heading.gathered(columns, self.heading, load)

    def refuse_column(self, j: int, rows: Indices) -> InputError:
        """The error for a column whose moments could not be computed."""
        name = f"column {j}" if self.names is None else f"column {self.names[j]!r}"
        return unusable(f"X, {name}", self.matrix.load(rows, np.array([j]))[0], rows, self.row_labels)
