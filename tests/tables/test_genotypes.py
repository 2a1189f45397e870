"""Genotype files, written by bed-reader or from their specifications."""


import numpy as np
import pytest
from bed_reader import open_bed, to_bed

from helpers import shared_file
from screenbench import InputError
from screenbench.tables.dataset import read_dataset
from screenbench.tables.options import Options, Outcome
from screenbench.tables.reader import read_sheet


def calls(seed, n=None, d=None):
    """Of the minor allele, with some missing."""
    rng = np.random.default_rng(seed)
    X = rng.binomial(2, 0.2, (n or rng.integers(30, 60), d or rng.integers(2, 40))).astype(float)
    X[:3] = [[0], [1], [2]]
    X[3:][rng.random(X[3:].shape) < 0.05] = np.nan
    return X


def bed(folder, X, **more):
    n, d = X.shape
    properties = {"iid": [f"s{k}" for k in range(n)], "sid": [f"rs{j}" for j in range(d)], "chromosome": ["7"] * d}
    properties |= {"bp_position": range(100, 100 + d), "allele_1": ["G"] * d, "allele_2": ["A"] * d}
    to_bed(folder / "g.bed", X, properties | more)
    return folder / "g.bed"


def matrix(sheet):
    return sheet.values[np.ix_(sheet.rows, sheet.columns)]


@pytest.mark.parametrize("seed", range(8))
def test_a_bed_file_gives_back_its_calls_for_any_number_of_samples(tmp_path, seed):
    X = calls(seed, n=30 + seed)
    sheet = read_sheet(bed(tmp_path, X), Options())
    np.testing.assert_array_equal(matrix(sheet), X)
    assert (sheet.ids[1], sheet.names[1]) == ("s1", "rs1")
    assert [column.cells[1] for column in sheet.annotations] == ["7", "101", "G", "A"]


def test_a_fam_file_follows_plinks_rules(tmp_path):
    X = calls(0, n=12)
    more = {"fid": list("aabbccddeeff"), "iid": ["1", "2"] * 6, "pheno": [-9, 0, *[1, 2] * 5], "sex": [1, 1, 2] * 4}
    path = bed(tmp_path, X, sid=["."] * X.shape[1], **more)
    with pytest.raises(InputError, match=r"sample 'a 1'.*--missing mean"):
        read_dataset(path, Outcome("PHENOTYPE"), Options())
    dataset = read_dataset(path, Outcome("PHENOTYPE"), Options(missing="mean"), keep=["SEX"])
    assert dataset.response.values.tolist() == [0, 1] * 5
    assert dataset.features.table.names[:2] == ["7:100", "7:101"]
    assert len(dataset.features.columns) == X.shape[1]


def without_last_line(content):
    return content[: content.rindex(b"\n", 0, -1) + 1]


@pytest.mark.parametrize(
    ("suffix", "change", "message"),
    [
        (".bed", lambda content: content[:-1], "has 82 bytes.*32 samples.*10 variants.*need 83"),
        (".bed", lambda content: b"chr1\t5\t9\n", "does not start as a PLINK"),
        (".bed", lambda content: content[:2] + b"\0" + content[3:], "sample by sample"),
        (".bim", without_last_line, "9 variants"),
        (".bim", lambda content: content[:-5], "row 10 of g.bim has 4 columns"),
        (".fam", without_last_line, "more than the 31 samples"),
        (".fam", lambda content: content.replace(b"s5", b"s4"), "'0 s4' is repeated"),
        (".fam", None, "g.fam is missing"),
    ],
)
def test_a_set_of_files_that_do_not_fit_names_the_cause(tmp_path, suffix, change, message):
    path = bed(tmp_path, calls(1, 32, 10)).with_suffix(suffix)
    path.write_bytes(change(path.read_bytes())) if change else path.unlink()
    with pytest.raises(InputError, match=message):
        read_sheet(path.with_suffix(".bed"), Options())


def test_a_matrix_that_would_not_fit_is_refused_with_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr("screenbench.tables.formats.shared.available_memory", lambda: 1000)
    with pytest.raises(InputError, match="32 samples by 10 features need"):
        read_sheet(bed(tmp_path, calls(1, 32, 10)), Options())


def test_the_real_bed_file_equals_bed_readers():
    path = shared_file("plink/LCT.bed")
    np.testing.assert_array_equal(matrix(read_sheet(path, Options())), open_bed(path).read())
