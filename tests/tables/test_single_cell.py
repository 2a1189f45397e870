"""10x folders, written from their specification, and AnnData files, written by anndata."""

import gzip

import numpy as np
import pytest

from helpers import shared_file
from screenbench import InputError
from screenbench.tables.options import Options
from screenbench.tables.reader import read_sheet

COUNTS = np.random.default_rng(0).poisson(0.7, (12, 5))
CELLS, GENES = [f"AAC{k}-1" for k in range(12)], ["CD4", "TBCE", "TBCE", "my gene", "CD3"]


def tenx_files(features="features"):
    entries = [f"{j + 1} {i + 1} {COUNTS[i, j]}" for i, j in zip(*COUNTS.nonzero(), strict=True)]
    kinds = ["\tGene Expression"] * 4 + ["\tAntibody Capture"] if features == "features" else [""] * 5
    return {
        "matrix.mtx": ["%%MatrixMarket matrix coordinate integer general", "%x", f"5 12 {len(entries)}", *entries],
        f"{features}.tsv": [f"ENSG{j}\t{gene}{kinds[j]}" for j, gene in enumerate(GENES)],
        "barcodes.tsv": CELLS,
    }


def write(folder, files, pattern="{}"):
    for name, lines in files.items():
        content = "".join(f"{line}\n" for line in lines).encode()
        (folder / pattern.format(name)).write_bytes(gzip.compress(content) if pattern.endswith(".gz") else content)
    return folder


@pytest.mark.parametrize(("features", "pattern"), [("features", "{}.gz"), ("genes", "{}"), ("features", "GSM1_{}.gz")])
def test_a_10x_folder_of_any_version_is_cells_by_genes(tmp_path, features, pattern):
    for path in (write(tmp_path, tenx_files(features), pattern), tmp_path / pattern.format("matrix.mtx")):
        sheet = read_sheet(path, Options())
        np.testing.assert_array_equal(sheet.values, COUNTS)
        assert (sheet.ids, sheet.names) == (CELLS, ["CD4", "TBCE", "TBCE (2)", "my gene", "CD3"])
        assert ("Antibody Capture (1)" in " ".join(sheet.notes)) == (features == "features")
    assert read_sheet(tmp_path, Options(id="gene_id")).names[:2] == ["ENSG0", "ENSG1"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("matrix.mtx", "cannot be read: Truncated"),
        ("barcodes.tsv", "12 cells.*11 barcodes"),
        ("features.tsv", "4 feat"),
    ],
)
def test_a_short_10x_file_names_the_cause(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        read_sheet(write(tmp_path, tenx_files() | {name: tenx_files()[name][:-1]}), Options())


def test_a_folder_of_several_samples_asks_which(tmp_path):
    with pytest.raises(InputError, match=r"give one of 'a_matrix\.mtx', 'b_matrix\.mtx'"):
        read_sheet(write(write(tmp_path, tenx_files(), "a_{}"), tenx_files(), "b_{}"), Options())


def test_the_real_10x_folder():
    folder = shared_file("single_cell")
    gene, cell, count = np.loadtxt(folder / "matrix.mtx.gz", int, skiprows=3).T
    values = read_sheet(folder, Options()).values
    assert (values.shape, values.sum()) == ((1107, 507), count.sum())
    np.testing.assert_array_equal(values[cell - 1, gene - 1], count)
