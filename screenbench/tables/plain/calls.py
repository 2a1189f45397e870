"""Genotypes written as letters, such as AG or A/G, turned into counts of the minor allele."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from screenbench._base.arrays import Array, Indices
from screenbench._base.text import folded
from screenbench.families.labels import MISSING_WORDS
from screenbench.tables.alleles import COUNTED
from screenbench.tables.column import column_of
from screenbench.tables.grid import Grid
from screenbench.tables.sheet import Sheet

_CALL = re.compile(r"([ACGTBDI])[/|:_ ]?([ACGTBDI])")
_NO_CALL = re.compile(r"([-N0.?])[/|:_ ]?\1|NC|NO ?CALL")
_LISTS_ALLELES = re.compile(r"allele|\b(ref|alt|snp)\b", re.IGNORECASE)  # a name for A/G, which is no call
_MISSING, _OTHER = 0, 255  # in place of a letter's code
_BLOCK_CELLS, _CELLS_SAMPLED = 500_000, 50


def is_a_samples_calls(grid: Grid, column: int) -> bool:
    cells = grid.column(column).spelt(np.arange(min(len(grid.values), _CELLS_SAMPLED)))
    return _MISSING < max(map(_alleles, cells))[0] < _OTHER and not _LISTS_ALLELES.search(grid.header[column])


def with_calls_counted(sheet: Sheet, wanted: Collection[str], *, expected: bool) -> Sheet:
    """Unless no feature has more than two labels, which can be coded as any others are, and none were expected."""
    if sheet.text is None or not sheet.rows.size:
        return sheet
    asked = set(map(folded, wanted))
    columns = np.array([k for k in sheet.text_columns() if folded(sheet.names[k]) not in asked], np.intp)
    codes, words = _coded_cells(sheet, columns)
    letters = np.array([*map(_alleles, words)], np.uint8).reshape(-1, 2)[codes]  # samples × columns × 2
    last = letters.max(axis=(0, 2))
    first = np.where(letters == _MISSING, _OTHER, letters).min(axis=(0, 2))
    is_marker = (last != _OTHER) & ((letters == first[:, None]) | (letters == last[:, None]) | (letters == 0)).all(
        (0, 2)
    )
    is_label = np.array([word.casefold() not in MISSING_WORDS for word in words], bool)
    if not (expected and is_marker.any()) and not any(
        is_label[np.unique(column)].sum() > 2 for column in codes.T[is_marker]
    ):
        return sheet

    letters, first, last, columns = letters[:, is_marker], first[is_marker], last[is_marker], columns[is_marker]
    is_rarer = (letters == last[:, None]).sum(axis=(0, 2)) <= (letters == first[:, None]).sum(axis=(0, 2))
    minor, cells = np.where(is_rarer, last, first), np.ix_(sheet.rows, columns)
    sheet.values[cells] = np.where(letters[..., 0] == _MISSING, np.nan, (letters == minor[:, None]).sum(axis=2))
    sheet.text[cells] = False
    counted = np.full(len(sheet.names), "", object)
    counted[columns] = list(map(chr, minor.tolist()))
    sheet.notes.append(f"Letter calls were read as counts of the minor allele, in {len(columns):,} features.")
    return replace(sheet, annotations=[*sheet.annotations, column_of(COUNTED, counted)], calls=columns)


def _coded_cells(sheet: Sheet, columns: Indices) -> tuple[Array, list[str]]:
    """Each cell's place among the distinct words, and those."""
    words: dict[str, int] = {}
    blocks = []
    for rows in np.array_split(sheet.rows, 1 + len(sheet.rows) * len(columns) // _BLOCK_CELLS):
        places = rows.repeat(len(columns)), np.tile(columns, len(rows))
        cells = sheet.grid.spelt(*(places[::-1] if sheet.transposed else places))
        for word in dict.fromkeys(cells):
            words.setdefault(word, len(words))
        blocks.append(np.fromiter(map(words.__getitem__, cells), np.int32).reshape(len(rows), len(columns)))
    return np.concatenate(blocks), list(words)


def _alleles(cell: str) -> tuple[int, int]:
    if call := _CALL.fullmatch(cell.upper()):
        return ord(call[1]), ord(call[2])
    code = _MISSING if cell.casefold() in MISSING_WORDS or _NO_CALL.fullmatch(cell.upper()) else _OTHER
    return code, code
