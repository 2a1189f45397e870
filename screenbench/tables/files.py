"""Which reader takes which file."""

import pathlib
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import chain, filterfalse, islice

import pyarrow as pa

from screenbench._base.errors import InputError
from screenbench.tables.formats import gct, geo, plink, tenx
from screenbench.tables.formats.convertible import CONVERTIBLE, conversion
from screenbench.tables.formats.h5ad import read_h5ad
from screenbench.tables.formats.npy import read_npy
from screenbench.tables.formats.parquet import read_parquet, read_parquet_folder
from screenbench.tables.formats.r import read_r
from screenbench.tables.formats.vcf import read_vcf
from screenbench.tables.grid import Grid
from screenbench.tables.lines import is_blank, text_rows, worksheet_rows
from screenbench.tables.options import Options
from screenbench.tables.plain.cells import plain_grid
from screenbench.tables.sheet import Sheet

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_BY_FIRST_ROW = (
    (gct.starts_gct, gct.read_gct),
    (geo.starts_series_matrix, geo.read_series_matrix),
    (geo.starts_soft, geo.read_soft),
    (plink.starts_raw, plink.read_raw),
)
_TITLE_ROWS = 10  # that someone may have put above a format's first row


@contextmanager
def reading(path: pathlib.Path) -> Iterator[None]:
    """Name the file in any error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_file(path: pathlib.Path, options: Options, wanted: Collection[str] = ()) -> Sheet | Grid:
    """A sheet if the format says what its cells are, and else a plain table, whose header should have `wanted`."""
    path = _leading_file(path)
    if not path.exists():
        with_bed = path.with_name(f"{path.name}.bed")  # PLINK's users name a set of files by its stem
        raise InputError("there is no such file" + f"; did you mean {with_bed}?" * with_bed.is_file())
    try:
        match kind_of(path):
            case _ if path.is_dir():
                return read_parquet_folder(path)
            case ".npy":
                return read_npy(path)
            case ".bed":
                return plink.read_bed(path)
            case ".vcf":
                return read_vcf(path)
            case ".mtx":
                return tenx.read_tenx(path)
            case ".h5ad":
                return read_h5ad(path, options.sheet)
            case ".rds" | ".rdata" | ".rda":
                return read_r(path, options.sheet, wanted)
            case ".parquet" | ".pq":
                return read_parquet(path)
            case suffix if suffix in CONVERTIBLE:
                raise conversion(path, suffix)
            case _:
                return _read_rows(path, options, wanted)
    except InputError:
        raise
    except (OSError, ValueError, EOFError, zlib.error, pa.ArrowException) as error:
        raise InputError(f"it cannot be read: {error}") from None


def parts_of(path: pathlib.Path) -> list[pathlib.Path]:
    """The files that a path stands for: itself and its companions, or what a folder holds."""
    path = _leading_file(path)
    if path.is_dir():
        files = [file for file in path.rglob("*") if not any(name[0] == "." for name in file.relative_to(path).parts)]
    else:
        companions = {".bed": plink.companions, ".mtx": tenx.companions}.get(kind_of(path))
        files = [path, *(companions(path) if companions else ())]
    return sorted(file for file in files if file.is_file())


def kind_of(path: pathlib.Path) -> str:
    """The suffix, or the one before that of a compressed file."""
    suffix = path.suffix.lower()
    return path.with_suffix("").suffix.lower() if suffix in (".gz", ".bgz") else suffix


def _leading_file(path: pathlib.Path) -> pathlib.Path:
    return (tenx.matrix_in(path) if path.is_dir() else None) or path


def _read_rows(path: pathlib.Path, options: Options, wanted: Collection[str]) -> Sheet | Grid:
    in_workbook = path.suffix.lower() in _WORKBOOKS
    rows, separator = (worksheet_rows(path, options.sheet, wanted), "") if in_workbook else text_rows(path)
    head = list(islice(rows, _TITLE_ROWS))
    for k, row in enumerate(head):
        for starts, read in _BY_FIRST_ROW:
            if not is_blank(row) and starts(row):
                return read(filterfalse(is_blank, chain(head[k:], rows)), separator, options.decimal)
    return plain_grid(chain(head, rows), separator, options, wanted)
