"""One column of a compact matrix, as floats."""

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices
from screenbench.kernels.compiled import kernel, subroutine
from screenbench.matrix.source import Kind, Reader, Storage


@subroutine
def read_column(reader: Reader, column: int, rows: Array, every_row: bool, out: Floats) -> None:
    storage = reader.storage
    kind, content = storage.kind, storage.content
    if kind == Kind.GENOTYPES:
        _read_calls(storage, column, rows, every_row, out)
    elif kind == Kind.INT8:
        _read_integers(storage, content.view(np.int8), column, rows, out)
    elif kind == Kind.UINT8:
        _read_integers(storage, content, column, rows, out)
    elif kind == Kind.INT16:
        _read_integers(storage, content.view(np.int16), column, rows, out)
    elif kind == Kind.UINT16:
        _read_integers(storage, content.view(np.uint16), column, rows, out)
    elif kind == Kind.SPARSE32:
        _read_sparse(reader, content.view(np.float32), column, out[: rows.size])
    else:
        _read_sparse(reader, content.view(np.float64), column, out[: rows.size])


@kernel
def _count(code: int, fill: float) -> float:
    return fill if code == 1 else 2.0 - (code & 1) - (code >> 1)


@kernel
def _read_calls(storage: Storage, column: int, rows: Array, every_row: bool, out: Floats) -> None:
    calls, fill = storage.content[column * storage.stride :], storage.fills[column]
    whole = rows.size // 4 * every_row
    for k in range(whole):
        for shift in range(4):
            out[4 * k + shift] = _count(calls[k] >> 2 * shift & 3, fill)
    for i in range(4 * whole, rows.size):
        row = np.intp(rows[i])
        out[i] = _count(calls[row >> 2] >> 2 * (row & 3) & 3, fill)


@kernel
def _read_integers(storage: Storage, values: Array, column: int, rows: Array, out: Floats) -> None:
    start, step = (column, storage.stride) if storage.by_rows else (column * storage.stride, 1)
    own = values[start:]
    for i in range(rows.size):
        out[i] = own[rows[i] * np.uintp(step)]


@kernel
def _read_sparse(reader: Reader, values: Array, column: int, out: Floats) -> None:
    out.fill(0.0)
    for k in range(reader.storage.starts[column], reader.storage.starts[column + 1]):
        place = reader.first_place[reader.storage.indices[k]]
        while place >= 0:
            out[place] = values[k]
            place = reader.next_place[place]


@kernel
def link_places(rows: Indices, first_place: Indices, next_place: Indices) -> None:
    for i in range(rows.size):
        next_place[i], first_place[rows[i]] = first_place[rows[i]], i
