import gzip

import numpy as np
import pandas as pd
import pytest

from screenbench import InputError
from screenbench._base.text import decode
from screenbench.tables.dataset import read_dataset
from screenbench.tables.options import Options, Outcome

rng = np.random.default_rng(0)
TABLE = pd.DataFrame(
    (rng.standard_normal((8, 4)) * [1, 3000, 1, 1]).round(2),
    index=pd.Index([f"s{k}" for k in range(8)], name="sample"),
    columns=["y", "größe", "b c", "1200"],
)
CLEAN = TABLE.to_csv()
HEADER, *ROWS = CLEAN.splitlines()


def read(folder, content, name="t.csv", response="y", response_file=None, keep=(), keep_levels=(), **options):
    if content is not None:
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    if isinstance(response_file, str):
        (folder / "r.csv").write_text(response_file)
        response_file = folder / "r.csv"
    return read_dataset(
        folder / name,
        Outcome(response),
        Options(**options),
        response_file=response_file,
        keep=keep,
        keep_levels=keep_levels,
    )


def frame(dataset, columns=None):
    features = dataset.features
    columns = features.columns if columns is None else columns
    values = features.table.matrix.array[np.ix_(features.rows, columns)]
    return pd.DataFrame(values, columns=[features.table.names[j] for j in columns])


def assert_clean(dataset, table=TABLE):
    pd.testing.assert_frame_equal(frame(dataset), table.drop(columns="y").reset_index(drop=True))
    np.testing.assert_array_equal(dataset.response.values, table["y"])


def grouped(mark, group, separator):
    return TABLE.map(lambda v: f"{v:,.2f}".translate(str.maketrans(".,", mark + group))).to_csv(sep=separator)


