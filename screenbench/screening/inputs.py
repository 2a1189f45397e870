"""Turning what a caller passes as X and y into a table and a response that fit together."""

from dataclasses import replace
from typing import Any

import numpy as np

from screenbench._base.arrays import Indices
from screenbench._base.errors import InputError
from screenbench.families.groups import Groups
from screenbench.families.interface import Family
from screenbench.families.labels import code_labels
from screenbench.families.names import Ties
from screenbench.families.reading import read_response
from screenbench.matrix.kinds import as_matrix
from screenbench.matrix.numbers import row_name
from screenbench.matrix.table import Table

MIN_SAMPLES = 4


def checked_inputs(
    X: Any, y: Any, name: str | None = None, ties: Ties | None = None, groups: Any = None
) -> tuple[Table, Family]:
    """Check shapes, types and y. The values of X are checked by the pass that standardises them."""
    table, family = checked_table(X), read_response(y, name, ties, _index(y))
    (n, d), length = table.matrix.shape, len(family.values)
    if length != n:
        raise InputError(f"X has {n} rows but y has {length} values{'; X may need transposing' if length == d else ''}")
    if n < MIN_SAMPLES:
        raise InputError(f"at least {MIN_SAMPLES} samples are needed; there are {n}")
    check_same_index(X, y)
    if groups is None:
        return table, family
    check_same_index(X, groups, "groups")
    return replace(table, groups=group_codes(groups, n)), family


def group_codes(groups: Any, n: int) -> Indices:
    """From a label or a number for each sample."""
    cells = np.asarray(groups, dtype=object)
    if cells.shape not in ((n,), (n, 1)):
        raise InputError(f"groups needs a label for each of the {n} samples; its shape is {cells.shape}")
    codes = code_labels(["" if cell is None else str(cell) for cell in cells.flat])[0]
    if np.isnan(codes).any():
        raise InputError(f"groups, {row_name(int(np.isnan(codes).argmax()), _index(groups))}: a missing value")
    check_group_count(len(np.unique(codes)), "keep, to adjust for them")
    return Groups(codes).codes


def check_group_count(count: int, instead: str) -> None:
    if count < MIN_SAMPLES:
        raise InputError(f"at least {MIN_SAMPLES} groups are needed, and there are {count}; use {instead}")


def checked_table(X: Any) -> Table:
    if hasattr(X, "as_table"):  # from `screenbench.read`
        return X.as_table()
    return Table(as_matrix(X), getattr(X, "columns", None), _index(X))


def check_same_index(X: Any, y: Any, what: str = "y") -> None:
    name, index = ("samples", X.samples) if hasattr(X, "as_table") else ("index", _index(X))
    if index is not None and _index(y) is not None and not index.equals(y.index):
        raise InputError(
            f"X and {what} have different pandas indexes, so their rows may not be the same samples; "
            f"align them with {what}.loc[X.{name}], or pass {what}.to_numpy() to pair them by position"
        )


def _index(values: Any) -> Any:
    return values.index if hasattr(values, "iloc") else None
