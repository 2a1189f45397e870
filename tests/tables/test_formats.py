"""Formats that declare themselves, written here from their specifications."""

import gzip
import re

import numpy as np
import pandas as pd
import pytest

from helpers import shared_file
from screenbench import InputError
from screenbench.tables.dataset import read_dataset
from screenbench.tables.options import Options, Outcome

SAMPLES = [f"GSM{k}" for k in range(12)]
DOSES, TISSUES = np.arange(12) + 0.5, ["iris", "retina: left", "iris"] * 4


def tabs(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def gct(X, doses=DOSES):
    head = ["#1.3"], [X.shape[1], 12, 2, 2], ["id", "symbol", "position", *SAMPLES]
    fields = ["dose", "na", "na", *doses], ["tissue", "na", "na", *TISSUES]
    return tabs(*head, *fields, *([f"g{j}", f"sym{j}", 100 + j, *x] for j, x in enumerate(X.T)))


def series(X):
    traits = [
        [f'"dose: {dose}"', f'"tissue: {tissue}"'][:: (-1) ** k]
        for k, (dose, tissue) in enumerate(zip(DOSES, TISSUES, strict=True))
    ]
    above = (
        ["!Series_title", '"A 5" study"'],
        *(["!Sample_characteristics_ch1", *line] for line in zip(*traits, strict=True)),
    )
    table = ['"ID_REF"', *SAMPLES], *([f'"g{j}"', *x] for j, x in enumerate(X.T))
    return tabs(*above, ["!series_matrix_table_begin"], *table, ["!series_matrix_table_end"])


def soft(X):
    text = "^DATABASE = Geo\n^DATASET = GDS1\n"
    for kind, values in (("dose", DOSES), ("tissue", TISSUES)):
        for value in dict.fromkeys(values):
            members = ",".join(sample for sample, own in zip(SAMPLES, values, strict=True) if own == value)
            text += (
                f"^SUBSET = x\n!subset_description = {value}\n!subset_sample_id = {members}\n!subset_type = {kind}\n"
            )
    table = ["ID_REF", "IDENTIFIER", *SAMPLES, "Gene ID"], *([f"g{j}", "sym", *x, 7 + j] for j, x in enumerate(X.T))
    return text + tabs(["#ID_REF = Platform"], ["!dataset_table_begin"], *table, ["!dataset_table_end"])


def read(folder, text, response="dose", second=None, keep=(), **options):
    (folder / "data.txt").write_text(text)
    if second:
        (folder / second[0]).write_text(second[1])
    second = second and folder / second[0]
    return read_dataset(folder / "data.txt", Outcome(response), Options(**options), response_file=second, keep=keep)


def values(dataset, columns=None):
    features = dataset.features
    return features.table.matrix.array[np.ix_(features.rows, features.columns if columns is None else columns)]


def test_a_repeated_or_unnamed_characteristic_is_numbered(tmp_path):
    lines = [["dose: 7"] * 12, ["male", "female"] * 6, ["tumour"] * 6 + ["normal"] * 6]
    marker = "!series_matrix_table_begin"
    text = series(np.eye(12)).replace(marker, tabs(*(["!Sample_characteristics_ch1", *x] for x in lines)) + marker)
    assert read(tmp_path, text).response.values.tolist() == DOSES.tolist()
    assert read(tmp_path, text, "characteristics_ch1 (2)").response.classes == ("normal", "tumour")


@pytest.mark.parametrize("write", [gct, series, soft])
@pytest.mark.parametrize("seed", range(3))
def test_metadata_serve_as_response_and_covariate_and_are_never_features(tmp_path, write, seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((12, rng.integers(2, 300))) * 10.0 ** rng.integers(-5, 5)
    dataset = read(tmp_path, write(X), keep=["Tissue"])
    np.testing.assert_array_equal(values(dataset), X)
    assert dataset.response.values.tolist() == DOSES.tolist()
    assert values(dataset, dataset.keep).ravel().tolist() == [0, 1, 0] * 4
    dataset = read(tmp_path, write(X), "tissue", keep=["dose"])
    np.testing.assert_array_equal(np.hstack([values(dataset), values(dataset, dataset.keep)]), np.c_[X, DOSES])
    assert dataset.response.classes == ("iris", "retina: left")
    with pytest.raises(InputError, match="cannot be kept"):
        read(tmp_path, write(X), keep=["dose"])
    with pytest.raises(InputError, match="variables are: 'dose', 'tissue'"):
        read(tmp_path, write(X), "y")


X = np.random.default_rng(0).integers(0, 3, (12, 5)).astype(float)


def test_gcts_missing_code_and_another_naming_column(tmp_path):
    dataset = read(tmp_path, gct(X, [-666, *DOSES[1:]]), missing="drop", id="symbol")
    np.testing.assert_array_equal(values(dataset), X[1:])
    assert dataset.features.table.names[dataset.features.columns[0]] == "sym0"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (gct(X).replace("5\t12\t2\t2", "5\t13\t2\t2"), "announces 13 samples but its header has 12"),
        (gct(X).replace("5\t12\t2\t2", "5\t12\t2\t1"), "announces 6 rows but has 7"),
        (gct(X).replace("5\t12\t2\t2", "five"), "second line"),
        (gct(X)[:-9], "line 10 has 13 cells"),
        (soft(X).replace("!dataset_table_end\n", ""), "download it again"),
        (soft(X)[:200], "no !dataset_table_begin"),
    ],
)
def test_a_truncated_or_mismatched_file_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def raw(phenotypes=(-9,) * 12, iids=tuple(f"I{k}" for k in range(12)), calls=X, separator=" "):
    rows = ([f"F{k}", iids[k], 0, 0, [0, 1, 2][min(k, 1 + k % 2)], phenotypes[k], *calls[k]] for k in range(12))
    header = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE", *(f"rs{j}_A" for j in range(5))]
    return tabs(header, *rows).replace("nan", "NA").replace("\t", separator)


