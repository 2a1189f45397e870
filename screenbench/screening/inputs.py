"""Turning what a caller passes as X and y into checked arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from screenbench._base.arrays import NO_INDICES, Array, Floats, Indices, read_only
from screenbench._base.errors import InputError, unknown
from screenbench.screening.labels import code_labels
from screenbench.screening.tolerances import MAX_MAGNITUDE

MIN_SAMPLES = 4


@dataclass(frozen=True, eq=False)
class Table:
    """The caller's matrix, as contiguous float32 or float64, with its labels if it had any."""

    values: Array
    column_labels: Sequence[Any] | None = None
    row_labels: Sequence[Any] | None = None

    @cached_property
    def names(self) -> list[str] | None:
        return None if self.column_labels is None else [str(label) for label in self.column_labels]

    def locate(self, columns: Iterable[int | str]) -> Indices:
        """The sorted indices of columns given by index or by name."""
        found = [self._locate(column) for column in columns]
        return np.unique(np.array(found, dtype=np.intp)) if found else NO_INDICES

    def _locate(self, column: int | str) -> int:
        names, d = self.names or [], self.values.shape[1]
        if isinstance(column, str):
            if column not in names:
                raise InputError(unknown("column", column, names))
            if names.count(column) > 1:
                raise InputError(f"several columns are named {column!r}")
            return names.index(column)
        if str(column) in names and names.index(str(column)) != column:
            raise InputError(f"column {column} is both an index and a name; give the name as text: '{column}'")
        if not 0 <= column < d:
            raise InputError(f"there is no column {column}: X has columns 0 to {d - 1}")
        return column

    def refuse_column(self, j: int, rows: Indices) -> InputError:
        """The error for a column whose moments could not be computed."""
        name = f"column {j}" if self.names is None else f"column {self.names[j]!r}"
        return _unusable(f"X, {name}", self.values[rows, j], rows, self.row_labels)


def _unusable(what: str, values: Array, rows: Indices, row_labels: Sequence[Any] | None) -> InputError:
    bad = np.flatnonzero(~np.isfinite(values))
    if not bad.size:
        return InputError(f"{what}: values of about {np.abs(values).max():.0e} cannot be squared; rescale them")
    row = int(rows[bad[0]])
    label = "" if row_labels is None or str(row_labels[row]) == str(row) else f" ({str(row_labels[row])!r})"
    kind = "a missing value (NaN)" if np.isnan(values[bad[0]]) else "an infinite value"
    return InputError(f"{what}, row {row}{label}: {kind}")


def checked_inputs(X: Any, y: Any) -> tuple[Table, Floats]:
    """Check shapes, types and y. The values of X are checked by the pass that standardises them."""
    values, response = _numbers(X, "X"), _numbers(_coded(y), "y")
    if values.ndim != 2 or values.shape[1] == 0:
        raise InputError(f"X must be a table of samples by predictors; its shape is {values.shape}")
    if response.ndim == 2 and response.shape[1] == 1:
        response = response[:, 0]
    if response.ndim != 1:
        raise InputError(f"y must be one column; its shape is {response.shape}")
    n, d = values.shape
    if len(response) != n:
        hint = "; X may need transposing" if len(response) == d else ""
        raise InputError(f"X has {n} rows but y has {len(response)} values{hint}")
    if n < MIN_SAMPLES:
        raise InputError(f"at least {MIN_SAMPLES} samples are needed; there are {n}")
    x_index, y_index = check_same_index(X, y)
    response = np.array(response, dtype=np.float64)
    largest = np.abs(response).max()
    if not (largest == 0 or 1 / MAX_MAGNITUDE < largest < MAX_MAGNITUDE):
        raise _unusable("y", response, np.arange(n), y_index)
    if not (values.flags.c_contiguous or values.flags.f_contiguous) or not values.flags.aligned:
        values = values.copy(order="K")
    return Table(read_only(values), getattr(X, "columns", None), x_index), response


def check_same_index(X: Any, y: Any) -> tuple[Any, Any]:
    """The pandas indexes of X and y, or None for one that has none."""
    x_index, y_index = (value.index if hasattr(value, "iloc") else None for value in (X, y))
    if x_index is not None and y_index is not None and not x_index.equals(y_index):
        raise InputError(
            "X and y have different pandas indexes, so their rows may not be the same samples; "
            "align them with y.loc[X.index], or pass y.to_numpy() to pair them by position"
        )
    return x_index, y_index


def _coded(y: Any) -> Any:
    """Two labels as 0 and 1. Anything else is left for `_numbers` to read or refuse."""
    array = np.asarray(y) if hasattr(y, "dtype") or hasattr(y, "iloc") else np.asarray(y, dtype=object)
    if array.dtype.kind not in "OUS" or not any(isinstance(cell, str | bytes) for cell in array.flat):
        return y
    cells = ["" if cell is None else cell.decode() if isinstance(cell, bytes) else str(cell) for cell in array.flat]
    codes, labels = code_labels(cells)
    if any(map(_is_number, labels)):
        return y
    if len(labels) > 2:
        raise InputError(f"y needs numbers or two labels, but has {len(labels)}: {labels!r:.80}")
    return codes.reshape(array.shape)


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _numbers(values: Any, what: str) -> Array:
    if hasattr(values, "toarray"):
        raise InputError(f"{what} is a sparse matrix; pass {what}.toarray()")
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    try:
        array = np.asarray(values)
        if array.dtype.kind in "OUS":
            array = values.to_numpy(float, na_value=np.nan) if hasattr(values, "iloc") else array.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must hold numbers only{_first_text_column(values)}: {error}") from None
    if array.dtype.kind not in "fiub":
        raise InputError(f"{what} must hold real numbers, not {array.dtype}")
    return as_floats(array)


def as_floats(array: Array) -> Array:
    """The array itself if the kernels can read it, and otherwise the smallest copy that loses nothing."""
    if array.dtype in (np.float32, np.float64):
        return array
    return array.astype(np.float32 if array.dtype.itemsize <= 2 else np.float64)


def _first_text_column(values: Any) -> str:
    types = values.dtypes.items() if hasattr(values, "iloc") and values.ndim == 2 else []
    return next((f", but column {name!r} does not" for name, dtype in types if dtype.kind not in "fiub"), "")
