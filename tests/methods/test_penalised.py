import numpy as np
import pytest
from scipy.linalg import hadamard
from sklearn.linear_model import lasso_path

from helpers import MADE, random_problem, raw_path, real_data, standard_problem, standardised
from screenbench import InputError, Path, screen
from screenbench_methods.penalised import elastic_net, lasso, mcp, one_step, scad

DERIVATIVES = {
    "lasso": lambda lam, t: np.full_like(t, lam),
    "scad": lambda lam, t: np.where(t <= lam, lam, np.maximum(3.7 * lam - t, 0) / 2.7),
    "mcp": lambda lam, t: np.maximum(lam - t / 3, 0),
    "bridge": lambda lam, t: lam * 0.5 * t**-0.5,
}


def assert_optimal(X, y, coef, weights, ridge=0.0, tolerance=1e-8):
    gradient = X.T @ (y - X @ coef) / len(y) - ridge * coef
    violation = np.where(coef != 0, np.abs(gradient - np.sign(coef) * weights), np.abs(gradient) - weights)
    assert violation.max() < tolerance * y.std()


def check_one_step(X, y, penalty, initial="marginal", **options):
    grid, coefs = raw_path(X, y, one_step, len(y), penalty=penalty, initial=initial)
    X, y = standardised(X, y)
    estimates = np.abs(X.T @ y / len(y) if initial == "marginal" else np.linalg.lstsq(X, y, rcond=None)[0])
    for lam, coef in zip(grid, coefs, strict=True):
        assert_optimal(X, y, coef, DERIVATIVES[penalty](lam, estimates), **options)
    assert not coefs[0].any()
    # The grid starts at the smallest λ that gives the empty model.
    assert (np.abs(X.T @ y) / len(y) > DERIVATIVES[penalty](grid[0] * (1 - 1e-6), estimates)).any()
    return grid, coefs


def check_iterated(X, y, function):
    grid, coefs = raw_path(X, y, function, len(y))
    X, y = standardised(X, y)
    for lam, coef in zip(grid, coefs, strict=True):
        assert_optimal(X, y, coef, DERIVATIVES[function.__name__](lam, np.abs(coef)))
    assert len(grid) > 20


@pytest.mark.parametrize("penalty", DERIVATIVES)
@pytest.mark.parametrize("seed", range(15))
def test_one_step_fits_are_optimal_over_all_columns(penalty, seed):
    check_one_step(*random_problem(seed), penalty)


@pytest.mark.parametrize("penalty", DERIVATIVES)
def test_one_step_from_least_squares(penalty):
    check_one_step(*random_problem(1, n=50, d=12), penalty, initial="ols")


def test_least_squares_start_needs_more_samples_than_columns():
    with pytest.raises(InputError, match="fewer columns than samples"):
        screen(*standard_problem(), "one_step", initial="ols")


def test_columns_with_zero_weight_are_in_the_model():
    X, y = standard_problem()
    grid, coefs = check_one_step(X, y, "mcp")
    Z, centred = standardised(X, y)
    free = DERIVATIVES["mcp"](grid[-1], np.abs(Z.T @ centred) / len(y)) == 0
    assert free.sum() > 3
    assert coefs[-1][free].all()


@pytest.mark.parametrize("penalty", ["scad", "mcp"])
@pytest.mark.parametrize("seed", range(15))
def test_a_capped_one_step_path_goes_as_far_as_the_cap_allows(penalty, seed):
    X, y = random_problem(seed, n=80, d=30)
    X = np.column_stack([X, 1 - 2 * X])  # copies are not in the model, and must not count towards its size
    grid, whole = raw_path(X, y, one_step, 78, penalty=penalty, lambda_ratio=1e-4)
    for cap in (1, 4, 12):
        levels, capped = raw_path(X, y, one_step, cap, penalty=penalty, lambda_ratio=1e-4)
        too_large = np.argmax(np.count_nonzero(whole, axis=1) > cap)
        assert grid[too_large] < levels[-1] <= grid[too_large - 1]
        assert 0.9 * cap <= np.count_nonzero(capped[-1]) <= cap


def equicorrelated(seed, rho, n=100, d=2000):
    rng = np.random.default_rng(seed)
    X = np.sqrt(1 - rho) * rng.standard_normal((n, d)) + np.sqrt(rho) * rng.standard_normal((n, 1))
    return X, 3 * X[:, :3].sum(axis=1) + rng.standard_normal(n)


