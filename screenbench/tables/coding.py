"""Columns of labels as numbers."""

from collections.abc import Sequence

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench._base.errors import InputError
from screenbench.families.labels import code_labels
from screenbench.tables.names import some
from screenbench.tables.numbers import looks_numeric
from screenbench.tables.sheet import Sheet


def coded_column(
    sheet: Sheet, rows: Indices, column: int, *, levels: bool = False, advice: str = ""
) -> tuple[Floats, list[str]]:
    """A column's numbers, or its codes and labels. With `levels`, numbers are labels too."""
    values = np.array(sheet.values[rows, column], dtype=np.float64)
    text = np.zeros(len(rows), dtype=bool) if sheet.text is None else sheet.text[rows, column]
    if not (text.any() or levels):
        return values, []
    cells = sheet.spelt(rows, column)
    if not (np.isnan(values).all() or levels):
        row = int(text.argmax())
        raise InputError(f"{sheet.place(rows[row], column)}: {cells[row]!r} is text in a column of numbers{advice}")
    # A number with no value is its format's code for a missing one.
    return code_labels(
        ["" if np.isnan(value) and looks_numeric(cell) else cell for cell, value in zip(cells, values, strict=True)]
    )


def coding_note(name: str, labels: Sequence[object]) -> str:
    return f"{name!r} was coded 0/1: {', '.join(f'{label} = {code}' for code, label in enumerate(labels))}."


def numeric_columns(
    sheet: Sheet, rows: Indices, column: int, notes: list[str], *, covariate: bool = False, levels: bool = False
) -> dict[str, Floats]:
    """A column's values by name: its numbers or, for labels, a 0/1 column for each but the first.

    Only a covariate may have more than two labels.
    """
    name, advice = sheet.names[column], "; if they are all labels, use --keep-levels" if covariate else ""
    codes, labels = coded_column(sheet, rows, column, levels=levels, advice=advice)
    if not labels:
        return {name: codes}
    if len(labels) > 2 and (not covariate or 2 * len(labels) > len(rows)):
        raise InputError(
            f"{sheet.place(rows[np.isnan(codes).argmin()], column)}: the column holds text, with {len(labels)} labels "
            f"({some(labels)}). A feature needs numbers or two labels; "
            "leave the column out with --drop, or adjust for it with --keep"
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
