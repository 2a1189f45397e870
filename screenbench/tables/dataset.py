"""A user's features, response and covariates, from one file or two."""

import pathlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench._base.errors import InputError
from screenbench.families.interface import Family
from screenbench.tables.coding import numeric_columns
from screenbench.tables.events import check_not_survival
from screenbench.tables.features import Features, describe_rows, read_sheet, reading, usable_features
from screenbench.tables.grid import read_grid
from screenbench.tables.join import join, names_the_columns
from screenbench.tables.names import find
from screenbench.tables.options import Options, Outcome
from screenbench.tables.response import family_of, find_response
from screenbench.tables.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Dataset:
    features: Features  # without the kept columns
    response_name: str
    response: Family
    keep: Indices
    notes: list[str]  # all that was skipped, dropped or coded


def read_dataset(
    path: pathlib.Path,
    outcome: Outcome,
    options: Options,
    *,
    response_file: pathlib.Path | None = None,
    keep: Sequence[str] = (),
    keep_levels: Sequence[str] = (),
) -> Dataset:
    """`keep_levels` are covariates whose values are labels even if they look like numbers."""
    keep = [*keep, *keep_levels]
    source = None if response_file is None else _response_sheet(response_file, outcome, options)
    with reading(path):
        in_rows = None if source is None else partial(names_the_columns, source, outcome.response)
        sheet = read_sheet(path, options, [*keep, *([] if source else outcome.columns)], in_rows)
    notes = list(sheet.notes)
    # `outcomes` holds the response, for the same samples in the same order. It may be the same sheet.
    with reading(response_file or path):
        outcomes = sheet
        if source:
            sheet, outcomes = join(sheet, source, outcome.response, options, notes)
        response = find_response(outcomes, outcome, options.missing, notes)
        if len(known := response.known) < len(sheet.rows):
            notes.append(f"Dropped samples with no response: {describe_rows(sheet, np.delete(sheet.rows, known))}.")
            sheet, outcomes = (replace(part, rows=part.rows[known]) for part in (sheet, outcomes))
        outcomes = outcomes.without(response.columns)
        # A column under the response's name is the response, even where that comes from another file.
        for name in (
            [] if response_file and outcomes.grid.format == "npy" else [outcomes.names[k] for k in response.columns]
        ):
            if (own := find(name, sheet.names)) is not None:
                sheet = sheet.without([own])
                notes += [f"Left out the data's own column {name!r}."] if response_file else []
        if len(response.labels) <= 2:
            unkept = sheet.without([k for name in keep if (k := find(name, sheet.names)) is not None])
            check_not_survival(
                response.name, response.values[known], unkept, outcomes if response_file else unkept, outcome
            )

    with reading(path):
        sheet, in_place, added = _covariates(sheet, outcomes, keep, keep_levels, notes)
        features = usable_features(sheet, options.missing, notes, added)
        kept = np.unique(np.array([*in_place, *range(len(sheet.names), len(sheet.names) + len(added))], np.intp))
        if not np.isin(kept, features.columns).all():
            raise InputError("a column to keep has missing values; choose --missing drop or --missing mean")
    used = np.isin(sheet.rows, features.rows)
    with reading(response_file or path):
        family = family_of(response, known[used], replace(outcomes, rows=outcomes.rows[used]), outcome, notes)
    return Dataset(replace(features, columns=np.setdiff1d(features.columns, kept)), response.name, family, kept, notes)


def _covariates(
    sheet: Sheet, outcomes: Sheet, keep: Sequence[str], levels: Sequence[str], notes: list[str]
) -> tuple[Sheet, list[int], dict[str, Floats]]:
    """The columns to keep: those that the sheet already has as numbers, and those that must be added to it."""
    in_place: list[int] = []
    added: dict[str, Floats] = {}
    for name in dict.fromkeys(keep):
        holder = outcomes if find(name, sheet.names) is None else sheet
        column = holder.only_one(name)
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


def _response_sheet(path: pathlib.Path, outcome: Outcome, options: Options) -> Sheet:
    with reading(path):
        grid = read_grid(path, Options(decimal=options.decimal), outcome.columns)
    names = [outcome.response] if grid.format == "npy" and len(grid.header) == 1 else grid.header
    return Sheet(grid, False, names, None, np.arange(len(grid.values)), np.arange(len(names)), grid.notes)
