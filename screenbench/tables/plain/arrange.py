"""A plain table turned so that rows are samples, with its identifiers set apart from its variables."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from screenbench._base.errors import InputError
from screenbench.tables.grid import Grid
from screenbench.tables.names import find, first_repeat, require
from screenbench.tables.options import Options
from screenbench.tables.plain.labels import Labels, split_off_labels
from screenbench.tables.sheet import Sheet, turned_sheet


def arrange(grid: Grid, options: Options, wanted: Collection[str]) -> Sheet:
    """`wanted` are variables that the caller will use, and so are not identifiers."""
    notes, rows = list(grid.notes), np.arange(len(grid.values))
    if grid.text is None and options.id is not None and not grid.numbered:
        given = require(options.id, grid.header)
        labels = Labels((grid.header[given],), grid.cells(given), np.delete(np.arange(len(grid.header)), given))
    elif grid.text is None:  # an array, which is all data
        labels = Labels((), grid.row_names, np.arange(len(grid.header)))
    else:
        used = [] if options.transpose else [k for name in wanted if (k := find(name, grid.header)) is not None]
        labels = split_off_labels(grid, options.id, used, options.transpose, notes)
    header = [grid.header[k] for k in labels.data.tolist()]
    if "" in header:
        raise InputError(f"column {labels.data[header.index('')] + 1} has values but no name")
    if not options.transpose:
        beside = grid.about_rows, grid.about_columns
        return Sheet(grid, False, grid.header, labels.names, rows, labels.data, notes, *beside, labels.columns)

    if repeat := first_repeat(header):
        first, second = labels.data[list(repeat)] + 1
        raise InputError(f"the sample name {header[repeat[0]]!r} is repeated, in columns {first} and {second}")
    notes.append(
        f"Features were read from the rows, and samples from the columns, from {header[0]!r} to {header[-1]!r}."
        if header
        else "No column holds a sample."
    )
    notes += [] if labels.names else ["Features are numbered from 0, since no column names them; --id chooses one."]
    names = labels.names or list(map(str, rows.tolist()))
    return replace(turned_sheet(grid, names, labels.data, labels.describing), notes=notes)
