"""Large genotype, integer and sparse files stay as they lie, through every command."""

import shutil
import subprocess
import tracemalloc

import anndata
import numpy as np
import pandas as pd
import pytest
from bed_reader import open_bed
from scipy import sparse

import screenbench
from benchmarks.genotype_files import linked, packed, unlinked, write_bed
from helpers import NO_FIGURES, cli
from screenbench import InputError
from screenbench.api.run import preview
from screenbench.matrix.compact import Lazy
from screenbench.plugins.registry import installed_registry
from screenbench.runner.plan import make_plan
from screenbench.runner.trial import Trial
from screenbench.scenario.load import load_scenario
from screenbench.tables.dataset import read_dataset
from screenbench.tables.options import Options, Outcome

pytestmark = pytest.mark.slow

N, D = 403, 2600  # just too large to be spread out


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("files"), np.random.default_rng(0)
    counts = linked(N, D, rng)
    y = counts[100] - 1.0 * counts[2000] + 0.5 * rng.standard_normal(N)
    np.save(folder / "g.npy", np.c_[counts.T, np.rint(10 * y)].astype(np.int8))
    samples = pd.DataFrame(
        {"y": y, "whole": y, "age": rng.uniform(20, 70, N)}, pd.Index([f"s{i}" for i in range(N)], name="IID")
    )
    samples.iloc[5, 0] = samples.iloc[9, 2] = np.nan
    anndata.AnnData(sparse.csr_matrix(counts.T), samples.rename_axis(None)).write_h5ad(folder / "g.h5ad")
    counts[:300][rng.random((300, N)) < 0.001], counts[7], counts[8], counts[9] = 3, 3, 1, counts[10]
    write_bed(folder / "g.bed", N, [packed(counts)])
    samples.to_csv(folder / "y.csv")
    return folder


def spread_out(monkeypatch):
    monkeypatch.setattr("screenbench.matrix.compact.LEAST_COMPACT", np.inf)


def test_a_mapped_bed_file_is_bed_readers(folder):
    found = screenbench.read(folder / "g.bed", missing="keep")
    assert isinstance(found.stored, Lazy)
    np.testing.assert_array_equal(found.matrix, open_bed(folder / "g.bed").read())
    with pytest.raises(InputError, match=r"column 'v\d+', row \d+ \('s\d+'\): a missing value"):
        screenbench.screen(found, np.arange(N) / 7, "sis")


@pytest.mark.parametrize("missing", ["mean", "drop", "drop-columns"])
@pytest.mark.parametrize("name", ["g.bed", "g.h5ad"])
def test_gaps_and_covariates_are_dealt_with_as_in_an_array(folder, monkeypatch, name, missing):
    def read():
        response, keep = ("whole", []) if missing == "drop-columns" else ("y", ["v3" if "bed" in name else "3", "age"])
        found = read_dataset(
            folder / name, Outcome(response), Options(missing=missing), response_file=folder / "y.csv", keep=keep
        )
        features = found.features
        values = features.table.matrix.load(features.rows, np.concatenate([features.columns, found.keep]))
        return isinstance(features.table.matrix, Lazy), features.rows.tolist(), values, " ".join(found.notes)

    was_lazy, rows, values, notes = read()
    spread_out(monkeypatch)
    is_lazy, dense_rows, dense_values, _ = read()
    assert (was_lazy, is_lazy, rows) == (True, False, dense_rows)
    np.testing.assert_allclose(values, dense_values, rtol=1e-14)
    assert ("Dropped columns with missing values" in notes) == (name == "g.bed")


@pytest.mark.parametrize("name", ["g.bed", "g.h5ad", "g.npy"])
def test_the_command_gives_what_the_array_does(folder, tmp_path, name):
    second = ["--response", D] if name == "g.npy" else ["--response", "y", "--response-file", folder / "y.csv"]
    few = ["--folds", 3, "--subsamples", 3, "--permutations", 1, "--splits", 4, "--missing", "mean"]
    cli(tmp_path, "screen", folder / name, *second, "--method", "{method: forward, max_size: 9}", *few, "--out", "out")
    found = screenbench.read(folder / name, missing="keep")
    X = found.to_frame().astype(float)
    y = X.pop(str(D)) if name == "g.npy" else pd.read_csv(folder / "y.csv", index_col=0)["y"].dropna()
    X = X.loc[y.index].dropna(axis=1, how="all")
    settings = {"folds": 3, "subsamples": 3, "permutations": 1, "splits": 4}
    expected = screenbench.explore(X.fillna(X.mean()), y, {"method": "forward", "max_size": 9}, **settings)
    for table, columns in {"selected": ["coefficient", "frequency"], "performance": ["value"]}.items():
        written = pd.read_csv(tmp_path / f"out/{table}.csv")
        np.testing.assert_allclose(written[columns], getattr(expected, table)[columns], rtol=1e-7)


