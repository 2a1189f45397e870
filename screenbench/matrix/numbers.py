"""What a caller passes, as floating-point numbers, or the reason that it cannot be used."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from screenbench._base.arrays import Array, Indices
from screenbench._base.errors import InputError


def as_numbers(values: Any, what: str) -> Array:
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


def unusable(what: str, values: Array, rows: Indices, row_labels: Sequence[Any] | None) -> InputError:
    bad = np.flatnonzero(~np.isfinite(values))
    if not bad.size:
        return InputError(f"{what}: values of about {np.abs(values).max():.0e} cannot be squared; rescale them")
    kind = "a missing value (NaN)" if np.isnan(values[bad[0]]) else "an infinite value"
    return InputError(f"{what}, {row_name(int(rows[bad[0]]), row_labels)}: {kind}")


def row_name(row: int, labels: Sequence[Any] | None) -> str:
    return f"row {row}" + ("" if labels is None or str(labels[row]) == str(row) else f" ({str(labels[row])!r})")
