"""A text file or a worksheet as numbered rows of cells."""

import csv
import pathlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby, islice
from typing import Any, NamedTuple, cast

import pyarrow as pa
import pyarrow.compute as pc

from screenbench._base.errors import InputError, unknown
from screenbench._base.parameters import spelling
from screenbench._base.text import decode, folded
from screenbench.tables.numbers import looks_numeric

_SEPARATORS = "\t;,| "
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 30, 2000


class Row(NamedTuple):
    line: int
    cells: Sequence[str]


class UnsplitCells(Sequence[str]):
    """A line with no quotes, left whole: making Python strings of its cells would cost more than all the rest."""

    def __init__(self, line: str, separator: str) -> None:
        self.line, self.separator, self._length = line, separator, line.count(separator) + 1

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        if index == 0:
            return self.line.partition(self.separator)[0]
        return self.line.rpartition(self.separator)[2] if index == self._length - 1 else self._cells[index]

    def __iter__(self) -> Iterator[str]:
        yield self[0]
        yield from islice(self._cells, 1, None)

    @cached_property
    def _cells(self) -> list[str]:
        return self.line.split(self.separator)


def extent(cells: Sequence[str]) -> int:
    """The length without empty cells at the end."""
    return next((k for k in range(len(cells), 0, -1) if cells[k - 1].strip()), 0)


def is_blank(row: Row) -> bool:
    return not any(cell.strip() for cell in row.cells)


def filled(cells: Sequence[str]) -> list[str]:
    """Trimmed, and without the empty cells that a spreadsheet pads a row with."""
    return [" ".join(cell.split()) for cell in cells[: extent(cells)]]


def fitted(row: Row, width: int) -> Row:
    if len(row.cells) == width:
        return row
    if len(row.cells) < width or extent(row.cells) > width:
        raise InputError(f"line {row.line} has {len(row.cells)} cells, but the header has {width}")
    return Row(row.line, row.cells[:width])


def flattened(rows: Sequence[Row]) -> pa.Array:
    """All the cells, trimmed, one row after another."""
    parts = []
    for unsplit, group in groupby((row.cells for row in rows), key=lambda cells: type(cells) is UnsplitCells):
        if unsplit:
            lines = cast(list[UnsplitCells], list(group))
            parts.append(pc.split_pattern(pa.array([cells.line for cells in lines]), lines[0].separator).values)
        else:
            parts.append(pa.array(list(chain.from_iterable(group)), pa.string()))
    return pc.utf8_trim_whitespace(pa.concat_arrays(parts))


def text_lines(path: pathlib.Path) -> list[str]:
    with pa.input_stream(path) as stream:  # decompresses by the file's suffix
        text = decode(stream.read())
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).removesuffix("\n").split("\n")


def text_rows(path: pathlib.Path) -> tuple[Iterator[Row], str]:
    """The rows, and the separator between their cells."""
    lines = text_lines(path)
    separator = _separator(lines)
    return _split(lines, separator), separator


def _split(lines: list[str], separator: str) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    numbered = enumerate(lines, start=1)
    for number, line in numbered:
        pieces = line.split('"')
        if len(pieces) % 2 == 0 and line.startswith(("#", "!")):  # a stray quote must not swallow the next lines
            line = "".join(pieces)
        elif _quotes_are_idle(pieces, separator) and (separator != " " or ("  " not in line and line == line.strip())):
            yield Row(number, UnsplitCells("".join(pieces), separator))
            continue
        continued = (" " + rest for _, rest in numbered)  # read only while a quoted cell is open
        try:
            yield Row(number, next(_reader(chain([line], continued), separator)))
        except csv.Error as error:
            raise InputError(f"line {number}: {error}") from None


def _quotes_are_idle(pieces: list[str], separator: str) -> bool:
    """Whether any quotes are paired, open their cells, and protect neither a separator nor another quote."""
    if len(pieces) == 1:
        return True
    opening = all(piece.endswith(separator) for piece in (pieces[0] or separator, *pieces[2:-1:2]))
    return len(pieces) % 2 == 1 and opening and separator not in "".join(pieces[1::2])


def _reader(lines: Any, separator: str) -> Any:
    lines = (line.strip() for line in lines) if separator == " " else lines
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(lines: list[str]) -> str:
    """The one that yields the most numbers or, in a table of text, the most regular rows."""
    ending = (line[:_SAMPLE_CHARACTERS] for line in reversed(lines) if line.strip() and line[0] not in "#!")
    sample = list(islice(ending, _SAMPLE_LINES))

    def merit(separator: str) -> tuple[bool, int, int]:
        rows = [row for line in sample for row in _reader([line], separator) if len(row) > 1]
        numbers = sum(looks_numeric(cell) for row in rows for cell in row)
        regular = max(Counter(map(len, rows)).values(), default=0)
        # Names and grouped digits hold spaces too, so a space separates only where nothing else does.
        return separator != " " and 2 * len(rows) > len(sample), numbers, regular

    return max(_SEPARATORS, key=merit)


def worksheet_rows(path: pathlib.Path, sheet: str | None, wanted: Collection[str]) -> Iterator[Row]:
    """Of the sheet that is named, or the only one with a table, or the only one with the wanted names."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            names = book.sheet_names if sheet is None else [spelling(sheet, book.sheet_names)]
            if names[0] not in book.sheet_names:
                raise InputError(unknown("sheet", sheet, book.sheet_names))
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
            filled = [name for name, found in sheets.items() if found.height > 4 and found.width > 1] or names[:1]
            if len(filled) > 1 and wanted:
                filled = [name for name in filled if _mentions(sheets[name], wanted)] or filled
            if len(filled) > 1:
                raise InputError(f"the sheets {', '.join(map(repr, filled))} all hold tables; choose one with --sheet")
            rows: Sequence[Sequence[Any]] = sheets[filled[0]].to_python(skip_empty_area=False, preserve_errors=True)
    except CalamineError as error:
        raise InputError(f"it cannot be read as a workbook: {error}") from None
    return (Row(line, [_as_text(value) for value in row]) for line, row in enumerate(rows, start=1))


def _mentions(sheet: Any, wanted: Collection[str]) -> bool:
    top = {folded(str(value)) for row in sheet.to_python(nrows=_SAMPLE_LINES) for value in row}
    return top >= set(map(folded, wanted))


def _as_text(value: Any) -> str:
    """As a CSV export has it, which for an error cell is the likes of #DIV/0!."""
    value = getattr(value, "value", value)
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
