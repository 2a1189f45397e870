"""How compiled code sees the prepared columns, without a copy of the caller's matrix."""

from typing import NamedTuple

from screenbench._base.arrays import Array, Floats


class Source(NamedTuple):
    """Prepared column j is (X[rows, columns[j]] − means[j]) · factors[j], less its projection on `basis`."""

    matrix: Array  # C-contiguous: X, or Xᵀ if `transposed`
    transposed: bool
    every_row: bool  # `transposed`, and rows is 0, 1, …, so columns can be read straight through
    rows: Array  # unsigned, which spares kernels the test for negative indices
    columns: Array
    means: Floats
    factors: Floats
    own_means: bool  # `means` are those of these rows, so a prepared column sums to zero
    basis: Floats  # orthonormal rows that span the kept covariates
