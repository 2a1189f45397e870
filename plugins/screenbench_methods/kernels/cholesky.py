"""An upper-triangular R, with RᵀR a Gram matrix, as its leading `size` rows and columns."""

import numpy as np

from screenbench.kernels import Floats
from screenbench.kernels.compiled import kernel, subroutine
from screenbench.kernels.fours import Rows, add_four, four_dots, places


@kernel
def _right_of(factor: Floats, first: int, stop: int, size: int) -> Rows:
    """What lies to the right of a diagonal block of up to four rows."""
    a, b, c, e = places(first, stop)
    return factor[a, stop:size], factor[b, stop:size], factor[c, stop:size], factor[e, stop:size]


@subroutine
def solve_transposed(factor: Floats, size: int, vectors: Floats) -> None:
    """Each row ← R⁻ᵀ row, in one pass over R."""
    for stop in range((size - 1) % 4 + 1, size + 1, 4):
        first = max(stop - 4, 0)
        for k in range(vectors.shape[0]):
            x = vectors[k]
            for a in range(first, stop):
                x[a] *= 1.0 / factor[a, a]
                for b in range(a + 1, stop):
                    x[b] -= x[a] * factor[a, b]
            add_four(x[stop:size], -1.0, x[first:stop], _right_of(factor, first, stop, size))


@subroutine
def solve(factor: Floats, size: int, vectors: Floats) -> None:
    """Each row ← R⁻¹ row, in one pass over R."""
    for stop in range(size, 0, -4):
        first = max(stop - 4, 0)
        for k in range(vectors.shape[0]):
            x = vectors[k]
            known = four_dots(_right_of(factor, first, stop, size), x[stop:size])
            for a in range(stop - 1, first - 1, -1):
                left = x[a] - known[a - first]
                for b in range(a + 1, stop):
                    left -= factor[a, b] * x[b]
                x[a] = left * (1.0 / factor[a, a])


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
