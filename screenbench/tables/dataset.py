"""A user's features, response and covariates, from one file or two."""

import pathlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench._base.errors import InputError
from screenbench._base.text import folded
from screenbench.families.interface import Family
from screenbench.screening.inputs import check_group_count
from screenbench.tables.coding import numeric_columns
from screenbench.tables.column import Column, names_of
from screenbench.tables.events import check_not_survival
from screenbench.tables.features import Features, usable_features
from screenbench.tables.files import reading
from screenbench.tables.grid import Grid
from screenbench.tables.groups import coded_groups, set_groups_aside
from screenbench.tables.join import join, names_the_columns
from screenbench.tables.options import Missing, Options, Outcome
from screenbench.tables.reader import read_sheet
from screenbench.tables.response import Observed, family_of, find_response
from screenbench.tables.response_file import read_response_file
from screenbench.tables.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Dataset:
    features: Features  # without the kept columns
    response_name: str
    response: Family
    keep: Indices
    notes: list[str]  # all that was skipped, dropped or coded
    group_labels: Sequence[str] | None = None  # of every row of the table
    # What it takes to read another file alike: the labels of the response and of each covariate, or none for numbers.
    response_labels: Sequence[object] = ()
    covariates: Mapping[str, list[str]] = field(default_factory=dict)
    transposed: bool = False
    numbered: bool = False
    repeated: Sequence[int] = ()  # the columns that share a name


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
    source = read_response_file(response_file, outcome.columns, options.decimal) if response_file else None
    with reading(path):
        in_rows = partial(names_the_columns, source) if source else None
        sheet = grouped_sheet(path, options, [*keep, *([] if source else outcome.columns)], in_rows, outcome.groups)
    notes = list(sheet.notes)
    with reading(response_file or path):
        sheet = join(sheet, source, options.missing, notes) if source else sheet
        response = find_response(sheet, outcome, options.missing, notes)
        groups = None if outcome.groups is None else sheet.variable(outcome.groups)
        if groups and groups.name in names_of(response.columns):
            raise InputError(f"{groups.name!r} cannot be both the response and the groups")
        sheet = _without_response(sheet, response, notes)
        if len(response.labels) <= 2:
            unkept = _set_aside(sheet, [*keep, *options.drop])
            check_not_survival(response.name, response.values[response.known], unkept, outcome)

    with reading(path):
        sheet, in_place, added, covariates = _covariates(sheet, response, keep, keep_levels, options.missing, notes)
        features = usable_features(sheet, options.missing, notes, added)
        kept = np.unique(np.array([*in_place, *range(len(sheet.names), len(sheet.names) + len(added))], np.intp))
        if not np.isin(kept, features.columns).all():
            raise InputError("a column to keep has no values")
    with reading(response_file or path):
        used = response.known[np.isin(sheet.rows, features.rows)]
        family = family_of(response, used, replace(sheet, rows=features.rows), outcome, notes)
        if groups:
            codes = coded_groups(replace(sheet, rows=features.rows), groups)
            check_group_count(len(np.unique(codes[features.rows])), "--keep-levels, to adjust for them")
            features = replace(features, table=replace(features.table, groups=codes))
    return Dataset(
        replace(features, columns=np.setdiff1d(features.columns, kept, assume_unique=True)),
        response.name,
        family,
        kept,
        notes,
        groups.cells if groups else None,
        family.classes or response.labels,
        covariates,
        sheet.transposed,
        sheet.grid.numbered or options.header == 0,
        sheet.repeated,
    )


def grouped_sheet(
    path: pathlib.Path, options: Options, wanted: list[str], in_rows: Callable[[Grid], bool] | None, groups: str | None
) -> Sheet:
    """The groups' column may serve as the samples' names, which then repeat."""
    if groups is None:
        return read_sheet(path, options, wanted, in_rows)
    as_ids = options.id is not None and folded(options.id) == folded(groups)
    sheet = read_sheet(path, replace(options, id=None) if as_ids else options, [*wanted, groups], in_rows)
    return set_groups_aside(sheet, groups, as_ids=as_ids)


def _without_response(sheet: Sheet, response: Observed, notes: list[str]) -> Sheet:
    """Nor the samples that lack it. A feature under its name is the response, even where that comes from elsewhere."""
    if len(sheet.rows) > len(response.known):
        notes.append(f"Dropped samples with no response: {sheet.describe(np.delete(sheet.rows, response.known))}.")
    for column in response.columns:
        is_metadata = column in sheet.metadata
        if (own := sheet.feature_named(column.name)) is not None and not (is_metadata and sheet.grid.numbered):
            notes += [f"Left out the data's own column {sheet.names[own]!r}."] if is_metadata else []
            sheet = sheet.without([own])
    metadata = [column for column in sheet.metadata if column not in response.columns]
    return replace(sheet, rows=sheet.rows[response.known], metadata=metadata)


def _set_aside(sheet: Sheet, names: Sequence[str]) -> Sheet:
    """Without variables that the user has already placed."""
    keys = set(map(folded, names))
    features = [k for name in names if (k := sheet.feature_named(name)) is not None]
    return replace(sheet.without(features), metadata=[c for c in sheet.metadata if folded(c.name) not in keys])


def _covariates(
    sheet: Sheet, response: Observed, keep: Sequence[str], levels: Sequence[str], missing: Missing, notes: list[str]
) -> tuple[Sheet, list[int], dict[str, Floats], dict[str, list[str]]]:
    """The columns to keep: those that the sheet has as numbers, those that must be added, and each one's labels."""
    labels: dict[str, list[str]] = {}
    in_place: list[int] = []
    added: dict[str, Floats] = {}
    for name in dict.fromkeys(keep):
        column, place = _covariate(sheet, name, response)
        coded, labels[column.name] = numeric_columns(sheet, column, notes, covariate=True, levels=name in levels)
        values = next(iter(coded.values()))
        bad = np.isinf(values) if missing in ("drop", "mean") else ~np.isfinite(values)
        if bad.any():
            what = "infinite" if np.isinf(values).any() else "missing; choose --missing drop or --missing mean"
            raise InputError(f"{sheet.place(sheet.rows[bad.argmax()], column)}: a value to keep is {what}")
        if 2 < len(np.unique(values)) <= len(values) // 4 and len(coded) == 1 and not column.text[sheet.rows].any():
            notes.append(f"{name!r} is kept as a number, with one slope. If its values are labels, use --keep-levels.")
        if place is not None and name not in levels and not column.text[sheet.rows].any():
            in_place.append(place)
        else:
            added |= coded
            sheet = sheet.without([] if place is None else [place])
    return sheet, in_place, added, labels


def _covariate(sheet: Sheet, name: str, response: Observed) -> tuple[Column, int | None]:
    """And its place, if it is among the features. So `age` may be metadata beside a gene `AGE`."""
    place = sheet.feature_named(name)
    if place is not None and (sheet.names[place] == name or folded(name) not in map(folded, names_of(sheet.metadata))):
        return replace(sheet, metadata=()).variable(name), place
    if (
        folded(name) in map(folded, names_of(response.columns))
        or (column := sheet.variable(name)) not in sheet.metadata
    ):
        raise InputError(f"{name!r} cannot be kept, since it is the response or has been left out")
    return column, None
