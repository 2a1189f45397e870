import re

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor, RidgeCV
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale

import likelihoods as truth
from helpers import real_data, standard_problem
from screenbench import FAMILIES, Evidence, InputError, Screener, explore, screen
from screenbench.exploration.ridge import ridge

ONLY_FOLDS = {"subsamples": 0, "splits": 0}
RIDGE = Screener("ridge", ridge, families=FAMILIES)


def scores(found, metric):
    return found.performance.query("metric == @metric").set_index("method")["value"]


def claims(found):
    """That something predicts, and that something is significant."""
    return bool(
        re.search("(features predict|regression predicts) clearly", found.verdict)
    ), "No feature is significant" not in found.verdict


@pytest.mark.slow
def test_pure_noise_has_no_held_out_skill():
    rng = np.random.default_rng(0)
    draws = ((rng.standard_normal((50, 1000)), rng.standard_normal(50)) for _ in range(10))
    found = [scores(explore(X, y, top=5, **ONLY_FOLDS), "r2") for X, y in draws]
    assert (np.mean(found, axis=0) < 0).all()  # selecting before splitting gives about 0.5


def test_held_out_predictions_match_a_scikit_learn_pipeline():
    X, y = standard_problem(noise=2)
    pipeline = make_pipeline(SelectKBest(f_regression, k=4), LinearRegression())
    expected = cross_val_predict(pipeline, X, y, cv=LeaveOneOut())
    found = explore(X, y, "sis", top=4, folds=60, **ONLY_FOLDS)
    np.testing.assert_allclose(found.predictions.query("method == 'sis'")["prediction"], expected)
    assert scores(found, "rmse")["sis"] == pytest.approx(np.square(expected - y).mean() ** 0.5)


@pytest.mark.parametrize("d", [40, 300])
def test_ridge_is_scikit_learns_at_its_leave_one_out_penalty(d):
    X, y = standard_problem(d=d, noise=3)
    X = scale(X + X[:, :1])
    alphas = np.linalg.norm(X, 2) ** 2 * np.geomspace(4.0**3, 4.0**-15, 73)
    np.testing.assert_allclose(screen(X, y, RIDGE).coef, RidgeCV(alphas).fit(X, y).coef_, atol=1e-6)


@pytest.mark.parametrize("family", ["binomial", "multinomial", "poisson"])
def test_a_likelihoods_ridge_is_scikit_learns_at_some_penalty(family):
    X, y = truth.problem(family, n=120, d=20, strength=1)
    X = scale(X)
    ours = screen(X, y, RIDGE, family=family)
    observed = y == np.arange(3)[:, None] if family == "multinomial" else y
    penalty = np.vdot((observed - ours.predict(X).T) @ X, ours.coef) / np.vdot(ours.coef, ours.coef)
    peer = PoissonRegressor(alpha=penalty / 120) if family == "poisson" else LogisticRegression(alpha=penalty)
    np.testing.assert_allclose(ours.coef, np.squeeze(peer.set_params(tol=1e-9).fit(X, y).coef_), atol=2e-3)
    assert np.abs(ours.coef).max() > 0.2


def test_ridge_leaves_kept_columns_unpenalised():
    X, _ = standard_problem()
    y = 5 * X[:, 0] + standard_problem(1)[0][:, 0] / 10
    assert screen(X, y, RIDGE, keep=[0]).coef[0] == pytest.approx(5, abs=0.05)
    assert (
        "nothing predicts clearly better than the kept columns alone (R² 0.99" in explore(X, y, "omp", keep=0).verdict
    )


def test_the_verdict_names_what_predicts_what_is_significant_and_what_stands_in():
    X, y = standard_problem()
    X[:, 40] = 0.1 * X[:, 40] - X[:, 10]
    found = explore(pd.DataFrame(X).add_prefix("g").rename(columns={"g20": "<b>"}), y, subsamples=10)
    assert "selected features predict clearly better than the mean" in found.verdict
    assert "which is clearly worse than that. Significant at 5%" in found.verdict
    assert "do not single one out: g10 and g40." in found.verdict
    assert repr(found).index("In cross-validation") < repr(found).index("60 samples")
    assert "&lt;b&gt; (p &lt; 0.0001)" in found._repr_html_()
    assert found.performance.columns.tolist() == ["method", "metric", "value", "se", "source"]
    assert {"swap", "lasso-cv", "ridge", "(mean only)"} < set(found.performance["method"])


