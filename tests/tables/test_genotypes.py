"""Genotype files, written by bed-reader or from their specifications."""

import gzip
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from bed_reader import open_bed, to_bed

import screenbench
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


@pytest.mark.parametrize(
    ("name", "header"), [("p.txt", "#IID y\n"), ("p.tsv", "IID y\n"), ("p.pheno", ""), ("p.pheno.gz", "")]
)
def test_a_phenotype_file_may_have_no_family_column(tmp_path, name, header):
    text = header + "".join(f"s{k} {k + 0.5 if k else -9}\n" for k in range(12))
    (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith("gz") else text.encode())
    dataset = read_dataset(
        bed(tmp_path, calls(0, n=12)), Outcome("y"), Options(missing="mean"), response_file=tmp_path / name
    )
    assert dataset.response.values.tolist() == [k + 0.5 for k in range(1, 12)]


def test_a_family_id_is_never_joined_by(tmp_path):
    (tmp_path / "p.pheno").write_text("".join(f"s{k} {k}.5 {k}.25\n" for k in range(12)))
    with pytest.raises(InputError, match="no column holds the data's sample IDs"):
        read_dataset(bed(tmp_path, calls(0, n=12)), Outcome("PHENO1"), Options(), response_file=tmp_path / "p.pheno")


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


def test_the_real_bed_file_equals_bed_readers():
    path = shared_file("plink/LCT.bed")
    np.testing.assert_array_equal(matrix(read_sheet(path, Options())), open_bed(path).read())


def vcf(records, samples):
    head = f"##fileformat=VCFv4.2\n#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT {' '.join(samples)}\n"
    return (head + "".join(f"{record}\n" for record in records)).replace(" ", "\t")


@pytest.mark.parametrize(("seed", "form", "more"), [(0, "GT", ""), (1, "GT:DP:AD", ":9:4,5"), (2, "GT", "")])
def test_a_vcf_file_gives_back_its_calls(tmp_path, seed, form, more):
    X, written = calls(seed), {0: "0/0", 1: "1|0", 2: "1/1"}
    records = [
        f"7 {j + 1} rs{j} A G . PASS . {form} " + " ".join(written.get(call, "./.") + more for call in column)
        for j, column in enumerate(X.T)
    ]
    content = vcf(records, [f"s{k}" for k in range(len(X))]).encode()
    # bgzip writes many gzip members.
    (tmp_path / "g.vcf.gz").write_bytes(gzip.compress(content[:300]) + gzip.compress(content[300:]))
    sheet = read_sheet(tmp_path / "g.vcf.gz", Options())
    np.testing.assert_array_equal(matrix(sheet), X)
    assert (sheet.ids[1], sheet.names[1], len(sheet.calls)) == ("s1", "rs1", X.shape[1])


ODD_VCF = vcf(["X 5 rs1 A G,T . . . GT 0/2 1/2 2/2 0/0", "X 9 . A C . . . GT 1 0 ./1 0/1/1/1"], "abcd")


def test_each_alt_allele_is_a_feature_and_a_haploid_call_counts_twice(tmp_path):
    (tmp_path / "g.vcf").write_text(ODD_VCF)
    sheet = read_sheet(tmp_path / "g.vcf", Options())
    assert sheet.names == ["rs1_G", "rs1_T", "X:9"]
    np.testing.assert_array_equal(matrix(sheet).T, [[0, 1, 0, 0], [1, 1, 2, 0], [2, 0, np.nan, 3]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ODD_VCF[:-9], "line 4 has calls for 3 samples, but the header names 4"),
        (ODD_VCF[:-2], "'0/1/1/' is not a genotype"),
        (ODD_VCF.replace("GT", "DS"), "line 3 has no genotypes"),
        (ODD_VCF[:30], "no #CHROM line"),
    ],
)
def test_a_broken_vcf_file_names_the_cause(tmp_path, text, message):
    (tmp_path / "g.vcf").write_text(text)
    with pytest.raises(InputError, match=message):
        read_sheet(tmp_path / "g.vcf", Options())