@pytest.mark.parametrize("rho", [0.9, 0.98])
def test_the_elastic_net_finds_a_small_model_among_columns_that_enter_in_a_rush(rho):
    selections = [screen(*equicorrelated(seed, rho), "elastic_net") for seed in range(20)]
    assert all(selection.support.size and not selection.at_cap for selection in selections)
    assert np.median([selection.support.size for selection in selections]) <= 5


@pytest.mark.filterwarnings("ignore::screenbench.SizeCapWarning")
@pytest.mark.parametrize("method", ["lasso", "scad", "mcp", "one_step", "adaptive_lasso", "elastic_net"])
@pytest.mark.parametrize("seed", range(12))
def test_no_path_skips_from_empty_to_over_the_cap(method, seed):
    rng = np.random.default_rng(seed)
    X, y = equicorrelated(seed, rng.choice([0, 0.9, 0.9999]), n=40, d=200)
    cap, n_lambdas = rng.choice([1, 2, 5, 12]), rng.choice([2, 5, 100])
    selection = screen(X, y, method, max_size=cap, n_lambdas=n_lambdas, criterion="none")
    assert 0 < selection.support.size <= cap
    assert (np.diff(selection.path.grid) < 0).all()


@pytest.mark.parametrize("function", [lasso, scad, mcp, elastic_net])
@pytest.mark.parametrize("seed", range(10))
def test_solutions_between_the_grids_values_are_optimal_too(function, seed):
    X, y = random_problem(seed, n=60, d=150)
    grid, coefs = raw_path(X, y, function, 25, n_lambdas=3, lambda_ratio=1e-4)
    X, y = standardised(X, y)
    derivative, ridge = DERIVATIVES.get(function.__name__, DERIVATIVES["lasso"]), (function is elastic_net) / y.std()
    for lam, coef in zip(grid, coefs, strict=True):
        assert_optimal(X, y, coef, derivative(lam, np.abs(coef)), ridge * lam)
    assert len(grid) > 3


@pytest.mark.filterwarnings("ignore::screenbench.SizeCapWarning")
def test_columns_that_no_grid_can_part_enter_in_their_order():
    X = hadamard(32)[:, 1:]
    y = X[:, :8].sum(axis=1) + 0.01 * X[:, 20]
    assert screen(X, y, "lasso", max_size=3, criterion="none").support.tolist() == [0, 1, 2]

    def at_once(data) -> Path:
        return Path.from_supports([[], range(9, 0, -1)])

    assert [model.tolist() for model in screen(X, y, at_once, max_size=2).path.supports[-2:]] == [[9], [8, 9]]


@pytest.mark.filterwarnings("ignore::screenbench.SizeCapWarning")
@pytest.mark.parametrize("seed", range(4))
def test_a_fold_that_jumps_the_cap_is_not_scored_as_a_better_fit_than_is_returned(seed):
    X, y = equicorrelated(seed, 0.98)
    selection = screen(X, y, "elastic_net", criterion="cv", max_size=10)
    training_error = np.square(X @ selection.coef + selection.intercept - y).mean()
    assert selection.path.scores.min() > 0.9 * training_error


def test_a_path_that_starts_over_the_cap_and_shrinks_keeps_its_small_models():
    def backward(data) -> Path:
        return Path.from_supports([range(40), [5, 10, 20, 30], [10, 20, 30], [10]])

    assert screen(*standard_problem(), backward).support.tolist() == [10, 20, 30]


@pytest.mark.parametrize("function", [lasso, scad, mcp])
@pytest.mark.parametrize("seed", range(15))
def test_iterated_fits_are_stationary(function, seed):
    check_iterated(*random_problem(seed), function)


@pytest.mark.parametrize("function", [lasso, scad, mcp])
@pytest.mark.parametrize("name", [*MADE, "gasoline", "riboflavin", "leukemia", "eyedata"])
def test_iterated_fits_are_stationary_on_real_data(function, name):
    check_iterated(*(np.asarray(part, dtype=float) for part in real_data(name)), function)


@pytest.mark.parametrize("function", [lasso, scad, mcp])
@pytest.mark.parametrize("seed", range(15))
def test_linearly_dependent_columns_do_not_break_optimality(function, seed):
    rng = np.random.default_rng(seed)
    base = rng.standard_normal((40, 6))
    X = np.column_stack([base, base @ rng.choice([-1.0, 0.5, 1.0], (6, 60))])
    check_iterated(X, base @ rng.standard_normal(6) + 0.3 * rng.standard_normal(40), function)


