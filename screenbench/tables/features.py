"""The usable matrix of a sheet: dropped columns gone, labels coded and missing values dealt with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices
from screenbench._base.errors import InputError
from screenbench.matrix.dense import Dense
from screenbench.matrix.numbers import as_floats
from screenbench.matrix.table import Table
from screenbench.screening.inputs import MIN_SAMPLES
from screenbench.tables.coding import numeric_columns
from screenbench.tables.column import Column
from screenbench.tables.names import some
from screenbench.tables.options import Missing
from screenbench.tables.sheet import Sheet

MISSING_HINT = "choose --missing drop (the samples), drop-columns or mean"
_BLOCK_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Features:
    """The rows and columns of `table` that are in use, so that a mapped file need not be copied."""

    table: Table
    rows: Indices
    columns: Indices
    annotations: Sequence[Column] = ()  # of the file's own columns, which come first
    labels: Mapping[str, list[str]] = field(default_factory=dict)  # of the features that were coded 0/1

    @cached_property
    def names(self) -> list[str]:
        """Of all the table's columns, which go by their numbers if they have no other."""
        return self.table.names or list(map(str, range(self.table.matrix.shape[1])))


def usable_features(
    sheet: Sheet, missing: Missing | Literal["keep"] | None, notes: list[str], added: Mapping[str, Floats] | None = None
) -> Features:
    """`added` are further columns, with a value for each of the sheet's rows. They go last.

    Missing calls get their mean under "error" and under no rule. Other gaps stay under no rule, and all under "keep".
    """
    values, names, rows, columns = as_floats(sheet.values), sheet.names, sheet.rows, sheet.columns
    labels = {}
    for column in sheet.text_columns():
        coded, labels[names[column]] = numeric_columns(sheet, sheet.column(column), notes)
        values[rows, column] = coded[names[column]]
    if added:
        extra = np.zeros((len(values), len(added)))
        extra[rows] = np.column_stack(list(added.values()))
        columns = np.concatenate([columns, len(names) + np.arange(len(added))])
        values, names = np.hstack([values, extra]), [*names, *added]

    gaps = columns[_has_gaps(values, rows)[columns]]
    gaps = gaps if missing else gaps[np.isin(gaps, sheet.calls)]
    if gaps.size and missing != "keep":
        check_gaps(sheet, values[np.ix_(rows, gaps)], gaps, missing)
        rule = "mean" if missing in (None, "error") else missing
        values, rows, columns = _without_gaps(sheet, values, names, columns, gaps, rule, notes)
    if len(rows) < MIN_SAMPLES or not columns.size:
        hint = "; if features are in rows, use --transpose" if len(sheet.rows) < MIN_SAMPLES else ""
        raise InputError(
            f"{len(rows)} samples and {len(columns)} features remain, but {MIN_SAMPLES} and 1 are needed{hint}"
        )
    return Features(Table(Dense(values), names, sheet.ids), rows, columns, sheet.annotations, labels)


def check_gaps(sheet: Sheet, part: Array, columns: Indices, missing: Missing | None) -> None:
    """Refuse infinite values in these columns and, under "error", missing ones that are not calls."""
    bad = np.isinf(part) | (np.isnan(part) & (missing == "error") & ~np.isin(columns, sheet.calls))
    if bad.any():
        row, k = divmod(int(bad.argmax()), len(columns))
        place = sheet.place(sheet.rows[row], sheet.column(columns[k]))
        if np.isinf(part[row, k]):
            raise InputError(f"{place}: the value is infinite")
        extent = f"{bad.sum():,} missing in {bad.any(axis=0).sum():,} columns"
        raise InputError(f"{place}: the value is missing ({extent}); {MISSING_HINT}")


def _has_gaps(values: Array, rows: Indices) -> Array:
    found = np.zeros(values.shape[1], dtype=bool)
    if values.flags.c_contiguous:
        for block in np.array_split(rows, 1 + values.size // _BLOCK_CELLS):
            found |= ~np.isfinite(values[block]).all(axis=0)
    else:
        step = 1 + _BLOCK_CELLS // len(values)
        for start in range(0, len(found), step):
            found[start : start + step] = ~np.isfinite(values[:, start : start + step])[rows].all(axis=0)
    return found


def _without_gaps(
    sheet: Sheet,
    values: Array,
    names: list[str],
    columns: Indices,
    gaps: Indices,
    missing: Missing,
    notes: list[str],
) -> tuple[Array, Indices, Indices]:
    rows = sheet.rows
    part = values[np.ix_(rows, gaps)]
    absent = np.isnan(part)
    lost = gaps if missing == "drop-columns" else gaps[absent.all(axis=0)]
    if lost.size:
        notes.append(f"Dropped columns with missing values: {len(lost):,} ({some([names[k] for k in lost.tolist()])}).")
    kept = ~np.isin(gaps, lost)
    part, absent, gaps = part[:, kept], absent[:, kept], gaps[kept]
    if gaps.size and missing == "drop":
        notes.append(f"Dropped samples with missing values: {sheet.describe(rows[absent.any(axis=1)])}.")
        rows = rows[~absent.any(axis=1)]
    elif gaps.size:
        values = values if values.flags.writeable else values.copy(order="K")
        values[np.ix_(rows, gaps)] = np.where(absent, np.nanmean(part, axis=0, dtype=np.float64), part)
        what = "calls" if np.isin(gaps, sheet.calls).all() else "values"
        notes.append(f"Missing {what} replaced by their column's mean: {absent.sum():,}, in {len(gaps):,} columns.")
    return values, rows, np.setdiff1d(columns, lost, assume_unique=True)
