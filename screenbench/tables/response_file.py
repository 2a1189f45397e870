"""A second table, with the response and any covariates."""

import pathlib
from dataclasses import dataclass, replace

from screenbench._base.errors import InputError
from screenbench.tables.column import Column, column_of
from screenbench.tables.files import kind_of, read_file, reading
from screenbench.tables.formats.plink import STEMS, as_phenotype, phenotype_names
from screenbench.tables.grid import Grid, column_grid, with_row_names
from screenbench.tables.lines import is_blank, text_rows
from screenbench.tables.names import find, some
from screenbench.tables.options import Decimal, Options
from screenbench.tables.sheet import Sheet


@dataclass(frozen=True, eq=False)
class ResponseFile:
    grid: Grid  # in which the IDs are to be found
    variables: list[Column]
    response: int | None  # its column, which is never the IDs'


def read_response_file(path: pathlib.Path, wanted: list[str], decimal: Decimal | None) -> ResponseFile:
    """`wanted` are the names that it may have, the response's first."""
    response, suffix = wanted[0] if wanted else "", kind_of(path)
    is_plinks = suffix in STEMS
    with reading(path):
        if is_plinks and _lacks_header(path, response):
            grid = _grid(path, Options(decimal=decimal, header=0), [])
            grid = replace(grid, header=phenotype_names(suffix, len(grid.header), response))
            grid.notes.append(f"There is no header, so the columns were named {some(grid.header)}.")
        else:
            grid = _grid(path, Options(decimal=decimal), wanted)
        if response and ((grid.numbered and len(grid.header) == 1) or grid.header == ["", ""]):  # a lone vector
            grid = replace(grid, header=[*grid.header[:-1], response])
        place = find(response, grid.header) if response else None
    variables = [*map(grid.column, range(len(grid.header))), *grid.about_rows]
    if is_plinks or (_starts_with_ids(grid.header) and suffix != ".csv"):
        variables = [as_phenotype(column, "" if place is None else grid.header[place]) for column in variables]
    return ResponseFile(grid, variables, place)


def _starts_with_ids(header: list[str]) -> bool:
    return [name.removeprefix("#") for name in header[:2]] == ["FID", "IID"] or header[0].removeprefix("#") == "IID"


def _lacks_header(path: pathlib.Path, response: str) -> bool:
    rows = text_rows(path)[0] if path.is_file() else iter(())
    first = next((row.cells for row in rows if not is_blank(row)), [])
    return not {"FID", "IID"} & {cell.removeprefix("#").upper() for cell in first[:2]} and find(response, first) is None


def _grid(path: pathlib.Path, options: Options, wanted: list[str]) -> Grid:
    found = read_file(path, options, wanted)
    if not isinstance(found, Sheet):
        return found if found.numbered else with_row_names(found)
    if found.id_columns and found.grid.lines:  # PLINK's first six columns, and then any variables
        return found.grid
    if not found.metadata:
        raise InputError("it holds no sample metadata, so it cannot give the response")
    key = [] if found.id_columns else [column_of("id", found.ids)]
    return column_grid([column.take(found.rows) for column in (*key, *found.metadata)], len(key))
