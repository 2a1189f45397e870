"""A grid turned so that rows are samples, with its identifiers set apart from its variables."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from screenbench._base.arrays import Array, Indices, Mask
from screenbench._base.errors import InputError
from screenbench._base.text import folded
from screenbench.tables.grid import Grid
from screenbench.tables.labels import Labels, split_off_labels
from screenbench.tables.names import find, first_repeat, is_counters_total, made_distinct, require, some
from screenbench.tables.options import Options


@dataclass(frozen=True, eq=False)
class Sheet:
    """`values` is the whole grid, or its transpose; `rows` and `columns` are the parts that hold data."""

    grid: Grid
    transposed: bool
    names: list[str]  # of every column of `values`
    ids: list[str] | None  # of every row of `values`
    rows: Indices
    columns: Indices
    notes: list[str]
    id_column: str | None = None
    repeats: Mapping[int, list[int]] = field(default_factory=dict)  # by column: the later ones that had its name

    @property
    def values(self) -> Array:
        return self.grid.values.T if self.transposed else self.grid.values

    @property
    def text(self) -> Mask | None:
        return self.grid.text.T if self.transposed and self.grid.text is not None else self.grid.text

    def without(self, columns: Collection[int]) -> "Sheet":
        """And without any others that the file gives their names."""
        gone = [k for column in columns for k in (column, *self.repeats.get(column, ()))]
        return replace(self, columns=self.columns[~np.isin(self.columns, gone)])

    def only_one(self, name: str, hint: str = "") -> int:
        """The column of a name that must leave no doubt, such as the response's."""
        column = require(name, self.names, hint)
        if column in self.repeats or self.names.count(self.names[column]) > 1:
            raise InputError(f"the name {name!r} is repeated, so it is not clear which is meant")
        return column

    def spelt(self, rows: Indices, column: int) -> list[str]:
        constant = np.full_like(rows, column)
        return self.grid.spelt(constant, rows) if self.transposed else self.grid.spelt(rows, constant)

    def place(self, row: int, column: int) -> str:
        sample = "" if self.ids is None or self.grid.format == "npy" else f"sample {self.ids[row]!r}, "
        return f"{self.grid.place(column if self.transposed else row)}, {sample}column {self.names[column]!r}"


def arrange(grid: Grid, options: Options, wanted: Collection[str] = ()) -> Sheet:
    """`wanted` are columns that the caller will use, and so are not identifiers, nor left out for any other reason."""
    sheet = _turned(grid, options, wanted)
    names, repeats = made_distinct(sheet.names, sheet.columns.tolist())
    sheet, asked = replace(sheet, names=names, repeats=repeats), set(map(folded, wanted))
    if later := [names[k] for places in repeats.values() for k in places]:
        sheet.notes.append(f"Repeated feature names were numbered: {len(later):,} ({some(later)}).")
    totals = [
        k for k in sheet.columns.tolist() if is_counters_total(sheet.names[k]) and folded(sheet.names[k]) not in asked
    ]
    if totals:
        sheet.notes.append(
            f"Left out the read counter's summaries: {len(totals)} ({some([sheet.names[k] for k in totals])})."
        )
    return sheet.without(totals)


def _turned(grid: Grid, options: Options, wanted: Collection[str]) -> Sheet:
    transposed = options.transpose or grid.format in ("GEO", "GCT")
    notes, rows = list(grid.notes), np.arange(len(grid.values))
    if grid.format == "npy":
        labels = Labels(None, list(map(str, rows.tolist())), np.arange(len(grid.header)))
    else:
        used = [] if transposed else [k for name in wanted if (k := find(name, grid.header)) is not None]
        labels = split_off_labels(grid, options.id, used, transposed, notes)
    header = [grid.header[k] for k in labels.data.tolist()]
    if "" in header:
        raise InputError(f"column {labels.data[header.index('')] + 1} has values but no name")
    if transposed and (repeat := first_repeat(header)):
        first, second = labels.data[list(repeat)] + 1
        raise InputError(f"the sample name {header[repeat[0]]!r} is repeated, in columns {first} and {second}")
    if not transposed:
        return Sheet(grid, False, grid.header, labels.names, rows, labels.data, notes, labels.column)
    notes.append(
        f"Features were read from the rows, and samples from the columns, from {header[0]!r} to {header[-1]!r}."
        if header
        else "No column holds a sample."
    )
    notes += [] if labels.names else ["Features are numbered from 0, since no column names them; --id chooses one."]
    return Sheet(grid, True, labels.names or list(map(str, rows.tolist())), grid.header, labels.data, rows, notes)
