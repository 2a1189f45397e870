"""The usable matrix of a sheet: dropped columns gone, labels coded and missing values dealt with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices
from screenbench._base.errors import InputError
from screenbench.matrix.compact import Lazy
from screenbench.matrix.dense import Dense
from screenbench.matrix.interface import Matrix
from screenbench.matrix.kinds import compact_or_array
from screenbench.matrix.numbers import as_floats
from screenbench.matrix.table import Table
from screenbench.matrix.views import WithCovariates
from screenbench.screening.inputs import MIN_SAMPLES
from screenbench.tables.coding import numeric_columns
from screenbench.tables.column import Column
from screenbench.tables.gaps import GapRule, array_gaps, call_gaps, check_gaps, has_gaps
from screenbench.tables.options import Missing
from screenbench.tables.sheet import Sheet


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
    values, names, labels = compact_or_array(sheet.values), [*sheet.names, *(added or ())], {}
    extra = np.zeros((len(values), len(added or ())))
    if added:
        extra[sheet.rows] = np.column_stack(list(added.values()))
    columns = np.concatenate([sheet.columns, np.arange(len(sheet.names), len(names))])
    rule = GapRule(sheet, names, missing, notes)
    matrix: Matrix
    if isinstance(values, Lazy):
        values, gaps = call_gaps(values, sheet, is_kept=missing == "keep")
        rows, columns = rule.apply(gaps, sheet.rows, columns)
        rows, columns = rule.apply(
            array_gaps(extra, sheet.rows, np.flatnonzero(has_gaps(extra, sheet.rows)), len(sheet.names)), rows, columns
        )
        matrix = WithCovariates(values, extra) if added else values
    else:
        values = as_floats(values)
        for column in sheet.text_columns():
            coded, labels[names[column]] = numeric_columns(sheet, sheet.column(column), notes)
            values[sheet.rows, column] = coded[names[column]]
        values = np.hstack([values, extra]) if added else values
        values, rows, columns = _without_gaps(values, sheet, columns, rule)
        matrix = Dense(values)
    if len(rows) < MIN_SAMPLES or not columns.size:
        hint = "; if features are in rows, use --transpose" if len(sheet.rows) < MIN_SAMPLES else ""
        raise InputError(
            f"{len(rows)} samples and {len(columns)} features remain, but {MIN_SAMPLES} and 1 are needed{hint}"
        )
    return Features(Table(matrix, names, sheet.ids), rows, columns, sheet.annotations, labels)


def _without_gaps(values: Array, sheet: Sheet, columns: Indices, rule: GapRule) -> tuple[Array, Indices, Indices]:
    gaps = columns[has_gaps(values, sheet.rows)[columns]]
    gaps = gaps if rule.missing else gaps[np.isin(gaps, sheet.calls)]
    if not gaps.size or rule.missing == "keep":
        return values, sheet.rows, columns
    check_gaps(sheet, values[np.ix_(sheet.rows, gaps)], gaps, rule.missing)
    values = values.copy(order="K") if rule.fills and not values.flags.writeable else values
    return values, *rule.apply(array_gaps(values, sheet.rows, gaps), sheet.rows, columns)
