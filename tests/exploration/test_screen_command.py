import gzip

import numpy as np
import pandas as pd
import pytest

import screenbench
from browser import opened
from helpers import cli, shared_file, standard_problem, write

QUICK = ("--folds", 0, "--subsamples", 0, "--splits", 0, "--out", "out")


def test_the_default_command_names_features_and_their_stand_ins(tmp_path):
    X, y = standard_problem()
    X[:, 40] = -X[:, 10]
    table = pd.DataFrame(X).add_prefix("g").rename(columns={"g20": "=<b>20</b>"}).assign(y=y, flat=1, note="x y z")
    table.to_csv(tmp_path / "t.csv")
    done = cli(tmp_path, "screen", "t.csv", "--response", "y", "--keep", "g5", "--drop", "note", "--out", "out")
    assert "constant given the kept columns: 1" in done.stdout
    selected = pd.read_csv(tmp_path / "out/selected.csv").query("method == 'omp'").set_index("feature")
    assert set(selected.index) == {"g5", "g10", "'=<b>20</b>", "g30"}
    assert selected.loc["g10", ["frequency", "near_duplicates"]].tolist() == [1, "g40"]
    assert selected.loc["g30", "coefficient"] == pytest.approx(screenbench.screen(X, y, "omp", keep=[5]).coef[30])
    with opened(tmp_path / "out/report.html") as page:
        assert page.get_by_role("cell", name="=<b>20</b>").count() == 1
        assert page.get_by_role("cell", name="g40 (-1.000)").count() == 1


def test_a_method_that_fails_is_reported_beside_the_others(tmp_path):
    X, y = standard_problem()
    pd.DataFrame(X).assign(y=y).to_csv(tmp_path / "t.csv")
    methods = ["--method", "omp", "--method", "{method: one_step, initial: ols}"]
    assert "one_step failed" in cli(tmp_path, "screen", "t.csv", "--response", "y", *methods, *QUICK, status=1).stdout
    assert set(pd.read_csv(tmp_path / "out/selected.csv")["method"]) == {"omp"}


@pytest.mark.parametrize(
    ("name", "response", "top"),
    [
        ("riboflavin", "y", "XHLA_at XHLB_at YXLD_at YCKE_at XKDF_at"),
        ("eyedata", "TRIM32", "25141 15224 22029 30116 21092"),
        ("gasoline", "octane", "1208 nm 1206 nm 1210 nm 1212 nm 1214 nm"),
        ("leukemia", "aml", "V4847 V4196 V1834 V2288 V6041"),
    ],
)
def test_real_tables_give_rs_top_five(tmp_path, name, response, top):
    cli(
        tmp_path,
        "screen",
        shared_file(f"{name}.csv.gz"),
        "--response",
        response,
        "--method",
        "sis",
        "--top",
        5,
        "--family",
        "gaussian",
        *QUICK,
    )
    assert " ".join(pd.read_csv(tmp_path / "out/selected.csv", dtype=str)["feature"]) == top


@pytest.mark.parametrize("name", ["GSE20986_series_matrix.txt.gz", "all_aml_train.gct.gz"])
def test_geo_and_gct_files_agree_with_pandas(tmp_path, name):
    file = shared_file(f"geo/{name}")
    with gzip.open(file, "rt") as text:
        options = {"comment": "!"} if "GSE" in name else {"skiprows": 2}
        table = pd.read_csv(text, sep="\t", index_col=0, **options).select_dtypes("number").T
    y = pd.Series(np.random.default_rng(0).standard_normal(len(table)), table.index, name="y")
    y.sort_values().to_csv(tmp_path / "y.csv")
    cli(tmp_path, "screen", file, "--response", "y", "--response-file", "y.csv", "--method", "omp", "--top", 3, *QUICK)
    expected = table.columns[screenbench.screen(table, y, "omp", criterion="none", max_size=3).ranking]
    assert pd.read_csv(tmp_path / "out/selected.csv")["feature"].tolist() == expected.tolist()


def test_longleys_file_gives_its_certified_coefficient(tmp_path):
    cli(tmp_path, "screen", shared_file("nist/Longley.dat"), "--response", "y", "--method", "sis", "--top", 6, *QUICK)
    coefficients = pd.read_csv(tmp_path / "out/selected.csv", index_col="feature")["coefficient"]
    assert coefficients["x6"] == pytest.approx(1829.15146461355, rel=1e-10)


def test_an_empty_geo_file_gets_a_clear_error(tmp_path):
    file = shared_file("geo/GSE99709_series_matrix.txt.gz")
    assert "no rows of data" in cli(tmp_path, "screen", file, "--response", "y", status=2).stderr


def test_a_design_on_a_file_credits_copies_and_follows_the_files_content(tmp_path):
    X = np.random.default_rng(0).standard_normal((40, 20)) * 50 + 7
    X[:, 2] = 1 - 2 * X[:, 9]
    table = pd.DataFrame(X).add_prefix("g").assign(y=0.5)
    design = {
        "predictors": {"kind": "file", "path": write(tmp_path / "t.csv", table.to_csv()), "drop": ["y"]},
        "coefficients": {"kind": "fixed", "values": [3, 2], "positions": [9, 15]},
        "noise": {"sigma": 0.01},
    }
    spec = {
        "replications": 20,
        "designs": [design, {**design, "n": 30}],
        "screeners": [{"method": "omp", "max_size": 2}],
    }
    summary = screenbench.run(spec, out=tmp_path / "out", jobs=1).summary
    assert summary[["n", "d", "correctly_fitted"]].to_numpy().tolist() == [[40, 20, 100], [30, 20, 100]]
    assert (summary["estimation_error"] < 0.01).all()

    write(tmp_path / "t.csv", table.assign(g0=table["g1"] ** 2).to_csv())
    reused = set()
    screenbench.run(spec, out=tmp_path / "out", jobs=1, watch=lambda progress: reused.add(progress.reused))
    assert reused == {0}
    with pytest.raises(screenbench.InputError, match="40 samples and 20 usable columns"):
        screenbench.run({**spec, "designs": [{**design, "d": 21}]}, out=tmp_path / "out")
