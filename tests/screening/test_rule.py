import numpy as np
import pytest
from sklearn.linear_model import Lasso

from helpers import TRUE, random_problem, raw_path, real_data, rss, shared_file, standard_problem, standardised
from screenbench import Path, SizeCapWarning, screen
from screenbench_methods.penalised import lasso

pytestmark = pytest.mark.filterwarnings("ignore::screenbench.SizeCapWarning")


def folds(n, seed=0):
    parts = np.array_split(np.random.default_rng(seed).permutation(n), 5)
    return [(np.setdiff1d(np.arange(n), part), part) for part in parts]


@pytest.mark.parametrize("method", ["omp", "forward", "lasso", "scad", "one_step"])
@pytest.mark.parametrize("rule", [{}, {"ebic_gamma": 0.5}, {"criterion": "bic"}, {"criterion": "aic"}])
def test_criteria_score_the_least_squares_refit(method, rule):
    X, y = random_problem(4, n=50, d=150)
    n, d = X.shape
    penalty = {"bic": np.log(n), "aic": 2}.get(
        rule.get("criterion"), np.log(n) + 2 * rule.get("ebic_gamma", 1) * np.log(d)
    )
    selection = screen(X, y, method, **rule)
    supports = selection.path.supports
    expected = [np.log(rss(X, y, model) / n) + len(model) * penalty / n for model in supports]
    np.testing.assert_allclose(selection.path.scores, expected, atol=1e-9)
    assert len(supports[0]) == 0
    assert selection.support.tolist() == supports[np.argmin(expected)].tolist()


@pytest.mark.parametrize(("n", "d", "cap"), [(100, 5000, 21), (60, 300, 15), (50, 8, 8), (4, 50, 1)])
def test_default_max_size(n, d, cap):
    rng = np.random.default_rng(0)
    assert screen(rng.standard_normal((n, d)), rng.standard_normal(n), "omp").path.sizes.max() == cap


def test_pure_noise_gives_the_empty_model():
    X, _ = standard_problem()
    y = np.random.default_rng(1).standard_normal(60)
    selection = screen(X, y, "omp")
    assert selection.support.size == 0
    assert selection.intercept == pytest.approx(y.mean())


def test_a_penalised_estimate_is_the_least_shrunk_with_its_support():
    X, y = standard_problem()
    _, coefs = raw_path(X, y, lasso, 15)
    matching = [coef for coef in coefs if np.flatnonzero(coef).tolist() == TRUE]
    assert len(matching) > 5
    np.testing.assert_allclose(screen(X, y, "lasso", refit=False).coef, matching[-1] / X.std(axis=0))


@pytest.mark.parametrize("method", ["lasso", "scad", "mcp", "one_step", "adaptive_lasso", "elastic_net"])
@pytest.mark.parametrize(
    ("rule", "refitted"),
    [
        ({}, True),
        ({"criterion": "bic"}, True),
        ({"criterion": "aic"}, True),
        ({"criterion": "cv"}, False),
        ({"criterion": "none"}, False),
        ({"criterion": "none", "refit": True}, True),
        ({"criterion": "aic", "refit": False}, False),
    ],
)
def test_coef_is_the_fit_that_the_rule_scored(method, rule, refitted):
    X, y = standard_problem(noise=3)
    selection = screen(X, y, method, **rule)
    left = np.square(X @ selection.coef + selection.intercept - y).sum()
    assert selection.support.size
    assert (left == pytest.approx(rss(X, y, selection.support))) == refitted


def test_refitting_under_cross_validation_is_the_relaxed_lasso():
    X, y = standard_problem(d=40, noise=2)
    selection = screen(X, y, "lasso", criterion="cv", refit=True, n_lambdas=12, lambda_ratio=0.05)
    errors = np.zeros(11)
    for train, test in folds(60):
        Z = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
        for k, lam in enumerate(selection.path.grid[-11:]):
            active = Lasso(lam, tol=1e-13, max_iter=100_000).fit(Z[train], y[train]).coef_ != 0
            design = np.column_stack([np.ones(60), Z[:, active]])
            errors[k] += np.square(design[test] @ np.linalg.lstsq(design[train], y[train])[0] - y[test]).sum() / 60
    np.testing.assert_allclose(selection.path.scores[-11:], errors)
    assert np.square(X @ selection.coef + selection.intercept - y).sum() == pytest.approx(rss(X, y, selection.support))


def test_a_screeners_own_parameter_keeps_its_value_if_the_rule_shares_its_name():
    def mine(data, *, refit: bool = True) -> Path:
        return Path.nested([10] if refit else [20])

    assert screen(*standard_problem(), mine, refit=False).support.tolist() == [20]


def test_the_default_lasso_predicts_riboflavin():
    X, y = (part.to_numpy() for part in real_data("riboflavin"))
    errors = np.empty(len(y))
    for test in np.array_split(np.random.default_rng(0).permutation(len(y)), 10):
        fit = screen(np.delete(X, test, axis=0), np.delete(y, test), "lasso")
        errors[test] = X[test] @ fit.coef + fit.intercept - y[test]
    assert 1 - np.square(errors).mean() / y.var() >= 0.3