FORMS = {
    "clean": CLEAN,
    "tabs": TABLE.to_csv(sep="\t"),
    "decimal commas": TABLE.to_csv(sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(decimal=","),
    "semicolons with points": TABLE.to_csv(sep=";"),
    "thousands": grouped(".", ",", ","),
    "German thousands": grouped(",", ".", ";"),
    "French thousands": grouped(",", "\u202f", ";"),
    "typeset minus": CLEAN.replace("-", "−"),
    "exponents": TABLE.to_csv(float_format="%.8E"),
    "all quoted": TABLE.to_csv(quoting=1),
    "padded": CLEAN.replace(",", " , "),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": TABLE.to_csv(sep="\t").encode("utf-16"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "title": "Trial 7, run on 2 May; final\n\n" + CLEAN,
    "padded title": "Trial 7,,,,\n,,,,\n" + CLEAN + ",,,,\n",
    "comments": '# a 5" plate, b, c, d, e\n# x\n' + CLEAN,
    "commented header": "# " + CLEAN,
    "separator hint": "sep=;\n" + TABLE.to_csv(sep=";"),
    "units": "\n".join([HEADER, ",mg,cm,g/l,nm", *ROWS]),
    "blank rows": CLEAN.replace("\ns4", "\n\n\ns4"),
    "footer": CLEAN + "Total,1,2,3,4\nSource: our lab\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "no IDs": TABLE.to_csv(index=False),
    "pandas index": TABLE.reset_index().to_csv(),
    "numeric IDs": TABLE.set_axis(pd.Index(range(900, 100, -100), name="Patient ID")).to_csv(),
    "R": TABLE.to_csv(sep=" ", index_label=False, quoting=2),
    "NumPy": '# y größe "b c" 1200\n' + TABLE.to_csv(sep=" ", header=False, index=False),
    "capitals": CLEAN.replace("sample,y", "SAMPLE,Y"),
}


@pytest.mark.parametrize("form", FORMS)
def test_text_files_as_people_save_them(tmp_path, form):
    assert_clean(read(tmp_path, FORMS[form]))


def test_other_containers(tmp_path):
    assert_clean(read(tmp_path, gzip.compress(CLEAN.encode()), "t.csv.gz"))
    assert_clean(read(tmp_path, TABLE.T.to_csv(), transpose=True))
    TABLE.to_parquet(tmp_path / "t.parquet")
    assert_clean(read(tmp_path, None, "t.parquet"))
    np.save(tmp_path / "t.npy", TABLE.to_numpy())
    mapped = read(tmp_path, None, "t.npy", response="0")
    assert_clean(mapped, TABLE.set_axis(["y", "1", "2", "3"], axis=1))
    np.load(tmp_path / "t.npy", mmap_mode="r+")[0, 1] = 99
    assert mapped.features.table.matrix.array[0, 1] == 99  # the file itself, not a copy


def test_workbooks(tmp_path):
    pytest.importorskip("openpyxl")
    TABLE.to_excel(tmp_path / "t.xlsx", startrow=2, startcol=1)
    assert_clean(read(tmp_path, None, "t.xlsx"))
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        (-TABLE).to_excel(book, sheet_name="old")
        TABLE.to_excel(book, sheet_name="new")
    with pytest.raises(InputError, match="--sheet"):
        read(tmp_path, None, "t.xlsx")
    assert_clean(read(tmp_path, None, "t.xlsx", sheet="new"))


GEO = '!Series_title\t"x"\n!Sample_title' + '\t"t"' * 8 + "\n!series_matrix_table_begin\n"
GEO += TABLE.drop(columns="y").T.to_csv(sep="\t", index_label="ID_REF") + "!series_matrix_table_end\n"
GCT = "#1.2\n3\t8\n" + TABLE.drop(columns="y").T.assign(Description="na")[["Description", *TABLE.index]].to_csv(
    sep="\t", index_label="Name"
)
SHUFFLED = TABLE[["y"]].iloc[[3, 1, 7, 0, 2, 6, 5, 4]].to_csv()


@pytest.mark.parametrize("content", [GEO, GCT, TABLE.drop(columns="y").to_csv()])
def test_a_response_file_is_joined_by_id(tmp_path, content):
    dataset = read(tmp_path, content, response_file=SHUFFLED + "s99,1\n")
    assert_clean(dataset)
    assert "Unused rows of the response file: 1 ('s99')." in dataset.notes


def test_labels_are_coded_and_the_output_says_how(tmp_path):
    labels = TABLE.assign(y=["tumour", "Normal", "Tumour", "normal"] * 2, batch=list("abcabcab"))[["y", "batch"]]
    dataset = read(tmp_path, GEO, response_file=labels[::-1].to_csv(), keep=["batch", "1200"])
    assert dataset.response.values.tolist() == [1, 0] * 4
    assert "Normal = 0, tumour = 1" in " ".join(dataset.notes)
    assert dataset.response.name == "binomial"
    assert frame(dataset).columns.tolist() == ["größe", "b c"]
    assert frame(dataset, dataset.keep)["batch=c"].tolist() == [0, 0, 1, 0, 0, 1, 0, 0]


def with_cell(text, row="s2", column="b c"):
    table = TABLE.astype(object)
    table.loc[row, column] = text
    return table.to_csv()


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (with_cell(""), {}, "line 4, sample 's2', column 'b c': the value is missing.*--missing"),
        (with_cell("NA"), {}, "line 4.*missing"),
        (with_cell("<0.1"), {"missing": "mean"}, "line 4, sample 's2', column 'b c': '<0.1' is text"),
        (with_cell("1,5"), {}, "'1,5' is text"),
        (with_cell("-Inf"), {"missing": "drop"}, "line 4.*infinite"),
        (with_cell("", column="y"), {}, "line 4.*response is missing"),
        (CLEAN.replace("1200", "y"), {}, "'y' is repeated"),
        (CLEAN.replace("1200", "b c"), {"keep": ["b c"]}, "'b c' is repeated"),
        (TABLE.T.to_csv().replace("s5", "s2"), {"transpose": True}, "'s2' is repeated, in columns 4 and 7"),
        (CLEAN.replace("s5", "s2"), {}, "'s2' is repeated, on line 4 and line 7"),
        (CLEAN[:-12], {}, "line 9 has . cells, but the header has 5"),
        (TABLE.assign(site=list("abcabcab")).to_csv(), {}, "column 'site'.*--drop"),
        (TABLE.to_csv(header=False, index=False), {}, "--header 0"),
        (TABLE.T.to_csv(), {}, "try with --transpose"),
        ("y\tx\n" + "".join(f"{k}\t1,23{k}\n" for k in range(6)), {}, "--decimal"),
        (CLEAN, {"response": "yy"}, "did you mean 'y'"),
        (HEADER, {}, "no rows"),
        ("", {}, "empty"),
        (gzip.compress(CLEAN.encode())[:-30], {"name": "t.csv.gz"}, "cannot be read"),
        (GEO[: GEO.index("größe")] + "!series_matrix_table_end\n", {}, "no rows of data"),
        (GEO.removesuffix("!series_matrix_table_end\n"), {"response_file": SHUFFLED}, "download it again"),
        (GCT.replace("3\t8", "4\t8"), {"response_file": SHUFFLED}, "announces 4 rows but has 3"),
        (GEO, {"response_file": TABLE[["y"]].to_csv(index=False)}, "never paired by position"),
        (GEO, {"response_file": TABLE[["y"]][1:].to_csv()}, r"no row here: 1 \('s0'\)"),
        (TABLE.to_csv(index=False), {"response_file": SHUFFLED}, "no column of IDs"),
    ],
)
def test_what_cannot_be_read_safely_is_an_error_that_names_the_place(tmp_path, content, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, **options)


