"""The compiled passes that give a matrix's moments."""

import numpy as np

from screenbench._base.arrays import Array, Floats
from screenbench.kernels.compiled import kernel
from screenbench.kernels.tolerances import CONSTANT, MAX_MAGNITUDE
from screenbench.matrix.source import Storage

_STRIP = 2048  # columns whose running sums stay in cache while the rows stream past


@kernel
def column_sums(matrix: Array, rows: Array, y: Floats, out: Floats, start: int, stop: int) -> None:
    """Write each column's first value s, then Σ(x − s), Σ(x − s)² and Σ(x − s)y, to the four rows of `out`.

    Subtracting s lets one pass give an accurate variance whatever the column's offset.
    """
    n = rows.size
    for left in range(start, stop, _STRIP):
        right = min(left + _STRIP, stop)
        shift, total = out[0, left:right], out[1, left:right]
        square, cross = out[2, left:right], out[3, left:right]
        first = matrix[rows[0], left:right]
        for j in range(shift.size):
            shift[j] = first[j]
            total[j] = square[j] = cross[j] = 0.0
        for i in range(0, n, 4):
            # Past the end, the first row stands in: shifted, it is zero.
            i1, i2, i3 = (i + 1) * (i + 1 < n), (i + 2) * (i + 2 < n), (i + 3) * (i + 3 < n)
            x0, x1 = matrix[rows[i], left:right], matrix[rows[i1], left:right]
            x2, x3 = matrix[rows[i2], left:right], matrix[rows[i3], left:right]
            y0, y1, y2, y3 = y[i], y[i1], y[i2], y[i3]
            for j in range(shift.size):
                a, b, c, e = x0[j] - shift[j], x1[j] - shift[j], x2[j] - shift[j], x3[j] - shift[j]
                total[j] += a + b + c + e
                square[j] += a * a + b * b + c * c + e * e
                cross[j] += a * y0 + b * y1 + c * y2 + e * y3


@kernel
def transposed_column_sums(
    matrix: Array, rows: Array, every_row: bool, y: Floats, out: Floats, start: int, stop: int
) -> None:
    """`column_sums` for a matrix stored as Xᵀ."""
    for j in range(start, stop):
        column = matrix[j]
        shift = np.float64(column[rows[0]])
        total = square = cross = 0.0
        for i in range(rows.size):
            value = (column[i] if every_row else column[rows[i]]) - shift
            total += value
            square += value * value
            cross += value * y[i]
        out[0, j], out[1, j], out[2, j], out[3, j] = shift, total, square, cross


@kernel
def sparse_column_sums(
    storage: Storage,
    values: Array,
    columns: Array,
    repeats: Floats,
    y: Floats,
    n: int,
    out: Floats,
    start: int,
    stop: int,
) -> None:
    """`column_sums`, given how often each row is used and its sum of y. A column with a zero needs no shift."""
    for j in range(start, stop):
        first, last = storage.starts[columns[j]], storage.starts[np.intp(columns[j]) + 1]
        own, rows, shift = values[first:last], storage.indices[first:last], 0.0
        for _ in range(2):
            total = square = cross = count = 0.0
            for k in range(own.size):
                times = repeats[rows[k]]
                value = own[k] - shift if times else 0.0
                count += times
                total += times * value
                square += times * value * value
                cross += value * y[rows[k]]
            out[0, j], out[1, j], out[2, j], out[3, j] = shift, total, square, cross
            if count < n:
                break
            for k in range(own.size):
                shift = own[k] if repeats[rows[k]] else shift


@kernel
def finish_moments(sums: Floats, n: int) -> int:
    """Turn the rows of column sums into means, scales and xᵀy / n, and count the irregular columns.

    A constant column gets a scale of 0, and one whose values are not finite or cannot be squared, NaN.
    """
    irregular = 0
    for j in range(sums.shape[1]):
        offset = sums[1, j] / n
        mean, scale = sums[0, j] + offset, np.sqrt(abs(sums[2, j] / n - offset * offset))
        magnitude = abs(mean) + scale
        usable = (magnitude < MAX_MAGNITUDE) & ((magnitude > 1 / MAX_MAGNITUDE) | (magnitude == 0.0))
        scale = (scale if scale > CONSTANT * magnitude else 0.0) if usable else np.nan
        irregular += not scale > 0.0
        sums[0, j], sums[1, j], sums[2, j] = mean, scale, sums[3, j] / (n * scale)
    return irregular
