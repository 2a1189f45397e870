"""Which kind of matrix holds what a caller passes."""

from typing import Any

import numpy as np

from screenbench._base.errors import InputError
from screenbench.matrix.compact import Lazy, stays_compact
from screenbench.matrix.dense import Dense
from screenbench.matrix.integers import KINDS, Integers
from screenbench.matrix.interface import Matrix
from screenbench.matrix.numbers import as_numbers
from screenbench.matrix.sparse import Sparse


def as_matrix(X: Any) -> Matrix:
    if isinstance(values := compact_or_array(X), Lazy):
        return values
    values = as_numbers(values, "X")
    if values.ndim != 2 or values.shape[1] == 0:
        raise InputError(f"X must be a table of samples by predictors; its shape is {values.shape}")
    return Dense(values)


def compact_or_array(X: Any) -> Any:
    """As it lies, if it is large and of a compact kind. A small sparse one is spread out, and others are let be."""
    if hasattr(X, "iloc") and X.ndim == 2 and X.shape[1]:
        kinds = set(X.dtypes.unique())
        if all(getattr(kind, "fill_value", None) == 0 for kind in kinds):
            X = X.sparse.to_coo()
        elif len(kinds) == 1 and _is_small_integer(*kinds):
            X = X.to_numpy()
    is_large = len(getattr(X, "shape", ())) == 2 and stays_compact(*X.shape)
    if hasattr(X, "toarray"):
        return Sparse(X) if is_large and X.dtype.kind in "fiub" else X.toarray()
    is_plain = isinstance(X, np.ndarray) and not isinstance(X, np.ma.MaskedArray)
    return Integers(np.asarray(X)) if is_large and is_plain and _is_small_integer(X.dtype) else X


def _is_small_integer(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and (dtype in KINDS or dtype == np.bool_)