def test_missing_values_are_dropped_or_imputed_and_counted(tmp_path):
    imputed = TABLE.copy()
    imputed.loc["s2", "b c"] = TABLE["b c"].drop("s2").mean()
    for missing, expected, note in [
        ("drop", TABLE.drop("s2"), "samples with missing values: 1 ('s2')"),
        ("drop-columns", TABLE.drop(columns="b c"), "columns with missing values: 1 ('b c')"),
        ("mean", imputed, "mean: 1"),
    ]:
        dataset = read(tmp_path, with_cell("NA"), missing=missing)
        assert_clean(dataset, expected)
        assert note in " ".join(dataset.notes)


def test_options_settle_what_is_ambiguous(tmp_path):
    nameless = read(tmp_path, TABLE.to_csv(header=False, index=False), response="0", header=0)
    assert_clean(nameless, TABLE.set_axis(["y", "1", "2", "3"], axis=1))
    text = "y\tx\n" + "".join(f"{k}\t1,23{k % 10}\n" for k in range(12))
    assert frame(read(tmp_path, text, decimal="comma"))["x"][1] == 1.231
    assert frame(read(tmp_path, text, decimal="point"))["x"][1] == 1231
    assert_clean(read(tmp_path, with_cell("bad"), drop=("B C",)), TABLE.drop(columns="b c"))


@pytest.mark.parametrize(
    "options",
    [{}, {"quoting": 1}, {"quoting": 2}, {"sep": ";", "decimal": ","}, {"decimal": ","}, {"lineterminator": "\r\n"}],
)
def test_wide_files_give_the_same_values(tmp_path, options):
    table = (
        pd.DataFrame(rng.standard_normal((300, 2000)).round(4))
        .add_prefix("g")
        .rename(columns={"g0": "y", "g5": 'a, "b"'})
    )
    table.index = [f"s{k}" if k % 7 else f's, "{k}"' for k in range(300)]
    dataset = read(tmp_path, table.to_csv(**options))
    assert_clean(dataset, table)
    assert dataset.features.table.row_labels == table.index.tolist()


FEATURES = TABLE.drop(columns="y")
ORDER = [3, 1, 7, 0, 2, 6, 5, 4]


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("Mouse ID", range(50, 10, -5)),
        ("PatientNr", range(50, 10, -5)),
        ("x", [f"0{k}" for k in range(50, 10, -5)]),
        ("sample", [1.1, 1.2, 2.1, 2.2, 3.1, 3.2, 4.1, 4.2]),
        ("who", [f"#{k}" for k in range(8)]),
    ],
)
def test_ids_that_look_like_numbers_are_not_features(tmp_path, name, ids):
    assert_clean(read(tmp_path, TABLE.set_axis(pd.Index(ids, name=name)).to_csv()))


@pytest.mark.parametrize("ids", [range(5, 13), [9, 2, 7, 4, 5, 3, 8, 1]])
def test_a_parquet_index_names_the_rows(tmp_path, ids):
    table = TABLE.set_axis(pd.Index(ids, name="animal"))
    table.assign(tags=[[1]] * 8).to_parquet(tmp_path / "t.parquet")
    dataset = read(tmp_path, None, "t.parquet", drop=("tags",))
    assert_clean(dataset)
    assert dataset.features.table.row_labels == list(map(str, ids))


def test_row_numbers_never_decide_a_join(tmp_path):
    ids = list(range(1, 9))
    response = (
        TABLE[["y"]].assign(id=[f"{k:03}" for k in ids]).iloc[ORDER].reset_index(drop=True).assign(run=ids).to_csv()
    )
    assert_clean(read(tmp_path, FEATURES.set_axis(pd.Index(ids, name="id")).to_csv(), response_file=response))
    with pytest.raises(InputError, match="no column of IDs"):
        read(tmp_path, FEATURES.reset_index(drop=True).to_csv(), response_file=response)


