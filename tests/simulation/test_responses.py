import numpy as np
import pytest
from scipy import special, stats

import screenbench
from helpers import write
from screenbench import InputError
from screenbench.plugins.registry import installed_registry
from screenbench.scenario.designs import resolve_design
from screenbench.scenario.load import load_scenario

BASE = {"n": 40_000, "d": 6, "coefficients": {"kind": "fixed", "values": [1.6, -1.2]}}  # sd(Xβ) = 2


def draw(response, **more):
    return resolve_design(BASE | {"response": response} | more, installed_registry()).draw(np.random.default_rng(0))


def refit(drawn):
    return screenbench.screen(drawn.sample.X, drawn.y, "sis", family=drawn.response.name)


@pytest.mark.parametrize("predictors", ["independent", "genotypes", {"kind": "heavy_tailed", "df": 9}])
def test_the_prevalence_censoring_and_mean_are_as_set(predictors):
    assert draw({"kind": "binomial", "prevalence": 0.1}, predictors=predictors).y.mean() == pytest.approx(
        0.1, abs=0.005
    )
    assert draw({"kind": "cox", "censoring": 0.3}, predictors=predictors).y[:, 1].mean() == pytest.approx(
        0.7, abs=0.008
    )
    weak = {"predictors": predictors, "coefficients": {"kind": "fixed", "values": [0.5]}}
    for kind in ("poisson", "negative_binomial"):
        assert draw({"kind": kind, "mean": 4}, **weak).y.mean() == pytest.approx(4, rel=0.02)
    classes = draw({"kind": "multinomial", "prevalence": [0.7, 0.2, 0.1]}, predictors=predictors).y
    assert np.bincount(classes.astype(int)) / len(classes) == pytest.approx([0.7, 0.2, 0.1], abs=0.008)


def test_each_response_follows_its_model():
    logistic = refit(draw({"kind": "binomial", "prevalence": 0.1}))
    assert [logistic.intercept, *logistic.coef[:3]] == pytest.approx([-3.417, 1.6, -1.2, 0], abs=0.1)
    assert refit(draw({"kind": "cox", "censoring": 0.3})).coef[:3] == pytest.approx([1.6, -1.2, 0], abs=0.03)
    drawn = draw({"kind": "negative_binomial", "intercept": 1, "dispersion": 0.7})
    means = np.exp(1 + drawn.sample.X @ drawn.beta)
    assert np.mean((drawn.y - means) ** 2 / (means + 0.7 * means**2)) == pytest.approx(1, rel=0.04)
    classes = refit(draw("multinomial")).coef
    np.testing.assert_allclose((classes - classes[2])[:2, :2], [[1.6, 0], [0, -1.2]], atol=0.06)


def test_the_masked_design_has_its_covariance_and_hides_its_fifth_column():
    design = load_scenario("fan_samworth_wu").designs[-1].design
    drawn = resolve_design(design.spec() | {"n": 40_000, "d": 6}, installed_registry()).draw(np.random.default_rng(0))
    np.testing.assert_allclose(np.cov(drawn.sample.X.T), drawn.sample.covariance(np.arange(6)), atol=0.06)
    assert stats.f_oneway(*(drawn.sample.X[drawn.y == k, 4] for k in range(4))).pvalue > 0.001


@pytest.mark.parametrize("predictors", ["factor", "genotypes"])
def test_the_test_sample_is_fresh_and_from_the_same_population(predictors):
    drawn = draw("binomial", predictors=predictors)
    fresh, response = drawn.test
    np.testing.assert_allclose(np.cov(fresh.T), np.cov(drawn.sample.X.T), atol=0.04)
    assert abs(np.corrcoef(fresh[:, 0], drawn.sample.X[:, 0])[0, 1]) < 0.02
    assert np.mean(response.values - special.expit(fresh @ drawn.beta)) == pytest.approx(0, abs=0.008)


def test_a_gaussian_response_stays_out_of_the_seed():
    assert resolve_design(BASE | {"response": "Gaussian"}, installed_registry()).spec().keys() == {
        *BASE,
        "predictors",
        "noise",
    }


