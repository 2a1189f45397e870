"""PLINK's allele counts in .raw, and its phenotypes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from screenbench.tables.column import Column
from screenbench.tables.grid import cell_grid
from screenbench.tables.lines import Row, filled
from screenbench.tables.names import first_repeat
from screenbench.tables.options import Decimal
from screenbench.tables.sheet import Sheet

PEDIGREE = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]
_MISSING = -9


def starts_raw(row: Row) -> bool:
    return [cell.strip().removeprefix("#").upper() for cell in row.cells[:6]] == PEDIGREE


def read_raw(rows: Iterator[Row], separator: str, decimal: Decimal | None) -> Sheet:
    grid = cell_grid([*PEDIGREE, *filled(next(rows).cells)[6:]], rows, separator, decimal)
    n, width = grid.values.shape
    sheet = Sheet(grid, False, grid.header, None, np.arange(n), np.arange(6, width), list(grid.notes))
    return _with_pedigree(sheet, [grid.column(k) for k in range(6)])


def _with_pedigree(sheet: Sheet, pedigree: Sequence[Column]) -> Sheet:
    """A sample's key is its FID with its IID, but the IID will do where it is enough."""
    key = pedigree[:2] if first_repeat(pedigree[1].cells) else pedigree[1:2]
    metadata = [*pedigree[:4], *(as_phenotype(column, "PHENOTYPE") for column in pedigree[4:])]
    return replace(sheet.identified_by(key), metadata=metadata, genotypes=True)


def as_phenotype(column: Column, response: str) -> Column:
    """−9 is missing, and so is 0 in a sex, or in a response whose controls are 1 and whose cases are 2."""
    column = column.missing_at(_MISSING)
    present = set(np.unique(column.values[~np.isnan(column.values)]).tolist())
    return column.missing_at(0) if column.name in ("SEX", response) and {2} <= present <= {0, 1, 2} else column


def phenotype_names(suffix: str, width: int, response: str) -> list[str]:
    """For a file with no header. A lone phenotype takes the name that it is asked for by."""
    if suffix == ".fam" and width == len(PEDIGREE):
        return PEDIGREE
    return ["FID", "IID", *([response] if width == 3 and response else (f"PHENO{k}" for k in range(1, width - 1)))]
