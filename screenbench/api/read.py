"""`screenbench.read`: any file that `screenbench screen` takes, for use in Python."""

import os
import pathlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from screenbench._base.arrays import Array, Indices
from screenbench._base.parameters import check_values, declared_by
from screenbench.families.labels import code_labels
from screenbench.matrix.compact import Lazy
from screenbench.matrix.kinds import as_matrix
from screenbench.matrix.table import Table
from screenbench.matrix.views import taken
from screenbench.tables.alleles import alleles_among
from screenbench.tables.column import Column, names_of
from screenbench.tables.features import usable_features
from screenbench.tables.files import reading
from screenbench.tables.join import join, names_the_columns
from screenbench.tables.names import some
from screenbench.tables.options import Decimal, Missing, Options
from screenbench.tables.reader import read_sheet
from screenbench.tables.response_file import read_response_file
from screenbench.tables.sheet import Sheet

FilePath = str | os.PathLike[str]


@dataclass(frozen=True, eq=False, repr=False)
class DataFile:
    """A file's features, as an X for `screen()`, and what it says of its samples and of them."""

    stored: Any  # samples × features: an array, or a compact matrix
    metadata: pd.DataFrame  # a row for each sample, under its ID
    annotations: pd.DataFrame  # a row for each feature, under its name
    notes: list[str]  # all that was skipped, dropped or coded

    @cached_property
    def matrix(self) -> Array:
        """As an array of floats, for which a compact matrix is spread out."""
        return self.stored.array if isinstance(self.stored, Lazy) else self.stored

    @property
    def samples(self) -> pd.Index:
        return self.metadata.index

    @property
    def features(self) -> pd.Index:
        return self.annotations.index

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.stored.shape)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.matrix, self.samples, self.features, copy=False)

    def as_table(self) -> Table:
        alleles = alleles_among({str(name): cells.array for name, cells in self.annotations.items()})
        return Table(as_matrix(self.stored), self.features, self.samples, alleles)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.matrix, dtype, copy=copy)

    def __repr__(self) -> str:
        n, d = self.shape
        frames = {"metadata": self.metadata, "annotations": self.annotations}
        listed = [f"{what}: {', '.join(frame.columns)}" for what, frame in frames.items() if frame.columns.size]
        return "\n".join([f"{n:,} samples × {d:,} features", *listed, *self.notes])


def read(
    path: FilePath,
    *,
    metadata: str | Sequence[str] = (),
    metadata_file: FilePath | None = None,
    drop: str | Sequence[str] = (),
    missing: Missing | Literal["keep"] | None = None,
    transpose: bool = False,
    header: int | None = None,
    id: str | None = None,
    sheet: str | None = None,
    decimal: Decimal | None = None,
) -> DataFile:
    """Read a data file, or a 10x or Parquet folder.

    Parameters
    ----------
    metadata : columns that are no features, such as the response. Columns of labels never are.
    metadata_file : a second table, which is joined by sample ID.
    missing : by default, genotypes get their mean and other gaps stay NaN, as all do with "keep".
    drop, transpose, header, id, sheet, decimal : as the options of `screenbench screen`.
    """
    check_values(declared_by(read), {"path": path, "missing": missing, "decimal": decimal})
    file, named, dropped = pathlib.Path(path).expanduser(), _listed(metadata), _listed(drop)
    options = Options(transpose, header, sheet, decimal, id, dropped)
    second = None if metadata_file is None else pathlib.Path(metadata_file).expanduser()
    source = read_response_file(second, list(named), decimal) if second else None
    with reading(file):
        found = read_sheet(file, options, named, partial(names_the_columns, source) if source else None)
    notes = list(found.notes)
    with reading(second or file):
        found = join(found, source, "error" if missing in (None, "keep") else missing, notes) if source else found
    with reading(file):
        found = _with_metadata(found, named, notes)
        features = usable_features(found, missing, notes)
    table, rows, columns = features.table, features.rows, features.columns
    samples = None if found.ids is None or found.grid.numbered else [found.ids[row] for row in rows.tolist()]
    return DataFile(
        taken(table.matrix if isinstance(table.matrix, Lazy) else table.matrix.array, rows, columns),
        _frame(found.metadata, rows, samples),
        _frame(found.annotations, columns, [found.names[j] for j in columns.tolist()]),
        notes,
    )


def _listed(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(map(str, names))


def _with_metadata(sheet: Sheet, named: Sequence[str], notes: list[str]) -> Sheet:
    """Left among the features, a response would be selected to explain itself."""
    elsewhere = set(names_of(sheet.metadata))
    names = elsewhere | {sheet.variable(name).name for name in named}
    labels = [k for k in sheet.text_columns() if np.isnan(sheet.values[sheet.rows, k]).all()]
    moved = sorted({*labels, *(k for k in sheet.columns.tolist() if sheet.names[k] in names)})
    notes += [f"Set aside as metadata: {some([sheet.names[k] for k in moved], 12)}."] if moved else []
    own = [sheet.column(k) for k in moved if sheet.names[k] not in elsewhere]
    return replace(sheet.without(moved), metadata=[*sheet.metadata, *own])


def _frame(columns: Sequence[Column], rows: Indices, index: list[str] | None) -> pd.DataFrame:
    parts = [column.take(rows) for column in columns]
    frame = pd.DataFrame(dict(enumerate(map(_cells, parts))), pd.RangeIndex(len(rows)))
    return frame.set_axis(names_of(parts), axis=1).set_axis(frame.index if index is None else pd.Index(index))


def _cells(column: Column) -> Any:
    """Numbers, or labels."""
    if not column.text.any():
        whole = np.isfinite(column.values).all() and not (column.values % 1).any() and abs(column.values).max() < 2**53
        return column.values.astype(np.int64 if whole else np.float64)
    distinct, places = column.distinct()
    codes, labels = code_labels(distinct.labels)
    return pd.Categorical.from_codes(np.nan_to_num(codes, nan=-1).astype(int)[places], labels)
