"""Normal predictors whose first columns have a given covariance. The rest are independent, of variance 1."""

from typing import Annotated

import numpy as np
from annotated_types import MaxLen, MinLen

from screenbench._base.arrays import Floats, Indices
from screenbench.simulation.generators import Sample
from screenbench.simulation.predictors import Correlation, Count, Rng

Lags = Correlation | Annotated[list[Correlation], MinLen(1), MaxLen(100)]


def banded(n: int, d: int, rng: Rng, *, rho: Lags, size: Count | None = None) -> Sample:
    """Of the first `size` columns, by default all, only those 1, 2, … apart are correlated, as `rho` lists."""
    size, lags = size or d, np.append(1.0, rho)
    columns, factor = rng.standard_normal((d, n)), _banded_factor(lags, size)
    mixed = np.zeros((size, n))
    for lag, weights in enumerate(factor[:size]):
        mixed[lag:] += weights[: size - lag, None] * columns[: size - lag]
    columns[:size] = mixed

    def within(which: Indices) -> Floats:
        apart, inside = np.abs(np.subtract.outer(which, which)), np.maximum.outer(which, which) < size
        return np.append(lags, 0.0)[np.where(inside | (apart == 0), np.minimum(apart, len(lags)), -1)]

    return Sample(columns.T, within, normal=True)


def check_banded(d: int, rho: float | list[float], size: int | None) -> None:
    if (size or d) > d:
        raise ValueError(f"size is {size}, but d is {d}")
    try:
        _banded_factor(np.append(1.0, rho), size or d)
    except np.linalg.LinAlgError:
        raise ValueError(
            f"no {size or d} columns can have these correlations, since their matrix is not positive definite; "
            "lower rho, or give it more lags"
        ) from None


def _banded_factor(lags: Floats, size: int) -> Floats:
    from scipy.linalg import cholesky_banded

    return np.asarray(cholesky_banded(np.repeat(lags[:size, None], size, axis=1), lower=True))


def covariance(n: int, d: int, rng: Rng, *, matrix: Annotated[list[list[float]], MinLen(1), MaxLen(700)]) -> Sample:
    """The first columns have this covariance matrix."""
    given, size = np.array(matrix), len(matrix)
    columns, mixed = rng.standard_normal((d, n)), np.zeros((size, n))
    for weights, column in zip(np.linalg.cholesky(given).T, columns, strict=False):
        mixed += np.outer(weights, column)  # not a matrix product, whose rounding differs between machines
    columns[:size] = mixed

    def within(which: Indices) -> Floats:
        found, inside = np.eye(len(which)), np.flatnonzero(which < size)
        found[np.ix_(inside, inside)] = given[np.ix_(which[inside], which[inside])]
        return found

    return Sample(columns.T, within, normal=True)


def check_covariance(d: int, matrix: list[list[float]]) -> None:
    if len(matrix) > d or any(len(row) != len(matrix) for row in matrix):
        raise ValueError(f"matrix must be square, with at most d = {d} rows")
    for i, j in np.argwhere(~np.isclose(matrix, np.transpose(matrix))).tolist():
        raise ValueError(
            f"matrix must be symmetric, but it has {matrix[i][j]:g} at [{i}][{j}] and {matrix[j][i]:g} at [{j}][{i}]"
        )
    if (least := np.linalg.eigvalsh(matrix)[0]) <= 1e-12 * np.max(matrix):
        raise ValueError(f"matrix must be positive definite, but its least eigenvalue is {least:.3g}")
