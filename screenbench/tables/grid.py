"""A file's cells as they lie in it, before any column has a role."""

import pathlib
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from screenbench._base.arrays import Array, Indices, Mask
from screenbench._base.errors import InputError
from screenbench.tables.layout import find_layout
from screenbench.tables.lines import Row, flattened, text_rows, worksheet_rows
from screenbench.tables.names import PLINK_COLUMNS
from screenbench.tables.numbers import find_decimal, is_text, parse_numbers
from screenbench.tables.options import Options

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_CHUNK_CELLS = 500_000


@dataclass(frozen=True, eq=False)
class Grid:
    header: list[str]
    values: Array  # NaN where a cell is empty or text
    text: Mask | None  # which cells hold text; None for an array
    spelt: Callable[[Indices, Indices], list[str]]  # the cells at these rows and columns, as written
    lines: Sequence[int] | None  # each row's line in the file
    format: str  # GEO or GCT, whose features are in rows; npy, which has no names; else empty
    notes: list[str]
    index: Sequence[int] = ()  # columns that the file itself marks as identifiers

    def column(self, position: int) -> list[str]:
        rows = np.arange(len(self.values))
        return self.spelt(rows, np.full_like(rows, position))

    def place(self, row: int) -> str:
        return f"row {row}" if self.lines is None else f"line {self.lines[row]}"


def read_grid(path: pathlib.Path, options: Options, wanted: Collection[str] = ()) -> Grid:
    if not path.is_file():
        raise InputError("there is no such file")
    suffix = path.suffix.lower()
    try:
        if suffix == ".npy":
            return _array_grid(path)
        if suffix in (".parquet", ".pq"):
            return _parquet_grid(path)
        rows, separator = (worksheet_rows(path, options.sheet, wanted), "") if suffix in _WORKBOOKS else text_rows(path)
        return _cell_grid(rows, separator, options, wanted)
    except InputError:
        raise
    except (OSError, ValueError, EOFError, zlib.error) as error:
        raise InputError(f"it cannot be read: {error}") from None


def _cell_grid(rows: Iterator[Row], separator: str, options: Options, wanted: Collection[str]) -> Grid:
    layout = find_layout(rows, options.header, wanted)
    width, lines, chunks = len(layout.header), [], []
    while batch := list(islice(layout.body, max(1, _CHUNK_CELLS // width))):
        lines += [row.line for row in batch]
        chunks.append(flattened(batch))
    if not lines:
        hint = "; GEO keeps the values of sequencing studies in supplementary files" if layout.format == "GEO" else ""
        raise InputError(f"it has a header but no rows of data{hint}")

    decimal = options.decimal or find_decimal(chunks, separator)
    values, text = np.empty(len(lines) * width), np.empty(len(lines) * width, dtype=bool)
    text_columns = np.array([is_text(cell) for cell in chunks[-1][-width:].to_pylist()])
    start = 0
    for chunk in chunks:
        stop = start + len(chunk)
        values[start:stop], text[start:stop] = parse_numbers(chunk, decimal, np.tile(text_columns, len(chunk) // width))
        start = stop
    step = len(chunks[0])
    if layout.header[:6] == PLINK_COLUMNS:
        values[5::width][values[5::width] == -9] = np.nan  # PLINK's code for a missing phenotype

    def spelt(rows: Indices, columns: Indices) -> list[str]:
        return [chunks[k // step][k % step].as_py() for k in (rows * width + columns).tolist()]

    notes = [
        f"Skipped {what}." if what.startswith("the ") else f"Skipped {what}: {count:,}."
        for what, count in layout.skipped.items()
        if count
    ]
    notes += ["Numbers were read with decimal commas."] if decimal == "comma" and separator else []
    table, is_text_cell = values.reshape(-1, width), text.reshape(-1, width)
    if _ends_with_totals(table):
        notes.append(f"Skipped line {lines[-1]}, which holds the columns' totals or means.")
        table, is_text_cell = table[:-1], is_text_cell[:-1]
    return Grid(layout.header, table, is_text_cell, spelt, lines, layout.format, notes)


def _ends_with_totals(table: Array) -> bool:
    """Whether the last row, whatever it is called, sums or averages the others to at least three digits."""
    part = table[:, :200]
    part = part[:, np.isfinite(part).all(axis=0)]
    part = part[:, np.ptp(part, axis=0) > 0]
    if len(part) < 5 or part.shape[1] < 3:
        return False
    above, slack = part[:-1], 1e-3 * part[:-1].std(axis=0)
    return any((np.abs(part[-1] - summary) <= slack).all() for summary in (above.sum(axis=0), above.mean(axis=0)))


def _array_grid(path: pathlib.Path) -> Grid:
    values = np.asarray(np.load(path, mmap_mode="r"))
    if values.dtype.kind not in "fiub" or values.ndim not in (1, 2) or not values.size:
        raise InputError(f"it holds {values.dtype} values of shape {values.shape}, not a table of numbers")
    values = values.reshape(len(values), -1)

    def spelt(rows: Indices, columns: Indices) -> list[str]:
        return [str(value) for value in values[rows, columns]]

    return Grid([str(k) for k in range(values.shape[1])], values, None, spelt, None, "npy", [])


def _parquet_grid(path: pathlib.Path) -> Grid:
    import pyarrow.parquet

    table = pyarrow.parquet.ParquetFile(path).read()
    index = []
    for level in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(level, dict) and level["name"]:  # consecutive IDs are stored as a range
            table = table.append_column(level["name"], [np.arange(level["start"], level["stop"], level["step"])])
        index.append(level["name"] if isinstance(level, dict) else level)
    order = sorted(range(table.num_columns), key=lambda k: table.field(k).name not in index)
    names, columns = table.column_names, [table.column(k) for k in order]
    shape = table.num_rows, len(columns)
    values, text = np.empty(shape, order="F"), np.zeros(shape, dtype=bool, order="F")
    for k, column in enumerate(columns):
        if any(test(column.type) for test in (pa.types.is_floating, pa.types.is_integer, pa.types.is_boolean)):
            values[:, k] = column.cast(pa.float64(), safe=False).to_numpy()
        elif pa.types.is_nested(column.type):
            values[:, k], text[:, k] = np.nan, True
        else:
            cells = pc.utf8_trim_whitespace(column.cast(pa.string()).fill_null("").combine_chunks())
            values[:, k], text[:, k] = parse_numbers(cells, "point", np.ones(len(cells), dtype=bool))

    def spelt(rows: Indices, which: Indices) -> list[str]:
        cells = (columns[k][row].as_py() for row, k in zip(rows.tolist(), which.tolist(), strict=True))
        return ["" if cell is None else str(cell).strip() for cell in cells]

    header = ["" if names[k].startswith("__index_level_") else names[k].strip() for k in order]
    return Grid(header, values, text, spelt, None, "", [], index=range(sum(name in index for name in names)))
