"""A QR factor, grown a column at a time by Gram–Schmidt. Each vector is a row."""

import numpy as np

from screenbench._base.arrays import Floats
from screenbench.kernels.compiled import kernel
from screenbench.kernels.tolerances import IN_SPAN
from screenbench.kernels.vectors import add_multiple, dot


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
