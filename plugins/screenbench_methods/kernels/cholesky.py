"""An upper-triangular R, with RᵀR a Gram matrix, as its leading `size` rows and columns."""

import numpy as np

from screenbench.kernels import Floats
from screenbench.kernels.compiled import kernel
from screenbench.kernels.vectors import add_multiple, dot


@kernel
def solve_transposed(factor: Floats, size: int, vectors: Floats) -> None:
    """Each row ← R⁻ᵀ row, in one pass over R."""
    for a in range(size):
        for b in range(vectors.shape[0]):
            vectors[b, a] /= factor[a, a]
            add_multiple(vectors[b, a + 1 : size], -vectors[b, a], factor[a, a + 1 : size])


@kernel
def solve(factor: Floats, size: int, vectors: Floats) -> None:
    """Each row ← R⁻¹ row, in one pass over R."""
    for a in range(size - 1, -1, -1):
        for b in range(vectors.shape[0]):
            vectors[b, a] = (vectors[b, a] - dot(factor[a, a + 1 : size], vectors[b, a + 1 : size])) / factor[a, a]


@kernel
def remove_column(factor: Floats, size: int, position: int) -> None:
    """Delete a column, and restore the triangle by Givens rotations."""
    for a in range(position + 1):
        row = factor[a, position:size]
        for b in range(row.size - 1):
            row[b] = row[b + 1]
    for a in range(position, size - 1):
        upper, lower = factor[a, a : size - 1], factor[a + 1, a + 1 : size]
        length = np.sqrt(upper[0] * upper[0] + lower[0] * lower[0])
        cosine, sine = upper[0] / length, lower[0] / length
        upper[0] = length
        # The lower row moves one place to the left as it is rotated.
        for b in range(upper.size - 1):
            x, y = upper[b + 1], lower[b + 1]
            upper[b + 1] = cosine * x + sine * y
            lower[b] = cosine * y - sine * x
