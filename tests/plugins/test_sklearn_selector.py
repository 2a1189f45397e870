import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from helpers import cli, standard_problem
from screenbench import InputError, screen
from screenbench.sklearn import ScreenerSelector


@pytest.mark.slow
@parametrize_with_checks([ScreenerSelector(), ScreenerSelector("isis", params={"size": 2})])
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


def test_feature_names_are_kept_and_can_be_used():
    X, y = standard_problem()
    frame = pd.DataFrame(X).add_prefix("g")
    selector = ScreenerSelector("omp", params={"keep": ["g3"]}).set_output(transform="pandas")
    assert selector.fit_transform(frame, y).columns.tolist() == ["g3", "g10", "g20", "g30"]
    with pytest.raises(ValueError, match="different pandas indexes"):
        selector.fit(frame, pd.Series(y)[::-1])


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_a_pipeline_that_selects_nothing_predicts_the_mean(output):
    X, y = pd.DataFrame(standard_problem()[0]).add_prefix("g"), standard_problem(1)[1]
    linear = make_pipeline(ScreenerSelector(), LinearRegression()).set_output(transform=output).fit(X, y)
    assert linear[0].get_feature_names_out().tolist() == ["nothing_selected"]
    np.testing.assert_allclose(linear.predict(X), y.mean())
    logistic = make_pipeline(ScreenerSelector(), LogisticRegression()).set_output(transform=output).fit(X, y > 1)
    np.testing.assert_allclose(logistic.predict_proba(X)[:, 1], np.mean(y > 1), atol=1e-3)


def test_a_grid_search_tunes_a_parameter():
    pipeline = make_pipeline(ScreenerSelector("forward", params={"criterion": "none"}), LinearRegression())
    search = GridSearchCV(pipeline, {"screenerselector__params__max_size": [1, 3, 25]}).fit(*standard_problem())
    assert search.best_params_ == {"screenerselector__params__max_size": 3}


@pytest.mark.parametrize(("zero", "one"), [("control", "case"), ("Normal", "AML"), ("-", "+"), ("ALL", "AML")])
def test_two_labels_are_coded_alike_everywhere(tmp_path, zero, one):
    X, y = standard_problem(d=40)
    expected = screen(X, y > 0, "sis").coef
    labels = np.where(y > 0, one, zero).astype(object)
    labels[0] = f" {labels[0].swapcase()}"
    forms = [labels, labels.tolist(), labels.astype(str), pd.Series(labels, dtype="category"), pd.DataFrame(labels)]
    for form in forms:
        np.testing.assert_allclose(screen(X, form, "sis").coef, expected)
    np.testing.assert_allclose(ScreenerSelector("sis").fit(X, labels).selection_.coef, expected)
    if zero == "control":
        pd.DataFrame(X).add_prefix("g").assign(status=labels).to_csv(tmp_path / "d.csv", index=False)
        options = ["--response", "status", "--method", "sis", "--folds", 0, "--subsamples", 0, "--out", "out"]
        cli(tmp_path, "screen", "d.csv", *options)
        table = pd.read_csv(tmp_path / "out/selected.csv")
        np.testing.assert_allclose(table["coefficient"], expected[table["feature"].str[1:].astype(int)])


@pytest.mark.parametrize(
    ("odd", "message"),
    [("unsure", "only one sample is 'unsure'"), (None, "row 5: a missing"), ("NA", "row 5: a missing")],
)
def test_a_third_or_missing_label_is_named(odd, message):
    X, y = standard_problem()
    labels = np.where(y > 0, "case", "control").astype(object)
    labels[5] = odd
    with pytest.raises(InputError, match=message):
        screen(X, pd.Series(labels))


@pytest.mark.parametrize("pair", [("A", "a"), ("null", "wt")])
def test_labels_that_would_count_as_one_are_refused(pair):
    X, y = standard_problem()
    with pytest.raises(InputError, match="no two labels among"):
        screen(X, np.where(y > 0, *pair))