@pytest.mark.parametrize(
    ("design", "screener", "message"),
    [
        ({"response": "cox"}, "holp", "'holp' does not suit the design 'design 1'"),
        ({"response": "multinomial"}, {"method": "sis", "then": "scad"}, "scad cannot be used with a multinomial"),
        ({"response": "cox"}, {"method": "sis", "family": "gaussian"}, "cannot be read as gaussian"),
        ({"response": "binomial", "noise": {"snr": 2}}, "sis", "draws its own noise"),
        ({"response": {"kind": "binomial", "prevalence": 0.1, "intercept": 1}}, "sis", "only one of"),
        ({"response": {"kind": "multinomial", "prevalence": [0.5, 0.5]}}, "sis", "each of the 3 classes"),
        ({"response": "multinomial", "mean": {"kind": "additive", "shapes": ["sine"]}}, "sis", "cannot have a mean"),
    ],
)
def test_a_mismatch_stops_the_run_before_any_fit(design, screener, message):
    with pytest.raises(InputError, match=message):
        load_scenario({"designs": [BASE | design], "screeners": [screener]})


PLUGIN = """
    import numpy as np
    from screenbench import Response, Screener, Simulator, hookimpl

    def probit(signal, rng):
        return np.where(signal + rng.standard_normal(len(signal)) > 0, "case", "control")

    def two_outcomes(n, d, rng, *, scale: float = 1.0):
        X = rng.standard_normal((n, d))
        return X, X[:, [3, 7]] + scale * rng.standard_normal((n, 2)), [3, 7]

    def largest_products(X, y):
        return np.argsort(-np.abs(X.T @ y).max(axis=1))[:2]

    @hookimpl
    def screenbench_generators():
        return [Response("probit", probit, family="binomial"), Simulator("two", two_outcomes, family="multivariate")]

    @hookimpl
    def screenbench_screeners():
        return [Screener("products", largest_products, families=["multivariate"])]
"""


def test_a_run_reports_each_familys_test_figures_and_marks_linear_screeners(tmp_path):
    small = BASE | {"n": 500, "d": 20}
    responses = {"logistic": "binomial", "probit": "probit", "counts": "poisson", "linear": "gaussian"}
    designs = [small | {"name": name, "response": response} for name, response in responses.items()]
    designs.append(small | {"name": "no case", "n": 10, "response": {"kind": "binomial", "prevalence": 1e-9}})
    screeners = ["forward", {"method": "forward", "family": "gaussian", "label": "as numbers"}]
    scenario = {"plugins": write(tmp_path / "p.py", PLUGIN), "designs": designs, "screeners": screeners}
    results = screenbench.run(scenario, tmp_path / "out", replications=20, jobs=1)
    rows = results.summary.set_index(["design", "screener"])
    assert results.unfinished == 0
    assert rows["as_linear"].tolist() == [False, True] * 3 + [False, False] + [False, True]
    for label in ("forward", "as numbers"):  # the Bayes error, where sd(Xβ) is 2
        assert rows.loc[("logistic", label), "test_error_rate"] == pytest.approx(0.222, abs=0.012)
    assert rows.loc[("probit", "forward"), "test_error_rate"] == pytest.approx(np.arctan(1 / 2) / np.pi, abs=0.012)
    assert rows.loc[("logistic", "forward"), "estimation_error"] < 0.4
    assert rows.loc[("counts", "forward"), ["test_auc", "prediction_error"]].isna().all()
    assert rows.loc[("no case", "forward"), "model_size"] == 0
    report = (tmp_path / "out/report.md").read_text()
    assert all(text in report for text in ("as linear", "Test AUC", "a Poisson response"))
    assert "Test concordance" not in report


def test_a_simulator_gives_a_matrix_response_to_the_screeners_that_declare_it(tmp_path):
    design = {"n": 60, "d": 30, "data": {"kind": "two", "scale": 0.3}}
    scenario = {"plugins": write(tmp_path / "p.py", PLUGIN), "designs": [design], "screeners": ["products", "dc_sis"]}
    summary = screenbench.run(scenario, tmp_path / "out", replications=4, jobs=1).summary
    assert summary[["coverage", "correctly_fitted"]].to_numpy().tolist() == [[100, 100], [100, 0]]
    with pytest.raises(InputError, match="omp cannot be used with a multivariate response"):
        load_scenario(scenario | {"screeners": ["omp"]})


def clustered(groups, **design):
    design = {"n": 8000, "d": 3, "coefficients": "none", "groups": groups, **design}
    return resolve_design(design, installed_registry()).draw(np.random.default_rng(0))


