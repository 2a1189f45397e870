"""What several readers need."""

import importlib
import pathlib
from types import ModuleType
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from screenbench._base.arrays import Array
from screenbench._base.errors import InputError
from screenbench._base.machine import available_memory
from screenbench.tables.lines import text_lines

_WORKING_COPIES = 2


def library(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        raise InputError(
            f'reading it needs {name}: pip install {name}, or install screenbench with its extra, ".[formats]"'
        ) from None


def check_room(n: int, d: int, itemsize: int) -> None:
    """Before a packed or sparse matrix is spread out."""
    if (needed := _WORKING_COPIES * n * d * itemsize) > (free := available_memory()):
        raise InputError(
            f"its {n:,} samples by {d:,} features need {needed / 1e9:,.1f} GB of memory, "
            f"and {free / 1e9:,.1f} GB are free"
        )


def spread_out(matrix: Any) -> Array:
    """A dense matrix of floats, from one that may be sparse. Counts fit in single precision."""
    if not hasattr(matrix, "toarray"):
        return np.asarray(matrix)
    single = matrix.data.astype(np.float32)
    dtype = np.dtype(np.float32 if np.array_equal(single, matrix.data, equal_nan=True) else np.float64)
    check_room(matrix.shape[0], matrix.shape[1], dtype.itemsize)
    return matrix.astype(dtype).toarray()


def companion_columns(path: pathlib.Path, width: int, separator: str | None = None) -> list[pa.Array]:
    """Of a file with no header that goes with a matrix. It has `width` columns or more, by default between spaces."""
    if not path.is_file():
        raise InputError(f"{path.name} is missing; it must be in the same folder")
    lines = pc.utf8_trim_whitespace(pa.array(text_lines(path), pa.large_string()))
    lines = lines.filter(pc.not_equal(lines, ""))
    if not len(lines):
        raise InputError(f"{path.name} is empty")
    cells = pc.split_pattern(lines, separator) if separator else pc.ascii_split_whitespace(lines)
    widths = pc.list_value_length(cells).to_numpy()
    if widths.min() < width:
        raise InputError(f"row {widths.argmin() + 1} of {path.name} has {widths.min()} columns, and needs {width}")
    return [pc.list_element(cells, k) for k in range(widths.min())]
