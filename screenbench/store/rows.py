"""Records as rows of plain values, which is how they travel from workers and lie in the store."""

from dataclasses import fields
from typing import Any

import numpy as np

from screenbench._base.arrays import Array
from screenbench.store.record import Fit, Truth

Row = tuple[Any, ...]

_INDICES, _FLOATS = np.dtype("<u4"), np.dtype("<f8")
_ARRAYS: dict[str, np.dtype[Any]] = {
    "support": _INDICES,
    "coef": _FLOATS,
    "ranking": _INDICES,
    "true_ranks": _INDICES,
    "path_sizes": _INDICES,
    "path_scores": _FLOATS,
    "true_links": _FLOATS,
    "selected_links": _FLOATS,
}
COLUMNS = {kind: [field.name for field in fields(kind)] for kind in (Fit, Truth)}
_LAYOUT = {kind: [(name, _ARRAYS.get(name)) for name in names] for kind, names in COLUMNS.items()}
_EMPTY: dict[np.dtype[Any], Array] = {_INDICES: np.empty(0, np.intp), _FLOATS: np.empty(0)}


def to_row(record: Fit | Truth) -> Row:
    values = vars(record)
    return tuple(
        values[name] if dtype is None else values[name].astype(dtype).tobytes() for name, dtype in _LAYOUT[type(record)]
    )


def from_row(kind: type[Fit] | type[Truth], row: Row) -> Any:
    values = list(row)
    for position, (_, dtype) in enumerate(_LAYOUT[kind]):
        if dtype is not None:
            blob, empty = row[position], _EMPTY[dtype]
            values[position] = np.frombuffer(blob, dtype).astype(empty.dtype) if blob else empty
    return kind(*values)
