"""Grids of screeners, cases, the oracle, and the metrics that papers print."""

import numpy as np
import pytest
from scipy import stats

import screenbench
from helpers import small_scenario, standard_problem
from screenbench import InputError
from screenbench.runner.identity import Identities
from screenbench.runner.trial import Trial
from screenbench.scenario.load import load_scenario
from screenbench.simulation.seeds import digest

DESIGN = {"name": "d", "coefficients": {"kind": "fixed", "values": [2, -1, 0.5]}, "noise": {"sigma": 1.5}}
STUDY = {
    "replications": 30,
    "designs": [DESIGN | {"cases": [{"n": 30, "d": 60}, {"n": 50, "d": 200, "replications": 20}]}],
    "screeners": [
        {"method": "sis", "grid": {"size": [4, "n-1"]}},
        {"method": "omp", "max_size": 3},
        "random",
        "oracle",
    ],
    "report": {"coverage_at": [4, "n-1"], "focus": "omp"},
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return screenbench.run(STUDY, tmp_path_factory.mktemp("study"), jobs=1)


def rows(results, screener):
    return results.summary.query("screener == @screener")


def test_cases_go_together_with_their_own_replications_and_a_grid_gives_a_column_and_a_curve(results):
    table = results.summary.dropna(subset="size")[["screener", "size", "n", "d", "replications", "model_size"]]
    assert table.to_numpy().tolist() == [
        ["sis (size=4)", 4, 30, 60, 30, 4],
        ["sis (size=n-1)", "n-1", 30, 60, 30, 29],
        ["sis (size=4)", 4, 50, 200, 20, 4],
        ["sis (size=n-1)", "n-1", 50, 200, 20, 49],
    ]
    assert (len(results.fits), results.unfinished) == (5 * 50, 0)
    assert (results.folder / "figures/screener_sis_size.pdf").exists()
    assert (results.folder / "figures/grid_d_coverage.pdf").exists()
    assert ">n, and with it d<" in (results.folder / "report.html").read_text()
    assert "20 to 30 replications" in repr(results)
    assert {design.replications for design in load_scenario(STUDY, replications=2).designs} == {None}


def test_coverage_at_a_size_is_that_of_a_screen_of_that_size_and_missing_past_a_short_ranking(results):
    for size in (4, "n-1"):
        expected = rows(results, f"sis (size={size})")["coverage"].tolist()
        assert rows(results, "sis (size=4)")[f"coverage_at_{size}"].tolist() == expected
    assert rows(results, "omp")["coverage_at_n-1"].isna().all()


def test_inclusion_rates_and_true_positives_count_the_supports(results):
    for (design, screener), fits in results.fits.groupby(["design", "screener"]):
        found = np.array([[str(j) in support.split() for j in range(3)] for support in fits["support"]])
        [row] = rows(results, screener)[lambda own, design=design: own["design"] == design].to_dict("records")
        assert [row[f"inclusion_{k}"] for k in (1, 2, 3)] == pytest.approx(100 * found.mean(axis=0))
        assert row["true_positives"] == pytest.approx(found.sum(axis=1).mean())


def test_minimum_model_sizes_are_compared_by_the_sign_test(results):
    fits = results.fits.query("design == 'd (n=30, d=60)'").pivot(index="replication", columns="screener")
    first, second = (fits["min_model_size"][label] for label in ("omp", "sis (size=4)"))
    first = first.fillna(np.inf)
    query = "design == 'd (n=30, d=60)' and metric == 'min_model_size' and first == 'omp' and second == 'sis (size=4)'"
    [row] = results.comparisons.query(query).itertuples()
    assert row.p == pytest.approx(stats.binomtest(int((first > second).sum()), int((first != second).sum())).pvalue)
    assert (row.difference, row.better) == (pytest.approx(100 * np.sign(first - second).mean()), "sis (size=4)")


def test_the_oracle_has_least_squares_risk_and_is_never_ranked(results):
    for row in rows(results, "oracle").itertuples():
        risk = (row.n + 1) * (row.n - 2) / (row.n * (row.n - 5)) - 1  # of a fit to three normal columns, over σ²
        assert row.correctly_fitted == 100
        assert row.relative_test_error == pytest.approx(1 + risk, abs=3 * row.relative_test_error_se)
        assert row.relative_risk == pytest.approx(row.prediction_error / 5.25)
    assert "oracle" not in {*results.comparisons["first"], *results.comparisons["second"]}
    assert "leaves out" not in repr(results)
    with pytest.raises(InputError, match="needs the true columns"):
        screenbench.screen(np.eye(5), np.arange(5) / 2, "oracle")


def test_variants_share_their_random_numbers_and_defaults_keep_theirs():
    screeners = ["random", {"method": "random", "size": 3, "label": "few"}, {"method": "sis", "size": 9, "then": "omp"}]
    scenario = load_scenario(small_scenario(screeners))
    plain, few, staged = Identities(scenario)._screeners
    assert plain.seed == few.seed == digest({"method": "random"})
    assert plain.key != few.key
    assert staged.seed == digest({"method": "sis", "then": {"method": "omp"}})


def test_a_grid_reaches_later_stages_and_a_plugins_own_grid_keeps_its_value():
    def own(X, *, grid: list[int]):
        return grid

    specs = [
        {"method": "sis", "then": "lasso", "grid": {"then.criterion": ["cv", "bic"]}},
        {"method": own, "grid": [1]},
    ]
    first, second, third = load_scenario(small_scenario(specs)).screeners.values()
    assert (first.method.then.rule.criterion, second.label, third.method.params) == (
        "cv",
        "sis (then.criterion=bic)",
        {"grid": [1]},
    )


def trial_of(design, screener):
    scenario = load_scenario({"designs": [design], "screeners": [screener]})
    [named] = scenario.screeners.values()
    return Trial(scenario.designs[0].design, "seed", 0, scenario.registry), named.method


def test_validation_chooses_the_model_with_the_least_error_on_a_fresh_sample():
    trial, method = trial_of(DESIGN | {"n": 40, "d": 20}, {"method": "forward", "criterion": "validation"})
    fit, (matrix, response) = trial.fit(method, ""), trial._validation()
    X, y, errors = np.c_[np.ones(40), trial.drawn.sample.X], trial.drawn.y, []
    for size in range(21):
        columns = [0, *fit.ranking[:size] + 1]
        predicted = np.c_[np.ones(40), matrix.array][:, columns] @ np.linalg.lstsq(X[:, columns], y)[0]
        errors.append(np.square(predicted - response.values).mean())
    np.testing.assert_allclose(fit.path_scores, errors)
    assert len(fit.support) == np.argmin(errors)
    assert np.std(response.values - matrix.array @ trial.drawn.beta) == pytest.approx(1.5, rel=0.3)
    assert not np.isin(matrix.array, X).any()


@pytest.mark.parametrize("response", ["binomial", "poisson", "negative_binomial", "cox", "multinomial"])
@pytest.mark.parametrize("screener", [{"method": "lasso", "relaxed": True}, {"method": "omp", "max_size": 8}])
def test_validation_finds_a_signal_in_every_family(response, screener):
    design = {"n": 200, "d": 20, "coefficients": {"kind": "fixed", "values": [1.5, -1.5]}, "response": response}
    trial, method = trial_of(design, screener | {"criterion": "validation"})
    assert {0, 1} <= set(trial.fit(method, "").support) < set(range(20))


def test_the_relaxed_lasso_goes_from_the_lasso_to_its_refit():
    X, y = standard_problem(noise=1)
    relaxed, lasso = (screenbench.screen(X, y, "lasso", criterion="cv", relaxed=flag) for flag in (True, False))
    refit = screenbench.screen(X, y, "lasso", criterion="cv", refit=True)
    np.testing.assert_allclose(relaxed.path.scores[1::10], lasso.path.scores[1:])
    np.testing.assert_allclose(relaxed.path.scores[10::10], refit.path.scores[1:])
    assert len(relaxed.support) < len(lasso.support)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ({"screener": "{method: sis, size: n/lg n}"}, "line 7: size should be.*did you mean 'log'"),
        ({"screener": "{method: sis, size: n-40}"}, "line 7: size should be greater.*from n-40 at n = 30"),
        ({"screener": "method: sis\n    grid:\n      sise: [1, 2]"}, "line 9: .*did you mean 'size'"),
        ({"screener": "method: sis\n    grid:\n      size: [1, 0]"}, "line 9: size should be greater"),
        ({"screener": "{method: sis, grid: {size: 4}}"}, "line 7: size needs a list of values"),
        ({"screener": "{method: sis, gird: {size: [4]}}"}, "line 7: .*did you mean 'grid'"),
        (
            {"screener": f"{{method: omp, grid: {{folds: {[*range(2, 17)]}, max_size: {[*range(1, 16)]}}}}}"},
            "line 7: 225 screeners",
        ),
        ({"screener": "{method: sis, then: oracle}"}, "line 7: oracle can only be listed by itself"),
        ({"screener": "{method: lasso, criterion: validate}"}, "line 7: .*did you mean 'validation'"),
        ({"design": "cases:\n      - {n: 40}\n      - {n: 2}"}, "line 7: n should be greater"),
        ({"design": "cases: [{nn: 40}]"}, "line 5: .*did you mean 'n'"),
        ({"design": "cases: {n: [40]}"}, "line 5: cases needs a list"),
        ({"design": "case: [{n: 40}]"}, "line 5: .*did you mean 'cases'"),
        ({"design": "cases: [{n: 40}]\n    grid: {n: [50]}"}, "line 6: n is set by `cases` too"),
        ({"design": "replications: 0"}, "line 5: replications should be greater"),
        ({"design": "replications: 30000000"}, "fits is past the limit"),
        ({"design": "signal_sd: -1"}, "line 5: signal_sd should be greater"),
        ({"design": "noise: {kind: t, df: 2, snr: 1}"}, "line 5: t noise has no variance; give sigma"),
        ({"design": "predictors: {kind: banded, rho: 0.6}"}, "line 5: .*not positive definite; lower rho"),
        ({"design": "predictors: {kind: covariance, matrix: [[1, 0.5], [0.4, 1]]}"}, "line 5: .*symmetric"),
        ({"design": "mean: {kind: products, terms: [[0, 5]]}"}, "line 5: .*column 5 is in a term"),
        ({"end": "report: {coverage_at: [n-1, n/p]}"}, "line 8: .*the number of columns is d"),
        ({"end": "report: {coverage_at: [n-30]}"}, "line 8: .*from n-30"),
        ({"end": "report: {coverage: [5]}"}, "line 8: .*did you mean 'coverage_at'"),
        ({"end": "focus: sis"}, "line 8: focus belongs under `report`"),
        ({"screener": "{method: sis, size: min(n-1, 9)}"}, "line 7: .*in quotes"),
        ({"end": "report: {focus: sos}"}, "line 8: .*did you mean 'sis'"),
    ],
)
def test_a_mistake_gets_its_file_and_line_and_the_likely_mend(tmp_path, lines, message):
    text = "designs:\n  - n: 30\n    d: 40\n    coefficients: {{kind: fixed, values: [1]}}\n    {design}\n"
    text += "screeners:\n  - {screener}\n{end}\n"
    (tmp_path / "s.yaml").write_text(text.format(**{"design": "", "screener": "sis", "end": ""} | lines))
    with pytest.raises(InputError, match=f"s.yaml, .*{message}"):
        load_scenario(tmp_path / "s.yaml")
