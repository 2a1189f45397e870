"""A matrix of float32 or float64, in C or Fortran order."""

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices, read_only
from screenbench._base.threads import split
from screenbench.matrix.interface import Moments
from screenbench.matrix.loading import load_raw
from screenbench.matrix.source import Source, is_every_row, unsigned


class Dense:
    def __init__(self, values: Array) -> None:
        """The values are copied only if they are not contiguous."""
        if not (values.flags.c_contiguous or values.flags.f_contiguous) or not values.flags.aligned:
            values = values.copy(order="K")
        self.array, self.shape = read_only(values), (values.shape[0], values.shape[1])
        self._transposed = not values.flags.c_contiguous
        self._stored = self.array.T if self._transposed else self.array

    def moments(self, rows: Indices, columns: Indices, y: Floats) -> Moments:
        from screenbench.matrix.sums import finish_moments

        sums = self._sums(rows, columns, y)
        irregular = finish_moments(sums, len(rows))
        return Moments(sums[0], sums[1], sums[2], irregular)

    def products(self, rows: Indices, columns: Indices, vectors: Floats) -> Floats:
        sums = (self._sums(rows, columns, vector) for vector in vectors)
        return np.array([cross - total * v.mean() for (_, total, _, cross), v in zip(sums, vectors, strict=True)])

    def load(self, rows: Indices, columns: Indices) -> Floats:
        return load_raw(self, rows, columns)

    def source(
        self, rows: Indices, columns: Indices, means: Floats, factors: Floats, own_means: bool, basis: Floats
    ) -> Source:
        layout = self._stored, self._transposed, self._reads_straight(rows)
        return Source(*layout, unsigned(rows), unsigned(columns), means, factors, own_means, basis)

    def _sums(self, rows: Indices, columns: Indices, y: Floats) -> Floats:
        from screenbench.matrix.sums import column_sums, transposed_column_sums

        n, d = len(rows), self.shape[1]
        if 4 * len(columns) < d:  # copying so few costs less than a pass over all
            return Dense(self.array[:, columns])._sums(rows, np.arange(len(columns)), y)
        out, y = np.empty((4, d)), np.array(y)
        if self._transposed:
            straight = self._reads_straight(rows)
            split(transposed_column_sums, self._stored, unsigned(rows), straight, y, out, count=d, cost=n)
        else:
            split(column_sums, self._stored, unsigned(rows), y, out, count=d, cost=n)
        return out if len(columns) == d else out.take(columns, axis=1)

    def _reads_straight(self, rows: Indices) -> bool:
        return self._transposed and is_every_row(rows, self.shape[0])
