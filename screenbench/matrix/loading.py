"""Reading prepared columns from Python."""

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench._base.errors import InputError
from screenbench._base.machine import available_memory
from screenbench._base.threads import split
from screenbench.matrix.interface import Matrix
from screenbench.matrix.source import Source

_ALWAYS_FITS = 50_000_000  # bytes, for which it is not worth asking


def load(source: Source, which: Indices) -> Floats:
    """Some prepared columns, one to a row."""
    from screenbench.matrix.columns import load_columns

    check_room(len(source.rows), len(which))
    out = np.empty((len(which), len(source.rows)))
    split(load_columns, source, np.array(which, np.intp), out, count=len(which), cost=len(source.rows))
    return out


def raw_source(matrix: Matrix, rows: Indices, columns: Indices) -> Source:
    """Of the caller's own values."""
    d, no_basis = len(columns), np.empty((0, len(rows)))
    return matrix.source(rows, columns, np.zeros(d), np.ones(d), False, no_basis)


def load_raw(matrix: Matrix, rows: Indices, columns: Indices) -> Floats:
    return load(raw_source(matrix, rows, columns), np.arange(len(columns)))


def check_room(n: int, d: int, what: str = "as a dense matrix") -> None:
    """Before so many numbers are spread out in memory."""
    if (needed := 8 * n * d) > _ALWAYS_FITS and needed > (free := available_memory()):
        raise InputError(
            f"{n:,} samples by {d:,} features need {needed / 1e9:,.1f} GB of memory {what}, "
            f"and {free / 1e9:,.1f} GB are free"
        )
