"""A SciPy sparse matrix, held by columns."""

from typing import Any

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench._base.threads import split
from screenbench.matrix.compact import Compact, storage_of
from screenbench.matrix.interface import Moments
from screenbench.matrix.source import Kind, unsigned


class Sparse(Compact):
    def __init__(self, matrix: Any) -> None:
        """A CSC matrix of floats with no repeated entry is not copied, and no other is changed."""
        from scipy.sparse import csc_array

        own = csc_array(matrix)  # with flags of its own, since the caller's may be stale
        if not own.has_canonical_format:
            own = own.copy()
            own.sum_duplicates()
        values = own.data[: own.nnz]
        if values.dtype not in (np.float32, np.float64):
            exact = max(-float(values.min(initial=0)), float(values.max(initial=0))) <= 2**24
            values = values.astype(np.float32 if exact and values.itemsize < 16 else np.float64)
        self._values, self.shape = np.ascontiguousarray(values), own.shape
        kind = Kind.SPARSE32 if values.dtype == np.float32 else Kind.SPARSE64
        indices = own.indices[: own.nnz]
        if indices.size and not 0 <= indices.min() <= indices.max() < own.shape[0]:  # kernels check no bounds
            raise ValueError("the sparse matrix has a row index outside its shape")
        indices = np.ascontiguousarray(indices, np.int32).view(np.uint32)
        self.storage = storage_of(kind, self._values, own.shape[0], starts=own.indptr, indices=indices)

    @property
    def held_bytes(self) -> int:
        return self._values.nbytes + self.storage.indices.nbytes

    @property
    def is_finite(self) -> bool:
        return bool(np.isfinite(self._values).all())

    def moments(self, rows: Indices, columns: Indices, y: Floats) -> Moments:
        from screenbench.matrix.sums import finish_moments, sparse_column_sums

        repeats, spread = (np.bincount(rows, own, self.shape[0]) for own in (np.ones(len(rows)), y))
        sums, cost = np.empty((4, len(columns))), 4 * self._values.size // self.shape[1]
        arguments = self.storage, self.storage.content.view(self._values.dtype), unsigned(columns), repeats, spread
        split(sparse_column_sums, *arguments, len(rows), sums, count=len(columns), cost=cost)
        irregular = finish_moments(sums, len(rows))
        return Moments(sums[0], sums[1], sums[2], irregular)
