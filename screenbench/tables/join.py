"""Joining a response file to the data by sample ID."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from screenbench._base.errors import InputError
from screenbench._base.text import folded
from screenbench.tables.column import joined, names_of
from screenbench.tables.grid import Grid
from screenbench.tables.names import first_repeat, require, some
from screenbench.tables.numbers import looks_numeric
from screenbench.tables.options import Missing
from screenbench.tables.plain.labels import can_hold_ids, is_named_id
from screenbench.tables.response_file import ResponseFile
from screenbench.tables.sheet import Sheet


class NoSharedIds(InputError):
    pass


def join(sheet: Sheet, source: ResponseFile, missing: Missing, notes: list[str]) -> Sheet:
    """The samples that both have, with the file's columns as metadata, in place of any of the same names."""
    if sheet.ids is None:
        raise InputError("it is joined by sample ID, but the data have no column of IDs; name one with --id")
    ids = [sheet.ids[row] for row in sheet.rows.tolist()]
    key, candidates = _key(sheet, source, ids)
    if repeat := first_repeat(candidates):
        places = " and ".join(map(source.grid.place, repeat))
        raise InputError(f"the sample {candidates[repeat[0]]!r} is repeated, on {places}")
    if sheet.grid.numbered and set(map(plain_id, candidates)) != set(ids):
        raise InputError(f"an array's samples are known by their row numbers, so the IDs must be 0 to {len(ids) - 1}")

    # Spelling is set aside only where that leaves every ID distinct.
    form: Callable[[str], str] = (
        str if any(first_repeat([*map(plain_id, side)]) for side in (ids, candidates)) else plain_id
    )
    rows = {form(label): row for row, label in enumerate(candidates)}
    partners = np.array([rows.get(form(label), -1) for label in sheet.ids])
    unmatched = sheet.rows[partners[sheet.rows] < 0]
    if unmatched.size and missing in ("error", "drop-columns"):
        advice = "--drop leaves out a column that is no sample, and " if sheet.transposed else ""
        raise InputError(
            f"samples of the data have no row here: {sheet.describe(unmatched)}; "
            f"{advice}{sheet.dropping_option} leaves out samples with no response"
        )
    notes.append(f"The response was joined by {key}.")
    notes += [f"In the response file: {note[0].lower()}{note[1:]}" for note in source.grid.notes]
    if unmatched.size:
        notes.append(f"Dropped samples that the response file lacks: {sheet.describe(unmatched)}.")
    if extra := np.delete(candidates, partners[np.setdiff1d(sheet.rows, unmatched)]).tolist():
        notes.append(f"Unused rows of the response file: {len(extra):,} ({some(extra)}).")
    given = set(map(folded, names_of(source.variables)))
    own = [column for column in sheet.metadata if folded(column.name) not in given]
    metadata = [*(column.take_with_gaps(partners) for column in source.variables), *own]
    return replace(sheet, rows=np.setdiff1d(sheet.rows, unmatched), metadata=metadata)


def _key(sheet: Sheet, source: ResponseFile, ids: list[str]) -> tuple[str, list[str]]:
    """What the file's rows are known by, in words, and each one's ID."""
    grid = source.grid
    if grid.numbered:
        if not sheet.grid.numbered:
            raise InputError("an array has no sample IDs to join by; give a table with a column of IDs")
        return "the row number", [str(row) for row in range(len(grid.values))]
    if len(sheet.id_columns) > 1:
        columns = [grid.column(require(name, grid.header)) for name in sheet.id_columns]
        return f"the columns {' and '.join(sheet.id_columns)}", joined(columns)
    column = grid.column(_id_column(sheet, source, ids))
    return f"the sample IDs in column {column.name!r}", column.cells


def names_the_columns(source: ResponseFile, grid: Grid) -> bool:
    """Whether the response's IDs are most of a table's column names, and so its features are in rows."""
    header = set(map(plain_id, grid.header))
    for column in _possible_ids(source):
        ids = set(map(plain_id, source.grid.cells(column)))
        # A covariate's whole numbers may happen to be names of features, so numbers must be called IDs.
        if len(ids & header) > len(header) / 2 and (
            is_named_id(source.grid, column) or not any(map(looks_numeric, ids))
        ):
            return not any(ids & set(map(plain_id, grid.cells(k))) for k in (0, len(grid.header) - 1))
    return False


def _possible_ids(source: ResponseFile) -> list[int]:
    others = set(range(len(source.grid.header))) - {source.response}
    return [] if source.grid.numbered else [k for k in sorted(others) if can_hold_ids(source.grid, k)]


def _no_shared_ids(ids: list[str], source: ResponseFile) -> InputError:
    """With both sides' IDs and, where one side's lie within the other's, the mend."""
    grid, possible = source.grid, _possible_ids(source)
    named = [k for k in possible if is_named_id(grid, k)]
    message = f"no column holds the data's sample IDs ({some(ids, 3)})"
    for k in named or [k for k in possible if not first_repeat(grid.cells(k))][:1]:
        message += f"; column {grid.header[k]!r} has {some(grid.cells(k), 3)}"
        pairs = ((ours, theirs) for theirs in filter(None, grid.cells(k)[:20]) for ours in ids)
        if pair := next((pair for pair in pairs if _lies_within(*sorted(pair, key=len))), None):
            return NoSharedIds(f"{message}. {pair[0]!r} may be {pair[1]!r}: if so, write the IDs alike in both files")
    return NoSharedIds(f"{message}. Rows are never paired by position")


def _lies_within(short: str, long: str) -> bool:
    return len(short) > 1 and re.search(rf"(?<![^\W_]){re.escape(short)}(?![^\W_])", long, re.IGNORECASE) is not None


def plain_id(label: str) -> str:
    """An ID whatever its case, and 7 whether it is written 007 or 7.0."""
    number = re.fullmatch(r"0*(\d+)(\.0*)?", label)
    return number[1] if number else folded(label)


def _id_column(sheet: Sheet, source: ResponseFile, ids: list[str]) -> int:
    """Of the columns that hold some of the IDs: one named as the data's is, else like an ID, else the fullest."""
    wanted, merits = set(map(plain_id, ids)), {}
    for k, name in enumerate(source.grid.header):
        same = bool(name) and folded(name) in map(folded, sheet.id_columns)
        overlap = len(wanted & set(map(plain_id, source.grid.cells(k))))
        is_family = source.grid.header[k : k + 2] == ["FID", "IID"] and not same
        if (
            k != source.response
            and not is_family
            and overlap
            and (same or sheet.grid.numbered or can_hold_ids(source.grid, k))
        ):
            merits[k] = same, is_named_id(source.grid, k), overlap
    if not merits:
        raise _no_shared_ids(ids, source)
    best = [k for k, merit in merits.items() if merit == max(merits.values())]
    if any(source.grid.cells(k) != source.grid.cells(best[0]) for k in best):
        names = some([source.grid.header[k] for k in best])
        raise InputError(f"the columns {names} all hold the sample IDs, in different orders; remove one")
    return best[0]