def scenario(path, screeners=({"method": "forward", "max_size": 9}, {"method": "sis", "size": 9}), **design):
    planted = {
        "predictors": {"kind": "file", "path": path},
        "coefficients": {"kind": "fixed", "values": [1, -1], "positions": [8, 900]},
    }
    return {"replications": 3, "designs": [planted | design], "screeners": list(screeners), "report": NO_FIGURES}


def trial(spec, replication=0):
    loaded = load_scenario(spec)
    return Trial(loaded.designs[0].design, "0", replication, installed_registry()), loaded


@pytest.mark.parametrize("design", [{}, {"n": 401, "d": 2500}, {"response": "binomial"}, {"response": "multinomial"}])
@pytest.mark.parametrize("name", ["g.bed", "g.npy"])
def test_a_design_draws_the_same_data_and_gets_the_same_fits_as_on_an_array(folder, monkeypatch, name, design):
    validated = {"method": "lasso", "criterion": "validation", "max_size": 6, "n_lambdas": 8}
    spec, found = scenario(folder / name, [validated, "sis"], **design), []
    for _ in range(2):
        screenbench.simulation.file._read_once.cache_clear()
        own, loaded = trial(spec)
        found.append((own.drawn, [own.fit(named.method, "0") for named in loaded.screeners.values()]))
        spread_out(monkeypatch)
    screenbench.simulation.file._read_once.cache_clear()
    (ours, our_fits), (theirs, their_fits) = found
    assert (isinstance(ours.sample.X, Lazy), isinstance(theirs.sample.X, Lazy)) == (True, False)
    np.testing.assert_allclose(ours.sample.X, theirs.sample.X, atol=1e-12)
    np.testing.assert_allclose(ours.y, theirs.y, atol=1e-12)
    assert our_fits[0].support.tolist() == their_fits[0].support.tolist()
    assert our_fits[0].coef == pytest.approx(their_fits[0].coef, rel=1e-6)
    assert our_fits[1].true_ranks.tolist() == their_fits[1].true_ranks.tolist()


def test_a_near_duplicate_gets_credit_at_the_chosen_correlation_with_no_refit(folder, tmp_path):
    spec = scenario(folder / "g.bed", noise={"sigma": 3}) | {"replications": 20}
    values = screenbench.read(folder / "g.bed").matrix
    correlations = np.abs(np.corrcoef(values[:, np.ptp(values, axis=0) > 0].T)[[8, 900]])
    for least in (0.9, 0.5):
        seen = []
        fits = screenbench.run(
            spec | {"report": NO_FIGURES | {"near_duplicate": least}}, tmp_path, jobs=1, watch=seen.append
        ).fits
        for fit in fits.itertuples():
            near = correlations[:, [int(j) for j in fit.support.split()]] >= least
            assert fit.near_coverage == 100 * near.any(axis=1).all()
            assert fit.near_false_positives == (~near.any(axis=0)).sum()
            assert fit.near_fdp == pytest.approx(fit.near_false_positives / max(fit.model_size, 1))
    assert seen[-1].total == 0
    assert fits["near_false_positives"].sum() < fits["false_positives"].sum()
    assert "absolute correlation is at least 0.5" in (tmp_path / "tables/design_1.tex").read_text()


def test_a_replication_copies_nothing_and_a_dense_screener_is_refused_before_any_fit(tmp_path, monkeypatch):
    n, d = 4000, 20_000
    spec = scenario(write_bed(tmp_path / "wide.bed", n, unlinked(n, d)))
    own, loaded = trial(spec)
    own.fit(loaded.screeners["forward"].method, "0")
    tracemalloc.start()
    assert trial(spec, 1)[0].fit(loaded.screeners["forward"].method, "0").support.tolist() == [8, 900]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n * d / 4  # the size of the file
    assert "about 0.48 GB for each job" in preview(make_plan(loaded, tmp_path / "out", fresh=False), 1)
    monkeypatch.setattr("screenbench.matrix.loading.available_memory", lambda: 500_000_000)
    with pytest.raises(InputError, match=r"need 0\.6 GB of memory as the dense X that sklearn_omp asks for"):
        load_scenario(spec | {"screeners": ["sklearn_omp"]})


@pytest.mark.skipif(not shutil.which("plink2"), reason="PLINK is not installed")
def test_sis_ranks_as_plink_does_where_no_call_is_missing(tmp_path):
    file = write_bed(tmp_path / "g.bed", 501, unlinked(501, 3000))
    X = screenbench.read(file)
    y = X.stored[:, 5] + np.random.default_rng(0).standard_normal(501)
    (tmp_path / "y.txt").write_text("".join(f"s{i} s{i} {value:.17g}\n" for i, value in enumerate(y)))
    options = ["--bfile", "g", "--pheno", "y.txt", "--glm", "allow-no-covars"]
    subprocess.run(["plink2", *options], cwd=tmp_path, check=True, capture_output=True)
    statistics = pd.read_csv(tmp_path / "plink2.PHENO1.glm.linear", sep="\t")["T_STAT"].abs().to_numpy()
    assert (np.diff(statistics[screenbench.screen(X, y, "sis").ranking]) <= 0).all()
