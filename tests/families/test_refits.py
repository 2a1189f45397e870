import numba
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

import likelihoods as truth
from helpers import needs_r
from screenbench import FAMILIES, Screener, SeparationWarning, screen
from screenbench.families.kernels import elementary
from screenbench.families.reading import read_response

SIX = np.arange(1.0, 7)


def refit(x, y, **options):
    """The selection of every column, and the `data` behind it."""
    seen = []
    everything = Screener("all", lambda data: seen.append(data) or range(data.d), families=FAMILIES)
    return screen(np.reshape(x, (len(x), -1)), y, everything, **options), *seen


def scored_deviance(data):
    return data.likelihood.fit(data.take(range(data.d)).T).deviance


def test_exp_and_log_agree_with_the_c_librarys():
    each = numba.njit(lambda x, y: (elementary.exp(x), elementary.log(y), elementary.log1p(y)))
    rng = np.random.default_rng(0)
    xs = np.concatenate([rng.normal(0, 3, 2000), rng.uniform(-700, 700, 500)])
    ours = np.array([each(x, y) for x, y in zip(xs, np.exp(xs), strict=True)])
    np.testing.assert_allclose(ours[:2000, 0], np.exp(xs[:2000]), rtol=2e-15)
    np.testing.assert_allclose(ours.T, [np.exp(xs), np.log(np.exp(xs)), np.log1p(np.exp(xs))], rtol=1e-13)


@needs_r
def test_refits_equal_rs_glm_and_coxph(tmp_path):
    X = truth.problem("cox", d=5)[0]
    ys = {family: truth.problem(family, d=5)[1] for family in ("binomial", "poisson", "cox")}
    code = """
        for (f in c("binomial", "poisson")) give(coef(glm(get(paste0("y_", f)) ~ X, f, epsilon = 1e-14)))
        library(survival)
        tight <- coxph.control(eps = 1e-13, toler.chol = 1e-14)
        for (t in c("efron", "breslow")) give(coef(coxph(Surv(y_cox[, 1], y_cox[, 2]) ~ X, ties = t, control = tight)))
    """
    logistic, counts, efron, breslow = truth.in_r(tmp_path, code, X=X, **{f"y_{f}": y for f, y in ys.items()})
    X_of = {family: truth.problem(family, d=5)[0] for family in ys}
    assert all(np.allclose(truth.standard(other), truth.standard(X)) for other in X_of.values())
    for family, expected in (("binomial", logistic), ("poisson", counts)):
        selection = refit(X, ys[family], family=family)[0]
        np.testing.assert_allclose([selection.intercept, *selection.coef], expected, rtol=1e-9)
    for ties, expected in (("efron", efron), ("breslow", breslow)):
        selection = refit(X, ys["cox"], ties=ties)[0]
        np.testing.assert_allclose(selection.coef, expected, rtol=1e-9)
        assert (selection.intercept, selection.separated) == (0, False)


@pytest.mark.parametrize("family", truth.MODELLED)
@pytest.mark.parametrize("seed", range(3))
def test_a_refit_with_kept_columns_is_the_maximum_and_has_its_deviance(family, seed):
    X, y = truth.problem(family, seed, d=5)
    options = {"alpha": truth.dispersion(y, X)} if family == "negative_binomial" else {}
    selection, data = refit(X, y, family=family, keep=[1, 4][:seed])
    ours = np.asarray(selection.intercept)[..., None] + selection.coef @ X.T
    eta, *_ = truth.fit(family, truth.target(family, y), X, **options)
    free = {"cox": -1, "multinomial": 0}.get(family)  # the axis along which a constant makes no difference
    gap = ours - eta - (0 if free is None else (ours - eta).mean(axis=free))
    assert np.abs(gap).max() < 1e-6
    scored = truth.fit(family, truth.target(family, y, shrunk=True), X, **options)[1]
    assert scored_deviance(data) == pytest.approx(scored, abs=1e-7)


def test_a_multinomial_refit_is_scikit_learns():
    X, y = truth.problem("multinomial", d=4)
    theirs = LogisticRegression(alpha=1e-12, solver="newton-cg", tol=1e-12).fit(X, y)
    selection = refit(X, np.array(["a", "b", "c"])[y.astype(int)])[0]
    np.testing.assert_allclose(selection.coef, theirs.coef_ - theirs.coef_.mean(axis=0), atol=1e-6)
    assert selection.classes == ("a", "b", "c")


