"""GEO's series matrix and its data sets' SOFT files: lines about the samples, and then a table between two markers."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from screenbench._base.errors import InputError
from screenbench.tables.column import column_of
from screenbench.tables.grid import Grid, cell_grid
from screenbench.tables.lines import Row, filled
from screenbench.tables.options import Decimal
from screenbench.tables.sheet import Sheet, turned_sheet

_Fields = dict[str, dict[str, str]]  # by name, each sample's value
_PLAIN_FIELDS = ("!Sample_title", "!Sample_source_name_ch1", "!Sample_description")


def starts_series_matrix(row: Row) -> bool:
    return row.cells[0].strip().casefold().startswith("!series_")


def starts_soft(row: Row) -> bool:
    return row.cells[0].startswith(("^DATABASE", "^DATASET", "^SERIES"))


def read_series_matrix(rows: Iterator[Row], separator: str, decimal: Decimal | None) -> Sheet:
    above, header = _up_to_table(rows, "series_matrix")
    fields: _Fields = defaultdict(dict)
    uses = Counter[tuple[str, str]]()
    for _, (tag, *cells) in above:
        is_characteristic = tag.startswith("!Sample_characteristics")
        for sample, cell in zip(header[1:], cells if is_characteristic or tag in _PLAIN_FIELDS else (), strict=False):
            name, colon, value = cell.partition(":")
            if is_characteristic and colon:  # a line may hold another for each sample
                name = name.strip() + " (ch2)" * tag.endswith("ch2")
            else:
                name, value = tag.removeprefix("!Sample_"), cell
            if cell:
                uses[name, sample] += 1
                fields[name + f" ({uses[name, sample]})" * (uses[name, sample] > 1)][sample] = value
    grid = cell_grid(header, _table(rows, "series_matrix"), separator, decimal)
    return _sheet(grid, list(range(1, len(header))), fields)


def read_soft(rows: Iterator[Row], separator: str, decimal: Decimal | None) -> Sheet:
    above, header = _up_to_table(rows, "dataset")
    blocks: list[dict[str, str]] = []
    for _, cells in above:
        key, _, value = separator.join(filled(cells)).partition("=")
        if key.startswith("^"):
            blocks.append({})
        blocks[-1][key.strip()] = value.strip()
    fields: _Fields = defaultdict(dict)
    for subset in (block for block in blocks if "!subset_type" in block):
        samples = map(str.strip, subset.get("!subset_sample_id", "").split(","))
        fields[subset["!subset_type"]] |= dict.fromkeys(samples, subset.get("!subset_description", ""))
    # The full form has annotations after the samples, too.
    places = [k for k, name in enumerate(header) if name.startswith("GSM")]
    return _sheet(cell_grid(header, _table(rows, "dataset"), separator, decimal), places, fields)


def _up_to_table(rows: Iterator[Row], kind: str) -> tuple[list[Row], list[str]]:
    above: list[Row] = []
    for row in rows:
        if row.cells[0].strip() == f"!{kind}_table_begin":
            return above, filled(next(rows, Row(0, ["ID_REF"])).cells)
        above.append(row)
    raise InputError(f"this GEO file has no !{kind}_table_begin line; give a whole series matrix, or a GDS SOFT file")


def _table(rows: Iterator[Row], kind: str) -> Iterator[Row]:
    for count, row in enumerate(rows):
        if row.cells[0].strip() != f"!{kind}_table_end":
            yield row
        elif count:
            return
        else:
            hint = "GEO keeps the values of sequencing studies in supplementary files"
            raise InputError(f"it has a header but no rows of data; {hint}")
    raise InputError(f"this GEO file stops before its !{kind}_table_end line; download it again")


def _sheet(grid: Grid, samples: list[int], fields: _Fields) -> Sheet:
    metadata = [column_of(name, [values.get(sample, "") for sample in grid.header]) for name, values in fields.items()]
    annotating = sorted(set(range(1, len(grid.header))) - set(samples))
    return replace(turned_sheet(grid, grid.cells(0), np.array(samples, np.intp), annotating), metadata=metadata)
