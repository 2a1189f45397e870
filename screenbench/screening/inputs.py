"""Turning what a caller passes as X and y into a table and a response that fit together."""

from typing import Any

from screenbench._base.errors import InputError
from screenbench.families.interface import Family
from screenbench.families.names import Ties
from screenbench.families.reading import read_response
from screenbench.matrix.dense import Dense
from screenbench.matrix.numbers import as_numbers
from screenbench.matrix.table import Table

MIN_SAMPLES = 4


def checked_inputs(X: Any, y: Any, name: str | None = None, ties: Ties | None = None) -> tuple[Table, Family]:
    """Check shapes, types and y. The values of X are checked by the pass that standardises them."""
    table, family = checked_table(X), read_response(y, name, ties, _index(y))
    (n, d), length = table.matrix.shape, len(family.values)
    if length != n:
        raise InputError(f"X has {n} rows but y has {length} values{'; X may need transposing' if length == d else ''}")
    if n < MIN_SAMPLES:
        raise InputError(f"at least {MIN_SAMPLES} samples are needed; there are {n}")
    check_same_index(X, y)
    return table, family


def checked_table(X: Any) -> Table:
    if hasattr(X, "as_table"):  # from `screenbench.read`
        return X.as_table()
    values = as_numbers(X, "X")
    if values.ndim != 2 or values.shape[1] == 0:
        raise InputError(f"X must be a table of samples by predictors; its shape is {values.shape}")
    return Table(Dense(values), getattr(X, "columns", None), _index(X))


def check_same_index(X: Any, y: Any) -> None:
    name, index = ("samples", X.samples) if hasattr(X, "as_table") else ("index", _index(X))
    if index is not None and _index(y) is not None and not index.equals(y.index):
        raise InputError(
            "X and y have different pandas indexes, so their rows may not be the same samples; "
            f"align them with y.loc[X.{name}], or pass y.to_numpy() to pair them by position"
        )


def _index(values: Any) -> Any:
    return values.index if hasattr(values, "iloc") else None
