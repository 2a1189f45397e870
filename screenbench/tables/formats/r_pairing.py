"""Matching R's vectors and data frames with the rows or the columns of the table that they lie beside."""

from typing import NamedTuple

import numpy as np

from screenbench.tables.column import Column
from screenbench.tables.formats.r_objects import RTable, columns_of
from screenbench.tables.names import first_repeat, is_id_name, may_be_id_name


class Side(NamedTuple):
    size: int
    keys: list[list[str]]  # each a way to name them all, the surest first
    numbered: bool = False  # its only names are the row numbers that are left from sorting or subsetting


class Pairing(NamedTuple):
    columns: list[Column]
    by_position: bool


def sides_of(table: RTable) -> tuple[Side, Side]:
    return _rows_of(table), Side(len(table.grid.header), [table.grid.header] if table.has_header else [])


def paired(table: RTable, side: Side) -> Pairing | None:
    """Its columns, in the side's order. By position, as R would, only where one of them has no names to go by."""
    columns, own = columns_of(table), _rows_of(table)
    for names in side.keys:
        for key in own.keys:
            if key == names:
                return Pairing(columns, False)
            rows = {name: row for row, name in enumerate(key)}
            places = np.array([rows.get(name, -1) for name in names])
            if len(rows) == len(key) and 2 * np.count_nonzero(places >= 0) > len(names):
                return Pairing([column.take_with_gaps(places) for column in columns], False)
    # A data frame's rows are numbered even so, and may not have been sorted with the table's.
    is_nameless = not own.keys and not (table.is_frame and side.numbered)
    return Pairing(columns, True) if own.size == side.size and (is_nameless or not side.keys) else None


def _rows_of(table: RTable) -> Side:
    grid = table.grid
    ids = [grid.cells(k) for k in range(len(grid.header)) if table.is_frame and _holds_ids(grid.column(k))]
    numbered = grid.row_names is not None and all(map(str.isdigit, grid.row_names))
    names = [] if grid.row_names is None or (numbered and ids) else [grid.row_names]
    return Side(len(grid.values), [*names, *ids], numbered and not ids)


def _holds_ids(column: Column) -> bool:
    if is_id_name(column.name):
        return True
    return bool(column.text.all() or may_be_id_name(column.name)) and not first_repeat(column.cells)
