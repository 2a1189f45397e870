"""R's .rds and .RData: one table, with the vectors and data frames that lie beside it."""

import pathlib
from dataclasses import replace

import numpy as np

from screenbench._base.errors import InputError, unknown
from screenbench._base.parameters import spelling
from screenbench.tables.column import Column
from screenbench.tables.formats.r_objects import RFile, RTable, columns_of
from screenbench.tables.grid import Grid, with_row_names
from screenbench.tables.names import first_repeat, some

_EXTRACTING = {
    "ExpressionSet": "list(x = t(Biobase::exprs(object)), samples = Biobase::pData(object))",
    "Seurat": "list(x = Matrix::t(SeuratObject::GetAssayData(object)), samples = object[[]])",
    "Experiment": "list(x = Matrix::t(assay(object)), samples = as.data.frame(colData(object)))",
}


def read_r(path: pathlib.Path, name: str | None) -> Grid:
    file = RFile(path)
    chosen = _chosen(file, name)
    grid, header = chosen.grid, chosen.grid.header if chosen.has_header else None
    others = [table for table in file.tables if table is not chosen and table.path[:-1] == chosen.path[:-1]]
    about_rows = [column for table in others for column in _paired(table, grid.row_names, len(grid.values))]
    about_columns = [column for table in others for column in _paired(table, header, len(grid.header))]
    notes = [f"Read the object {_name(chosen)!r}."] if len(file.tables) > 1 else []
    grid = replace(grid, about_rows=about_rows, about_columns=about_columns, notes=notes + grid.notes)
    return grid if grid.text is None else with_row_names(grid)


def _chosen(file: RFile, name: str | None) -> RTable:
    tables = [table for table in file.tables if _is_table(table)] or file.tables
    if name is not None:
        known = [*dict.fromkeys(_name(table, k) for table in file.tables for k in range(1, len(table.path) + 1))]
        typed = spelling(name.replace("$", "/"), known)
        if typed not in known and name not in file.unread:
            raise InputError(unknown("object", name, filter(None, known)))
        tables = [t for t in file.tables if _name(t) == typed] or [
            t for t in tables if _name(t).startswith(f"{typed}/")
        ]
    matrices = [table for table in tables if not table.is_frame]
    tables = [table for table in tables if not (table.is_frame and any(_describes(table, x) for x in matrices))]
    if len(tables) > 1:
        raise InputError(f"it holds several tables: {some([*map(_name, tables)], 20)}; choose one with --sheet")
    if file.unread and not any(map(_is_table, tables)):
        kind = file.unread.get(name or "") or next(iter(file.unread.values()))
        mend = next((code for ending, code in _EXTRACTING.items() if kind.endswith(ending)), "as.matrix(object)")
        raise InputError(f'it holds an object of class {kind}. In R, save its data: saveRDS({mend}, "data.rds")')
    if not tables:
        raise InputError("it holds no matrix or data frame")
    return tables[0]


def _is_table(table: RTable) -> bool:
    """A matrix of two columns is more likely a survival response."""
    return table.is_frame or len(table.grid.header) > 2


def _name(table: RTable, depth: int | None = None) -> str:
    return "/".join(filter(None, table.path[:depth]))


def _describes(frame: RTable, matrix: RTable) -> bool:
    grid = matrix.grid
    sides = (grid.row_names, len(grid.values)), (grid.header if matrix.has_header else None, len(grid.header))
    smaller = frame.path[:-1] == matrix.path[:-1] and frame.grid.values.size < grid.values.size
    return smaller and any(_paired(frame, *side) for side in sides)


def _paired(table: RTable, names: list[str] | None, size: int) -> list[Column]:
    """Its columns, in the order of these names. By position, as R would, only where there are no names to go by."""
    if _is_table(table) and not table.is_frame:
        return []
    columns, own = columns_of(table), table.grid.row_names
    if len(table.grid.values) == size and (names is None or own == names or (own is None and not table.is_frame)):
        return columns
    for key in (own, *(column.cells for column in columns if table.is_frame and column.text.all())):
        if key and names and set(names) <= set(key) and not first_repeat(key):
            rows = {name: row for row, name in enumerate(key)}
            return [column.take(np.array([rows[name] for name in names])) for column in columns]
    return []
