import numpy as np
import pytest
from scipy.special import softmax

import likelihoods as truth
from helpers import raw_path
from screenbench import screen
from screenbench_methods.penalised import lasso

FIXED = ["binomial", "poisson", "cox", "multinomial"]  # with no dispersion to estimate


def deviance(family, X, y, columns, shrunk=True):
    return truth.fit(family, truth.target(family, y, shrunk), X[:, list(columns)])[1]


def next_column(family, X, y, model, rescale):
    _, before, r, W = truth.fit(family, truth.target(family, y, shrunk=True), X[:, model])
    others = [j for j in range(X.shape[1]) if j not in model]
    if not rescale:
        return others[np.linalg.norm(np.atleast_2d(r @ X[:, others]), axis=0).argmax()]
    Z = truth.design(family, X[:, model])
    left = W - W @ Z @ np.linalg.pinv(Z.T @ W @ Z, rcond=1e-11) @ Z.T @ W
    blocks = [np.kron(np.eye(len(np.atleast_2d(r))), X[:, [j]]) for j in others]
    scores = np.array([r.ravel() @ x @ np.linalg.pinv(x.T @ left @ x, rcond=1e-9) @ x.T @ r.ravel() for x in blocks])
    best, drop = None, 0
    for k in np.argsort(-scores)[:50]:
        if best is not None and scores[k] <= drop:
            break
        if (gain := before - deviance(family, X, y, [*model, others[k]])) > drop:
            best, drop = others[k], gain
    return best


@pytest.mark.parametrize("method", ["omp", "forward"])
@pytest.mark.parametrize("family", FIXED)
def test_greedy_paths_follow_their_definitions_over_all_columns(family, method):
    X, y = truth.problem(family, n=60, d=400, rho=0.6)
    Z, order = truth.standard(X), []
    for _ in range(5):
        order.append(next_column(family, Z, y, order, method == "forward"))
    assert screen(X, y, method, family=family, criterion="none", max_size=5).ranking.tolist() == order


@pytest.mark.parametrize("family", FIXED)
def test_sis_ranks_by_the_drop_in_deviance_given_any_kept_column(family):
    X, y = truth.problem(family, n=50, d=16)
    X[:, 10:] = np.random.default_rng(0).permuted(np.tile(np.arange(50) < 12, (6, 1)), axis=1).T
    for given in ([], [1]):
        others = [j for j in range(16) if j not in given]
        order = sorted(others, key=lambda j: deviance(family, X, y, [*given, j], shrunk=False))
        assert screen(X, y, "sis", family=family, keep=given).ranking.tolist() == given + order
    assert screen(X, y, "conditional_sis", family=family, on=[1]).ranking.tolist() == given + order


@pytest.mark.parametrize("family", FIXED)
@pytest.mark.parametrize("criterion", ["ebic", "bic", "aic"])
def test_criteria_add_their_price_to_the_scored_deviance(family, criterion):
    X, y = truth.problem(family, strength=1.5)
    n, terms = len(y), 2 if family == "multinomial" else 1
    price = {"ebic": terms * np.log(n) + 2 * np.log(60), "bic": terms * np.log(n), "aic": 2 * terms}[criterion]
    path = screen(X, y, "lasso", family=family, criterion=criterion, max_size=12, n_lambdas=12).path
    misfits = np.array([deviance(family, X, y, support) for support in path.supports])
    if family == "poisson":
        misfits = np.where(misfits > n, n + n * np.log(misfits / n), misfits)
    expected, scored = (misfits + price * path.sizes) / n, np.isfinite(path.scores)
    np.testing.assert_allclose(path.scores[scored], expected[scored], rtol=1e-7)
    assert path.scores[path.chosen] == pytest.approx(expected.min())


def hidden_variable(family, seed):
    rng = np.random.default_rng(seed)
    common = rng.standard_normal((300, 1))
    X = (rng.standard_normal((300, 300)) + common) / np.sqrt(2)
    X[:, 3] = common[:, 0]
    eta = X[:, :4] @ [3, 3, 3, -4.5 * np.sqrt(2)]
    if family == "cox":
        return X, np.column_stack([rng.exponential(np.exp(-eta)), rng.random(300) < 0.8])
    if family in ("binomial", "multinomial"):
        return X, np.digitize(eta + rng.logistic(size=300), [0] if family == "binomial" else [-2, 2])
    return X, rng.poisson(np.exp(2 + eta / 5) * (rng.gamma(10, 0.1, 300) if family == "negative_binomial" else 1))


@pytest.mark.parametrize("family", truth.MODELLED)
def test_swap_and_isis_find_a_hidden_variable_that_sis_misses(family):
    specs = "swap", {"method": "isis", "then": "swap"}, {"method": "sis", "size": 12, "then": "swap"}
    exact = np.zeros(3)
    for X, y in (hidden_variable(family, seed) for seed in range(6)):
        exact += [screen(X, y, spec, family=family).support.tolist() == [0, 1, 2, 3] for spec in specs]
    assert min(exact[:2]) >= 5 > 1 >= exact[2]


@pytest.mark.parametrize("family", truth.MODELLED)
def test_swap_scores_at_least_as_well_as_forward(family):
    for seed in range(4):
        X, y = truth.problem(family, seed, rho=0.9, strength=3)
        swap, forward = (screen(X, y, method, family=family).path.scores.min() for method in ("swap", "forward"))
        assert swap <= forward + 1e-9