def test_groups_share_part_of_each_column_and_an_intercept():
    drawn = clustered(
        {"size": 4, "sd": 2, "share": 0.3}, predictors={"kind": "genotypes", "maf": [0.5, 0.5], "linkage": 0.6}
    )
    X, y = drawn.sample.X, drawn.y
    np.testing.assert_allclose(np.cov(X.T), drawn.sample.covariance(np.arange(3)), atol=0.03)
    np.testing.assert_allclose(X.mean(axis=0), 1, atol=0.03)
    assert np.corrcoef(X[::4, 0], X[3::4, 0])[0, 1] == pytest.approx(0.3, abs=0.06)
    assert np.corrcoef(y[::4], y[3::4])[0, 1] == pytest.approx(4 / 5, abs=0.03)
    assert np.corrcoef(y[3:-1:4], y[4::4])[0, 1] == pytest.approx(0, abs=0.06)


@pytest.mark.parametrize(
    "response", [{"kind": "binomial", "prevalence": 0.2}, {"kind": "multinomial", "prevalence": [0.7, 0.2, 0.1]}]
)
def test_groups_share_their_classes_and_keep_the_prevalence(response):
    drawn = clustered({"sd": 3}, response=response)
    for y in (drawn.y == 1, drawn.test[1].values == 1):
        assert y.mean() == pytest.approx(0.2, abs=0.025)
        assert np.corrcoef(y[::4], y[1::4])[0, 1] > 0.4


def test_a_study_shows_what_ignoring_groups_costs(tmp_path):
    design = {"n": 80, "d": 500, "coefficients": "none", "noise": {"sigma": 0}, "groups": {"share": 0.9}}
    screeners = ["omp", {"method": "omp", "ignore_groups": True, "label": "naive"}]
    results = screenbench.run({"replications": 20, "designs": [design], "screeners": screeners}, tmp_path, jobs=1)
    careful, naive = results.summary["correctly_fitted"]
    assert (careful >= 75, naive) == (True, 0)
    assert "samples in groups (share = 0.9; size = 4; sd = 1)" in (tmp_path / "report.md").read_text()
    with pytest.raises(screenbench.InputError, match="at least 4 groups"):
        clustered({"size": 3000})


@pytest.mark.parametrize(
    ("predictors", "first_row"),
    [
        ({"kind": "banded", "rho": [0.5, -0.1], "size": 4}, [1, 0.5, -0.1, 0, 0, 0]),
        ({"kind": "banded", "rho": 0.4}, [1, 0.4, 0, 0, 0, 0]),
        ({"kind": "covariance", "matrix": [[2, 0, -1], [0, 1, 0.3], [-1, 0.3, 1]]}, [2, 0, -1, 0, 0, 0]),
    ],
)
def test_given_covariances_are_those_drawn(predictors, first_row):
    sample = draw("gaussian", predictors=predictors).sample
    stated = sample.covariance(np.arange(6))
    np.testing.assert_allclose(np.cov(sample.X.T), stated, atol=0.04)
    assert (stated[0].tolist(), stated[4, 3]) == (first_row, 0.4 * (predictors.get("rho") == 0.4))
    np.testing.assert_array_equal(sample.covariance(np.array([5, 2, 0])), stated[np.ix_([5, 2, 0], [5, 2, 0])])


@pytest.mark.parametrize("df", [1, 2])
def test_t_noise_with_no_variance_has_sigma_as_its_scale(df):
    drawn = draw("gaussian", noise={"kind": "t", "df": df, "sigma": 3}, coefficients="none")
    assert stats.kstest(drawn.y / 3, stats.t(df).cdf).pvalue > 0.001
    assert drawn.truth().sigma is None


def test_a_mean_can_multiply_columns():
    mean = {"kind": "products", "terms": [[0, 1], [0]], "shapes": ["linear", "linear", "square"]}
    drawn = draw("gaussian", mean=mean, coefficients={"kind": "fixed", "values": [2, 3, 0, 5]}, noise={"sigma": 0})
    X = drawn.sample.X
    np.testing.assert_allclose(drawn.y, 6 * X[:, 0] * X[:, 1] + 2 * X[:, 0] + 5 * X[:, 3] ** 2, atol=1e-12)


def test_a_signal_set_by_its_spread_gives_the_known_bayes_error():
    drawn = draw("binomial", signal_sd=3, predictors={"kind": "autoregressive", "rho": 0.7})
    signal = drawn.sample.X @ drawn.beta
    assert (signal.std(), np.mean((signal > 0) != drawn.y)) == pytest.approx((3, 0.164), rel=0.03)
    assert drawn.beta[0] / drawn.beta[1] == pytest.approx(1.6 / -1.2)