def test_a_neighbour_that_is_significant_only_in_a_true_columns_absence_is_no_finding(monkeypatch):
    X, y = standard_problem()
    X[:, 11] += X[:, 10]
    splits = [(np.array([10 + k % 2, 20]), np.array([1e-9, 1e-9])) for k in range(10)]
    monkeypatch.setattr("screenbench.exploration.explore.split_evidence", lambda data, **_: Evidence.of(splits))
    verdict = explore(X, y, "omp", folds=0, subsamples=0).verdict
    assert "screened: 20 (p < 0.0001) and 10 (p < 0.0001). 11 is too, but adds nothing to those" in verdict


def test_near_duplicates_count_as_one_in_stability_and_significance():
    rng = np.random.default_rng(0)
    X, cause = rng.standard_normal((80, 100)), rng.standard_normal(80)
    X[:, :30] = cause[:, None] + 0.05 * X[:, :30]
    [row] = explore(X, cause + rng.standard_normal(80), "omp", folds=0).selected.itertuples()
    assert (row.cluster_frequency, len(row.near_duplicates.split("; "))) == (1, 29)
    assert row.frequency < 0.9
    assert row.cluster_p_adjusted <= min(row.p_adjusted, 0.001)


def test_a_signal_in_every_column_is_left_to_ridge():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((300, 200))
    found = explore(X, X.sum(axis=1) + rng.standard_normal(300), "omp", **ONLY_FOLDS)
    assert "only ridge regression predicts clearly better" in found.verdict
    assert "the signal may be spread over many features" in found.verdict


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_a_permuted_response_seldom_gets_a_claim_and_a_real_one_does(family):
    X, y = truth.problem(family, n=100, d=60, strength=1)
    rng, options = np.random.default_rng(0), {"family": family, "subsamples": 0, "splits": 20, "folds": 5}
    assert sum(any(claims(explore(X, rng.permutation(y), ["omp", "sis"], **options))) for _ in range(6)) <= 1
    assert claims(explore(X, y, ["omp", "sis"], **options))[1]


def test_a_perfect_ranking_of_a_few_samples_is_no_clear_evidence():
    X = np.random.default_rng(0).standard_normal((6, 2)) / 10 + np.arange(6)[:, None] % 2
    found = explore(X, np.arange(6) % 2, "sis", **ONLY_FOLDS)
    assert scores(found, "auc")["sis"] == 1
    assert "nothing predicts clearly" in found.verdict


def test_a_strong_signal_in_a_few_samples_is_not_reported_as_none():
    rng, y = np.random.default_rng(0), np.arange(16) % 2
    X = rng.standard_normal((16, 200)) + 8 * np.outer(y, np.arange(200) < 10)
    verdict = explore(X, y, "sis", subsamples=0).verdict
    assert "too few independent samples (16) to tell" in verdict
    assert re.search(r"Tested one at a time, 10 are, led by \d;", verdict)


def test_a_small_sample_of_noise_seldom_predicts():
    rng = np.random.default_rng(0)
    draws = ((rng.standard_normal((12, 100)), rng.standard_normal(12)) for _ in range(60))
    assert sum(claims(explore(X, y, ["omp", "sis"], **ONLY_FOLDS))[0] for X, y in draws) <= 3


def test_a_model_that_could_not_run_is_not_said_to_predict_badly():
    X, y = standard_problem()
    frame = pd.DataFrame(X).add_prefix("g")
    assert (
        "No model could predict" in explore(frame, y, "omp", test=(frame.drop(columns="g10"), y), **ONLY_FOLDS).verdict
    )
    failed = explore(X, y, lambda X: 1 / 0, **ONLY_FOLDS).verdict
    assert (failed.startswith("Every method failed."), "spread" in failed) == (True, False)
    with pytest.raises(InputError, match="every kept column"):
        explore(frame, y, keep="g5", test=frame.drop(columns="g5"))


