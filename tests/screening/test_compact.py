"""Genotypes, small integers and sparse columns give the answers of the same numbers as dense float64."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

import screenbench
from benchmarks.genotype_files import packed, write_bed
from screenbench import InputError
from screenbench.matrix.compact import Lazy
from screenbench.matrix.genotypes import Genotypes
from screenbench.matrix.kinds import as_matrix
from screenbench.plugins.registry import installed_registry
from screenbench.screening.inputs import checked_inputs
from screenbench.screening.problem import pose
from screenbench.sklearn import ScreenerSelector
from screenbench_methods.kernels import panel
from screenbench_methods.kernels.coding import unit_columns

KINDS = ["genotypes", "int8 C", "uint8 F", "int16 F", "uint16 C", "bool C", "csc", "csr", "coo"]
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::screenbench.SizeCapWarning")]
METHODS = ["sis", "omp", "forward", "swap", "lasso", "mcp", "one_step", "isis", "lasso cv", "conditional_sis"]


@pytest.fixture(autouse=True)
def however_small(monkeypatch):
    monkeypatch.setattr("screenbench.matrix.compact.LEAST_COMPACT", 0)


def calls(rng, n, d):
    """With rare, constant, repeated and mirrored variants, and missing calls in half of them."""
    counts = rng.binomial(2, rng.choice([0.02, 0.2, 0.5], (d, 1)), (d, n))
    counts[:4] = rng.binomial(2, 0.4, (4, n))
    counts[: d // 2][rng.random((d // 2, n)) < 0.05] = 3
    counts[-4:] = np.zeros(n), np.full(n, 2), counts[-5], 2 - counts[-5]
    return counts


def with_means(counts):
    values = np.where(counts == 3, np.nan, counts).T
    return np.where(np.isnan(values), np.nanmean(values, axis=0), values)


def drawn(kind, rng, n, d):
    """The matrix, and the same as float64."""
    if kind == "genotypes":
        counts = calls(rng, n, d)
        return Genotypes(packed(counts), n).with_means(np.arange(n))[0], with_means(counts)
    if kind in ("csc", "csr", "coo"):
        values = (
            rng.poisson(3, (n, d)) * (rng.random((n, d)) < 0.3) * {"csc": 0.1, "csr": 1, "coo": np.float32(1)}[kind]
        )
        values[:, -3], values[:, -2], values[:, -1] = 0, 7, values[:, -4] + 1000
        return sparse.coo_array(values).asformat(kind), values.astype(np.float64)
    dtype, order = kind.split()
    low, high = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    values = rng.integers(low, high, (n, d), endpoint=True)
    values[:, -2], values[:, -1] = high, high - rng.integers(0, 2, n)
    return values.astype(dtype, order=order), values.astype(np.float64)


def response(family, dense, rng):
    signal = (dense[:, :3] - dense[:, :3].mean(axis=0)) / dense[:, :3].std(axis=0) @ [1.0, -0.8, 0.6]
    n = len(signal)
    return {
        "gaussian": lambda: signal + 0.5 * rng.standard_normal(n),
        "binomial": lambda: (1.5 * signal > rng.logistic(size=n)).astype(float),
        "poisson": lambda: rng.poisson(np.exp(0.6 * signal + 1)),
        "negative_binomial": lambda: rng.poisson(np.exp(0.6 * signal + 1) * rng.gamma(4, 0.25, n)),
        "cox": lambda: np.c_[rng.exponential(np.exp(-signal)), rng.random(n) < 0.8],
        "multinomial": lambda: np.digitize(1.5 * signal + rng.logistic(size=n), [-1, 1]),
    }[family]()


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", KINDS)
def test_moments_products_and_columns_are_numpys_on_any_rows_and_columns(kind, seed):
    rng = np.random.default_rng(seed)
    n, d = [5, 62, 255, 256, 257, 1031][seed], int(rng.integers(12, 150))
    X, dense = drawn(kind, rng, n, d)
    matrix = as_matrix(X)
    assert isinstance(matrix, Lazy)
    for rows in (np.arange(n), rng.permutation(n)[: n - 1], rng.integers(0, n, 2 * n)):
        columns, y = np.flatnonzero(rng.random(d) < rng.choice([0.2, 1.1])), rng.standard_normal(len(rows))
        y -= y.mean()
        part, found = dense[np.ix_(rows, columns)], matrix.moments(rows, columns, y)
        varies, products = np.ptp(part, axis=0) > 0, y @ (part - part.mean(axis=0))
        np.testing.assert_allclose(matrix.load(rows, columns), part.T, rtol=1e-15)
        np.testing.assert_allclose(found.means, part.mean(axis=0), atol=1e-14 * part.max())
        np.testing.assert_allclose(found.scales, part.std(axis=0) * varies, rtol=1e-11)
        expected = products[varies] / len(rows) / part.std(axis=0)[varies]
        np.testing.assert_allclose(found.marginal[varies], expected, atol=1e-11)
        np.testing.assert_allclose(
            matrix.products(rows, columns, y[None] + 3)[0], products, atol=1e-11 * n * part.max()
        )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", KINDS)
def test_a_scan_is_within_its_bound_with_kept_columns_repeated_rows_and_an_outlier(kind, seed):
    rng = np.random.default_rng(seed)
    X, _ = drawn(kind, rng, 301, 70)
    table, family = checked_inputs(X, rng.standard_normal(301))
    keep = np.array([64, 1] if seed % 2 else [], np.intp)
    rows = rng.integers(0, 301, 400)
    data = pose(table, family.take(rows), installed_registry(), keep, rows=rows)
    own = panel.panel_for(data, 1)
    vector = data.y * (1 + 1000 * (np.arange(400) == 0) * (seed > 1))
    panel.set_probe(own, 0, vector)
    panel.scan_with_threads(own)
    exact = vector @ data.take(np.arange(data.d)) / np.sqrt(400)
    assert np.abs(own.products[0, : data.d] * own.scales[0, 0] - exact).max() <= own.scales[0, 1]
    assert unit_columns(data).reader is not None
    assert own.codes.size == 0


@pytest.mark.parametrize("family", screenbench.FAMILIES)
@pytest.mark.parametrize("kind", KINDS)
def test_screeners_give_the_dense_answer(kind, family):
    rng = np.random.default_rng([KINDS.index(kind), screenbench.FAMILIES.index(family)])
    X, dense = drawn(kind, rng, int(rng.choice([81, 102, 123])), 90)
    y = response(family, dense, rng)
    for name in METHODS:
        if (name, family) == ("mcp", "multinomial"):
            continue
        method, *criterion = name.split()  # cross-validation takes subsets of the rows
        params = {"family": family, "keep": [2, 7] if rng.random() < 0.4 else []}
        params |= {"criterion": "cv", "n_lambdas": 10, "max_size": 12} if criterion else {}
        ours, theirs = (screenbench.screen(own, y, method, **params) for own in (X, dense))
        assert ours.support.tolist() == theirs.support.tolist(), name
        np.testing.assert_allclose(ours.predict(X), theirs.predict(dense), rtol=1e-5, atol=1e-6, err_msg=name)


@pytest.mark.parametrize("kind", ["genotypes", "int8 C", "int16 F", "csc"])
def test_threads_and_pauses_change_nothing(kind, monkeypatch):
    rng = np.random.default_rng(0)
    X, dense = drawn(kind, rng, 61, 5000)
    y = response("gaussian", dense, rng)
    methods = [{"method": "forward", "max_size": 40}, "omp", "lasso", "swap"]
    expected = [screenbench.screen(dense, y, method).ranking.tolist() for method in methods]
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    monkeypatch.setattr("screenbench._base.threads._ELEMENTS_PER_THREAD", 100)
    for module in ("coding", "stepwise"):
        monkeypatch.setattr(f"screenbench_methods.kernels.{module}.LARGE", 0)
    assert [screenbench.screen(X, y, method).ranking.tolist() for method in methods] == expected


@pytest.mark.parametrize("prevalence", [0.5, 0.04])
def test_the_logistic_fit_from_tallies_is_the_one_from_the_samples(prevalence):
    rng = np.random.default_rng(1)
    counts, y = calls(rng, 403, 300), rng.random(403) < prevalence
    counts[200], counts[201] = 2 * y, np.where(y, rng.integers(1, 3, 403), 0)  # which separate the classes
    drops = []
    for X in (Genotypes(packed(counts), 403).with_means(np.arange(403))[0], with_means(counts)):
        data = pose(*checked_inputs(X, y), installed_registry())
        drops.append(data.likelihood.drops(data.source()))
    np.testing.assert_allclose(*drops, atol=5e-6)


def test_sums_over_more_samples_than_32_bits_hold():
    n = 600_000
    matrix = Genotypes(packed(np.repeat([[0, 2], [2, 3]], n // 2, axis=1)), n).with_means(np.arange(n))[0]
    y = np.repeat([-1.0, 1.0], n // 2)
    assert matrix.products(np.arange(n), np.arange(2), y[None])[0] == pytest.approx([n, 0], abs=1e-6)


def test_a_sparse_matrix_with_repeated_entries_or_a_missing_value_is_read_rightly_and_left_alone():
    rng = np.random.default_rng(0)
    X = sparse.csc_array(([1.0, 2.0, 5.0, 4.0], [3, 3, 0, 1], [0, 3, 4]), shape=(6, 2))
    assert as_matrix(X)[:, :].tolist() == X.toarray().tolist()
    assert X.indices.tolist() == [3, 3, 0, 1]
    X.data[3] = np.nan
    with pytest.raises(InputError, match="column 1, row 1: a missing value"):
        screenbench.screen(X, rng.standard_normal(6), "sis")


@pytest.mark.parametrize("kind", ["genotypes", "int8 C", "uint8 F", "csc"])
def test_no_copy_is_made(kind):
    rng = np.random.default_rng(0)
    X, dense = drawn(kind, rng, 2000, 2000)
    y = response("gaussian", dense, rng)
    for method, params in {"sis": {"size": 5}, "forward": {"max_size": 5}, "lasso": {"max_size": 5}}.items():
        screenbench.screen(X, y, method, keep=[9], **params)
        tracemalloc.start()
        screenbench.screen(X, y, method, keep=[9], **params)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < dense.size / 2  # half a byte for each number


def test_a_screener_that_needs_a_dense_matrix_is_refused_with_the_size_unless_it_comes_second():
    def first(X, y):
        return [0]

    X = sparse.csc_array((np.ones(50), (np.arange(50), np.arange(50))), shape=(200_000, 2_000_000))
    y = (np.arange(200_000) < 3) + np.linspace(0, 0.01, 200_000)
    for method in (first, {"method": "stability", "base": first}):
        with pytest.raises(InputError, match=r"need 3,200\.0 GB of memory as the dense X that first asks for"):
            screenbench.screen(X, y, method)
    assert screenbench.screen(X, y, "sis", size=3, then=first).support.tolist() == [0]


@pytest.mark.parametrize("kind", ["int8 C", "csr", "frame", "sparse frame", "file"])
def test_the_selector_takes_them(kind, tmp_path):
    rng = np.random.default_rng(0)
    X, dense = drawn({"frame": "int8 C", "sparse frame": "csc", "file": "genotypes"}.get(kind, kind), rng, 61, 40)
    X = pd.DataFrame(X).add_prefix("g") if kind == "frame" else X
    X = pd.DataFrame(dense).add_prefix("g").astype(pd.SparseDtype(float, 0)) if kind == "sparse frame" else X
    X = screenbench.read(write_bed(tmp_path / "g.bed", 61, [X._packed])) if kind == "file" else X
    y = response("gaussian", dense, rng)
    ours, theirs = (make_pipeline(ScreenerSelector("forward"), LinearRegression()).fit(own, y) for own in (X, dense))
    assert ours[0].get_support(indices=True).tolist() == theirs[0].get_support(indices=True).tolist() != []
    np.testing.assert_allclose(ours.predict(X), theirs.predict(dense), atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_forward_steps_that_follow_the_residual_without_scanning_it_are_exact(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    X, dense = drawn("genotypes", rng, 700, 400)
    y = dense[:, :60] @ rng.normal(0, 1, 60) + rng.choice([0, 0.1, 20]) * rng.standard_normal(700)
    options = {"max_size": 150, "keep": [3] * (seed % 2)}
    expected = screenbench.screen(dense, y, "forward", **options).ranking.tolist()
    monkeypatch.setattr("screenbench_methods.kernels.stepwise.LARGE", 0)
    assert screenbench.screen(X, y, "forward", **options).ranking.tolist() == expected
