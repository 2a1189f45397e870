from itertools import product

import numpy as np
import pytest

import likelihoods as truth
from helpers import needs_r, raw_path
from screenbench import screen
from screenbench.families.splitting import stratified_parts
from screenbench_methods import penalised

SLOPES = {
    "scad": lambda lam, t: np.clip((3.7 * lam - t) / 2.7, 0, lam),
    "mcp": lambda lam, t: np.maximum(lam - t / 3, 0),
}


def worst_violation(family, method, X, y, keep=(), **problem):
    """Of the optimality conditions, over all columns and some λs of the path, as a share of the largest λ."""
    n, others = len(y), np.delete(np.arange(X.shape[1]), keep)
    grid, coefs = raw_path(X, y, getattr(penalised, method), 25, {"family": family, "keep": keep, **problem})
    kept, coefs = X[:, keep], coefs[..., : len(others)]
    base = truth.design("binomial", kept)
    Z = truth.standard(X[:, others] - base @ np.linalg.lstsq(base, X[:, others], rcond=None)[0])
    options = {"alpha": truth.dispersion(y, kept)} if family == "negative_binomial" else {}
    options |= {"efron": problem.get("ties") != "breslow"}
    y = truth.target(family, y)
    marginal = np.linalg.norm(np.atleast_2d(truth.fit(family, y, kept, **options)[2] @ Z), axis=0) / n
    worst = 0
    for k in np.unique(np.linspace(0, len(grid) - 1, 7).astype(int)):
        lam, beta = grid[k], np.atleast_2d(coefs[k])
        _, _, r, W = truth.fit(family, y, kept, coefs[k] @ Z.T, **options)
        sizes, gradient = (
            np.linalg.norm(beta, axis=0),
            np.atleast_2d(r @ Z) / n - (method == "elastic_net") * lam * beta,
        )
        if method in SLOPES:
            weights = SLOPES[method](lam, np.einsum("ij,ij->j", Z, W @ Z) / n * sizes)
        else:
            weights = {"one_step": SLOPES["scad"](lam, marginal), "adaptive_lasso": lam / marginal}.get(method, lam)
        gap = np.linalg.norm(gradient - weights * beta / np.maximum(sizes, 1e-300), axis=0)
        worst = max(worst, (gap - weights * (sizes == 0)).max())
    assert np.count_nonzero(sizes) >= 3
    return worst / marginal.max()


CONVEX = ["lasso", "elastic_net", "adaptive_lasso", "one_step"]


@pytest.mark.parametrize(
    ("family", "method"), [*product(truth.MODELLED, CONVEX), *product(truth.MODELLED[:-1], SLOPES)]
)
def test_every_fit_meets_its_optimality_conditions_over_all_columns(family, method):
    for seed, keep in ((0, []), (1, [5, 7])):
        X, y = truth.problem(family, seed, n=70, d=150)
        ties = {"ties": "breslow"} if family == "cox" and seed else {}
        assert worst_violation(family, method, X, y, keep, **ties) < 1e-6


@pytest.mark.parametrize("family", ["binomial", "poisson", "cox", "multinomial"])
def test_the_conditions_hold_with_rare_columns_copies_and_strong_signals(family):
    X, y = truth.problem(family, 2, n=90, d=120, strength=3, rho=0.9)
    X[:, 60:] = np.random.default_rng(0).permuted(np.tile(np.arange(90) < 2, (60, 1)), axis=1).T
    X[:, 10], X[:, 11] = -X[:, 0], X[:, 1] + X[:, 2]
    assert worst_violation(family, "lasso", X, y) < 1e-6
    assert 10 not in screen(X, y, "lasso", family=family, criterion="none").ranking


