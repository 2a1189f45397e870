"""Arithmetic on many vectors, four at a time, so that each number that is loaded is used more than once.

Vectors are the rows of a matrix, and `which` lists those to use. Where fewer than four are left, the last is repeated.
"""

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench.kernels.compiled import kernel, subroutine

Four = tuple[float, float, float, float]
Rows = tuple[Floats, Floats, Floats, Floats]


@kernel
def places(first: int, stop: int) -> tuple[int, int, int, int]:
    return first, min(first + 1, stop - 1), min(first + 2, stop - 1), min(first + 3, stop - 1)


@kernel
def _rows(vectors: Floats, which: Indices, first: int) -> Rows:
    a, b, c, e = places(first, which.size)
    return vectors[which[a]], vectors[which[b]], vectors[which[c]], vectors[which[e]]


@kernel
def four_dots(rows: Rows, x: Floats) -> Four:
    (p, q, r, s), a, b, c, e = rows, 0.0, 0.0, 0.0, 0.0
    for i in range(p.size):
        a, b, c, e = a + p[i] * x[i], b + q[i] * x[i], c + r[i] * x[i], e + s[i] * x[i]
    return a, b, c, e


@kernel
def add_four(target: Floats, scale: float, factors: Floats, rows: Rows) -> None:
    """Of up to four factors."""
    (p, q, r, s), count = rows, factors.size
    a, b = scale * factors[0], scale * factors[1] if count > 1 else 0.0
    c, e = scale * factors[2] if count > 2 else 0.0, scale * factors[3] if count > 3 else 0.0
    for i in range(target.size):
        target[i] += a * p[i] + b * q[i] + c * r[i] + e * s[i]


@kernel
def _store(values: Four, out: Floats, first: int, stop: int) -> None:
    a, b, c, e = places(first, stop)
    out[e], out[c], out[b], out[a] = values[3], values[2], values[1], values[0]


@subroutine
def add_combination(target: Floats, scale: float, factors: Floats, vectors: Floats, which: Indices) -> None:
    """target += scale · Σ factors[a] · vectors[which[a]]."""
    for first in range(0, which.size, 4):
        add_four(target, scale, factors[first : min(first + 4, which.size)], _rows(vectors, which, first))


@subroutine
def dots(vectors: Floats, which: Indices, x: Floats, out: Floats) -> None:
    """out[a] = vectors[which[a]] · x."""
    for first in range(0, which.size, 4):
        _store(four_dots(_rows(vectors, which, first), x), out, first, which.size)


@subroutine
def cross_dots(vectors: Floats, which: Indices, others: Floats, chosen: Indices, out: Floats) -> None:
    """out[b, a] = vectors[which[a]] · others[chosen[b]]."""
    for first in range(0, which.size, 4):
        rows = _rows(vectors, which, first)
        for b in range(0, chosen.size - 2, 3):
            tile = _twelve_dots(rows, others[chosen[b]], others[chosen[b + 1]], others[chosen[b + 2]])
            for k in range(3):
                _store(tile[k], out[b + k], first, which.size)
        for b in range(chosen.size - chosen.size % 3, chosen.size):
            _store(four_dots(rows, others[chosen[b]]), out[b], first, which.size)


@kernel
def _twelve_dots(rows: Rows, x: Floats, y: Floats, z: Floats) -> tuple[Four, Four, Four]:
    p, q, r, s = rows
    xp = xq = xr = xs = yp = yq = yr = ys = zp = zq = zr = zs = 0.0
    for i in range(p.size):
        xp, xq, xr, xs = xp + x[i] * p[i], xq + x[i] * q[i], xr + x[i] * r[i], xs + x[i] * s[i]
        yp, yq, yr, ys = yp + y[i] * p[i], yq + y[i] * q[i], yr + y[i] * r[i], ys + y[i] * s[i]
        zp, zq, zr, zs = zp + z[i] * p[i], zq + z[i] * q[i], zr + z[i] * r[i], zs + z[i] * s[i]
    return (xp, xq, xr, xs), (yp, yq, yr, ys), (zp, zq, zr, zs)


def products(vectors: Floats, others: Floats) -> Floats:
    """vectors @ others.T, which BLAS is slower at if the others are few."""
    out = np.empty((len(others), len(vectors)))
    cross_dots(np.ascontiguousarray(vectors), np.arange(len(vectors)), others, np.arange(len(others)), out)
    return out.T