@pytest.mark.parametrize("mean", [0.3, 5, 1e6])
def test_counts_with_no_overdispersion_get_poissons_refit(mean):
    x = np.random.default_rng(0).standard_normal(200)
    y = np.random.default_rng(1).binomial(int(20 * mean), np.exp(0.3 * x) / 20)
    coefs = [refit(x, y, family=family)[0].coef for family in ("poisson", "negative_binomial")]
    np.testing.assert_allclose(*coefs, rtol=1e-9)


def test_separated_classes_get_the_shrunk_fit_and_say_so():
    with pytest.warns(SeparationWarning, match="shrunk"):
        selection, data = refit(SIX, [0, 0, 0, 1, 1, 1])
    found = selection.intercept, *selection.coef, scored_deviance(data), data.likelihood.null.deviance
    assert found == pytest.approx((-5.634775, 1.609936, 0.873601, 5.229942), abs=1e-6)
    assert "separated=True" in repr(selection)


def test_separation_is_told_from_overlap_however_slight():
    rng = np.random.default_rng(0)
    for _ in range(20):
        x = np.sort(rng.standard_normal(60))
        y = np.arange(60) > rng.integers(5, 55)
        overlapping, edge = y.copy(), y.argmax()
        overlapping[[edge - 1, edge]] = True, False
        rare = np.column_stack([rng.standard_normal(60), np.arange(60) == 59])
        assert [refit(*pair)[0].separated for pair in ((x, y), (x, overlapping), (rare, y))] == [True, False, True]
    eta = truth.fit("binomial", truth.target("binomial", 1.0 * y, shrunk=True), x[:, None])[0]
    selection = refit(x, y)[0]
    np.testing.assert_allclose(selection.intercept + selection.coef[0] * x, eta, atol=1e-6)


def test_a_poisson_slope_that_diverges_still_has_its_deviance():
    selection, data = refit([1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 2, 3], family="poisson")
    assert selection.separated
    assert scored_deviance(data) == pytest.approx(1.046496, abs=1e-6)


@pytest.mark.parametrize(
    ("ties", "slope", "deviance"), [("efron", 0.572307, 10.848811), ("breslow", 0.506574, 11.977456)]
)
def test_tied_times(ties, slope, deviance):
    selection, data = refit([2, 0, 1, 1, 0, -1], np.column_stack([[1, 1, 2, 2, 2, 3], [1, 1, 1, 0, 1, 0]]), ties=ties)
    assert (*selection.coef, scored_deviance(data)) == pytest.approx((slope, deviance), abs=1e-6)
    assert refit(SIX, np.ones((6, 2)), ties=ties)[0].coef.tolist() == [0]


def test_a_column_that_marks_the_first_death_has_a_huge_score_and_a_modest_drop():
    _, data = refit(np.arange(200) == 0, np.column_stack([np.arange(200), np.ones(200)]))
    gradient, _, information = data.likelihood.expand(data.likelihood.null, data.take([0]).T)
    assert gradient.item() ** 2 / information.item() == pytest.approx(199)
    assert data.likelihood.drops(data.source()) == pytest.approx([10.5966], abs=1e-4)


def test_measures_of_prediction_equal_their_definitions():
    rng = np.random.default_rng(0)
    risks, y = rng.standard_normal(150).round(1), rng.random(150) < 0.3
    measures = read_response(y).measures(risks)
    assert measures["auc"].value == pytest.approx(roc_auc_score(y, risks))
    assert measures["deviance"].value == pytest.approx(2 * log_loss(y, 1 / (1 + np.exp(-risks))))
    assert measures["error_rate"].value == np.mean((risks > 0) != y)
    wins = (np.sign(np.subtract.outer(risks[y], risks[~y])) + 1) / 2
    delong = np.sqrt(wins.mean(axis=1).var(ddof=1) / y.sum() + wins.mean(axis=0).var(ddof=1) / (~y).sum())
    assert measures["auc"].error == pytest.approx(delong, rel=0.02)


