"""Generalised inverses of many small symmetric matrices, by Gauss–Jordan sweeps."""

import numpy as np

from screenbench.kernels import Floats
from screenbench.kernels.compiled import kernel


def inverse(matrices: Floats, least: Floats | float) -> Floats:
    """A variable with no more than `least` left, given those before it, gets zeros."""
    out = np.array(matrices, order="C")
    stack = out.reshape(int(np.prod(out.shape[:-2])), *out.shape[-2:])
    _sweep(stack, np.zeros(len(stack)) + least)
    return out


@kernel
def _sweep(matrices: Floats, least: Floats) -> None:
    size = matrices.shape[1]
    for m in range(matrices.shape[0]):
        matrix = matrices[m]
        for k in range(size):
            scale = 1.0 / matrix[k, k] if matrix[k, k] > least[m] else 0.0
            matrix[k, k] = 1.0
            for b in range(size):
                matrix[k, b] *= scale
            for a in range(size):
                if a != k:
                    factor, matrix[a, k] = matrix[a, k], 0.0
                    for b in range(size):
                        matrix[a, b] -= factor * matrix[k, b]
