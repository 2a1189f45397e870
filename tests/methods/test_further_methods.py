import itertools

import numpy as np
import pytest
from scipy import special
from sklearn.linear_model import enet_path, lars_path, lasso_path

from helpers import TRUE, random_problem, raw_path, rss, standard_problem, standardised
from screenbench import screen
from screenbench_methods import screenbench_screeners
from screenbench_methods.penalised import adaptive_lasso, elastic_net, mcp, scad

pytestmark = pytest.mark.filterwarnings("ignore::screenbench.SizeCapWarning")
TIGHT = {"tol": 1e-14, "max_iter": 200_000}


@pytest.mark.parametrize("l1_ratio", [0.2, 0.5, 1.0])
def test_elastic_net_matches_scikit_learn_on_a_scaled_response(l1_ratio):
    X, y = standard_problem(noise=2)
    grid, coefs = raw_path(X, y, elastic_net, 58, l1_ratio=l1_ratio, n_lambdas=30)
    Z, centred = standardised(X, y)
    expected = enet_path(Z, centred / y.std(), l1_ratio=l1_ratio, alphas=grid / y.std() / l1_ratio, **TIGHT)[1]
    assert len(grid) > 8
    np.testing.assert_allclose(coefs, expected.T * y.std(), atol=1e-7)


def test_adaptive_lasso_is_the_lasso_on_reweighted_columns():
    X, y = standard_problem(noise=2)
    grid, coefs = raw_path(X, y, adaptive_lasso, 30, gamma=2, n_lambdas=30)
    Z, centred = standardised(X, y)
    weights = np.corrcoef(X.T, y)[-1, :-1] ** 2
    np.testing.assert_allclose(coefs, lasso_path(Z * weights, centred, alphas=grid, **TIGHT)[1].T * weights, atol=1e-7)


def test_adaptive_lasso_as_a_second_stage_can_start_from_least_squares():
    selection = screen(*standard_problem(), "sis", size=25, then={"method": "adaptive_lasso", "initial": "ols"})
    assert selection.support.tolist() == TRUE


@pytest.mark.parametrize("seed", range(4))
def test_sequential_lasso_matches_partly_penalised_lassos(seed):
    X, y = random_problem(seed, n=50, d=60)
    Z, centred = standardised(X, y)
    chosen, scores, gamma = [], [], 1 - np.log(50) / (2.1 * np.log(60))
    while len(scores) < 2 or scores[-1] < scores[-2]:
        # Leaving columns unpenalised is the same as projecting them out.
        away = np.eye(50) - Z[:, chosen] @ np.linalg.pinv(Z[:, chosen])
        chosen.append(lars_path(away @ Z, away @ centred, method="lasso", max_iter=1)[1][0])
        penalty = len(chosen) * np.log(50) + 2 * gamma * np.log(special.comb(60, len(chosen)))
        scores.append(50 * np.log(rss(X, y, chosen) / 50) + penalty)
    assert screen(X, y, "sequential_lasso").support.tolist() == sorted(chosen[:-1])


def test_sequential_lasso_does_not_stop_short_of_many_true_variables():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(100):
        X = rng.standard_normal((100, 1000))
        beta = rng.choice([-1, 1], 14) * (4 * np.log(100) / 10 + np.abs(rng.standard_normal(14)))
        y = X[:, :14] @ beta + np.sqrt(beta @ beta / 20) * rng.standard_normal(100)
        covered += set(range(14)) <= set(screen(X, y, "sequential_lasso").support)
    assert covered >= 45  # stopping by the selection rule's EBIC covers about 1


@pytest.mark.parametrize(("n", "d"), [(30, 200), (80, 20)])
def test_holp_matches_its_formulas(n, d):
    X, y = random_problem(5, n=n, d=d)
    Z, centred = standardised(X, y)
    plain = np.linalg.pinv(Z, rcond=1e-9) @ centred
    ridge = Z.T @ np.linalg.solve(Z @ Z.T + 10 * np.eye(n), centred)
    assert screen(X, y, "holp").ranking.tolist() == np.argsort(-np.abs(plain)).tolist()
    assert screen(X, y, "ridge_holp").ranking.tolist() == np.argsort(-np.abs(ridge)).tolist()


def test_conditional_sis_is_sis_with_keep_in_the_callers_numbering():
    X, y = standard_problem()
    X[:, 0] = 1
    assert (
        screen(X, y, "conditional_sis", on=[5, 10]).ranking.tolist()
        == screen(X, y, "sis", keep=[5, 10]).ranking.tolist()
    )


@pytest.mark.parametrize("name", [screener.name for screener in screenbench_screeners() if screener.fixed_size])
@pytest.mark.parametrize(("size", "expected"), [(1, 1), (7, 7), (None, 14)])
def test_a_screen_keeps_size_columns(name, size, expected):
    assert len(screen(*standard_problem(), name, size=size).support) == expected


def test_conditional_sis_counts_its_given_columns_and_drops_none():
    X, y = standard_problem()
    assert screen(X, y, "conditional_sis", on=[5, 10], size=4).support.tolist() == [5, *TRUE]
    assert screen(X, y, "conditional_sis", on=[5, 10], size=1).support.tolist() == [5, 10]


