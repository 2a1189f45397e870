"""One table in every format, through `screenbench.read`, the command and a design."""

import subprocess

import anndata
import numpy as np
import pandas as pd
import pytest
from bed_reader import to_bed
from scipy import io, sparse

import screenbench
from helpers import cli, needs_r, read_fits, shared_file, small_scenario
from screenbench import InputError


def genotypes(seed):
    """Which every format can hold."""
    rng = np.random.default_rng(seed)
    X = rng.binomial(2, 0.25, (rng.integers(40, 70), rng.integers(3, 50)))
    X[:3] = [[0], [1], [2]]
    return pd.DataFrame(X).add_prefix("rs").add_prefix("GSM", axis=0)


def text(name, above, table, below="", **options):
    def write(folder, X):
        (folder / name).write_text(above.format(*X.shape) + table(X).to_csv(sep="\t", **options) + below)
        return folder / name

    return write


def saved(name, save):
    return lambda folder, X: (save(X, folder / name), folder / name)[1]


def beside(X, **fields):
    return pd.DataFrame(fields, X.index).join(X)


def as_vcf(X):
    fields = {
        "POS": 1,
        "ID": X.columns,
        "REF": "A",
        "ALT": "G",
        "QUAL": ".",
        "FILTER": ".",
        "INFO": ".",
        "FORMAT": "GT",
    }
    return beside(X.T.map(["0/0", "0/1", "1/1"].__getitem__), **{"#CHROM": 1}, **fields)


def as_tenx(X, folder):
    folder.mkdir(exist_ok=True)
    io.mmwrite(folder / "matrix.mtx", sparse.coo_matrix(X.T.to_numpy()))
    (folder / "features.tsv").write_text("".join(f"E{name}\t{name}\tGene Expression\n" for name in X.columns))
    (folder / "barcodes.tsv").write_text("\n".join(X.index))


