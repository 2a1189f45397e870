"""Marginal screeners that do not assume a linear mean."""

from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le, Lt

from screenbench import Data, InputError, Selection
from screenbench.kernels import Floats
from screenbench_methods.quantile_regression import fitted_quantiles
from screenbench_methods.screens import Size, rank_then_by_correlation, screen_size

_DEGREE = 3
_MOST_PAIRED = 20_000  # samples, whose distances are all held at once
_FAR_OUT = 1000.0  # median distances from the quantile


def dc_sis(data: Data, *, size: Size | None = None) -> Selection:
    """Keep the columns with the largest distance correlation with the response."""
    from screenbench_methods.kernels.distance import distance_correlations, joint_distance_correlations

    if data.family == "multivariate":
        if data.n > _MOST_PAIRED:
            raise InputError(f"for a multivariate response, {data.n:,} samples is past the limit of {_MOST_PAIRED:,}")
        scores = joint_distance_correlations(data)
    elif data.family == "multinomial":
        # Distinct classes lie at one distance, which is half the sum of the distances between their indicators.
        indicators = ((data.response == code).astype(float) for code in np.unique(data.response))
        scores = np.sum([y.var() * distance_correlations(data, y) for y in indicators], axis=0)
    else:
        scores = distance_correlations(data, data.y)
    return Selection.top(scores, screen_size(data, size))


def kendall(data: Data, *, size: Size | None = None) -> Selection:
    """Keep the columns with the largest |tau-b|, Kendall's rank correlation with the response."""
    from screenbench_methods.kernels.kendall import kendall_taus

    return Selection.top(np.abs(kendall_taus(data)), screen_size(data, size))


def sirs(data: Data, *, size: Size | None = None) -> Selection:
    """Sure independent ranking and screening: the mean over k of (Σ x_i 1(y_i < y_k) / n)².

    With ties in y, it is averaged with the same for ≤, so that the sign of y does not matter.
    """
    order, counts = np.argsort(data.response), np.unique(data.response, return_counts=True)[1]
    weights = np.zeros(data.n)
    weights[np.cumsum(counts)[:-1] - 1] = (counts[:-1] + counts[1:]) / (2 * data.n**3)
    scores = [weights @ np.cumsum(block[order], axis=0) ** 2 for block in data.blocks()]
    return Selection.top(np.concatenate(scores), screen_size(data, size))


def qasis(
    data: Data,
    *,
    size: Size | None = None,
    tau: Annotated[float, Gt(0), Lt(1)] = 0.5,
    knots: Annotated[int, Ge(0), Le(20)] = 0,
) -> Selection:
    """Quantile-adaptive screening: how far a cubic spline in each column moves the response's tau quantile."""
    [y] = _drawn_in(data.response[None], tau)
    step = max(1, 12_000 // data.n)  # so that the solver's arrays stay in cache
    blocks = (_drawn_in(block.T, 0.5) for block in data.blocks(raw=True))
    parts = (block[start : start + step] for block in blocks for start in range(0, len(block), step))
    scores = np.concatenate(
        [np.square(fitted_quantiles(_spline_bases(part, knots), y, tau)).mean(axis=1) for part in parts]
    )
    # Past these digits the solver's error, and not the data, would order equal scores.
    ranking = rank_then_by_correlation(data, np.round(np.sqrt(scores), 6))
    return Selection(ranking[: screen_size(data, size)], ranking)


def _drawn_in(rows: Floats, tau: float) -> Floats:
    """Each row about its quantile, in median distances from it.

    Past a point, how far out a value lies hardly moves the fit, but it does cost the solver its precision.
    """
    centred = rows - np.quantile(rows, tau, axis=1, keepdims=True)
    distances = np.sort(np.abs(centred), axis=1)
    middle = (rows.shape[1] + (distances == 0).sum(axis=1, keepdims=True)) // 2  # of those that are not zero
    spread = np.take_along_axis(distances, middle, axis=1)
    return np.clip(centred / spread, -_FAR_OUT, _FAR_OUT)


def _spline_bases(columns: Floats, knots: int) -> Floats:
    """For each row, an orthonormal basis of the cubic splines with knots at its quantiles."""
    functions = [np.ones_like(columns)]
    for _ in range(_DEGREE):
        functions.append(functions[-1] * columns)
    for knot in np.quantile(columns, np.arange(1, knots + 1) / (knots + 1), axis=1) if knots else ():
        functions.append(np.maximum(columns - knot[:, None], 0) ** _DEGREE)
    bases = np.stack(functions, axis=1)
    for k in range(len(functions)):
        vector, earlier = bases[:, k : k + 1], bases[:, :k]
        initial = np.linalg.norm(vector, axis=2, keepdims=True)
        for _ in range(2):
            vector -= vector @ earlier.transpose(0, 2, 1) @ earlier
        left = np.linalg.norm(vector, axis=2, keepdims=True)
        vector /= np.where(left > 1e-7 * initial, left, np.inf)  # a column with few values spans fewer functions
    return bases
