"""A response of numbers, fitted by least squares."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from screenbench._base.arrays import Floats, Indices, read_only
from screenbench._base.errors import InputError
from screenbench.families.interface import Folds
from screenbench.families.labels import two_labels_coded
from screenbench.families.least_squares import least_squares
from screenbench.kernels.tolerances import EXACT_FIT, MAX_MAGNITUDE
from screenbench.matrix.frame import Frame
from screenbench.matrix.numbers import as_numbers, unusable


class Gaussian:
    def __init__(self, values: Floats) -> None:
        self.values = read_only(values)

    @classmethod
    def checked(cls, y: Any, row_labels: Sequence[Any] | None) -> Self:
        """From a caller's column of numbers, or of two labels."""
        values = np.array(as_numbers(two_labels_coded(y), "y"), dtype=np.float64)
        if values.ndim == 2 and values.shape[1] == 1:
            values = values[:, 0]
        if values.ndim != 1:
            raise InputError(f"y must be one column; its shape is {values.shape}")
        largest = np.abs(values).max(initial=0)
        if not (largest == 0 or 1 / MAX_MAGNITUDE < largest < MAX_MAGNITUDE):
            raise unusable("y", values, np.arange(len(values)), row_labels)
        return cls(values)

    def take(self, rows: Indices) -> Self:
        return type(self)(self.values[rows])

    def null_level(self) -> float:
        return float(self.values.sum() / len(self.values))

    def null_residual(self, basis: Floats) -> Floats:
        from screenbench.kernels.vectors import centre

        y = np.array(self.values)
        total = centre(y)
        if not len(basis):
            return y
        for _ in range(2):  # the second pass removes the first one's rounding error
            y -= (basis @ y) @ basis
        return y if y @ y > EXACT_FIT * total else np.zeros_like(y)

    def refit(self, frame: Frame, which: Indices, null_residual: Floats) -> tuple[Floats, Floats]:
        return least_squares(frame, which, null_residual)

    def deviance(self, residual: Floats) -> float:
        """The residual sum of squares."""
        return float(residual @ residual)

    def misfit(self, deviances: Floats, n: int) -> Floats:
        return np.log(deviances / n)

    def folds(self, count: int, rng: np.random.Generator) -> Folds:
        n = len(self.values)
        parts = np.array_split(rng.permutation(n), min(count, n))
        return [(np.delete(np.arange(n), held_out), held_out) for held_out in parts]

    def losses(self, predictions: Floats, rows: Indices) -> Floats:
        return np.square(predictions - self.values[rows])
