"""10x folders, written from their specification, and AnnData files, written by anndata."""

import gzip
import sys

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from helpers import shared_file
from screenbench import InputError
from screenbench.tables.dataset import read_dataset
from screenbench.tables.options import Options, Outcome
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


def h5ad(folder, kind=np.asarray):
    obs = pd.DataFrame({"cluster": pd.Categorical([0, 1, 2] * 4), "depth": np.arange(12) / 8, "kind": ["B", "T"] * 6})
    obs["age"] = pd.array([None, *range(11)], "Int64")
    var = pd.DataFrame({"symbol": GENES}, [f"ENSG{j}" for j in range(5)])
    data = anndata.AnnData(kind(COUNTS / 3), obs.set_axis(CELLS), var, layers={"counts": kind(COUNTS)})
    data.raw = data
    data[:, :3].copy().write_h5ad(folder / "t.h5ad")
    return folder / "t.h5ad"


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize(
    ("layer", "expected"), [(None, COUNTS[:, :3] / 3), ("counts", COUNTS[:, :3]), ("raw", COUNTS / 3)]
)
def test_each_matrix_of_an_anndata_file(tmp_path, kind, layer, expected):
    sheet = read_sheet(h5ad(tmp_path, kind), Options(sheet=layer))
    np.testing.assert_array_equal(sheet.values, expected)
    assert (sheet.ids, sheet.annotations[0].cells) == (CELLS, GENES[: expected.shape[1]])


def test_obs_gives_the_response_and_covariates_and_a_categorical_is_classes(tmp_path):
    dataset = read_dataset(h5ad(tmp_path), Outcome("cluster"), Options(missing="drop"), keep=["kind", "age"])
    assert (dataset.response.name, dataset.response.values.tolist()) == ("multinomial", ([0, 1, 2] * 4)[1:])
    kept = dataset.features.table.matrix.array[1:, dataset.keep]
    assert (kept.T.tolist(), len(dataset.features.columns)) == ([([0, 1] * 6)[1:], list(range(11))], 3)


def test_a_bad_anndata_file_or_a_missing_library_names_the_cause(tmp_path, monkeypatch):
    path = h5ad(tmp_path)
    with pytest.raises(InputError, match="did you mean 'counts'"):
        read_sheet(path, Options(sheet="count"))
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(InputError, match="truncated file"):
        read_sheet(path, Options())
    monkeypatch.setitem(sys.modules, "anndata", None)
    with pytest.raises(InputError, match="pip install anndata"):
        read_sheet(path, Options())


def test_the_real_anndata_file_of_an_old_layout():
    dataset = read_dataset(shared_file("single_cell/10x_pbmc68k_reduced.h5ad"), Outcome("bulk_labels"), Options())
    assert (dataset.features.table.matrix.shape, len(dataset.response.classes)) == ((700, 765), 10)
