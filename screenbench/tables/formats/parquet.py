"""Parquet, as a file or a folder of parts, with the index that pandas stores in it."""

import pathlib
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from screenbench._base.errors import InputError
from screenbench.tables.column import column_of
from screenbench.tables.grid import Grid, column_grid
from screenbench.tables.names import first_repeat, some

_UNNAMED_INDEX = ("__index_level_", "__null_dask_index__")


def read_parquet(path: pathlib.Path) -> Grid:
    import pyarrow.parquet

    table = pyarrow.parquet.ParquetFile(path).read()
    for level in _index_levels(table):
        if isinstance(level, dict) and level["name"]:  # consecutive IDs are stored as a range
            table = table.append_column(level["name"], [np.arange(level["start"], level["stop"], level["step"])])
    return _grid(table)


def read_parquet_folder(folder: pathlib.Path) -> Grid:
    """The keys in its folders' names, such as site=A, describe the rows."""
    import pyarrow.dataset

    parts = sorted(str(file) for file in parts_of_parquet(folder))
    if not parts:
        raise InputError("this folder has neither 10x's matrix.mtx nor Parquet files")
    opened = partial(pyarrow.dataset.dataset, parts, partitioning="hive", partition_base_dir=str(folder))
    dataset = opened()
    schemas = [fragment.physical_schema for fragment in dataset.get_fragments()]
    for part, schema in zip(parts, schemas, strict=True):
        if odd := sorted(set(schema.names) ^ set(schemas[0].names)):
            raise InputError(f"its parts {parts[0]} and {part} do not have the same columns: {some(odd)}")
    # A part may hold whole numbers, or nothing, where another has fractions.
    table = opened(schema=pa.unify_schemas([dataset.schema, *schemas], promote_options="permissive")).to_table()
    keys = [name for name in table.column_names if name not in schemas[0].names]
    # Each part may number its rows afresh.
    numbers = [n for n in table.column_names if n.startswith(_UNNAMED_INDEX) and pa.types.is_integer(table[n].type)]
    unused = [name for name in numbers if first_repeat(table[name].to_pylist())]
    return replace(_grid(table.drop_columns(keys + unused)), about_rows=[column_of(key, table[key]) for key in keys])


def parts_of_parquet(folder: pathlib.Path) -> list[pathlib.Path]:
    """Spark and others keep their own records under names that start with a dot or an underscore."""
    files = (file for pattern in ("*.parquet", "*.pq", "*.parq") for file in folder.rglob(pattern) if file.is_file())
    return [file for file in files if not any(name[0] in "._" for name in file.relative_to(folder).parts)]


def _index_levels(table: pa.Table) -> list[str | dict]:
    return (table.schema.pandas_metadata or {}).get("index_columns", [])


def _grid(table: pa.Table) -> Grid:
    index = [level["name"] if isinstance(level, dict) else level for level in _index_levels(table)]
    named = sorted(zip(table.column_names, table.columns, strict=True), key=lambda pair: pair[0] not in index)
    columns = [column_of("" if name.startswith(_UNNAMED_INDEX) else name.strip(), cells) for name, cells in named]
    return column_grid(columns, sum(name in index for name, _ in named))