@pytest.mark.parametrize("seed", range(15))
def test_no_single_swap_improves_the_chosen_subset(seed):
    X, y = random_problem(seed, n=40, d=18)
    chosen = set(screen(X, y, "swap").support.tolist())
    swaps = ((chosen - {out}) | {new} for out in chosen for new in set(range(18)) - chosen)
    assert all(rss(X, y, model) >= rss(X, y, chosen) * (1 - 1e-8) for model in swaps)


def test_swap_finds_the_exhaustive_best_subset_more_often_than_forward_regression():
    found = {"swap": 0, "forward": 0}
    for seed in range(30):
        rng = np.random.default_rng(seed)
        X = rng.standard_normal((40, 12)) * 0.4 + rng.standard_normal((40, 2)) @ rng.standard_normal((2, 12))
        y = X[:, :3] @ [2, -2, 2] + 0.5 * rng.standard_normal(40)
        best = list(min(itertools.combinations(range(12), 3), key=lambda model: rss(X, y, model)))
        for method in found:
            found[method] += screen(X, y, method).path.supports[3].tolist() == best
    assert found["swap"] >= 28 > found["forward"]


@pytest.mark.parametrize("seed", range(8))
def test_swap_reports_true_residuals_and_coefficients(seed):
    X, y = random_problem(seed)
    selection = screen(X, y, "swap", criterion="none")
    expected = [np.log(rss(X, y, model) / len(y)) for model in selection.path.supports]
    np.testing.assert_allclose(selection.path.scores, expected, atol=1e-8)
    assert np.square(X @ selection.coef + selection.intercept - y).sum() == pytest.approx(rss(X, y, selection.support))


def halves(n, draws):
    rng = np.random.default_rng(0)
    for _ in range(draws // 2):
        yield from np.split(rng.permutation(n), 2)


def test_stability_selection_counts_votes_over_complementary_halves():
    X, y = standard_problem(noise=3)
    votes = sum(np.isin(np.arange(300), screen(X[rows], y[rows], "sis", size=30).support) for rows in halves(60, 20))
    selection = screen(X, y, "stability", base={"method": "sis", "size": 30}, draws=20, threshold=0.5)
    assert selection.support.tolist() == np.flatnonzero(votes >= 10).tolist()
    assert votes[selection.ranking].tolist() == sorted(votes[votes > 0], reverse=True)


def test_resampled_sis_ranks_by_mean_elastic_net_coefficient():
    X, y = standard_problem(noise=2)
    weight = np.zeros(300)
    for rows in halves(60, 6):
        Z, centred = standardised(X[rows], y[rows])
        kept = np.argsort(-np.abs(Z.T @ centred))[:8]
        alpha = 0.1 * np.abs(Z.T @ centred).max() / 30 / centred.std() / 0.5
        coef = enet_path(Z[:, kept], centred / centred.std(), l1_ratio=0.5, alphas=[alpha], **TIGHT)[1][:, 0]
        weight[kept] += np.abs(coef) * centred.std() * X.std(axis=0)[kept] / X[rows].std(axis=0)[kept]
    assert screen(X, y, "resampled_sis", size=8, draws=6).ranking[:8].tolist() == np.argsort(-weight)[:8].tolist()


def test_tournament_matches_rounds_of_least_angle_lassos():
    X, y = standard_problem()
    Z, centred = standardised(X, y)
    rng, players = np.random.default_rng(0), np.arange(300)
    for count in (5, 1):
        groups = np.array_split(rng.permutation(players), count)
        players = np.concatenate([g[lars_path(Z[:, g], centred, method="lasso", max_iter=3)[1]] for g in groups])
    assert screen(X, y, "tournament", size=3).ranking.tolist() == players.tolist()


def test_random_is_uniform_and_seeded():
    X, y = standard_problem()
    counts = np.bincount(np.concatenate([screen(X[:, :10], y, "random", size=3, seed=s).support for s in range(500)]))
    assert np.abs(counts - 150).max() < 4 * np.sqrt(500 * 0.3 * 0.7)
    assert screen(X, y, "random", seed=1).support.tolist() == screen(X, y, "random", seed=1).support.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("function", [scad, mcp])
def test_concave_paths_reach_a_mean_objective_no_worse_than_skglms(function):
    pytest.importorskip("skglm")
    from screenbench_peers.python import skglm_path

    flat, slope = (1, 1 / 2.7) if function is scad else (0, 1 / 3)
    differences = []
    for seed in range(40):
        X, y = random_problem(seed, n=50, d=200)
        grid, ours = raw_path(X, y, function, 48, lambda_ratio=0.02)
        Z, centred = standardised(X, y)
        lam, objectives = grid[:, None], []
        for coefs in (ours, skglm_path(Z, centred, function.__name__, grid, 200)):
            t = np.minimum(np.abs(coefs), lam * (flat + 1 / slope))
            penalty = (lam * t - slope * np.maximum(t - flat * lam, 0) ** 2 / 2).sum(axis=1)
            objectives.append((np.square(centred - coefs @ Z.T).mean(axis=1) / 2 + penalty).mean())
        differences.append(np.log(objectives[0] / objectives[1]))
    assert np.mean(differences) <= 2 * np.std(differences) / np.sqrt(len(differences))
