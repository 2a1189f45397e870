"""CSV in which text stays text when a spreadsheet opens it."""

import csv
import io
import math
from collections.abc import Iterable, Iterator

import pandas as pd

from screenbench.report.document import Entry, Table
from screenbench.report.wording import MISSING

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SPREADS = {1: ["standard error"], 2: ["low", "high"]}


def _as_text(text: str) -> str:
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def to_csv(frame: pd.DataFrame, *, header: bool = True) -> str:
    safe = frame.copy(deep=False)
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        risky = {v: own for v in frame[name].unique() if isinstance(v, str) and (own := _as_text(v)) != v}
        if risky:
            safe[name] = frame[name].replace(risky)
    return str(safe.to_csv(index=False, header=header, lineterminator="\n"))


def csv_pieces(frames: Iterable[pd.DataFrame]) -> Iterator[str]:
    """One table that is too long to hold, a frame at a time."""
    return (to_csv(frame, header=k == 0) for k, frame in enumerate(frames))


def table_csv(table: Table) -> str:
    """Figures are not rounded, and their uncertainty, as it is shown, has columns of its own."""
    # A column may hold both rates and means, in different bands.
    kinds = [sorted({len(row[k].spread) for row in table.rows} - {0}) for k in range(len(table.headers))]
    header = ["Group"] * bool(table.bands)
    for text, own in zip(table.full_headers, kinds, strict=True):
        header += [text, *(f"{text}, {name}" for count in own for name in _SPREADS[count])]
    file = io.StringIO("\N{BYTE ORDER MARK}")  # without which Excel misreads ρ
    file.seek(0, io.SEEK_END)
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_as_text, header))
    for title, rows in table.banded():
        band = [_as_text(title)] * bool(table.bands)
        writer.writerows(
            [*band, *(cell for pair in zip(row, kinds, strict=True) for cell in _cells(*pair))] for row in rows
        )
    return file.getvalue()


def _cells(entry: Entry, kinds: list[int]) -> Iterator[str]:
    if entry.value is None or math.isnan(entry.value):
        yield "" if entry.text == MISSING else _as_text(entry.text)
    else:
        yield f"{entry.value:.10g}"
    for count in kinds:
        yield from (text.replace("∞", "inf") for text in entry.spread) if len(entry.spread) == count else [""] * count
