"""Missing values: finding them in an array or among packed genotypes, and the one rule for both."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from screenbench._base.arrays import NO_INDICES, Array, Indices, Mask
from screenbench._base.errors import InputError
from screenbench.matrix.compact import Lazy
from screenbench.matrix.genotypes import Genotypes
from screenbench.tables.names import some
from screenbench.tables.options import Missing
from screenbench.tables.sheet import Sheet

MISSING_HINT = "choose --missing drop (the samples), drop-columns or mean"
_BLOCK_CELLS = 4_000_000


class Gaps(NamedTuple):
    columns: Indices  # that have any, among the sheet's rows
    counts: Array
    lacking: Callable[[Indices], Mask]  # for each of the matrix's rows, whether it has one in these columns
    fill: Callable[[Indices], None]  # with their means


@dataclass(frozen=True, eq=False)
class GapRule:
    sheet: Sheet
    names: list[str]
    missing: Missing | Literal["keep"] | None
    notes: list[str]

    @property
    def fills(self) -> bool:
        return self.missing in (None, "error", "mean")

    def apply(self, gaps: Gaps, rows: Indices, columns: Indices) -> tuple[Indices, Indices]:
        """The rows and columns that are left."""
        is_lost = (gaps.counts == len(self.sheet.rows)) | (self.missing == "drop-columns")
        lost, own = gaps.columns[is_lost], gaps.columns[~is_lost]
        if lost.size:
            named = some([self.names[k] for k in lost.tolist()])
            self.notes.append(f"Dropped columns with missing values: {len(lost):,} ({named}).")
        if own.size and self.fills:
            gaps.fill(own)
            what, count = "calls" if np.isin(own, self.sheet.calls).all() else "values", gaps.counts[~is_lost].sum()
            self.notes.append(f"Missing {what} replaced by their column's mean: {count:,.0f}, in {len(own):,} columns.")
        elif own.size and (lacking := gaps.lacking(own)[rows]).any():
            self.notes.append(f"Dropped samples with missing values: {self.sheet.describe(rows[lacking])}.")
            rows = rows[~lacking]
        return rows, np.setdiff1d(columns, lost, assume_unique=True) if lost.size else columns


def array_gaps(values: Array, rows: Indices, columns: Indices, first: int = 0) -> Gaps:
    """In these columns of an array, whose own first is number `first` of the table."""

    def fill(which: Indices) -> None:
        part = values[cells := np.ix_(rows, which - first)]
        values[cells] = np.where(np.isnan(part), np.nanmean(part, axis=0, dtype=np.float64), part)

    def lacking(which: Indices) -> Mask:
        return np.asarray(np.isnan(values[:, which - first]).any(axis=1))

    return Gaps(first + columns, np.isnan(values[np.ix_(rows, columns)]).sum(axis=0), lacking, fill)


def call_gaps(matrix: Lazy, sheet: Sheet, *, is_kept: bool) -> tuple[Lazy, Gaps]:
    """Genotypes come back with their means already in place of their gaps. No other compact matrix has any."""
    if is_kept or not isinstance(matrix, Genotypes):
        return matrix, array_gaps(np.empty((len(matrix), 0)), sheet.rows, NO_INDICES)
    filled, counts = matrix.with_means(sheet.rows)
    columns = sheet.columns[counts[sheet.columns] > 0]
    return filled, Gaps(columns, counts[columns], matrix.lacks_any, lambda _: None)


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


def has_gaps(values: Array, rows: Indices) -> Array:
    found = np.zeros(values.shape[1], dtype=bool)
    if values.flags.c_contiguous:
        for block in np.array_split(rows, 1 + values.size // _BLOCK_CELLS):
            found |= ~np.isfinite(values[block]).all(axis=0)
    else:
        step = 1 + _BLOCK_CELLS // len(values)
        for start in range(0, len(found), step):
            found[start : start + step] = ~np.isfinite(values[:, start : start + step])[rows].all(axis=0)
    return found
