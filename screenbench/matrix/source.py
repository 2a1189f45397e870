"""How compiled code sees the prepared columns, without a copy of the caller's matrix."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices, read_only

COMPLETE = -1.0  # as the fill of a column of genotypes with no missing call
CHUNK = 64  # bytes of genotypes that are read at once


class Kind(IntEnum):
    GENOTYPES = 0
    INT8 = 1
    UINT8 = 2
    INT16 = 3
    UINT16 = 4
    SPARSE32 = 5
    SPARSE64 = 6


class Storage(NamedTuple):
    """A compact matrix. There is one type for every kind, so that an engine is compiled once for all."""

    kind: int
    content: Array  # its bytes
    height: int  # how many rows it has
    stride: int  # numbers, or for genotypes bytes, from one column to the next; or from row to row, if `by_rows`
    by_rows: bool  # only for integers
    starts: Indices  # sparse: where each column begins in `content` and in `indices`, and where the last ends
    indices: Array  # sparse: each number's row
    fills: Floats  # genotypes: what each column's missing calls count as
    tail: Array  # genotypes: a copy of the last columns, with room to read a whole vector past their end


class Reader(NamedTuple):
    """A compact matrix, and the way back from its rows to a source's, which may repeat them."""

    storage: Storage
    first_place: Indices  # by the matrix's row: where it first is among the source's, or −1
    next_place: Indices  # by the source's row: where it is again, or −1


class Source(NamedTuple):
    """Prepared column j is (X[rows, columns[j]] − means[j]) · factors[j], less its projection on `basis`."""

    matrix: Array  # C-contiguous: X, or Xᵀ if `transposed`; empty if there is a `reader`
    transposed: bool
    every_row: bool  # rows is 0, 1, …, so columns can be read straight through
    rows: Array  # unsigned, which spares kernels the test for negative indices
    columns: Array
    means: Floats
    factors: Floats
    own_means: bool  # `means` are those of these rows, so a prepared column sums to zero
    basis: Floats  # orthonormal rows that span the kept covariates
    reader: Reader | None = None


def unsigned(indices: Indices) -> Array:
    return read_only(np.ascontiguousarray(indices).view(np.uintp))


def is_every_row(rows: Indices, count: int) -> bool:
    return len(rows) == count and rows.tobytes() == np.arange(count).tobytes()
