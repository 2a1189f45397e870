import numpy as np
import pytest
from scipy import interpolate, optimize, stats

from helpers import random_problem, standard_problem, standardised
from screenbench import InputError, screen
from screenbench_methods.kernels import distance
from screenbench_methods.kernels.kendall import kendall_taus
from screenbench_methods.quantile_regression import fitted_quantiles


def scores(function, X, y):
    seen = []
    screen(X, y, lambda data: seen.append(function(data)) or [], family="gaussian")
    return seen[0]


def distance_correlations(data):
    return distance.distance_correlations(data, data.y)


def problem(seed, ties):
    X, y = random_problem(seed, d=25)
    return (np.round(standardised(X, y)[0]), np.round(y / y.std())) if ties else (X, y)


CASES = pytest.mark.parametrize(("seed", "ties"), [(0, False), (1, False), (2, True), (3, True)])


@CASES
def test_kendall_matches_scipy(seed, ties):
    X, y = problem(seed, ties)
    np.testing.assert_allclose(scores(kendall_taus, X, y), [stats.kendalltau(x, y).statistic for x in X.T], atol=1e-14)


@pytest.mark.parametrize("n", [63, 64, 65, 127, 128, 129, 256, 1000])
@pytest.mark.parametrize("digits", [0, 1, 12])
def test_kendall_matches_scipy_around_whole_words_of_samples(n, digits):
    rng = np.random.default_rng(n)
    y = rng.standard_normal(n).round(digits)
    X = np.column_stack([(y + rng.standard_normal(n)).round(k) for k in (0, 1, 12)])
    np.testing.assert_allclose(scores(kendall_taus, X, y), [stats.kendalltau(x, y).statistic for x in X.T], atol=1e-14)


@pytest.mark.parametrize("huge", [1e20, -1e20, 1e100])
@pytest.mark.parametrize("order", "CF")
def test_one_huge_value_leaves_the_other_ranks_alone(huge, order):
    X, y = standard_problem()
    X[7, [10, 150]] = y[3] = huge
    expected = [stats.kendalltau(x, y).statistic for x in X.T]
    np.testing.assert_allclose(scores(kendall_taus, np.asarray(X, order=order), y), expected, atol=1e-14)
    tame = np.where(y == huge, np.sign(huge) * 1e5, y)
    for method in ("sirs", "kendall", "qasis"):
        assert screen(X, y, method).support.tolist() == screen(X, tame, method).support.tolist()


def test_kendall_orders_values_that_differ_only_in_their_last_bits():
    rng = np.random.default_rng(0)
    x = np.append(1 + 2.0**-48 * rng.permutation(300), -1 - 2.0**-48 * rng.permutation(300))
    y = rng.standard_normal(600)
    assert scores(kendall_taus, x[:, None], y)[0] == pytest.approx(stats.kendalltau(x, y).statistic, abs=1e-14)


@CASES
def test_distance_correlation_matches_its_double_centred_distances(seed, ties):
    def centred(values):
        distances = np.abs(values[:, None] - values)
        return distances - distances.mean(axis=0) - distances.mean(axis=1)[:, None] + distances.mean()

    X, y = problem(seed, ties)
    B = centred(y)
    expected = [(A * B).sum() / np.sqrt((A * A).sum() * (B * B).sum()) for A in map(centred, X.T)]
    np.testing.assert_allclose(scores(distance_correlations, X, y), expected, atol=1e-12)


@pytest.mark.slow
@CASES
def test_distance_correlation_matches_dcor(seed, ties):
    dcor = pytest.importorskip("dcor")
    X, y = problem(seed, ties)
    expected = [dcor.distance_correlation_sqr(x, y, method="naive") for x in X.T]
    np.testing.assert_allclose(scores(distance_correlations, X, y), expected, atol=1e-12)


@CASES
def test_sirs_matches_its_double_sum(seed, ties):
    X, y = problem(seed, ties)
    Z = standardised(X, y)[0]
    expected = sum(np.square(compare(y[None, :], y[:, None]) @ Z).sum(axis=0) for compare in (np.less, np.less_equal))
    assert screen(X, y, "sirs", family="gaussian").ranking.tolist() == np.argsort(-expected).tolist()


def by_linear_program(basis, y, tau):
    n, k = basis.shape
    cost = np.r_[np.zeros(k), np.full(n, tau), np.full(n, 1 - tau)]
    bounds = [(None, None)] * k + [(0, None)] * (2 * n)
    return optimize.linprog(cost, A_eq=np.hstack([basis, np.eye(n), -np.eye(n)]), b_eq=y, bounds=bounds)


@pytest.mark.parametrize(("tau", "knots"), [(0.5, 0), (0.75, 0), (0.3, 2)])
def test_qasis_matches_linear_programs_on_b_splines(tau, knots):
    X, y = random_problem(0, n=61, d=20)
    expected = []
    for x in X.T:
        grid = np.r_[[x.min()] * 3, np.quantile(x, np.linspace(0, 1, knots + 2)), [x.max()] * 3]
        basis = interpolate.BSpline.design_matrix(x, grid, 3).toarray()
        fitted = basis @ by_linear_program(basis, y, tau).x[: basis.shape[1]]
        expected.append(np.square(fitted - np.quantile(y, tau)).mean())
    assert screen(X, y, "qasis", tau=tau, knots=knots).ranking.tolist() == np.argsort(-np.array(expected)).tolist()


@pytest.mark.parametrize("seed", range(5))
def test_quantile_regression_is_optimal_where_ties_make_it_degenerate(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.integers(3, size=40), rng.integers(2, size=40) - 0.5
    basis = np.linalg.qr(np.vander(x, 3))[0]
    residual = y - fitted_quantiles(basis.T[None], y, 0.5)[0]
    assert np.abs(residual).sum() / 2 == pytest.approx(by_linear_program(basis, y, 0.5).fun, abs=1e-6)


@pytest.mark.parametrize("method", ["dc_sis", "qasis"])
def test_a_purely_quadratic_effect_is_found(method):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((200, 300))
    assert screen(X, X[:, 77] ** 2 + 0.3 * rng.standard_normal(200), method).ranking[0] == 77


def test_model_free_screeners_refuse_keep():
    with pytest.raises(InputError, match="cannot be used with keep"):
        screen(*random_problem(0), "kendall", keep=[0])
    with pytest.raises(InputError, match="cannot be used with keep"):
        screen(*random_problem(0), lambda data: data.run("kendall", keep=[0]))


def test_qasis_is_moved_neither_by_an_outlier_nor_by_the_order_of_tied_columns():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((200, 100))
    y = X[:, 97:].sum(axis=1) + rng.standard_normal(200)
    y[y.argmax()] = 1e12
    X[0, 98] = 1e20
    assert set(screen(X, y, "qasis").ranking[:3]) == {97, 98, 99}
    genotypes, rare = rng.binomial(2, 0.3, (200, 100)), rng.random(200) < 0.1
    assert (99 - screen(genotypes[:, ::-1], rare, "qasis").ranking[0]) == screen(genotypes, rare, "qasis").ranking[0]
