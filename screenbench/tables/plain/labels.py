"""Telling a grid's identifiers and annotations from its data."""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from screenbench._base.arrays import Indices
from screenbench._base.errors import InputError
from screenbench._base.text import folded
from screenbench.tables.grid import Grid
from screenbench.tables.names import (
    first_repeat,
    is_annotation_name,
    is_id_name,
    may_be_id_name,
    require,
    some,
)
from screenbench.tables.plain.calls import is_a_samples_calls

_LEADING = 12  # columns among which annotations are looked for


@dataclass(frozen=True, eq=False)
class Labels:
    columns: tuple[str, ...]  # the headers of those that name the rows
    names: list[str] | None
    data: Indices  # the columns that remain
    describing: Sequence[int] = ()  # further identifiers and annotations


def split_off_labels(
    grid: Grid, given: str | None, used: Collection[int], transposed: bool, notes: list[str]
) -> Labels:
    """`given` is the user's choice of column, and `used` are columns that the user has named for other purposes."""
    assert grid.text is not None
    header, texts = grid.header, grid.text.sum(axis=0)
    unnamed = [k for k, name in enumerate(header) if not name]
    blank = [k for k in unnamed if not texts[k] and np.isnan(grid.values[:, k]).all()]
    free = [k for k in range(len(header)) if k not in used and k not in blank]
    found = _annotations(grid, free, texts) if transposed else _identifiers(grid, free, texts)
    naming = [k for k in found if can_hold_ids(grid, k)]
    naming.sort(key=lambda k: (header[k] != "IID", not (texts[k] or header[k])))
    chosen: int | None
    if given is not None:
        chosen = require(given, header)
    else:
        chosen = next((k for k in naming if not first_repeat(grid.cells(k))), naming[0] if naming else None)

    others = [header[k] or "the row numbers" for k in found if k != chosen]
    notes += [f"Skipped empty columns: {len(blank):,}."] if blank else []
    notes += [f"Left out as identifiers or annotations: {some(others, most=12)}."] if others else []
    data = np.delete(np.arange(len(header)), [*found, *blank, *([] if chosen is None else [chosen])])
    if free and free[0] in data and _distinct_integers(grid, free[0]):
        notes.append(
            f"{header[free[0]]!r} holds distinct whole numbers, and was read as data. If they are IDs, use --id."
        )
    describing = [k for k in found if k != chosen and header[k]]
    if chosen is None:
        return Labels((), None, data, describing)
    names = _checked_names(grid, chosen, "feature" if transposed else "sample", notes)
    return Labels((header[chosen],), names, data, describing)


def can_hold_ids(grid: Grid, column: int) -> bool:
    """Row numbers are no IDs unless they are named as such: joining by them would be joining by position."""
    return is_named_id(grid, column) or not _counts_rows(grid, column)


def _counts_rows(grid: Grid, column: int) -> bool:
    values = grid.values[:, column]
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())


def is_named_id(grid: Grid, column: int) -> bool:
    name = grid.header[column]
    generic = folded(name) in ("", "#", "unnamed: 0", "index", "row")
    return not generic and (is_id_name(name) or may_be_id_name(name) or column in grid.index)


def _identifiers(grid: Grid, free: list[int], texts: Indices) -> list[int]:
    """In a table with samples in rows."""
    header = grid.header

    def identifies(k: int) -> bool:
        if k in grid.index:
            return True
        if k == free[0] and (_counts_rows(grid, k) or _is_zero_padded(grid, k) or _is_varied_text(grid, k, texts)):
            return True
        if is_id_name(header[k]) and (header[k] or k == free[0]):
            # Further in, a column of fractions is a measurement, whatever it is called.
            whole = (grid.values[:, k] % 1 == 0).all() or texts[k] > 0
            return bool(whole or (k == free[0] and header[k] and not first_repeat(grid.cells(k))))
        return may_be_id_name(header[k]) and (_distinct_integers(grid, k) or _is_varied_text(grid, k, texts))

    found = [k for k in dict.fromkeys([*free[:5], *free[-1:]]) if identifies(k)]
    if all(_distinct_integers(grid, k) and not header[k] for k in found):  # R's row numbers, with any gaps
        found += [k for k in free if texts[k] == len(grid.values) and _is_varied_text(grid, k, texts)][:1]
    return found


def _annotations(grid: Grid, free: list[int], texts: Indices) -> list[int]:
    """In a table with features in rows: all up to the last leading column of text, and others by their names."""
    header = grid.header
    textual = [k for k in free if 2 * texts[k] > len(grid.values) and not is_a_samples_calls(grid, k)]
    leading = max((k for k in textual if k < min(_LEADING, len(header) // 2)), default=-1)

    def annotates(k: int) -> bool:
        named = is_annotation_name(header[k]) or (is_id_name(header[k]) and (bool(header[k]) or k == free[0]))
        return k <= leading or k in grid.index or k in textual or named or (k == free[0] and _counts_rows(grid, k))

    return [k for k in free if annotates(k)]


def _is_varied_text(grid: Grid, column: int, texts: Indices) -> bool:
    return bool(2 * texts[column] > len(grid.values) and 2 * len(set(grid.cells(column))) > len(grid.values))


def _is_zero_padded(grid: Grid, column: int) -> bool:
    return _distinct_integers(grid, column) and any(c[0] == "0" and c[1:].isdigit() for c in grid.cells(column))


def _distinct_integers(grid: Grid, column: int) -> bool:
    values = grid.values[:, column]
    return bool(np.isfinite(values).all() and (values % 1 == 0).all() and len(np.unique(values)) == len(values))


def _checked_names(grid: Grid, column: int, what: str, notes: list[str]) -> list[str]:
    names = grid.cells(column)
    where = f"column {grid.header[column]!r}" if grid.header[column] else "the unnamed column"
    if "" in names:
        raise InputError(f"{grid.place(names.index(''))} has no {what} name in {where}")
    if what == "sample" and (repeat := first_repeat(names)):
        name = grid.header[column]
        grouping = f"if those rows belong together, give --groups {shlex.quote(name)}; otherwise " if name else ""
        raise InputError(
            f"the {what} name {names[repeat[0]]!r} is repeated, on {' and '.join(map(grid.place, repeat))}; "
            f"{grouping}make the names in {where} differ, or choose another column with --id"
        )
    notes.append(f"{what.capitalize()} names were read from {where}.")
    return names
