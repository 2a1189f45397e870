"""A user's features, response and covariates, from one file or two."""

import pathlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench._base.errors import InputError
from screenbench.tables.coding import numeric_columns
from screenbench.tables.features import Features, describe_rows, read_sheet, reading, usable_features
from screenbench.tables.grid import read_grid
from screenbench.tables.join import join
from screenbench.tables.names import find, require
from screenbench.tables.options import Options
from screenbench.tables.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Dataset:
    features: Features  # without the kept columns
    response_name: str
    y: Floats
    keep: Indices
    notes: list[str]  # all that was skipped, dropped or coded


def read_dataset(
    path: pathlib.Path,
    response: str,
    options: Options,
    *,
    response_file: pathlib.Path | None = None,
    keep: Sequence[str] = (),
    keep_levels: Sequence[str] = (),
) -> Dataset:
    """`keep_levels` are covariates whose values are labels even if they look like numbers."""
    keep = [*keep, *keep_levels]
    with reading(path):
        sheet = read_sheet(path, options, [*keep, *([] if response_file else [response])])
    notes = list(sheet.notes)
    # `outcomes` holds the response, for the same samples in the same order. It may be the same sheet.
    with reading(response_file or path):
        outcomes = sheet
        if response_file:
            sheet, outcomes = join(sheet, _response_sheet(response_file, response, options), response, options, notes)
        column = _response_column(outcomes, response)
        name, y = outcomes.names[column], _response(outcomes, column, options, notes)
        if not (known := ~np.isnan(y)).all():
            notes.append(f"Dropped samples with no response: {describe_rows(sheet, sheet.rows[~known])}.")
            sheet, outcomes = (replace(part, rows=part.rows[known]) for part in (sheet, outcomes))
            y = y[known]
        outcomes = outcomes.without([column])

    with reading(path):
        # A column under the response's name is the response, even where that comes from another file.
        if not (response_file and outcomes.grid.format == "npy") and (own := find(name, sheet.names)) is not None:
            sheet = sheet.without([own])
            notes += [f"Left out the data's own column {name!r}."] if response_file else []
        sheet, in_place, added = _covariates(sheet, outcomes, keep, keep_levels, notes)
        features = usable_features(sheet, options.missing, notes, added)
        kept = np.unique(np.array([*in_place, *range(len(sheet.names), len(sheet.names) + len(added))], np.intp))
        if not np.isin(kept, features.columns).all():
            raise InputError("a column to keep has missing values; choose --missing drop or --missing mean")
    y = y[np.isin(sheet.rows, features.rows)]
    return Dataset(replace(features, columns=np.setdiff1d(features.columns, kept)), name, y, kept, notes)


def _covariates(
    sheet: Sheet, outcomes: Sheet, keep: Sequence[str], levels: Sequence[str], notes: list[str]
) -> tuple[Sheet, list[int], dict[str, Floats]]:
    """The columns to keep: those that the sheet already has as numbers, and those that must be added to it."""
    in_place: list[int] = []
    added: dict[str, Floats] = {}
    for name in dict.fromkeys(keep):
        holder = outcomes if find(name, sheet.names) is None else sheet
        column = require(name, holder.names)
        if column not in holder.columns:
            raise InputError(f"{name!r} cannot be kept, since it is the response or has been left out")
        numeric = name not in levels and (holder.text is None or not holder.text[holder.rows, column].any())
        if numeric and 2 < len(np.unique(holder.values[holder.rows, column])) <= len(holder.rows) // 4:
            notes.append(f"{name!r} is kept as a number, with one slope. If its values are labels, use --keep-levels.")
        if numeric and holder is sheet:
            in_place.append(column)
        else:
            added |= numeric_columns(holder, holder.rows, column, notes, covariate=True, levels=name in levels)
            sheet = sheet.without([column]) if holder is sheet else sheet
    return sheet, in_place, added


def _response_sheet(path: pathlib.Path, response: str, options: Options) -> Sheet:
    grid = read_grid(path, Options(decimal=options.decimal), [response])
    names = [response] if grid.format == "npy" and len(grid.header) == 1 else grid.header
    return Sheet(grid, False, names, None, np.arange(len(grid.values)), np.arange(len(names)), grid.notes)


def _response_column(sheet: Sheet, response: str) -> int:
    in_rows = sheet.ids is not None and sheet.grid.format != "npy" and find(response, sheet.ids) is not None
    hint = (
        f". It names a {'column' if sheet.transposed else 'row'}, so try with{'out' * sheet.transposed} --transpose"
        if in_rows
        else ""
    )
    if sheet.grid.format in ("GEO", "GCT"):
        hint = ". For a GEO or GCT file, give the response in a second file, with --response-file"
    column = require(response, sheet.names, hint)
    if sheet.names.count(sheet.names[column]) > 1:
        raise InputError(f"the name {response!r} is repeated")
    return column


def _response(sheet: Sheet, column: int, options: Options, notes: list[str]) -> Floats:
    rows = sheet.rows
    [y] = numeric_columns(sheet, rows, column, notes).values()
    bad = ~np.isfinite(y) if options.missing in ("error", "drop-columns") else np.isinf(y)
    if bad.any():
        what = "infinite" if np.isinf(y[bad.argmax()]) else "missing; --missing drop leaves such samples out"
        raise InputError(f"{sheet.place(rows[bad.argmax()], column)}: the response is {what}")
    distinct = len(np.unique(y[~np.isnan(y)]))
    if distinct < 2:
        raise InputError(f"the response {sheet.names[column]!r} does not vary, so there is nothing to explain")
    if distinct == 2:
        notes.append("The response has two values. The model is linear (least squares), not logistic.")
    return y
