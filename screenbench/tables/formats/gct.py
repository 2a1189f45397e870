"""GCT 1.2 and 1.3: a version, the counts, a header, any rows of sample metadata, and a row for each feature."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from screenbench._base.errors import InputError
from screenbench.tables.grid import cell_grid
from screenbench.tables.lines import Row, filled
from screenbench.tables.options import Decimal
from screenbench.tables.plain.layout import without_remarks
from screenbench.tables.sheet import Sheet, turned_sheet

_MISSING = -666  # in metadata and annotations


def starts_gct(row: Row) -> bool:
    return row.cells[0].strip() in ("#1.2", "#1.3") and len(filled(row.cells)) == 1


def read_gct(rows: Iterator[Row], separator: str, decimal: Decimal | None) -> Sheet:
    [version], counts = (filled(next(rows, Row(0, [])).cells) for _ in range(2))
    header = next((cells for row in rows if len(cells := filled(row.cells)) > 2), [])  # past any title
    if len(counts) not in ((2,) if version == "#1.2" else (2, 4)) or not all(map(str.isdecimal, counts)):
        raise InputError(f"the second line of this GCT file must give its numbers of rows and columns, not {counts}")
    features, samples, annotations, fields = (*map(int, counts), int(version == "#1.2"), 0)[:4]
    if len(header) != 1 + annotations + samples:
        raise InputError(
            f"this GCT file announces {samples} samples but its header has {max(len(header) - 1 - annotations, 0)}"
        )
    body = chain(islice(rows, fields + features), without_remarks(rows, len(header), Counter()))
    grid = cell_grid(header, body, separator, decimal)
    if len(grid.values) != fields + features:
        raise InputError(f"this GCT file announces {fields + features} rows but has {len(grid.values)}")
    sheet = turned_sheet(grid, grid.cells(0), np.arange(1 + annotations, len(header)), range(1, 1 + annotations))
    return replace(
        sheet.without(range(fields)),
        metadata=[sheet.column(k).missing_at(_MISSING) for k in range(fields)],
        annotations=[column.missing_at(_MISSING) for column in sheet.annotations],
    )