@pytest.mark.parametrize("name", ["", "index", "Unnamed: 0", "row"])
def test_row_numbers_are_no_ids_in_either_file(tmp_path, name):
    numbered = pd.RangeIndex(8, name=name)
    for data, response in [(numbered, numbered.rename("id")), (numbered.rename("id"), numbered)]:
        with pytest.raises(InputError, match=r"no column (of|holds the data's sample) IDs"):
            read(tmp_path, FEATURES.set_axis(data).to_csv(), response_file=TABLE[["y"]].set_axis(response).to_csv())


def test_a_response_file_as_r_writes_it_and_on_another_sheet(tmp_path):
    pytest.importorskip("openpyxl")
    assert_clean(
        read(tmp_path, FEATURES.to_csv(), response_file=TABLE[["y"]].to_csv(sep=" ", index_label=False, quoting=2))
    )
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        FEATURES.to_excel(book, sheet_name="genes")
        TABLE[["y"]].iloc[ORDER].to_excel(book, sheet_name="outcomes")
    assert_clean(read(tmp_path, None, "t.xlsx", sheet="genes", response_file=tmp_path / "t.xlsx"))


def test_numeric_annotations_of_features_are_not_samples(tmp_path):
    table = TABLE.T.assign(baseMean=1.5)
    for place, (name, values) in enumerate(
        {"Entrez_Gene_Id": [5, 6, 7, 9], "score": 0.5, "Strand": "+", "Length": 90}.items()
    ):
        table.insert(place, name, values)
    assert_clean(read(tmp_path, table.to_csv(), transpose=True))


def test_plink_pedigree_columns_are_not_features(tmp_path):
    rows = [f"{k + 7} i{k} 0 0 {1 + k % 2} {-9 if k == 0 else 1 + k // 4} {k % 3}" for k in range(8)]
    dataset = read(
        tmp_path, "\n".join(["FID IID PAT MAT SEX PHENOTYPE rs1_A", *rows]), response="PHENOTYPE", missing="drop"
    )
    assert frame(dataset).columns.tolist() == ["rs1_A"]
    assert dataset.response.values.tolist() == [0, 0, 0, 1, 1, 1, 1]


def test_summary_rows_go_and_rows_of_spreadsheet_errors_stay(tmp_path):
    assert_clean(read(tmp_path, CLEAN + "Mean,1,2,3,4\nSD,1,2,3,4\n"))
    with pytest.raises(InputError, match=r"line 10.*missing"):
        read(tmp_path, TABLE.to_csv(index=False) + "#N/A,#N/A,#N/A,1\n")


def test_signs_and_numbers_as_labels(tmp_path):
    dataset = read(
        tmp_path, TABLE.assign(y=list("+-") * 4, batch=[1, 1, 2, 2, 3, 3, 3, "3"]).to_csv(), keep_levels=["batch"]
    )
    assert dataset.response.values.tolist() == [1, 0] * 4
    assert frame(dataset, dataset.keep).to_dict("list") == {
        "batch=2": [0, 0, 1, 1, 0, 0, 0, 0],
        "batch=3": [0] * 4 + [1] * 4,
    }


def test_unlabelled_totals_are_known_by_their_values(tmp_path):
    assert_clean(read(tmp_path, TABLE.to_csv(index=False) + "\n" + ",".join(map(str, TABLE.sum()))))


def test_a_row_of_labels_under_the_header_of_a_transposed_table(tmp_path):
    assert (
        read(tmp_path, TABLE.assign(y=list("ab") * 4).T.to_csv(), transpose=True).response.values.tolist() == [0, 1] * 4
    )


@pytest.mark.parametrize("error", ["#DIV/0!", "#REF!", "#VALUE!", "#NUM!", "#N/A"])
def test_a_workbooks_error_cell_is_what_it_is_in_a_csv_file(tmp_path, error):
    table = TABLE.astype(object)
    table.iloc[2, 2] = error
    table.to_excel(tmp_path / "t.xlsx")
    for content, name in ((None, "t.xlsx"), (table.to_csv(), "t.csv")):
        if error == "#N/A":
            assert frame(read(tmp_path, content, name, missing="mean"))["b c"].notna().all()
        else:
            with pytest.raises(InputError, match=f"line 4, sample 's2', column 'b c': '{error}' is text"):
                read(tmp_path, content, name, missing="mean")


@pytest.mark.parametrize("sign", ["−9", "±", "µ", "°", "–", "é"])
@pytest.mark.parametrize("count", [1, 8, 80])
def test_utf8_is_never_taken_for_windows_text(sign, count):
    text = "FID\tIID\tPHENOTYPE\n" + "".join(f"F{k}\tI{k}\t0\t0\t1\t{sign}\t1\t0\t2\n" for k in range(count))
    assert decode(text.encode()) == text
