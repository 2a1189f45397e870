"""Columns of labels as numbers."""

from collections.abc import Sequence

import numpy as np

from screenbench._base.arrays import Floats
from screenbench._base.errors import InputError
from screenbench.families.labels import code_labels
from screenbench.tables.column import Column
from screenbench.tables.names import some
from screenbench.tables.sheet import Sheet

_NO_FEATURE = "A feature needs numbers or two labels; leave the column out with --drop, or adjust for it with --keep"
_TOO_MANY_LEVELS = "A covariate needs two samples to a label on average"


def coded_column(sheet: Sheet, column: Column, *, levels: bool = False, advice: str = "") -> tuple[Floats, list[str]]:
    """For the sheet's samples: a column's numbers, or its codes and labels. With `levels`, numbers are labels too."""
    part = column.take(sheet.rows)
    if not (part.text.any() or levels):
        return np.array(part.values, dtype=np.float64), []
    if not (np.isnan(part.values).all() or levels):
        row = int(part.text.argmax())
        place = sheet.place(sheet.rows[row], column)
        raise InputError(f"{place}: {part.cells[row]!r} is text in a column of numbers{advice}")
    return code_labels(part.labels)


def coding_note(name: str, labels: Sequence[object]) -> str:
    return f"{name!r} was coded 0/1: {', '.join(f'{label} = {code}' for code, label in enumerate(labels))}."


def numeric_columns(
    sheet: Sheet, column: Column, notes: list[str], *, covariate: bool = False, levels: bool = False
) -> dict[str, Floats]:
    """A column's values by name: its numbers or, for labels, a 0/1 column for each but the first.

    Only a covariate may have more than two labels.
    """
    name, advice = column.name, "; if they are all labels, use --keep-levels" if covariate else ""
    codes, labels = coded_column(sheet, column, levels=levels, advice=advice)
    if not labels:
        return {name: codes}
    if len(labels) > 2 and (not covariate or 2 * len(labels) > len(codes)):
        raise InputError(
            f"{sheet.place(sheet.rows[np.isnan(codes).argmin()], column)}: the column holds text, with {len(labels)} "
            f"labels ({some(labels)}). {_TOO_MANY_LEVELS if covariate else _NO_FEATURE}"
        )
    if len(labels) > 2:
        notes.append(f"{name!r} was coded as {len(labels) - 1} columns of 0 and 1, against {labels[0]!r}.")
        return {
            f"{name}={label}": np.where(np.isnan(codes), np.nan, codes == code)
            for code, label in enumerate(labels)
            if code
        }
    notes.append(coding_note(name, labels))
    return {name: codes}