def as_parts(X, folder):
    X.assign(part=np.arange(len(X)) // 20).to_parquet(folder, partition_cols=["part"], basename_template="{i}.parquet")


def as_rds(X, path):
    code = "saveRDS(as.matrix(read.csv('stdin', row.names = 1)), commandArgs(TRUE))"
    subprocess.run(["Rscript", "-e", code, path], input=X.to_csv(), text=True, check=True)


def as_bed(X, path):
    to_bed(
        path, np.array(X, float), {"iid": X.index.tolist(), "sid": X.columns.tolist(), "chromosome": ["7"] * X.shape[1]}
    )


PEDIGREE = {"PAT": 0, "MAT": 0, "SEX": 1, "PHENOTYPE": -9}
WRITERS = {
    "text": text("t.tsv", "", lambda X: X),
    "letters": text("t.tsv", "", lambda X: X.map(["AA", "AG", "GG"].__getitem__)),
    "excel": saved("t.xlsx", pd.DataFrame.to_excel),
    "parquet": saved("t.parquet", pd.DataFrame.to_parquet),
    "parts": saved("parts", as_parts),
    "gct 1.2": text("t.gct", "#1.2\n{1}\t{0}\n", lambda X: beside(X.T, Description="d"), index_label="Name"),
    "gct 1.3": text("t.gct", "#1.3\n{1}\t{0}\t0\t0\n", lambda X: X.T, index_label="id"),
    "series": text("t.txt", "!Series_x\n!series_matrix_table_begin\n", lambda X: X.T, "!series_matrix_table_end\n"),
    "soft": text("t.soft", "^DATASET = 1\n!dataset_table_begin\n", lambda X: X.T, "!dataset_table_end\n"),
    "raw": text("t.raw", "", lambda X: beside(X, IID=X.index, **PEDIGREE), index_label="FID"),
    "bed": saved("t.bed", as_bed),
    "vcf": text("t.vcf", "##fileformat=VCFv4.3\n", as_vcf, index=False),
    "10x": saved("tenx", as_tenx),
    "h5ad": saved("t.h5ad", lambda X, path: anndata.AnnData(X).write_h5ad(path)),
    "rds": saved("t.rds", as_rds),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", [pytest.param(kind, marks=needs_r if kind == "rds" else ()) for kind in WRITERS])
def test_a_table_is_read_back_with_its_names_and_joined_to_its_response(tmp_path, kind, seed):
    table = genotypes(seed)
    y = (3 * table["rs2"] + np.random.default_rng(seed).normal(0, 0.1, len(table))).rename("y")
    y[::-1].to_csv(tmp_path / "y.csv", index_label="id")
    X = screenbench.read(WRITERS[kind](tmp_path, table), metadata_file=tmp_path / "y.csv")
    pd.testing.assert_frame_equal(X.to_frame(), table, check_dtype=False)
    np.testing.assert_array_equal(X, table)
    assert screenbench.screen(X, X.metadata["y"], "sis", size=1).names == ["rs2"]


def test_labels_and_named_columns_are_metadata(tmp_path):
    table = genotypes(0)[:40].assign(y=np.arange(40) / 3, arm=["case", "control", "Case", None] * 10)
    table.to_csv(tmp_path / "t.csv")
    X = screenbench.read(tmp_path / "t.csv", metadata="Y", drop="rs1")
    assert X.features.tolist() == table.columns.drop(["y", "arm", "rs1"]).tolist()
    assert X.metadata["arm"].cat.codes.tolist() == [1, 0, 1, -1] * 10
    np.testing.assert_allclose(X.metadata["y"], table["y"])
    with pytest.raises(InputError, match=r"y\.loc\[X\.samples\]"):
        screenbench.screen(X, table["y"][::-1])
    with pytest.raises(InputError, match=r"missing.*'mean'"):
        screenbench.read(tmp_path / "t.csv", missing="means")


def test_annotations_stand_beside_the_selected_features(tmp_path):
    table = genotypes(0)
    table.assign(y=table["rs2"] + table["rs0"] / 7, age=np.arange(len(table)) % 17).T.pipe(
        beside, rank="=1+1", symbol=[f"<b>{k}" for k in range(table.shape[1] + 2)]
    ).to_csv(tmp_path / "t.csv", index_label="probe")
    done = cli(tmp_path, "screen", "t.csv", "--transpose", "--response", "y", "--method", "omp", "--out", "out")
    assert "rs2 (<b>2), rs0 (<b>0)" in done.stdout
    assert "rs2 (&lt;b&gt;2)" in (tmp_path / "out/report.html").read_text()
    selected = pd.read_csv(tmp_path / "out/selected.csv")
    assert selected.loc[0, ["rank", "rank (2)", "symbol"]].tolist() == [1, "'=1+1", "<b>2"]


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "part"), [("bed", "t.bim"), ("10x", "tenx/features.tsv"), ("parts", None)])
def test_a_design_follows_every_file_of_a_set(tmp_path, kind, part):
    table = genotypes(0)
    design = {"predictors": {"kind": "file", "path": str(WRITERS[kind](tmp_path, table)), "drop": ["rs1"]}}
    scenario = small_scenario(["sis"], designs=[design | {"coefficients": {"kind": "fixed", "values": [3, -3]}}])

    def supports(folder):
        screenbench.run(scenario, tmp_path / folder, jobs=1)
        return read_fits(tmp_path / folder)["support"].tolist()

    before = supports("out")
    if part:  # so that another column is dropped
        names = (tmp_path / part).read_text()
        (tmp_path / part).write_text(names.replace("rs1\t", "old\t").replace("rs2\t", "rs1\t"))
    else:
        WRITERS[kind](tmp_path, 2 - table.sample(frac=1, random_state=0))
    assert before != supports("out") == supports("fresh")


def test_the_lactase_variant_is_found_in_real_genotypes():
    X = screenbench.read(shared_file("plink/LCT.bed"), metadata_file=shared_file("plink/lct_pheno.csv"))
    [best] = screenbench.screen(X, X.metadata["north"], "sis", size=1).names
    assert abs(X.to_frame()[[best, "rs4988235"]].corr().iloc[0, 1]) > 0.95


def test_gaps_stay_in_python_but_missing_calls_get_their_mean(tmp_path):
    table = genotypes(0).astype(float)
    table.iloc[5, 1] = np.nan
    np.testing.assert_array_equal(screenbench.read(WRITERS["text"](tmp_path, table)), table)
    np.testing.assert_array_equal(screenbench.read(WRITERS["bed"](tmp_path, table), missing="keep"), table)
    np.testing.assert_allclose(screenbench.read(tmp_path / "t.bed"), table.fillna(table.mean()), 1e-7)
