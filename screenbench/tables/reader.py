"""A data file's sheet, with what the user has asked to name or to leave out."""

import pathlib
from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from screenbench._base.errors import InputError
from screenbench._base.text import folded
from screenbench.tables.column import names_of
from screenbench.tables.files import read_file
from screenbench.tables.grid import Grid
from screenbench.tables.names import find, first_repeat, is_counters_total, made_distinct, require, some
from screenbench.tables.options import Options
from screenbench.tables.plain.arrange import arrange
from screenbench.tables.plain.calls import with_calls_counted
from screenbench.tables.sheet import Sheet


def read_sheet(
    path: pathlib.Path, options: Options, wanted: Collection[str] = (), in_rows: Callable[[Grid], bool] | None = None
) -> Sheet:
    """`wanted` are variables that the caller will use. `in_rows` may show that a plain table's features are in rows."""
    named = [*wanted, *options.drop]
    found = read_file(path, options, [*(() if options.transpose else named), *filter(None, [options.id])])
    if isinstance(found, Sheet):
        sheet = _checked_ids(found if options.id is None else _renamed(found, options.id))
    else:
        if in_rows and not options.transpose and not found.numbered and in_rows(found):
            options = replace(options, transpose=True)
            found.notes.append("The response's sample IDs are the data's column names.")
        sheet = with_calls_counted(arrange(found, options, named), named, expected=options.letter_calls)
    if fields := [name for name in names_of(sheet.metadata) if name not in sheet.id_columns]:
        sheet.notes.append(f"Sample metadata, which are never screened: {some(fields, 12)}.")
    return _without_dropped(_without_totals(_with_distinct_names(sheet), named), options.drop)


def _renamed(sheet: Sheet, name: str) -> Sheet:
    """With its features named by an annotation, or its samples by some of their metadata."""
    own = sheet.grid.header[:1] if sheet.transposed else []
    k = require(name, [*names_of(sheet.annotations), *names_of(sheet.metadata), *own])
    if k < len(sheet.annotations):
        cells = sheet.annotations[k].cells
        return replace(sheet, names=[new or old for new, old in zip(cells, sheet.names, strict=True)])
    key = sheet.metadata[k - len(sheet.annotations) :][:1]
    return sheet.identified_by(key) if key else sheet


def _checked_ids(sheet: Sheet) -> Sheet:
    assert sheet.ids is not None
    ids = [sheet.ids[row] for row in sheet.rows.tolist()]
    if repeat := first_repeat(ids):
        raise InputError(
            f"the sample name {ids[repeat[0]]!r} is repeated: samples {repeat[0] + 1} and {repeat[1] + 1}; "
            "if they belong together, name them apart, and give --groups some metadata that they share"
        )
    return sheet


def _with_distinct_names(sheet: Sheet) -> Sheet:
    names, repeats = made_distinct(sheet.names, sheet.columns.tolist())
    if later := [names[k] for places in repeats.values() for k in places]:
        sheet.notes.append(f"Repeated feature names were numbered: {len(later):,} ({some(later)}).")
    return replace(sheet, names=names, repeats=repeats)


def _without_totals(sheet: Sheet, wanted: Collection[str]) -> Sheet:
    if sheet.calls.size == sheet.columns.size:  # a million variants, perhaps, and none from a read counter
        return sheet
    names, asked = sheet.names, set(map(folded, wanted))
    if totals := [k for k in sheet.columns.tolist() if is_counters_total(names[k]) and folded(names[k]) not in asked]:
        sheet.notes.append(
            f"Left out the read counter's summaries: {len(totals)} ({some([names[k] for k in totals])})."
        )
    return sheet.without(totals)


def _without_dropped(sheet: Sheet, drop: tuple[str, ...]) -> Sheet:
    columns, rows = [], []
    for name in drop:
        if sheet.transposed and (row := find(name, sheet.grid.header)) is not None:  # a column of the file
            rows.append(row)
        else:
            columns.append(require(name, [*sheet.names, *names_of(sheet.metadata)]))
    sheet.notes.extend([f"Dropped as asked: {some(drop)}."] if drop else [])
    return replace(sheet.without(columns), rows=sheet.rows[~np.isin(sheet.rows, rows)])