@pytest.mark.parametrize("separator", " \t")
def test_plinks_zero_and_minus_nine_are_missing_and_its_sex_is_no_feature(tmp_path, separator):
    dataset = read(tmp_path, raw([1, 0, -9, *[1, 2, 2] * 3], separator=separator), "PHENOTYPE", missing="drop")
    np.testing.assert_array_equal(values(dataset), X[[0, *range(3, 12)]])
    assert dataset.response.classes == (1, 2)
    assert len(read(tmp_path, raw([0, 1] * 6), "PHENOTYPE").response.values) == 12
    assert len(read(tmp_path, raw(DOSES - 0.5), "PHENOTYPE", keep=["SEX"], missing="drop").response.values) == 11
    with pytest.raises(InputError, match="sample 'I0', column 'SEX': a value to keep is missing"):
        read(tmp_path, raw(DOSES), "PHENOTYPE", keep=["SEX"])


def test_missing_calls_get_their_mean_and_are_counted(tmp_path):
    calls = X.copy()
    calls[3, 2] = np.nan
    dataset = read(tmp_path, raw(DOSES, calls=calls), "PHENOTYPE")
    assert values(dataset)[3, 2] == pytest.approx(np.nanmean(calls[:, 2]))
    assert "column's mean: 1," in " ".join(dataset.notes)


@pytest.mark.parametrize("iids", [[f"I{k}" for k in range(12)], [1, 2] * 6])
@pytest.mark.parametrize(
    ("name", "header", "between", "response"),
    [
        ("p.pheno", "FID IID y\n", "", "y"),
        ("p.txt", "#FID IID y\n", "", "y"),
        ("p.pheno", "", "", "y"),
        ("p.phen", "", " 1.5", "PHENO2"),
        ("p.fam", "", " 0 0 1", "PHENOTYPE"),
    ],
)
def test_plinks_phenotype_files_are_joined_by_its_key(tmp_path, iids, name, header, between, response):
    lines = [f"F{k} {iids[k]}{between} {dose}\n" for k, dose in enumerate([-9, *DOSES[1:]])]
    dataset = read(tmp_path, raw(iids=iids), response, (name, header + "".join(lines[::-1])), missing="drop")
    np.testing.assert_array_equal(values(dataset), X[1:])
    assert dataset.response.values.tolist() == DOSES[1:].tolist()


@pytest.mark.parametrize(
    ("name", "response", "shape", "classes"),
    [("GDS507.soft.gz", "disease state", (17, 22645), 2), ("GSE20986_series_matrix.txt.gz", "tissue", (12, 54675), 4)],
)
def test_real_geo_files_carry_their_own_response(name, response, shape, classes):
    file = shared_file(f"geo/{name}")
    dataset = read_dataset(file, Outcome(response), Options())
    table = pd.read_csv(file, sep="\t", comment="!", skiprows=_lines_above_table(file)).filter(regex="^GSM")
    np.testing.assert_allclose(values(dataset), table.dropna(how="all").to_numpy().T)
    assert (values(dataset).shape, len(dataset.response.classes)) == (shape, classes)


def _lines_above_table(file):
    with gzip.open(file, "rt", encoding="latin-1") as lines:
        return next(k for k, line in enumerate(lines) if line.strip().endswith("_table_begin"))


@pytest.mark.parametrize(
    ("text", "response"), [(gct(X), "dose"), (series(X), "dose"), (raw(DOSES, separator="\t"), "PHENOTYPE")]
)
@pytest.mark.parametrize(
    "change",
    [
        lambda text: "Our second batch\n\n" + text,
        lambda text: re.sub(r"(;\d+)\.", r"\1,", text.replace("\t", ";")),
        lambda text: text.replace("\n", "\t\t\r\n") + "Source: our own lab\n",
        lambda text: text + "Total" + "\t9" * text.splitlines()[-2].count("\t") + "\n",
    ],
)
def test_a_declared_format_that_has_been_through_a_spreadsheet(tmp_path, text, response, change):
    np.testing.assert_array_equal(values(read(tmp_path, change(text), response)), X)


def test_a_phenotype_file_may_start_with_the_whole_pedigree(tmp_path):
    second = "p.txt", raw(calls=np.c_[DOSES, X[:, 1:]]).replace("rs0_A", "height")
    assert read(tmp_path, raw(), "height", second).response.values.tolist() == DOSES.tolist()
