"""A response of numbers, fitted by least squares."""

import copy
import math
from typing import Self

import numpy as np

from screenbench._base.arrays import Floats, Indices, read_only
from screenbench.families.interface import Estimate, Predict, Refit
from screenbench.families.least_squares import least_squares
from screenbench.families.measures import mean_of, ratio_of
from screenbench.families.splitting import plain_parts
from screenbench.kernels.tolerances import EXACT_FIT
from screenbench.matrix.frame import Frame
from screenbench.matrix.triangle import frame_over, triangle_of


class Gaussian:
    name, link, classes, terms = "gaussian", "identity", (), 1

    def __init__(self, values: Floats) -> None:
        self.values = read_only(values)

    def take(self, rows: Indices) -> Self:
        return type(self)(self.values[rows])

    def given(self, basis: Floats) -> LeastSquares:
        return LeastSquares(self, basis)

    def parts(self, count: int, rng: np.random.Generator) -> list[Indices]:
        return plain_parts(len(self.values), count, rng)

    def fold_loss(self, predict: Predict, training: Indices, held_out: Indices) -> Floats:
        return np.square(predict(held_out) - self.values[held_out]).sum(axis=1)

    def level(self, predictor: Floats) -> float:
        return 0.0

    def measures(self, predictor: Floats, levels: Floats | float = 0.0) -> dict[str, Estimate]:
        errors = np.square(predictor - self.values)
        unexplained, square = ratio_of(errors, np.square(self.values - self.values.mean())), mean_of(errors)
        root = math.sqrt(square.value)
        return {
            "r2": Estimate(1 - unexplained.value, -unexplained.influence),
            "rmse": Estimate(root, square.influence / (2 * root or 1)),
        }


class LeastSquares:
    """Its deviance is the residual sum of squares."""

    def __init__(self, family: Gaussian, basis: Floats) -> None:
        self.family, self.null_residual = family, read_only(_projected(family.values, basis))
        self._triangle: tuple[Indices, Floats] | None = None  # and the columns that it is of

    def condensed(self, frame: Frame) -> tuple[LeastSquares, Frame]:
        """The same mean products in a few rows. One pass serves any subset of the frame's columns too."""
        if self._triangle is None or not np.isin(frame.columns, self._triangle[0]).all():
            self._triangle = frame.columns, triangle_of(frame, self.null_residual)
        (columns, triangle), small = self._triangle, copy.copy(self)
        small.null_residual, small._triangle = read_only(triangle[:, -1].copy()), None
        return small, frame_over(triangle[:, np.searchsorted(columns, frame.columns)])

    def refit(self, frame: Frame, which: Indices) -> Refit:
        return Refit(*least_squares(frame, which, self.null_residual))

    def deviance(self, frame: Frame, which: Indices) -> float:
        residual = least_squares(frame, which, self.null_residual)[1] if len(which) else self.null_residual
        return float(residual @ residual)

    def misfit(self, deviances: Floats, n: int) -> Floats:
        return np.log(deviances / n)

    def targets(self, frame: Frame, which: Indices, coefs: Floats, separated: bool) -> tuple[Floats, Floats]:
        y = self.family.values
        return np.full(len(coefs), y.sum() / len(y)), y


def _projected(values: Floats, basis: Floats) -> Floats:
    from screenbench.kernels.vectors import centre

    y = np.array(values)
    total = centre(y)
    if not len(basis):
        return y
    for _ in range(2):  # the second pass removes the first one's rounding error
        y -= (basis @ y) @ basis
    return y if y @ y > EXACT_FIT * total else np.zeros_like(y)
