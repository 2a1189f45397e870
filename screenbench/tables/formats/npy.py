"""NumPy's .npy, which is mapped into memory and not copied."""

import pathlib
from dataclasses import replace

import numpy as np

from screenbench._base.errors import InputError
from screenbench.tables.grid import Grid, array_grid


def read_npy(path: pathlib.Path) -> Grid:
    values = np.asarray(np.load(path, mmap_mode="r"))
    if values.dtype.kind not in "fiub" or values.ndim not in (1, 2) or not values.size:
        raise InputError(f"it holds {values.dtype} values of shape {values.shape}, not a table of numbers")
    values = values.reshape(len(values), -1)
    rows, columns = ([*map(str, range(size))] for size in values.shape)
    return replace(array_grid(values, columns), row_names=rows, numbered=True)