def test_new_samples_may_have_groups():
    X, y = standard_problem()
    rows, noise = np.arange(120) // 2, np.random.default_rng(0).standard_normal((120, 300))
    X, y = X[rows] + noise / 5, pd.DataFrame(y[rows])
    found = explore(X[:80], y[:80], "omp", groups=rows[:80], test=(X[80:], y[80:], rows[80:]), **ONLY_FOLDS)
    assert "On 40 new samples in 20 groups" in found.verdict
    assert found.predictions.groupby(["method", "group"])["prediction"].nunique().max() == 1


def test_the_top_feature_of_noise_looks_stable_and_the_reference_shows_it():
    X, y = standard_problem(d=1000)
    noise = explore(X, standard_problem(1)[1], "sis", folds=0, splits=0).selected
    real = explore(X, y, "omp", folds=0, splits=0).selected
    assert noise["frequency"].max() > 0.7
    assert noise["null_frequency"].min() > 0.7
    assert (real["frequency"] > real["null_frequency"]).all()


def test_each_fold_is_prepared_once_for_all_methods():
    frames = []

    def spy(data):
        frames.append(data.frame)
        return [0]

    explore(*standard_problem(), [spy, {"method": spy, "label": "ridge"}], folds=3, subsamples=2, splits=0)
    assert (len(frames), len(set(map(id, frames)))) == (2 * (1 + 3 + 2 + 5 * 2), 1 + 3 + 2 + 5 * 2)


def test_a_method_that_fails_only_on_noise_keeps_its_results():
    def choosy(data):
        return [int(np.flatnonzero(np.abs(data.marginal) > 2)[0])]

    found = explore(*standard_problem(), choosy, subsamples=3, splits=0)
    assert (found.failures, found.selected["null_frequency"].isna().all()) == ({}, True)


def test_groups_stay_whole_and_are_scored_as_one():
    X, y = standard_problem(noise=3)
    once = explore(X, y, "omp", subsamples=5, splits=10)
    thrice = explore(X.repeat(3, axis=0), y.repeat(3), "omp", groups=np.arange(180) // 3, subsamples=5, splits=10)
    pd.testing.assert_frame_equal(thrice.performance, once.performance)
    assert thrice.predictions.groupby("group")["fold"].nunique().max() == 1


def test_new_samples_are_matched_by_name_and_coded_as_the_data_were():
    X, y = standard_problem(n=100)
    X, y = pd.DataFrame(X).add_prefix("g"), pd.Series(np.where(y > 0, "case", "control"))
    new = y.index[80:][y[80:] == "case"]
    found = explore(X[:80], y[:80], "omp", test=(X.loc[new].iloc[:, :0:-1], y[new]), folds=0, **ONLY_FOLDS)
    rows = found.predictions.query("method == 'omp'")
    np.testing.assert_allclose(rows["probability_case"], found.selections["omp"].predict(X.loc[new]))
    assert (rows["sample"].tolist(), set(rows["observed"])) == (new.tolist(), {"case"})
    assert scores(found, "error_rate")["omp"] == np.mean(rows["prediction"] != "case")
    assert "no predictions from ridge" in found.verdict


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "at least 2 folds"),
        ({"fold": 3}, "did you mean 'folds'"),
        ({"family": "logistic"}, "unknown family"),
        ({"test": np.ones((3, 5))}, "5 columns"),
        ({"test": (np.ones((3, 300)), [1, 2])}, "3 rows"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(InputError, match=message):
        explore(*standard_problem(), **options)


def test_the_defaults_on_real_data():
    genes = explore(*real_data("riboflavin"), subsamples=0)
    assert scores(genes, "r2").max() >= 0.68
    assert "screened: YXLD_at" in genes.verdict
    tumours = explore(*real_data("leukemia"), **ONLY_FOLDS)
    assert 72 * scores(tumours, "error_rate").drop("ridge").min() <= 6
