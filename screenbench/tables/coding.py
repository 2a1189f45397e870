"""Columns of labels as numbers."""

from collections.abc import Sequence

import numpy as np

from screenbench._base.arrays import Floats, Mask
from screenbench._base.errors import InputError
from screenbench._base.text import folded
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


def recoded(sheet: Sheet, column: Column, labels: Sequence[object]) -> Floats:
    """For the sheet's samples, by the labels that another file had. With none, the column must hold numbers."""
    part = column.take(sheet.rows)
    codes, known = codes_of(part, labels) if labels else (np.array(part.values, dtype=np.float64), ~part.text)
    if not known.all():
        row, expected = int(known.argmin()), f"only {some([*map(str, labels)], 12)}" if labels else "numbers"
        raise InputError(
            f"{sheet.place(sheet.rows[row], column)}: it has {part.cells[row]!r}, but the data had {expected}"
        )
    return codes


def codes_of(column: Column, labels: Sequence[object]) -> tuple[Floats, Mask]:
    """Each cell's place among these labels, and whether it is one of them or else missing."""
    places, cells = {_key(str(label)): code for code, label in enumerate(labels)}, column.labels
    # True and False have a number, too.
    codes = np.array([places.get(_key(c), places.get(v, np.nan)) for c, v in zip(cells, column.values, strict=True)])
    return codes, ~np.isnan(codes) | np.isnan(code_labels(cells)[0])


def _key(label: str) -> str | float:
    """So that 1 is 1.0."""
    try:
        return float(label)
    except ValueError:
        return folded(label)


def indicators(name: str, codes: Floats, labels: Sequence[object]) -> dict[str, Floats]:
    """By name: the codes themselves or, for more than two labels, a 0/1 column for each but the first."""
    if len(labels) <= 2:
        return {name: codes}
    return {f"{name}={labels[k]}": np.where(np.isnan(codes), np.nan, codes == k) for k in range(1, len(labels))}


def numeric_columns(
    sheet: Sheet, column: Column, notes: list[str], *, covariate: bool = False, levels: bool = False
) -> tuple[dict[str, Floats], list[str]]:
    """Its `indicators`, and its labels. Only a covariate may have more than two."""
    name, advice = column.name, "; if they are all labels, use --keep-levels" if covariate else ""
    codes, labels = coded_column(sheet, column, levels=levels, advice=advice)
    if len(labels) > 2 and (not covariate or 2 * len(labels) > len(codes)):
        raise InputError(
            f"{sheet.place(sheet.rows[np.isnan(codes).argmin()], column)}: the column holds text, with {len(labels)} "
            f"labels ({some(labels)}). {_TOO_MANY_LEVELS if covariate else _NO_FEATURE}"
        )
    if len(labels) > 2:
        notes.append(f"{name!r} was coded as {len(labels) - 1} columns of 0 and 1, against {labels[0]!r}.")
    elif labels:
        notes.append(coding_note(name, labels))
    return indicators(name, codes, labels), labels
