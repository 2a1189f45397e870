"""A matrix of 8- or 16-bit integers, in C or Fortran order."""

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices
from screenbench.matrix.compact import Compact, is_mapped, storage_of
from screenbench.matrix.dense import Dense
from screenbench.matrix.interface import Moments
from screenbench.matrix.source import Kind

KINDS = {np.dtype(name): Kind[name.upper()] for name in ("int8", "uint8", "int16", "uint16")}


class Integers(Compact):
    def __init__(self, values: Array) -> None:
        self._dense = Dense(values.view(np.uint8) if values.dtype == bool else values)  # whose sums take any numbers
        own, self.shape = self._dense.array, self._dense.shape
        by_rows = not own.flags.f_contiguous
        self.storage = storage_of(
            KINDS[own.dtype], own if by_rows else own.T, len(own), own.shape[by_rows], by_rows=by_rows
        )

    @property
    def held_bytes(self) -> int:
        return 0 if is_mapped(self._dense.array) else self._dense.array.nbytes

    def moments(self, rows: Indices, columns: Indices, y: Floats) -> Moments:
        return self._dense.moments(rows, columns, y)