@pytest.mark.parametrize("family", truth.MODELLED)
def test_pure_noise_mostly_leaves_the_model_empty(family):
    problems = [truth.problem(family, seed, n=100, d=1000, strength=0, rho=0) for seed in range(20)]
    for method in ("forward", "lasso"):
        assert sum(not screen(X, y, method, family=family).support.size for X, y in problems) >= 17


def test_overdispersed_noise_does_not_fool_the_poisson_criterion():
    problems = [truth.problem("negative_binomial", seed, n=200, d=500, strength=0) for seed in range(20)]
    assert sum(not screen(X, 5 * y, "omp", family="poisson").support.size for X, y in problems) >= 17


@pytest.mark.parametrize("family", ["binomial", "multinomial"])
def test_no_selection_depends_on_what_the_classes_are_called(family):
    X, y = truth.problem(family, strength=2)
    specs = "sis", "dc_sis", "omp", "swap", {"method": "isis", "size": 6}, {"method": "stability", "draws": 4}
    for spec in (*specs, {"method": "lasso", "criterion": "cv", "n_lambdas": 15}):
        first, second = (np.array(list(names))[y.astype(int)] for names in ("abc", "cab"))
        assert screen(X, first, spec).ranking.tolist() == screen(X, second, spec).ranking.tolist(), spec


@pytest.mark.parametrize("family", truth.MODELLED)
def test_the_wrappers_and_two_stages_keep_the_true_columns(family):
    X, y = truth.problem(family, n=200, strength=1.5)
    specs = [
        {"method": "stability", "draws": 6},
        {"method": "resampled_sis", "draws": 4, "size": 10},
        {"method": "tournament", "size": 8, "group_size": 30},
        {"method": "isis", "variant": "projected", "size": 8},
        {"method": "sis", "size": 20, "then": {"method": "omp", "criterion": "cv", "max_size": 8}, "keep": [9]},
        "sequential_lasso",
    ]
    for spec in specs:
        support = set(screen(X, y, spec, family=family).support.tolist())
        assert {0, 1, 2} <= support, spec
        assert len(support) <= 12, spec


@pytest.mark.slow
def test_dc_sis_ranks_classes_and_matrices_by_their_distance_correlation():
    import dcor

    X, y = truth.problem("multinomial", d=20)
    several = X[:, :2] ** 2 + np.random.default_rng(0).standard_normal((80, 2))
    for family, response, points in (("multinomial", y, np.eye(3)[y.astype(int)]), ("multivariate", several, several)):
        expected = np.argsort([-dcor.distance_correlation(x[:, None], points, method="naive") for x in X.T])
        assert screen(X, response, "dc_sis", family=family).ranking.tolist() == expected.tolist()


def test_swap_climbs_again_after_dropping_to_a_model_far_behind_the_best():
    for seed in range(25):
        rng = np.random.default_rng(seed)
        X = rng.standard_normal((200, 300))
        y = rng.poisson(np.exp(5 + X[:, :6] @ [-0.54, 0.53, -0.5, -0.48, -0.41, 0.52]))
        assert set(range(6)) <= set(screen(X, y, "swap", family="poisson").support)


@pytest.mark.parametrize("method", ["omp", "forward", "swap"])
def test_a_path_goes_on_while_many_true_columns_hide_one_another(method):
    n, d, true = 400, 1000, 56
    price, deepest = (np.log(n) + 2 * np.log(d)) / n, 0
    for seed in range(3):
        rng = np.random.default_rng(seed)
        X = (rng.standard_normal((n, d)) + rng.standard_normal((n, 1))) / np.sqrt(2)
        times = np.log(rng.exponential(size=n)) - X[:, :true] @ np.resize([2, -2], true)
        y = np.column_stack([times.argsort().argsort() + 1, np.ones(n)])
        whole = screen(X, y, method, family="cox", criterion="none").path
        ebic = whole.scores + price * whole.sizes
        assert screen(X, y, method, family="cox").support.tolist() == sorted(whole.supports[ebic.argmin()])
        deepest = max(deepest, (ebic - np.minimum.accumulate(ebic))[: ebic.argmin()].max(initial=0))
    assert deepest > 5 * price  # so the design does put the rule to the test


@pytest.mark.parametrize("n", [41, 42, 65])
def test_the_grouped_lasso_leaves_out_no_violator_whether_n_is_odd_or_even(n):
    rng = np.random.default_rng(n)
    X = rng.standard_normal((n, 90))
    y = np.digitize(X[:, 0] - X[:, 1] + rng.logistic(size=n), [-1, 1])
    Z, classes = (X - X.mean(axis=0)) / X.std(axis=0), np.eye(3)[y]
    grid, coefs = raw_path(X, y, lasso, 15, {"family": "multinomial"})
    for lam, coef in zip(grid, coefs, strict=True):
        levels = np.zeros(3)
        for _ in range(500):  # the intercepts, by gradient steps
            residual = classes - softmax(levels + Z @ coef.T, axis=1)
            levels += 2 * residual.mean(axis=0)
        assert np.linalg.norm(residual.T @ Z / n, axis=0).max() <= lam * (1 + 1e-5)
