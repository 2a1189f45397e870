"""What every reader returns: the matrix, the samples' IDs and metadata, and the features' names and annotations."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from screenbench._base.arrays import NO_INDICES, Array, Indices, Mask
from screenbench._base.errors import InputError
from screenbench.tables.column import Column, joined, names_of
from screenbench.tables.grid import Grid, array_grid
from screenbench.tables.names import find, require, some


@dataclass(frozen=True, eq=False)
class Sheet:
    """`values` is the whole grid, or its transpose; `rows` and `columns` are the samples and the features in it."""

    grid: Grid
    transposed: bool
    names: list[str]  # of every column of `values`
    ids: list[str] | None  # of every row of `values`
    rows: Indices
    columns: Indices
    notes: list[str]
    metadata: Sequence[Column] = ()  # with a value for every row: a response or a covariate, but never a feature
    annotations: Sequence[Column] = ()  # with a value for every column
    id_columns: tuple[str, ...] = ()  # the names of those that the IDs come from
    calls: Indices = field(default_factory=lambda: NO_INDICES)  # the columns of genotypes, where gaps are expected
    repeats: Mapping[int, list[int]] = field(default_factory=dict)  # by column: the later ones that had its name

    @property
    def values(self) -> Array:
        return self.grid.values.T if self.transposed else self.grid.values

    @property
    def text(self) -> Mask | None:
        return self.grid.text.T if self.transposed and self.grid.text is not None else self.grid.text

    @property
    def repeated(self) -> list[int]:
        return [k for first, later in self.repeats.items() for k in (first, *later)]

    @property
    def dropping_option(self) -> str:
        """For samples with no response. With many markers, `drop` would lose most samples to their missing calls."""
        return "--missing mean" if self.calls.size else "--missing drop"

    def column(self, k: int) -> Column:
        return self.grid.row(k, self.names[k]) if self.transposed else replace(self.grid.column(k), name=self.names[k])

    def text_columns(self) -> list[int]:
        """The features that have text in some sample."""
        if self.text is None:
            return []
        return self.columns[np.any(self.text[self.rows], axis=0)[self.columns]].tolist()

    def variable(self, name: str, hint: str = "") -> Column:
        """Of the metadata or else of the matrix, by a name that must leave no doubt, such as the response's."""
        if (k := find(name, names_of(self.metadata))) is not None:
            column, names = self.metadata[k], names_of(self.metadata)
        else:
            k = require(name, [*self.names, *names_of(self.metadata)], hint)
            column, names = self.column(k), [*self.names, *(self.names[k] for _ in self.repeats.get(k, ()))]
        if names.count(column.name) > 1:
            raise InputError(f"the name {name!r} is repeated, so it is not clear which is meant")
        return column

    def feature_named(self, name: str) -> int | None:
        place = find(name, [self.names[k] for k in self.columns.tolist()])
        return None if place is None else int(self.columns[place])

    def identified_by(self, key: Sequence[Column]) -> Sheet:
        return replace(self, ids=joined(key), id_columns=tuple(names_of(key)))

    def without(self, columns: Collection[int]) -> Sheet:
        """And without any others that the file gives their names."""
        gone = [k for column in columns for k in (column, *self.repeats.get(column, ()))]
        return replace(self, columns=self.columns[~np.isin(self.columns, gone)])

    def place(self, row: int, column: Column) -> str:
        line = f"{column.line(row)}, " if column.line else ""
        sample = "" if self.ids is None or self.grid.numbered else f"sample {self.ids[row]!r}, "
        return f"{line}{sample}column {column.name!r}"

    def describe(self, rows: Indices) -> str:
        return f"{len(rows):,} ({some([self.ids[row] if self.ids else self.grid.place(row) for row in rows.tolist()])})"


def matrix_sheet(values: Array, features: list[str], samples: list[str] | None, annotations: Sequence[Column]) -> Sheet:
    rows, columns = map(np.arange, values.shape)
    return Sheet(array_grid(values, features), False, features, samples, rows, columns, [], annotations=annotations)


def turned_sheet(grid: Grid, names: list[str], samples: Indices, annotating: Sequence[int]) -> Sheet:
    """Of a grid whose rows are the features. `samples` and `annotating` are its columns."""
    annotations = [*map(grid.column, annotating), *grid.about_rows]
    features = np.arange(len(names))
    return Sheet(grid, True, names, grid.header, samples, features, list(grid.notes), grid.about_columns, annotations)
