"""Reading prepared columns in compiled code."""

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices
from screenbench.kernels.compiled import kernel
from screenbench.kernels.vectors import add_multiple, dot, subtract_mean
from screenbench.matrix.kernels.reading import read_column
from screenbench.matrix.source import Reader, Source

_FAR_FROM_ZERO = 100.0  # scales: past this, a mean's own rounding error leaves its column off centre


@kernel
def _read_compact(reader: Reader | None, column: int, rows: Array, every_row: bool, out: Floats) -> bool:
    """For a dense matrix the compiler drops this."""
    if reader is None:
        return False
    read_column(reader, np.intp(column), rows, every_row, out)  # type: ignore[arg-type]
    return True


@kernel
def load_column(source: Source, j: int, out: Floats) -> None:
    """Write prepared column j to the start of `out`."""
    matrix, rows, column = source.matrix, source.rows, source.columns[j]
    mean, factor = source.means[j], source.factors[j]
    if _read_compact(source.reader, column, rows, source.every_row, out):
        for i in range(rows.size):
            out[i] = (out[i] - mean) * factor
    elif not source.transposed:
        for i in range(rows.size):
            out[i] = (matrix[rows[i], column] - mean) * factor
    elif source.every_row:
        for i in range(rows.size):
            out[i] = (matrix[column, i] - mean) * factor
    else:
        for i in range(rows.size):
            out[i] = (matrix[column, rows[i]] - mean) * factor
    if source.own_means and abs(mean * factor) > _FAR_FROM_ZERO:
        subtract_mean(out[: rows.size])
    for k in range(source.basis.shape[0]):
        add_multiple(out[: rows.size], -dot(source.basis[k], out), source.basis[k])


@kernel
def load_columns(source: Source, which: Indices, out: Floats, start: int, stop: int) -> None:
    """Write prepared column `which[k]` to `out[k]`, for k from start to stop."""
    for k in range(start, stop):
        load_column(source, which[k], out[k])
