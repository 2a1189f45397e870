"""Compiled arithmetic on vectors."""

import numpy as np

from screenbench._base.arrays import Floats
from screenbench.kernels.compiled import kernel
from screenbench.kernels.tolerances import CONSTANT


@kernel
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(a.size):
        total += a[i] * b[i]
    return total


@kernel
def add_multiple(target: Floats, factor: float, vector: Floats) -> None:
    for i in range(target.size):
        target[i] += factor * vector[i]


@kernel
def subtract_mean(values: Floats) -> None:
    total = 0.0
    for i in range(values.size):
        total += values[i]
    for i in range(values.size):
        values[i] -= total / values.size


@kernel
def centre(y: Floats) -> float:
    """Centre y in place, to exactly zero if it is constant, and return its sum of squares."""
    largest = max(highest(y, 1.0), highest(y, -1.0))
    for _ in range(2):  # the second pass removes the first one's rounding error
        subtract_mean(y)
    squares = dot(y, y)
    if squares <= y.size * (CONSTANT * largest) ** 2:
        for i in range(y.size):
            y[i] = 0.0
    return squares


@kernel
def highest(values: Floats, sign: float) -> float:
    """Of zero and the values times the sign. Positive floats sort as their bits do, and integers' maxima vectorise."""
    bits = 0
    for i in range(values.size):
        bits = max(bits, np.float64(sign * values[i]).view(np.int64))  # type: ignore[assignment]
    return np.int64(bits).view(np.float64)


@kernel
def spread(values: Floats) -> float:
    """From the lowest to the highest, zero included."""
    return highest(values, 1.0) + highest(values, -1.0)
