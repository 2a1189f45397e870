"""Parquet, with the index that pandas stores in it."""

import pathlib

import numpy as np

from screenbench.tables.column import column_of
from screenbench.tables.grid import Grid, column_grid


def read_parquet(path: pathlib.Path) -> Grid:
    import pyarrow.parquet

    table = pyarrow.parquet.ParquetFile(path).read()
    index = []
    for level in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(level, dict) and level["name"]:  # consecutive IDs are stored as a range
            table = table.append_column(level["name"], [np.arange(level["start"], level["stop"], level["step"])])
        index.append(level["name"] if isinstance(level, dict) else level)
    named = sorted(zip(table.column_names, table.columns, strict=True), key=lambda pair: pair[0] not in index)
    columns = [column_of("" if name.startswith("__index_level_") else name.strip(), cells) for name, cells in named]
    return column_grid(columns, sum(name in index for name, _ in named))