def test_an_auc_knows_each_samples_part_in_it_and_the_spread_of_chance():
    rng = np.random.default_rng(0)
    risks, y = rng.standard_normal(150), rng.random(150) < 0.2
    auc = read_response(y).measures(risks)["auc"]
    left_out = np.array([roc_auc_score(np.delete(y, k), np.delete(risks, k)) for k in range(150)])
    assert np.corrcoef(auc.influence, -left_out)[0, 1] > 0.999
    assert np.linalg.norm(auc.leverage) == pytest.approx(
        np.sqrt(150 / (12 * y.sum() * (~y).sum()))
    )  # Mann and Whitney's


def test_the_auc_of_several_classes_is_scikit_learns_one_against_the_rest():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 4, 100)
    predictor = rng.standard_normal((4, 100)) + (y == np.arange(4)[:, None])
    expected = roc_auc_score(y, (np.exp(predictor) / np.exp(predictor).sum(axis=0)).T, multi_class="ovr")
    assert read_response(y, "multinomial").measures(predictor)["auc"].value == pytest.approx(expected)


@needs_r
def test_concordance_and_its_error_equal_rs(tmp_path):
    X, y = truth.problem("cox", n=200)
    risks = truth.standard(X)[:, 0].round(1)
    code = (
        "library(survival); c <- concordance(Surv(y[, 1], y[, 2]) ~ x, reverse = TRUE); give(c(c$concordance, c$var))"
    )
    [(value, variance)] = truth.in_r(tmp_path, code, x=risks, y=y)
    ours = read_response(y).measures(risks)["concordance"]
    assert (ours.value, ours.error) == (pytest.approx(value), pytest.approx(variance**0.5, rel=0.01))


@pytest.mark.parametrize("keep", [[], [1]])
@pytest.mark.parametrize("outlier", [-1e4, -1e6])
def test_an_outlier_that_the_fit_ignores_leaves_the_intercept_alone(outlier, keep):
    X, y = truth.problem("poisson", d=3)
    X[0, 0], y[0] = outlier, 0
    whole, rest = (refit(X[start:], y[start:], family="poisson", keep=keep)[0] for start in (0, 1))
    np.testing.assert_allclose([whole.intercept, *whole.coef], [rest.intercept, *rest.coef], rtol=1e-5)


@pytest.mark.parametrize("family", ["poisson", "negative_binomial"])
def test_overfitted_sparse_counts_keep_their_mean_and_their_cross_validation(family):
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X = rng.standard_normal((100, 200))
        y = rng.poisson(np.exp(X[:, 0] - 2.3))
        selection = screen(X, y, "sis", family=family)
        assert np.exp(selection.intercept + X @ selection.coef).mean() == pytest.approx(y.mean(), rel=0.2)
        assert not np.isnan(screen(X, y, "omp", family=family, criterion="cv", max_size=12).path.scores).any()


def test_wild_outliers_leave_a_multinomial_fit_finite():
    rng = np.random.default_rng(21)
    X = rng.standard_normal((40, 10))
    X[rng.integers(40, size=10), range(10)] *= 1e8
    assert np.isfinite(screen(X, np.arange(40) % 8, "sis", family="multinomial").coef).all()
    tiny = np.array([[17932.5, -0.93, -0.83, 0.32, -1.69], [-3081.6, 0, -0.25, 0.56, -0.47]]).T
    assert np.isfinite(screen(tiny, [2, 0, 2, 2, 1], "lasso", family="multinomial", keep=[0]).coef).all()


@pytest.mark.parametrize("family", ["binomial", "poisson", "cox", "multinomial"])
@pytest.mark.parametrize("strength", [0, 1, 8])
def test_each_columns_drop_is_that_of_its_own_fit_however_strong_skewed_or_tied(family, strength):
    X, y = truth.problem(
        family, 7, n=280, d=12, strength=min(strength, 2) if family == "poisson" else strength, rho=0.99
    )
    X[:, 8:10], X[:, 10:] = np.exp(truth.standard(X)[:, 8:10]), np.random.default_rng(0).random((280, 2)) < 0.1
    for ties in ({"ties": "efron"}, {"ties": "breslow"}) if family == "cox" else ({},):
        data, efron = refit(X, y, family=family, **ties)[1], ties.get("ties") != "breslow"
        deviances = [
            truth.fit(family, truth.target(family, y), truth.standard(X)[:, own], efron=efron)[1]
            for own in ([], *np.c_[:12])
        ]
        np.testing.assert_allclose(
            data.likelihood.drops(data.source()), -np.subtract(deviances[1:], deviances[0]), atol=2e-6, rtol=0
        )
