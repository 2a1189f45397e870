"""Compiled arithmetic on vectors."""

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
    largest = 0.0
    for i in range(y.size):
        largest = max(largest, abs(y[i]))
    for _ in range(2):  # the second pass removes the first one's rounding error
        subtract_mean(y)
    squares = dot(y, y)
    if squares <= y.size * (CONSTANT * largest) ** 2:
        for i in range(y.size):
            y[i] = 0.0
    return squares
