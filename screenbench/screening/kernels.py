"""Compiled building blocks: column moments, reading prepared columns, and Gram–Schmidt."""

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices
from screenbench.compiled import kernel
from screenbench.screening.source import Source
from screenbench.screening.tolerances import CONSTANT, IN_SPAN, MAX_MAGNITUDE

_STRIP = 2048  # columns whose running sums stay in cache while the rows stream past
_FAR_FROM_ZERO = 100.0  # scales: past this, a mean's own rounding error leaves its column off centre


@kernel
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(a.size):
        total += a[i] * b[i]
    return total


@kernel
def add_multiple(target: Floats, factor: float, vector: Floats) -> None:
    for i in range(target.size):
        target[i] += factor * vector[i]


@kernel
def _subtract_mean(values: Floats) -> None:
    total = 0.0
    for i in range(values.size):
        total += values[i]
    for i in range(values.size):
        values[i] -= total / values.size


@kernel
def centre(y: Floats) -> float:
    """Centre y in place, to exactly zero if it is constant, and return its sum of squares."""
    largest = 0.0
    for i in range(y.size):
        largest = max(largest, abs(y[i]))
    for _ in range(2):  # the second pass removes the first one's rounding error
        _subtract_mean(y)
    squares = dot(y, y)
    if squares <= y.size * (CONSTANT * largest) ** 2:
        for i in range(y.size):
            y[i] = 0.0
    return squares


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


@kernel
def load_column(source: Source, j: int, out: Floats) -> None:
    """Write prepared column j to the start of `out`."""
    matrix, rows, column = source.matrix, source.rows, source.columns[j]
    mean, factor = source.means[j], source.factors[j]
    if not source.transposed:
        for i in range(rows.size):
            out[i] = (matrix[rows[i], column] - mean) * factor
    elif source.every_row:
        for i in range(rows.size):
            out[i] = (matrix[column, i] - mean) * factor
    else:
        for i in range(rows.size):
            out[i] = (matrix[column, rows[i]] - mean) * factor
    if source.own_means and abs(mean * factor) > _FAR_FROM_ZERO:
        _subtract_mean(out[: rows.size])
    for k in range(source.basis.shape[0]):
        add_multiple(out[: rows.size], -dot(source.basis[k], out), source.basis[k])


@kernel
def load_columns(source: Source, which: Indices, out: Floats, start: int, stop: int) -> None:
    """Write prepared column `which[k]` to `out[k]`, for k from start to stop."""
    for k in range(start, stop):
        load_column(source, which[k], out[k])


@kernel
def orthonormalise(basis: Floats, count: int, coordinates: Floats) -> bool:
    """Make row `count` orthonormal to the rows before it, unless it lies in their span.

    `coordinates` receives the row's old value in the new basis: one column of the QR factor R.
    """
    vector = basis[count]
    initial = left = dot(vector, vector)
    for k in range(count):
        coordinates[k] = 0.0
    for _ in range(2):
        before = left
        for k in range(count):
            overlap = dot(basis[k], vector)
            add_multiple(vector, -overlap, basis[k])
            coordinates[k] += overlap
        left = dot(vector, vector)
        if left > 0.01 * before:  # only heavy cancellation calls for a second sweep
            break
    if left <= IN_SPAN * initial:
        return False
    coordinates[count] = np.sqrt(left)
    inverse = 1.0 / coordinates[count]
    for i in range(vector.size):
        vector[i] *= inverse
    return True


@kernel
def back_substitute(triangle: Floats, coef: Floats) -> None:
    """Turn coordinates in the orthonormal basis into coefficients of the columns that it was made from."""
    for k in range(coef.size - 1, -1, -1):
        coef[k] /= triangle[k, k]
        add_multiple(coef[:k], -coef[k], triangle[k])


@kernel
def regress(basis: Floats, triangle: Floats, residual: Floats, coef: Floats) -> None:
    """Fit `residual` on as many of a QR factor's columns as `coef` has places, and leave what remains of it."""
    for k in range(coef.size):
        coef[k] = dot(basis[k], residual)
        add_multiple(residual, -coef[k], basis[k])
    back_substitute(triangle, coef)


@kernel
def solve_by_qr(columns: Floats, residual: Floats, triangle: Floats, coef: Floats) -> bool:
    """Regress `residual` on the rows of `columns`, overwriting both. False if the rows are dependent."""
    for k in range(columns.shape[0]):
        if not orthonormalise(columns, k, triangle[k]):
            return False
    regress(columns, triangle, residual, coef)
    return True
