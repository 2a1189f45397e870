"""High-dimensional ordinary least-squares projection."""

from typing import Annotated

import numpy as np
from annotated_types import Gt

from screenbench import Data, Selection
from screenbench.kernels import Floats
from screenbench_methods.screens import Size, screen_size

_NULL_EIGENVALUE = 1e-12  # of the largest; centring alone leaves one


def holp(data: Data, *, size: Size | None = None) -> Selection:
    """Keep the columns with the largest entries of Xᵀ(XXᵀ)⁺y, the shortest least-squares solution."""
    return Selection.top(np.abs(_projection(data, 0.0)), screen_size(data, size))


def ridge_holp(data: Data, *, size: Size | None = None, ridge: Annotated[float, Gt(0)] = 10.0) -> Selection:
    """Keep the columns with the largest entries of Xᵀ(XXᵀ + ridge · I)⁻¹y."""
    return Selection.top(np.abs(_projection(data, ridge)), screen_size(data, size))


def _projection(data: Data, ridge: float) -> Floats:
    if data.d < data.n:  # the same vector, through the smaller Gram matrix
        X = data.take(np.arange(data.d))
        return _solve(X.T @ X, ridge, X.T @ data.y)
    gram = np.zeros((data.n, data.n))
    for block in data.blocks():
        gram += block @ block.T
    dual = _solve(gram, ridge, data.y)
    return np.concatenate([dual @ block for block in data.blocks()])


def _solve(gram: Floats, ridge: float, target: Floats) -> Floats:
    values, vectors = np.linalg.eigh(gram)
    kept = values > _NULL_EIGENVALUE * values[-1]
    return vectors[:, kept] @ (target @ vectors[:, kept] / (values[kept] + ridge))
