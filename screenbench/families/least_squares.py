"""The least-squares refit."""

import math
from contextlib import suppress

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench.kernels.tolerances import IN_SPAN
from screenbench.matrix.frame import Frame

_MANY_COLUMNS = 64  # from here on, one matrix product beats orthogonalising column by column
_WELL_APART = 1e-3  # of a column's square norm, left by the others


def least_squares(frame: Frame, which: Indices, y: Floats) -> tuple[Floats, Floats]:
    """The coefficients, the shortest if they are not unique, and the residual."""
    from screenbench.kernels.qr import solve_by_qr

    vectors, count, n = frame.load(which), len(which), len(y)
    if _MANY_COLUMNS <= count < n:
        with suppress(np.linalg.LinAlgError):
            inverse = np.linalg.inv(vectors @ vectors.T)
            if np.abs(inverse).max() * n * _WELL_APART < 1:  # so the normal equations lose only a few digits
                coef = inverse @ (vectors @ y)
                return coef, y - coef @ vectors
    coef, residual = np.empty(count), np.array(y)
    if count < n and solve_by_qr(vectors, residual, np.empty((count, count)), coef):
        return coef, residual
    X = frame.load(which).T
    shortest = shortest_solution(X, y)
    return shortest, y - X @ shortest


def shortest_solution(X: Floats, y: Floats) -> Floats:
    """For standardised columns, ignoring the directions in which they are dependent but for rounding."""
    return np.asarray(np.linalg.lstsq(X, y, rcond=math.sqrt(IN_SPAN / max(X.shape[1], 1)))[0], dtype=np.float64)


def whitening(vectors: Floats) -> Floats:
    """The combinations of them that are their principal components, of mean square 1, by the smaller Gram matrix."""
    count, n = vectors.shape
    squares, axes = np.linalg.eigh((vectors @ vectors.T if count <= n else vectors.T @ vectors) / n)
    squares, axes = squares[squares > IN_SPAN], axes[:, squares > IN_SPAN]
    return (axes / np.sqrt(squares) if count <= n else vectors @ axes / (squares * math.sqrt(n))).T