def test_the_real_vcf_file_equals_its_bed_file():
    from_vcf, from_bed = (read_sheet(shared_file(f"plink/LCT.{kind}"), Options()) for kind in ("vcf.gz", "bed"))
    same_allele = np.equal(from_vcf.annotations[2].cells, from_bed.annotations[2].cells)
    np.testing.assert_array_equal(np.where(same_allele, matrix(from_vcf), 2 - matrix(from_vcf)), matrix(from_bed))


@pytest.mark.skipif(shutil.which("plink2") is None, reason="plink2 is not installed")
@pytest.mark.parametrize(
    ("suffix", "writing"),
    [
        (".pgen", "--make-pgen"),
        (".ped", "--export ped"),
        (".tped", "--export tped"),
        (".bcf", "--export bcf"),
        (".bgen", "--export bgen-1.2 ref-first"),
    ],
)
def test_the_command_that_is_given_converts_the_file(tmp_path, suffix, writing):
    X, stem = calls(3), tmp_path / "it's $mine"
    command = ["plink2", "--bfile", bed(tmp_path, X).with_suffix(""), *writing.split(), "--out", stem]
    subprocess.run(command, check=True, capture_output=True)
    with pytest.raises(InputError, match="Convert it") as caught:
        read_sheet(stem.with_suffix(suffix), Options())
    subprocess.run(str(caught.value).splitlines()[1], shell=True, check=True, capture_output=True)
    np.testing.assert_array_equal(matrix(read_sheet(tmp_path / "it's $mine-converted.bed", Options())), X)


@pytest.mark.parametrize("in_rows", [False, True])
@pytest.mark.parametrize(
    ("seed", "words"),
    [
        (0, ("AA", "AG", "GG", "NN")),
        (1, ("T/T", "C/T", "C/C", "./.")),
        (2, ("aa", "ab", "bb", "--")),
        (3, ("G G", "G A", "A A", "0 0")),
    ],
)
def test_letter_calls_are_counts_of_the_minor_allele(tmp_path, seed, words, in_rows):
    X = calls(seed)
    table = pd.DataFrame(np.array(words)[np.nan_to_num(X, nan=3).astype(int)]).add_prefix("rs").add_prefix("s", axis=0)
    if in_rows:
        table = table.T
        table.insert(0, "alleles", "A/G")
    table.to_csv(tmp_path / "g.csv")
    sheet = read_sheet(tmp_path / "g.csv", Options(transpose=in_rows))
    np.testing.assert_array_equal(matrix(sheet), X)
    assert (sheet.annotations[-1].cells[-1], len(sheet.calls)) == (words[2][0].upper(), X.shape[1])


def test_a_gap_in_a_measurement_beside_letter_calls_is_no_missing_call(tmp_path):
    table = pd.DataFrame({"y": np.arange(12) / 7, "rs1": ["AA", "AG", "GG", "NN"] * 3, "age": [np.nan, *[1.5] * 11]})
    table.to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match="column 'age': the value is missing"):
        read_dataset(tmp_path / "t.csv", Outcome("y"), Options())
    assert screenbench.read(tmp_path / "t.csv").to_frame().isna().sum().tolist() == [0, 0, 1]


def test_states_are_no_genotypes(tmp_path):
    pd.DataFrame({"y": np.arange(12) / 7, "state": ["GA", "CA", "CT"] * 4}).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match="holds text, with 3 labels"):
        read_dataset(tmp_path / "t.csv", Outcome("y"), Options())


def test_the_real_letter_calls_equal_their_bed_file():
    sheet = read_sheet(shared_file("plink/lct_letter_calls.csv"), Options())
    source = open_bed(shared_file("plink/LCT.bed"))
    which = [source.sid.tolist().index(name) for name in sheet.names[1:]]
    expected = source.read()[np.ix_([source.iid.tolist().index(name) for name in sheet.ids], which)]
    same_allele = source.allele_1[which] == sheet.annotations[0].cells[1:]
    np.testing.assert_array_equal(matrix(sheet), np.where(same_allele, expected, 2 - expected))
