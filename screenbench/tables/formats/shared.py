"""What several readers need."""

import importlib
import pathlib
from types import ModuleType
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from screenbench._base.errors import InputError
from screenbench.matrix.kinds import compact_or_array
from screenbench.matrix.sparse import Sparse
from screenbench.tables.lines import text_lines


def library(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        raise InputError(f"reading it needs {name}: pip install {name}") from None


def as_values(matrix: Any) -> Any:
    """For a sheet. A sparse matrix stays so, unless it is small or has missing values to deal with."""
    if not hasattr(matrix, "toarray"):
        return np.asarray(matrix)
    if isinstance(own := compact_or_array(matrix), Sparse):
        return own if own.is_finite else own[:, :]
    return own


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
