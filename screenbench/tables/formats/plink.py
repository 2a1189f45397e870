"""PLINK's genotypes, in .bed with .bim and .fam or in .raw, and its phenotypes."""

import pathlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from screenbench._base.errors import InputError
from screenbench.matrix.compact import stays_compact
from screenbench.matrix.genotypes import Genotypes
from screenbench.tables.column import Column, column_of
from screenbench.tables.formats.shared import companion_columns
from screenbench.tables.formats.variants import genotype_sheet
from screenbench.tables.lines import Row
from screenbench.tables.names import first_repeat
from screenbench.tables.options import Decimal, Options
from screenbench.tables.plain.cells import plain_grid
from screenbench.tables.sheet import Sheet

PEDIGREE = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]
# By the suffix of a file of samples' variables: what its columns are called if it has no header.
STEMS = dict.fromkeys((".pheno", ".phen", ".phe", ".fam", ".psam"), "PHENO")
STEMS |= {".cov": "COVAR", ".covar": "COVAR", ".eigenvec": "PC"}
_MISSING = -9
_BED_START = b"\x6c\x1b\x01"  # the last byte says that the file goes variant by variant


def read_bed(path: pathlib.Path) -> Sheet:
    with path.open("rb") as file:
        start = file.read(3)
    if start != _BED_START:
        old = start[:2] == _BED_START[:2]
        raise InputError(
            "it goes sample by sample, as PLINK's first versions wrote; write it again with plink --make-bed"
            if old
            else "it does not start as a PLINK .bed file does"
        )
    people, variants = (companion_columns(file, 6) for file in companions(path))
    chromosomes, ids, _, positions, counted, other = variants[:6]
    sheet = genotype_sheet(_calls(path, len(people[0]), len(ids)), ids, chromosomes, positions, counted, other)
    return _with_pedigree(sheet, [*map(column_of, PEDIGREE, people[:6], strict=True)])


def companions(bed: pathlib.Path) -> list[pathlib.Path]:
    return [bed.with_suffix(".fam"), bed.with_suffix(".bim")]


def _calls(path: pathlib.Path, n: int, d: int) -> Any:
    width, size = -(-n // 4), path.stat().st_size
    if size != 3 + d * width:
        raise InputError(
            f"it has {size:,} bytes, but the {n:,} samples of its .fam file and the {d:,} variants of its .bim file "
            f"need {3 + d * width:,}; it is cut short, or the three files do not belong together"
        )
    packed = np.memmap(path, np.uint8, "r", offset=3, shape=(d, width))
    if n % 4 and np.ptp(packed[:1000, -1] >> 2 * (n % 4)):  # these bits are padding, if n is right
        raise InputError(f"it has calls for more than the {n:,} samples of its .fam file")
    calls = Genotypes(packed, n)
    return calls if stays_compact(n, d) else calls[:, :]


def starts_raw(row: Row) -> bool:
    return [cell.strip().removeprefix("#").upper() for cell in row.cells[:6]] == PEDIGREE


def read_raw(rows: Iterator[Row], separator: str, decimal: Decimal | None) -> Sheet:
    header = next(rows)  # nothing counts its rows, so totals or notes that someone has added must be found as usual
    grid = plain_grid(chain([header], rows), separator, Options(header=header.line, decimal=decimal), ())
    grid.header[:6] = PEDIGREE
    n, width = grid.values.shape
    sheet = Sheet(grid, False, grid.header, None, np.arange(n), np.arange(6, width), list(grid.notes))
    return _with_pedigree(sheet, [grid.column(k) for k in range(6)])


def _with_pedigree(sheet: Sheet, pedigree: Sequence[Column]) -> Sheet:
    """A sample's key is its FID with its IID, but the IID will do where it is enough."""
    key = pedigree[:2] if first_repeat(pedigree[1].cells) else pedigree[1:2]
    metadata = [*pedigree[:4], *(as_phenotype(column, "PHENOTYPE") for column in pedigree[4:])]
    return replace(sheet.identified_by(key), metadata=metadata, calls=sheet.columns)


def as_phenotype(column: Column, response: str) -> Column:
    """−9 is missing, and so is 0 in a sex, or in a response whose controls are 1 and whose cases are 2."""
    column = column.missing_at(_MISSING)
    present = set(np.unique(column.values[~np.isnan(column.values)]).tolist())
    return column.missing_at(0) if column.name in ("SEX", response) and {2} <= present <= {0, 1, 2} else column


def phenotype_names(suffix: str, width: int, response: str) -> list[str]:
    """For a file with no header. A lone phenotype takes the name that it is asked for by."""
    if suffix == ".fam" and width == len(PEDIGREE):
        return PEDIGREE
    key = ["FID", "IID"] if width > 2 else ["IID"]
    numbered = [f"{STEMS[suffix]}{k + 1}" for k in range(width - len(key))]
    return [*key, *([response] if numbered == ["PHENO1"] and response else numbered)]