@pytest.mark.parametrize("criterion", ["ebic", "cv", "none"])
def test_the_grid_gives_the_chosen_lambda(criterion):
    X, y = standard_problem(noise=2)
    selection = screen(X, y, "lasso", criterion=criterion, refit=False)
    path = selection.path
    assert len(path.grid) == len(path.scores) == len(path.supports)
    # At a lasso solution, the largest correlation with the residual is λ.
    residual = y - X @ selection.coef - selection.intercept
    assert np.abs(standardised(X, y)[0].T @ residual).max() / 60 == pytest.approx(path.grid[path.chosen])


def test_a_model_at_the_cap_is_flagged():
    X, y = standard_problem()
    with pytest.warns(SizeCapWarning):
        assert screen(X, y, "omp", max_size=2).at_cap
    assert not screen(X, y, "omp").at_cap
    assert not screen(X[:, TRUE], y, "omp").at_cap  # there was no larger model to cut off


def test_cross_validation_of_the_lasso_matches_scikit_learn_fold_by_fold():
    X, y = standard_problem(d=40, noise=2)
    selection = screen(X, y, "lasso", criterion="cv", n_lambdas=12, lambda_ratio=0.05, seed=7)
    errors = np.zeros(12)
    for train, test in folds(60, seed=7):
        Z = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
        for k, lam in enumerate(selection.path.grid[1:]):
            model = Lasso(lam, tol=1e-13, max_iter=100_000).fit(Z[train], y[train])
            errors[k] += np.square(model.predict(Z[test]) - y[test]).sum() / 60
    np.testing.assert_allclose(selection.path.scores[1:], errors, rtol=1e-7)
    best = Lasso(selection.path.grid[selection.path.chosen], tol=1e-13).fit(*standardised(X, y))
    np.testing.assert_allclose(selection.coef * X.std(axis=0), best.coef_, atol=1e-7)


@pytest.mark.parametrize("keep", [[], [3, 10]])
def test_cross_validation_of_omp_matches_refits_step_by_step(keep):
    X, y = standard_problem(noise=2)
    errors = np.zeros(6)
    for train, test in folds(60):
        for k in range(6):
            fit = screen(X[train], y[train], "omp", max_size=k + 1, criterion="none", keep=keep)
            errors[k] += np.square(X[test] @ fit.coef + fit.intercept - y[test]).sum() / 60
    np.testing.assert_allclose(screen(X, y, "omp", criterion="cv", max_size=6, keep=keep).path.scores[1:], errors)


def test_the_first_stage_is_redone_in_each_fold():
    X, y = standard_problem(noise=3)
    selection = screen(X, y, "sis", size=8, then={"method": "scad", "criterion": "cv"})
    grid = selection.path.grid[1:]
    errors = np.zeros(len(grid))
    for train, test in folds(60):
        Z, centred = (X - X[train].mean(axis=0)) / X[train].std(axis=0), y[train] - y[train].mean()
        kept = np.sort(np.argsort(-np.abs(Z[train].T @ centred))[:8])

        def on_the_full_grid(data):
            from dataclasses import replace

            from screenbench_methods.penalised import scad

            return scad(replace(data, grid=grid))

        coefs = raw_path(X[train][:, kept], y[train], on_the_full_grid, 8)[1]
        errors += np.square(coefs @ Z[test][:, kept].T + y[train].mean() - y[test]).sum(axis=1) / 60
    np.testing.assert_allclose(selection.path.scores[1:], errors)


def test_screening_then_cross_validating_finds_no_skill_in_noise():
    rng = np.random.default_rng(0)
    gains = []
    for _ in range(20):
        X, y = rng.standard_normal((60, 2000)), rng.standard_normal(60)
        scores = screen(X, y, "sis", then={"method": "scad", "criterion": "cv"}).path.scores
        gains.append(1 - scores.min() / scores[0])
    assert np.mean(gains) < 0.1  # screening once, outside the folds, gives about 0.6


def test_the_second_stage_pays_for_the_original_d():
    X, y = standard_problem()
    selection = screen(X, y, "sis", then="forward")
    expected = [
        np.log(rss(X, y, m) / 60) + len(m) * (np.log(60) + 2 * np.log(300)) / 60 for m in selection.path.supports
    ]
    np.testing.assert_allclose(selection.path.scores, expected)
    assert set(selection.ranking) <= set(screen(X, y, "sis").support)


@pytest.mark.parametrize("keep", [[], [0, 5]])
def test_the_refit_gives_longleys_certified_coefficients(keep):
    lines = shared_file("nist/Longley.dat").read_text().splitlines()
    certified = [float(line.split()[1]) for line in lines if line.strip()[:2] in {f"B{k}" for k in range(7)}]
    table = np.loadtxt(lines[60:])
    selection = screen(table[:, 1:], table[:, 0], "sis", size=6, keep=keep)
    np.testing.assert_allclose([selection.intercept, *selection.coef], certified, rtol=1e-10)


@pytest.mark.parametrize("keep", [[], [0, 3]])
def test_the_refit_recovers_an_ill_conditioned_polynomial(keep):
    X = np.vander(np.arange(21.0), 6, increasing=True)[:, 1:]
    # Sixth differences are orthogonal to every quintic, so they leave the exact coefficients at 1.
    noise = np.zeros(21)
    noise[7:14] = [1, -6, 15, -20, 15, -6, 1]
    selection = screen(X, 1 + X.sum(axis=1) + 100 * noise, "sis", size=5, keep=keep)
    np.testing.assert_allclose([selection.intercept, *selection.coef], 1, rtol=1e-7)
