"""AnnData's .h5ad: X, or another of its matrices, with `obs` as metadata and `var` as annotations."""

import pathlib
import warnings
from dataclasses import replace
from typing import Any

from screenbench._base.errors import InputError, unknown
from screenbench._base.parameters import spelling
from screenbench.tables.column import Column, column_of
from screenbench.tables.formats.shared import as_values, library
from screenbench.tables.names import some
from screenbench.tables.sheet import Sheet, matrix_sheet


def read_h5ad(path: pathlib.Path, layer: str | None) -> Sheet:
    anndata = library("anndata")
    with warnings.catch_warnings(action="ignore"):  # of old layouts, and of repeated names, which are dealt with
        try:
            data = anndata.read_h5ad(path)
        except (KeyError, TypeError) as error:
            raise InputError(f"it is an HDF5 file, but not AnnData's: {error}") from None
    layers = {"X": (data.X, data.var), **{name: (matrix, data.var) for name, matrix in data.layers.items() if name}}
    layers |= {} if data.raw is None else {"raw": (data.raw.X, data.raw.var)}
    layers = {name: pair for name, pair in layers.items() if pair[0] is not None}
    if (chosen := spelling(layer or "X", layers)) not in layers:
        raise InputError(f"{unknown('matrix', chosen, layers)}; --sheet names one")
    matrix, var = layers.pop(chosen)
    sheet = matrix_sheet(as_values(matrix), [*map(str, var.index)], [*map(str, data.obs_names)], _columns(var))
    sheet.notes.extend([f"Read the matrix {chosen!r}; --sheet chooses {some(list(layers))}."] if layers else [])
    return replace(sheet, metadata=_columns(data.obs))


def _columns(frame: Any) -> list[Column]:
    """A categorical, such as clusters 0 to 9, holds labels."""
    return [column_of(str(name), cells, labels=cells.dtype == "category") for name, cells in frame.items()]
