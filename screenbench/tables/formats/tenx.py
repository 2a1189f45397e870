"""10x Genomics' folder: counts of features by cells in Matrix Market form, with a list of each."""

import pathlib
from collections import Counter

from screenbench._base.errors import InputError
from screenbench.tables.column import column_of
from screenbench.tables.formats.shared import as_values, companion_columns
from screenbench.tables.names import some
from screenbench.tables.sheet import Sheet, matrix_sheet


def matrix_in(folder: pathlib.Path) -> pathlib.Path | None:
    """GEO gives each sample's three files a prefix, and puts them in one folder."""
    found = {_prefix(file): file for file in sorted(folder.glob("*matrix.mtx*")) if not file.name.startswith(".")}
    if len(found) > 1:
        raise InputError(f"it holds several matrices; give one of {some([file.name for file in found.values()])}")
    return next(iter(found.values()), None)


def read_tenx(path: pathlib.Path) -> Sheet:
    from scipy.io import mminfo, mmread

    [barcodes, *_], fields = (companion_columns(file, 1, "\t") for file in companions(path))
    if (shape := mminfo(path)[:2]) != (len(fields[0]), len(barcodes)):
        raise InputError(
            f"{path.name} has {shape[0]:,} features by {shape[1]:,} cells, but the lists beside it have "
            f"{len(fields[0]):,} features and {len(barcodes):,} barcodes"
        )
    names = fields.pop(min(1, len(fields) - 1)).to_pylist()
    annotations = [
        column_of(name, cells, labels=True) for name, cells in zip(("gene_id", "type"), fields, strict=False)
    ]
    sheet = matrix_sheet(as_values(mmread(path, spmatrix=False).T), names, barcodes.to_pylist(), annotations)
    if len(kinds := Counter(fields[1].to_pylist() if len(fields) > 1 else [])) > 1:
        sheet.notes.append(f"Features of every type were read: {', '.join(f'{k} ({v:,})' for k, v in kinds.items())}.")
    return sheet


def companions(matrix: pathlib.Path) -> list[pathlib.Path]:
    return [_beside(matrix, "barcodes"), _beside(matrix, "features", "genes")]  # genes, up to Cell Ranger 2


def _prefix(path: pathlib.Path) -> str:
    return path.name.rpartition(".mtx")[0].removesuffix("matrix")


def _beside(path: pathlib.Path, *kinds: str) -> pathlib.Path:
    files = [path.with_name(f"{_prefix(path)}{kind}.tsv{ending}") for kind in kinds for ending in (".gz", "")]
    return next((file for file in files if file.is_file()), files[0])
