"""What the compact kinds of matrix share: genotypes, small integers and sparse columns are all read as they lie."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices, read_only
from screenbench._base.threads import split
from screenbench.matrix.interface import Moments
from screenbench.matrix.loading import load_raw, raw_source
from screenbench.matrix.source import Kind, Reader, Source, Storage, is_every_row, unsigned

# Numbers. A smaller matrix is simply spread out, which takes little room and spares compiling the engines again.
LEAST_COMPACT = 1_000_000
_NO_MATRIX = read_only(np.empty((0, 0), np.float32))


def stays_compact(n: int, d: int) -> bool:
    return n * d >= LEAST_COMPACT


class Lazy(ABC):
    """A `Matrix` that is not held as floats. Indexing it as an array loads only the columns that are asked for."""

    shape: tuple[int, int]
    ndim = 2

    @abstractmethod
    def moments(self, rows: Indices, columns: Indices, y: Floats) -> Moments: ...

    @abstractmethod
    def products(self, rows: Indices, columns: Indices, vectors: Floats) -> Floats: ...

    @abstractmethod
    def source(
        self, rows: Indices, columns: Indices, means: Floats, factors: Floats, own_means: bool, basis: Floats
    ) -> Source: ...

    @property
    @abstractmethod
    def held_bytes(self) -> int:
        """Of this process's own memory, which a mapped file is not."""

    def load(self, rows: Indices, columns: Indices) -> Floats:
        return load_raw(self, rows, columns)

    @cached_property
    def array(self) -> Array:
        return read_only(self[:, :])

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self[:, :], dtype)

    def __getitem__(self, key: Any) -> Array:
        across, down = key if isinstance(key, tuple) else (key, slice(None))
        rows, columns = np.arange(self.shape[0])[across], np.arange(self.shape[1])[down]
        if isinstance(across, slice) or isinstance(down, slice):
            values = self.load(np.ravel(rows), np.ravel(columns)).T
            return values.reshape(np.shape(rows) + np.shape(columns))
        (own_rows, i), (own_columns, j) = (np.unique(own, return_inverse=True) for own in (rows, columns))
        return self.load(own_rows, own_columns)[j.reshape(np.shape(columns)), i.reshape(np.shape(rows))]


class Compact(Lazy):
    storage: Storage

    def products(self, rows: Indices, columns: Indices, vectors: Floats) -> Floats:
        from screenbench.matrix.scans import EXACT, lay_out, probes_for, scan

        source, out = raw_source(self, rows, columns), np.empty((len(vectors), len(columns)))
        probes, targets = probes_for(source, 1), np.argsort(columns).astype(np.uint32)
        assert probes is not None
        for vector, own in zip(vectors, out, strict=True):
            probes.vector[:] = vector
            lay_out(source, probes, 0, EXACT)
            split(lambda start, stop: scan(source, probes, 0, targets[start:stop]), count=len(columns), cost=len(rows))
            own[:] = probes.sums[columns]
        return out

    def source(
        self, rows: Indices, columns: Indices, means: Floats, factors: Floats, own_means: bool, basis: Floats
    ) -> Source:
        from screenbench.matrix.kernels.reading import link_places

        reader = Reader(self.storage, np.full(self.shape[0], -1), np.empty(len(rows), np.intp))
        link_places(np.array(rows), reader.first_place, reader.next_place)
        layout = _NO_MATRIX, True, is_every_row(rows, self.shape[0])
        return Source(*layout, unsigned(rows), unsigned(columns), means, factors, own_means, basis, reader)


def storage_of(kind: Kind, content: Array, height: int, stride: int = 0, **parts: Any) -> Storage:
    """With the same types whatever the kind."""
    types = {"starts": np.intp, "indices": np.uint32, "fills": np.float64, "tail": np.uint8}
    arrays = {name: read_only(np.asarray(parts.get(name, ()), own)) for name, own in types.items()}
    flat = read_only(np.asarray(content).reshape(-1).view(np.uint8))
    return Storage(int(kind), flat, height, stride, parts.get("by_rows", False), **arrays)


def is_mapped(array: Any) -> bool:
    return isinstance(array, np.memmap) or (isinstance(array, np.ndarray) and is_mapped(array.base))