@needs_r
def test_lasso_paths_and_cross_validation_equal_glmnets(tmp_path):
    arrays, ours = {}, []
    for family in ("binomial", "poisson", "cox", "multinomial"):
        X, y = truth.problem(family)
        problem = {"family": family} | ({"ties": "breslow"} if family == "cox" else {})
        scored = screen(X, y, "lasso", criterion="cv", max_size=60, n_lambdas=12, lambda_ratio=0.2, **problem).path
        grid, coefs = raw_path(X, y, penalised.lasso, 60, problem, n_lambdas=12, lambda_ratio=0.2)
        strata = {"cox": y.T[-1], "poisson": y > 0}.get(family, y)
        folds = np.empty(len(y))
        for number, part in enumerate(stratified_parts(strata, 5, np.random.default_rng(0)), start=1):
            folds[part] = number
        arrays |= {f"X_{family}": truth.standard(X), f"y_{family}": y, f"grid_{family}": grid, f"folds_{family}": folds}
        ours += [coefs, (scored.scores[1:] - scored.scores[1]) * (len(y) / y[:, 1].sum() if family == "cox" else 1)]
    code = """
        suppressMessages(library(glmnet))
        for (f in c("binomial", "poisson", "cox", "multinomial")) {
          part <- function(name) get(paste0(name, "_", f))
          y <- if (f == "cox") survival::Surv(y_cox[, 1], y_cox[, 2]) else part("y")
          cv <- cv.glmnet(part("X"), y, family = f, lambda = part("grid"), foldid = part("folds"), thresh = 1e-16,
                          type.multinomial = "grouped", maxit = 1e7)
          beta <- cv$glmnet.fit$beta
          give(if (f == "multinomial") aperm(simplify2array(lapply(beta, as.matrix)), c(1, 3, 2)) else as.matrix(beta))
          give(cv$cvm - cv$cvm[1])  # its Cox deviance has a constant of its own
        }
    """
    for mine, theirs in zip(ours, truth.in_r(tmp_path, code, **arrays), strict=True):
        np.testing.assert_allclose(mine.ravel(), theirs, atol=1e-5)


@pytest.mark.parametrize("method", ["lasso", "scad", "mcp", "one_step", "omp", "forward", "swap"])
def test_a_column_that_decides_the_response_is_selected_alone(method):
    X = np.random.default_rng(0).standard_normal((100, 200))
    X[:, 7] = np.exp(X[:, 7])
    for y in (X[:, 7] > 1, np.column_stack([X[:, 7], np.ones(100)])):
        selection = screen(X, y, method)
        assert (selection.support.tolist(), selection.separated, selection.at_cap) == ([7], True, False)
        assert np.isfinite(selection.coef).all()


@pytest.mark.parametrize("method", ["lasso", "scad", "one_step", "omp", "forward", "swap", "isis"])
def test_a_column_that_varies_only_before_the_first_event_is_never_selected(method):
    X, y = truth.problem("cox", d=6)
    y[:4], X[:, 3] = (0, 0), np.where(np.arange(80) < 4, X[:, 3], 0)
    assert 3 not in screen(X, y, method, **{} if method == "isis" else {"criterion": "none"}).support


def test_huge_counts_do_not_end_a_path_before_the_weak_effects():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((100, 300))
    y = rng.poisson(np.exp(14 + X[:, :3] @ [1, 0.1, 0.005]))
    for method in ("scad", "forward"):
        assert screen(X, y, method, family="poisson").support.tolist() == [0, 1, 2]


@pytest.mark.parametrize("family", ["binomial", "poisson", "negative_binomial", "cox"])
def test_a_kept_column_that_separates_some_samples_acts_as_if_they_were_left_out(family):
    X, y = truth.problem(family, n=200, strength=1.5)
    X[:, 9] = np.arange(200) < 5
    y[:5] = (y[:, 0].max(), 0) if family == "cox" else 0
    for method in ("lasso", "scad", "adaptive_lasso"):
        selection = screen(X, y, method, family=family, keep=[9])
        assert selection.support.tolist() == [*screen(X[5:], y[5:], "forward", family=family).support, 9]
        assert selection.path.sizes.max() > 20


def test_a_step_that_overshoots_through_zero_does_not_lose_its_column():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        X = np.exp(rng.standard_normal((100, 20)))
        y = rng.poisson(np.exp(np.minimum(0.5 * X[:, 0], 12)))
        assert 0 in screen(X, y, "lasso", family="poisson").support


@pytest.mark.parametrize("method", ["lasso", "elastic_net"])
def test_the_grouped_conditions_hold_on_nearly_equal_columns(method):
    rng = np.random.default_rng(0)
    amounts = rng.standard_normal((120, 8))
    peaks = np.exp(-((np.linspace(0, 1, 200) - rng.random((8, 1))) ** 2) / 0.05)
    y = (4 * amounts[:, :3] + rng.gumbel(size=(120, 3))).argmax(axis=1)
    assert worst_violation("multinomial", method, amounts @ peaks + 1e-4 * rng.standard_normal((120, 200)), y) < 1e-6
