"""Numbers as people and spreadsheets spell them."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from screenbench._base.arrays import Floats, Mask
from screenbench._base.errors import InputError
from screenbench.families.labels import MISSING_WORDS
from screenbench.tables.options import Decimal

_SPACERS = " '’\u00a0\u202f\u2009"
_MARKS = {"point": (".", ","), "comma": (",", ".")}  # the decimal mark, and the one that groups thousands
_AMBIGUOUS = r"^[-+−]?[1-9]\d{0,2}[.,]\d{3}$"


def _pattern(decimal: Decimal) -> str:
    mark, group = _MARKS[decimal]
    whole = rf"([1-9]\d{{0,2}}([{group}{_SPACERS}]\d{{3}})+|\d+)"
    number = rf"({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+−]?\d+)?"
    return rf"^([-+−]?{number}[{_SPACERS}]?%?|\({number}\)|[-+−]?(?i:inf|infinity))$"


_PATTERNS = {decimal: _pattern(decimal) for decimal in ("point", "comma")}
_EITHER = re.compile("|".join(_PATTERNS.values()))


def looks_numeric(cell: str) -> bool:
    return _EITHER.match(cell.strip()) is not None


def is_text(cell: str) -> bool:
    return not looks_numeric(cell) and cell.strip().casefold() not in MISSING_WORDS


def is_missing(cells: pa.Array) -> Mask:
    return np.asarray(pc.is_in(pc.utf8_lower(cells), pa.array(MISSING_WORDS, cells.type)))


def find_decimal(chunks: Sequence[pa.Array], separator: str) -> Decimal:
    """The decimal mark, from the numbers that can be read in only one way."""
    if separator != ";" and not any(_holds(chunk, ",") for chunk in chunks):
        return "point"
    for chunk in chunks:
        point, comma = (pc.match_substring_regex(chunk, pattern) for pattern in _PATTERNS.values())
        only_point, only_comma = pc.and_not(point, comma).true_count, pc.and_not(comma, point).true_count
        if only_point or only_comma:
            return "point" if only_point >= only_comma else "comma"
    # Semicolons separate where the comma is taken as the decimal mark, and other separators where it is not.
    usual: Decimal = "comma" if separator == ";" else "point"
    for chunk in chunks:
        doubtful = chunk.filter(
            pc.and_(pc.match_substring_regex(chunk, _AMBIGUOUS), pc.match_substring(chunk, _MARKS[usual][1]))
        )
        if len(doubtful):
            raise InputError(
                f"{doubtful[0].as_py()!r} may be a decimal or a number in the thousands; say which mark is "
                "the decimal one with --decimal point or --decimal comma"
            )
    return usual


def parse_numbers(cells: pa.Array, decimal: Decimal, likely_text: Mask) -> tuple[Floats, Mask]:
    """The values, NaN where there is none, and which cells hold text. `likely_text` only guides the work."""
    values, text = np.empty(len(cells)), np.zeros(len(cells), dtype=bool)
    mark, group = _MARKS[decimal]
    plain = pc.if_else(pa.array(likely_text), pa.scalar(None, cells.type), cells) if likely_text.any() else cells
    careful = likely_text
    try:
        if decimal == "comma":
            if pc.match_substring(plain, group).true_count:
                raise pa.ArrowInvalid
            plain = pc.replace_substring(plain, mark, ".")
        values[:] = plain.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        careful = np.ones(len(cells), dtype=bool)
    if careful.any():
        values[careful], text[careful] = _parse_carefully(cells.filter(pa.array(careful)), decimal)
    return values, text


def _parse_carefully(cells: pa.Array, decimal: Decimal) -> tuple[Floats, Mask]:
    mark, group = _MARKS[decimal]
    numeric = pc.match_substring_regex(cells, _PATTERNS[decimal])
    digits = pc.replace_substring_regex(pc.if_else(numeric, cells, "nan"), f"[{group}{_SPACERS}%)]", "")
    for old, new in (("−", "-"), ("(", "-"), (mark, ".")):
        digits = pc.replace_substring(digits, old, new)
    values = digits.cast(pa.float64()).to_numpy() / np.where(pc.ends_with(cells, "%"), 100, 1)
    return values, ~(np.asarray(numeric) | is_missing(cells))


def _holds(chunk: pa.Array, character: str) -> bool:
    characters = chunk.buffers()[2]
    return characters is not None and bool((np.frombuffer(characters, np.uint8) == ord(character)).any())
