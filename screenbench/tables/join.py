"""Joining a response file to the data by sample ID."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from screenbench._base.errors import InputError
from screenbench._base.text import folded
from screenbench.tables.features import describe_rows
from screenbench.tables.grid import Grid
from screenbench.tables.labels import can_hold_ids, is_named_id
from screenbench.tables.names import find, first_repeat, require, some
from screenbench.tables.numbers import looks_numeric
from screenbench.tables.options import Options
from screenbench.tables.sheet import Sheet


def join(sheet: Sheet, source: Sheet, response: str, options: Options, notes: list[str]) -> tuple[Sheet, Sheet]:
    """Both sheets, cut to the samples that they share, in the data's order."""
    if sheet.ids is None:
        raise InputError("it is joined by sample ID, but the data have no column of IDs; name one with --id")
    ids = [sheet.ids[row] for row in sheet.rows.tolist()]
    # An array has no names, so its row numbers serve as IDs.
    if source.grid.format == "npy":
        if sheet.grid.format != "npy":
            raise InputError("an array has no sample IDs to join by; give a table with a column of IDs")
        key, candidates = "the row number", [str(row) for row in source.rows]
    else:
        column = _id_column(sheet, source, ids, require(response, source.names))
        key, candidates = f"the sample IDs in column {source.names[column]!r}", source.grid.column(column)
    if repeat := first_repeat(candidates):
        places = " and ".join(map(source.grid.place, repeat))
        raise InputError(f"the sample {candidates[repeat[0]]!r} is repeated, on {places}")
    if sheet.grid.format == "npy" and set(map(_plain, candidates)) != set(ids):
        raise InputError(f"an array's samples are known by their row numbers, so the IDs must be 0 to {len(ids) - 1}")

    # Spelling is set aside only where that leaves every ID distinct.
    form: Callable[[str], str] = (
        str if any(first_repeat([*map(_plain, side)]) for side in (ids, candidates)) else _plain
    )
    rows = {form(label): row for row, label in enumerate(candidates)}
    partners = np.array([rows.get(form(label), -1) for label in ids])
    unmatched = sheet.rows[partners < 0]
    if unmatched.size and options.missing in ("error", "drop-columns"):
        advice = "--drop leaves out a column that is no sample, and " if sheet.transposed else ""
        raise InputError(
            f"samples of the data have no row here: {describe_rows(sheet, unmatched)}; "
            f"{advice}--missing drop leaves out samples with no response"
        )
    notes.append(f"The response was joined by {key}.")
    notes += [f"In the response file: {note[0].lower()}{note[1:]}" for note in source.notes]
    if unmatched.size:
        notes.append(f"Dropped samples that the response file lacks: {describe_rows(sheet, unmatched)}.")
    if extra := [candidates[row] for row in np.setdiff1d(source.rows, partners).tolist()]:
        notes.append(f"Unused rows of the response file: {len(extra):,} ({some(extra)}).")
    return replace(sheet, rows=sheet.rows[partners >= 0]), replace(source, rows=partners[partners >= 0])


def names_the_columns(source: Sheet, response: str, grid: Grid) -> bool:
    """Whether the response's IDs are most of a table's column names, and so its features are in rows."""
    header = set(map(_plain, grid.header))
    for column in _possible_ids(source, response):
        ids = set(map(_plain, source.grid.column(column)))
        # A covariate's whole numbers may happen to be names of features, so numbers must be called IDs.
        if len(ids & header) > len(header) / 2 and (
            is_named_id(source.grid, column) or not any(map(looks_numeric, ids))
        ):
            return not any(ids & set(map(_plain, grid.column(k))) for k in (0, len(grid.header) - 1))
    return False


def _possible_ids(source: Sheet, response: str) -> list[int]:
    others = set(range(len(source.names))) - {find(response, source.names)}
    return [] if source.grid.format == "npy" else [k for k in sorted(others) if can_hold_ids(source.grid, k)]


def _no_shared_ids(ids: list[str], source: Sheet, response: str) -> InputError:
    """With both sides' IDs and, where one side's lie within the other's, the mend."""
    columns = {source.names[k]: source.grid.column(k) for k in _possible_ids(source, response)}
    named = [name for name in columns if is_named_id(source.grid, source.names.index(name))]
    message = f"no column holds the data's sample IDs ({some(ids, 3)})"
    for name in named or [name for name, cells in columns.items() if not first_repeat(cells)][:1]:
        message += f"; column {name!r} has {some(columns[name], 3)}"
        pairs = ((ours, theirs) for theirs in filter(None, columns[name][:20]) for ours in ids)
        if pair := next((pair for pair in pairs if _lies_within(*sorted(pair, key=len))), None):
            return InputError(f"{message}. {pair[0]!r} may be {pair[1]!r}: if so, write the IDs alike in both files")
    return InputError(f"{message}. Rows are never paired by position")


def _lies_within(short: str, long: str) -> bool:
    return len(short) > 1 and re.search(rf"(?<![^\W_]){re.escape(short)}(?![^\W_])", long, re.IGNORECASE) is not None


def _plain(label: str) -> str:
    """An ID whatever its case, and 7 whether it is written 007 or 7.0."""
    number = re.fullmatch(r"0*(\d+)(\.0*)?", label)
    return number[1] if number else folded(label)


def _id_column(sheet: Sheet, source: Sheet, ids: list[str], response: int) -> int:
    """Of the columns that hold some of the IDs: one named as the data's is, else like an ID, else the fullest."""
    wanted, merits = set(map(_plain, ids)), {}
    for k, name in enumerate(source.names):
        same = bool(name) and folded(name) == folded(sheet.id_column or "")
        overlap = len(wanted & set(map(_plain, source.grid.column(k))))
        if k != response and overlap and (same or sheet.grid.format == "npy" or can_hold_ids(source.grid, k)):
            merits[k] = same, is_named_id(source.grid, k), overlap
    if not merits:
        raise _no_shared_ids(ids, source, source.names[response])
    best = [k for k, merit in merits.items() if merit == max(merits.values())]
    if any(source.grid.column(k) != source.grid.column(best[0]) for k in best):
        names = some([source.names[k] for k in best])
        raise InputError(f"the columns {names} all hold the sample IDs, in different orders; remove one")
    return best[0]
