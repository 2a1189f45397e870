"""R's .rds and .RData: one table, with the vectors and data frames that lie beside it."""

import pathlib
from collections.abc import Collection
from dataclasses import replace

from screenbench._base.errors import InputError, unknown
from screenbench._base.parameters import spelling
from screenbench.tables.column import names_of
from screenbench.tables.formats.r_objects import RFile, RTable, columns_of
from screenbench.tables.formats.r_pairing import paired, sides_of
from screenbench.tables.grid import Grid, with_row_names
from screenbench.tables.names import some

_EXTRACTING = {
    "ExpressionSet": "list(x = t(Biobase::exprs(object)), samples = Biobase::pData(object))",
    "Seurat": "list(x = Matrix::t(SeuratObject::GetAssayData(object)), samples = object[[]])",
    "Experiment": "list(x = Matrix::t(assay(object)), samples = as.data.frame(colData(object)))",
}


class Unpaired(InputError):
    """A variable that was asked for is in an object that does not match the table."""


def read_r(path: pathlib.Path, name: str | None, wanted: Collection[str] = ()) -> Grid:
    file = RFile(path)
    chosen = _chosen(file, name)
    beside = [table for table in file.tables if table is not chosen and table.path[:-1] == chosen.path[:-1]]
    grid, others = chosen.grid, [table for table in beside if table.is_frame or not _is_table(table)]
    rows, columns = ([paired(table, side) for table in others] for side in sides_of(chosen))
    # A workspace may still hold the vector that a column was made from, in another order.
    about_rows = [column for found in rows if found for column in found.columns if column.name not in grid.header]
    about_columns = [column for found in columns if found for column in found.columns]
    notes = [f"Read the object {_name(chosen)!r}."] if len(file.tables) > 1 else []
    pairings = {table: row or column for table, row, column in zip(others, rows, columns, strict=True)}
    if unnamed := [_name(table) for table, found in pairings.items() if found and found.by_position]:
        notes.append(f"Paired with it by position, for want of names: {some(unnamed)}.")
    if unpaired := [table for table, found in pairings.items() if not found]:
        notes.append(f"Left out objects whose names or length do not match it: {some([*map(_name, unpaired)])}.")
    _check_none_wanted(unpaired, set(wanted) - {*grid.header, *names_of([*about_rows, *about_columns])}, chosen)
    grid = replace(grid, about_rows=about_rows, about_columns=about_columns, notes=notes + grid.notes)
    return grid if grid.text is None else with_row_names(grid)


def _check_none_wanted(unpaired: list[RTable], wanted: set[str], chosen: RTable) -> None:
    for table in unpaired:
        for name in wanted.intersection(names_of(columns_of(table))):
            raise Unpaired(
                f"{name!r} is in the object {_name(table)!r}, whose {len(table.grid.values):,} rows cannot be matched "
                f"with the {len(chosen.grid.values):,} of {_name(chosen)!r}; give both the same row names or ID column"
            )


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
    smaller = frame.path[:-1] == matrix.path[:-1] and frame.grid.values.size < matrix.grid.values.size
    return smaller and any(paired(frame, side) for side in sides_of(matrix))
