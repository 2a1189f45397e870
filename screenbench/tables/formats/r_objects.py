"""The vectors, matrices and data frames in a file of R's.

They come from rdata's parser and not from its converter, which loses a factor's names and repeated column names,
and fails on a whole workspace for one function in it.
"""

import lzma
import pathlib
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from screenbench._base.errors import InputError
from screenbench.tables.column import Column, column_of
from screenbench.tables.formats.shared import as_values, library
from screenbench.tables.grid import Grid, array_grid, column_grid
from screenbench.tables.names import some

_NUMBERS = ("REAL", "INT", "LGL")
_TIME_UNITS = {"Date": "datetime64[D]", "POSIXct": "datetime64[s]"}


@dataclass(frozen=True, eq=False)
class RTable:
    """A vector is a table of one column."""

    path: tuple[str, ...]  # the names of the lists that it lies in, and its own
    grid: Grid
    is_frame: bool = False
    has_header: bool = True


class RFile:
    def __init__(self, path: pathlib.Path) -> None:
        self._rdata = library("rdata")
        with warnings.catch_warnings(action="ignore"):  # of a suffix that does not match the content
            try:
                parsed = self._rdata.parser.parse_file(path)
            except (NotImplementedError, AssertionError, LookupError, lzma.LZMAError) as error:
                raise InputError(f"it cannot be read as a file of R's: {error}") from None
        self._encoding = parsed.extra.encoding or "utf-8"
        self.unread: dict[str, str] = {}  # by the objects' names, their S4 classes
        objects = self._pairs(parsed.object) or {"": parsed.object}
        self.tables = [table for name, node in objects.items() for table in self._tables((name,), node)]

    def _tables(self, path: tuple[str, ...], node: Any, row_names: list[str] | None = None) -> Iterator[RTable]:
        kind, attributes = node.info.type.name, self._pairs(node.attributes)
        classes = self._strings(attributes.get("class")) or [""]
        if classes == ["dgCMatrix"]:
            from scipy.sparse import csc_matrix

            packed = tuple(attributes[slot].value for slot in "xip")
            yield self._matrix(
                path, np.asarray(as_values(csc_matrix(packed, tuple(attributes["Dim"].value)))), attributes
            )
        elif kind == "S4":
            self.unread[path[0]] = classes[0]
        elif kind == "VEC":
            yield from self._members(path, node, "data.frame" in classes)
        elif kind not in (*_NUMBERS, "STR") or not len(node.value):
            return
        elif "dim" not in attributes or len(attributes["dim"].value) == 1:  # as tapply gives
            names = attributes["dimnames"].value[0] if "dimnames" in attributes else attributes.get("names")
            grid = column_grid([self._column(path[-1], node)], 0)
            yield RTable(path, replace(grid, row_names=row_names or self._strings(names)))
        elif len(shape := attributes["dim"].value) == 2:
            table = self._matrix(path, self._cells(node).reshape(shape, order="F"), attributes)
            yield replace(table, grid=replace(table.grid, row_names=table.grid.row_names or row_names))

    def _members(self, path: tuple[str, ...], node: Any, is_frame: bool) -> Iterator[RTable]:
        """A data frame that is mostly one matrix, as spectra come, is a list like any other."""
        attributes = self._pairs(node.attributes)
        names = self._strings(attributes.get("names")) or [""] * len(node.value)
        row_names = self._strings(attributes.get("row.names"))
        if is_frame and max(map(self._width, node.value), default=0) <= max(2, len(node.value)):
            members = [(name, self._columns(name, member)) for name, member in zip(names, node.value, strict=True)]
            columns = [column for _, own in members for column in own]
            lists = [name for name, own in members if not own]
            notes = [f"Left out columns that are lists: {some(lists)}."] if lists else []
            if columns and len(columns[0].values):
                yield RTable(path, replace(column_grid(columns, 0), row_names=row_names, notes=notes), is_frame=True)
        else:
            for k, (name, member) in enumerate(zip(names, node.value, strict=True), 1):
                yield from self._tables((*path, name or str(k)), member, row_names)

    def _width(self, node: Any) -> int:
        shape = self._pairs(node.attributes).get("dim")
        return int(shape.value[1]) if shape is not None and len(shape.value) == 2 else 1

    def _columns(self, name: str, node: Any) -> list[Column]:
        """Of a data frame's member, which may be a Surv or the like."""
        if node.info.type.name not in (*_NUMBERS, "STR"):
            return []
        shape = self._pairs(node.attributes).get("dim")
        if shape is None or len(shape.value) == 1:
            return [self._column(name, node)]
        return [column for table in self._tables((name,), node) for column in columns_of(table)]

    def _matrix(self, path: tuple[str, ...], cells: Any, attributes: dict[str, Any]) -> RTable:
        labels = attributes.get("dimnames") or attributes.get("Dimnames")
        rows, columns = map(self._strings, labels.value if labels else (None, None))
        header = columns or [f"V{k}" for k in range(1, cells.shape[1] + 1)]  # as R would name them
        grid = (
            column_grid([*map(column_of, header, cells.T, strict=True)], 0)
            if cells.dtype == object
            else array_grid(cells, header)
        )
        return RTable(path, replace(grid, row_names=rows), has_header=columns is not None)

    def _column(self, name: str, node: Any) -> Column:
        attributes, cells = self._pairs(node.attributes), self._cells(node)
        levels, classes = (self._strings(attributes.get(key)) for key in ("levels", "class"))
        if "integer64" in (classes or ()):  # bit64 keeps its integers in the bits of a double
            integers = np.asarray(node.value, np.float64).view(np.int64)
            return column_of(name, np.ma.masked_equal(integers, np.iinfo(np.int64).min))
        for unit in (unit for kind, unit in _TIME_UNITS.items() if kind in (classes or ())):  # text, as in a CSV file
            return column_of(name, np.where(np.isnan(cells), "", np.floor(cells).astype(unit).astype(str)))
        if levels is None:
            return column_of(name, node.value if node.info.type.name in ("INT", "LGL") else cells)
        return column_of(name, np.array(["", *levels], object)[np.nan_to_num(cells).astype(np.intp)], labels=True)

    def _cells(self, node: Any) -> Any:
        if node.info.type.name == "STR":
            return np.array(self._strings(node), object)
        return np.ma.filled(node.value.astype(np.float64), np.nan)

    def _strings(self, node: Any) -> list[str] | None:
        """None for NULL, and for the row names that a data frame makes up, which are stored as NA and a count."""
        if node is None or node.info.type.name not in ("STR", "INT") or np.ma.is_masked(node.value):
            return None
        if node.info.type.name == "INT":
            return list(map(str, node.value.tolist()))
        return [self._string(cell) for cell in node.value]

    def _string(self, node: Any) -> str:
        text = self._rdata.conversion.convert_char(node, default_encoding=self._encoding) or ""
        return text if isinstance(text, str) else text.decode("latin-1")

    def _pairs(self, node: Any) -> dict[str, Any]:
        """A pairlist, which holds an object's attributes or a workspace's objects."""
        pairs = {}
        while node is not None and node.info.type.name == "LIST" and node.tag is not None:
            pairs[self._string((node.tag.referenced_object or node.tag).value)], node = node.value
        return pairs


def columns_of(table: RTable) -> list[Column]:
    """Named as in a data frame that R prints: y, or y.time and y.status."""
    name, grid = table.path[-1], table.grid
    if table.is_frame:
        return [*map(grid.column, range(len(grid.header)))]
    names = [name] if len(grid.header) == 1 else [f"{name}.{own}".lstrip(".") for own in grid.header]
    return [replace(grid.column(k), name=name, line=None) for k, name in enumerate(names)]
