"""Arrays that start on a cache line, so that no vector load straddles two."""

import numpy as np

from screenbench.kernels import Array, Floats
from screenbench.kernels.compiled import kernel

_LINE = 64  # bytes
_STRIDE = 32  # the most numbers that one turn of a compiled loop takes


def aligned_codes(rows: int, width: int) -> Array:
    memory = np.empty(rows * width + _LINE, np.int16)
    return np.ndarray((rows, width), np.int16, memory, _bytes_to_line(memory))


def padded_vectors(count: int, n: int) -> Floats:
    """Rows of zeros, longer than n by enough that no loop over one ends in a slow remainder."""
    width = -(-n // _STRIDE) * _STRIDE
    memory = np.zeros(count * width + _LINE)
    return np.ndarray((count, width), np.float64, memory, _bytes_to_line(memory))


@kernel
def _bytes_to_line(memory: Array) -> int:
    return int(-np.intp(memory.ctypes.data) % _LINE)