def crowded_problem(seed, kind):
    """With models so large that several columns enter at once."""
    rng = np.random.default_rng(seed)
    n, d = rng.integers(130, 200), 400
    X = rng.standard_normal((n, d))
    if kind == "correlated":
        X += 2 * rng.standard_normal((n, 1))
    elif kind == "genotypes":
        X = rng.binomial(2, rng.uniform(0.08, 0.5, d), (n, d)).astype(float)
    elif kind == "sums":
        X[:, 100:] = X[:, rng.integers(0, 50, 300)] + X[:, rng.integers(50, 100, 300)]
    elif kind == "near copies":
        X[:, 200:] = X[:, :200] + 1e-4 * X[:, 200:]
    return X, X[:, :100] @ rng.standard_normal(100) + 3 * rng.standard_normal(n)


@pytest.mark.parametrize("kind", ["independent", "correlated", "genotypes", "sums"])
@pytest.mark.parametrize("penalty", DERIVATIVES)
@pytest.mark.parametrize("seed", range(3))
def test_large_models_are_optimal_too(kind, penalty, seed):
    check_one_step(*crowded_problem(seed, kind), penalty)


@pytest.mark.parametrize("penalty", DERIVATIVES)
@pytest.mark.parametrize("seed", range(3))
def test_a_path_ends_where_near_copies_have_used_up_the_precision(penalty, seed):
    # A column with under 1e-9 of its square norm left counts as in the span, and may violate by the root of that.
    coefs = check_one_step(*crowded_problem(seed, "near copies"), penalty, tolerance=1e-9**0.5)[1]
    assert np.count_nonzero(coefs[-1]) > 90


@pytest.mark.parametrize("function", [lasso, elastic_net])
def test_a_large_model_uses_only_the_first_of_equal_columns(function):
    X, y = crowded_problem(0, "independent")
    alone = raw_path(X, y, function, 120)[1]
    doubled = raw_path(np.column_stack([X, -3 * X]), y, function, 120)[1]
    assert np.count_nonzero(alone[-1]) > 100
    np.testing.assert_allclose(doubled, np.hstack([alone, 0 * alone]), atol=1e-9)


@pytest.mark.parametrize("method", ["lasso", "one_step"])
def test_a_large_models_ranking_does_not_depend_on_the_order_of_the_columns(method):
    X, y = crowded_problem(1, "independent")
    order = np.random.default_rng(0).permutation(X.shape[1])
    plain, shuffled = (screen(Z, y, method, max_size=120, criterion="none").ranking for Z in (X, X[:, order]))
    assert len(plain) > 90
    assert order[shuffled].tolist() == plain.tolist()


def test_data_large_enough_for_threads_are_solved_exactly():
    check_iterated(*random_problem(2, n=100, d=62_000), lasso)


@pytest.mark.parametrize("seed", range(4))
def test_lasso_matches_scikit_learn_at_tight_tolerance(seed):
    X, y = standard_problem(seed, noise=2)
    grid, coefs = raw_path(X, y, lasso, 58, lambda_ratio=0.03, n_lambdas=30)
    expected = lasso_path(*standardised(X, y), alphas=grid, tol=1e-14, max_iter=100_000)[1].T
    np.testing.assert_allclose(coefs, expected, atol=1e-8)
    np.testing.assert_array_equal(coefs[1:] != 0, expected[1:] != 0)


def test_mcp_with_huge_concavity_is_the_lasso():
    X, y = standard_problem()
    np.testing.assert_allclose(raw_path(X, y, mcp, 20, concavity=1e12)[1], raw_path(X, y, lasso, 20)[1], atol=1e-8)


def test_the_grid_goes_on_only_while_the_model_is_small():
    X, y = standard_problem(first=300)
    grid, coefs = raw_path(X, y, lasso, 58)
    sizes = np.count_nonzero(coefs, axis=1)
    assert len(grid) > 100
    assert sizes[-2] < 15 <= sizes[-1]  # ⌊60 log 60 / (log 60 + 2 log 300)⌋
    np.testing.assert_allclose(grid[1:] / grid[:-1], 0.01 ** (1 / 99))
    assert len(raw_path(X, y, lasso, 58, lambda_ratio=0.01)[0]) == 100


@pytest.mark.parametrize(("penalty", "concavity"), [("scad", 2), ("mcp", 1), ("bridge", 1), ("lasso", 3)])
def test_concavity_out_of_range_is_refused(penalty, concavity):
    with pytest.raises(InputError, match="concavity"):
        screen(*standard_problem(), "one_step", penalty=penalty, concavity=concavity)
