"""What an outside plugin can rely on, and what it may return."""

from functools import partial
from typing import Annotated

import numpy as np
import pandas as pd
import pytest
from annotated_types import Ge
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LassoCV, LinearRegression
from sklearn.model_selection import cross_val_predict

from helpers import TRUE, rss, standard_problem, standardised
from screenbench import Data, InputError, Path, Screener, ScreenerSpec, Selection, rank, screen
from screenbench._base.errors import InvalidOutput


def vote(data: Data, rng, *, base: ScreenerSpec = "omp", draws: Annotated[int, Ge(1)] = 15):
    """A resampling wrapper, as an outsider would write it."""
    votes = np.zeros(data.d)
    for _ in range(draws):
        votes[data.run(base, rows=rng.choice(data.n, 3 * data.n // 4, replace=False)).support] += 1
    return np.argsort(-votes, kind="stable")[: np.count_nonzero(votes > draws / 2)]


@pytest.mark.parametrize("base", ["omp", {"method": "sis", "size": 25, "then": {"method": "scad", "criterion": "cv"}}])
def test_a_wrapper_runs_other_screeners_on_subsamples(base):
    X, y = standard_problem()
    X[:, :5] = 0
    X[0, :3] = 1  # constant in some subsamples, which shifts the numbering inside them
    assert screen(X, y, vote, base=base).support.tolist() == TRUE


def test_a_nested_run_is_the_same_as_screening_that_part():
    X, y = standard_problem()
    rows, columns = np.arange(5, 50), np.arange(0, 300, 2)

    def part(data):
        return data.run({"method": "lasso", "criterion": "bic", "max_size": 8}, rows=rows, columns=columns)

    with pytest.warns(match="max_size"):
        nested, direct = (
            screen(X, y, part),
            screen(X[rows][:, columns], y[rows], "lasso", criterion="bic", max_size=8),
        )
    assert nested.support.tolist() == columns[direct.support].tolist()
    np.testing.assert_allclose(nested.coef[columns], direct.coef)


def test_inputs_are_prepared_read_only_and_not_copied():
    X, y = standard_problem()
    X[:, 0] = 2.0
    seen = {}

    def spy(X, y, data):
        seen.update(X=X, y=y, data=data)
        return []

    assert screen(X, y, spy).support.size == 0
    expected_X, expected_y = standardised(X[:, 1:], y)
    data = seen["data"]
    np.testing.assert_allclose(seen["X"], expected_X)
    np.testing.assert_allclose(seen["y"], expected_y)
    np.testing.assert_allclose(data.marginal, expected_X.T @ expected_y / 60)
    np.testing.assert_allclose((data.raw[:, data.columns] - data.means) / data.scales, expected_X)
    assert np.shares_memory(data.raw, X)
    assert (data.d, data.original_d, data.locate([0, 10]).tolist()) == (299, 299, [9])
    assert not any(array.flags.writeable for array in (seen["X"], seen["y"], data.raw, data.y, data.marginal))
    with pytest.raises(IndexError):
        data.take([299])


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        (None, "None"),
        ([-1, 2], "negative index -1"),
        ([4, 5, 4], "repeated index 4"),
        ([300], "numbered 0 to 299"),
        ([1.0, 2.0], "float64"),
        ((np.arange(300) < 3).astype(int), "0/1 vector"),
        (np.ones(299, bool), "mask of shape"),
        ((np.array([1, 2]),), "shape"),
        ({1, 2}, "set"),
        (Selection([1], coef=np.ones(300)), "outside its support"),
        (Path(np.array([1, 1]), np.tri(2, dtype=bool)), "repeated"),
    ],
)
def test_invalid_output_is_refused_with_its_reason(output, reason):
    with pytest.raises(InvalidOutput, match=reason):
        screen(*standard_problem(), lambda X, y: output)


@pytest.mark.parametrize("output", [[30, 10, 20], np.isin(np.arange(300), TRUE), Selection([30, 10, 20])])
def test_each_valid_output_gets_a_least_squares_fit(output):
    X, y = standard_problem()
    selection = screen(X, y, lambda y: output)
    assert selection.support.tolist() == TRUE
    assert np.square(X @ selection.coef + selection.intercept - y).sum() == pytest.approx(rss(X, y, TRUE))


@pytest.mark.parametrize("criterion", ["ebic", "cv"])
def test_a_returned_path_gets_the_selection_rule(criterion):
    def given_order(data) -> Path:
        return Path.nested([30, 10, 20, *range(100, 200)])

    def given_supports(data) -> Path:
        return Path.from_supports([[7], [7, 10], TRUE, [*TRUE, *range(40, 52)]])

    X, y = standard_problem()
    selection = screen(X, y, given_supports, criterion=criterion)
    assert selection.path.sizes.tolist() == [0, 1, 2, 3, 15]
    if criterion == "cv":
        folds = [(np.setdiff1d(range(60), f), f) for f in np.array_split(np.random.default_rng(0).permutation(60), 5)]
        for model, score in zip(selection.path.supports[1:], selection.path.scores[1:], strict=True):
            predicted = cross_val_predict(LinearRegression(), X[:, model], y, cv=folds)
            assert score == pytest.approx(np.square(predicted - y).mean())
    else:
        assert selection.support.tolist() == TRUE
    assert screen(X, y, given_order, criterion="none", max_size=5).ranking.tolist() == [30, 10, 20, 100, 101]


def test_kept_columns_join_the_model_and_its_fit():
    X, y = standard_problem()
    frame = pd.DataFrame(X).add_prefix("x")
    selection = screen(frame, y, "forward", keep=["x3", "x10"])
    assert selection.names == ["x3", "x10", "x20", "x30"]
    assert np.square(X @ selection.coef + selection.intercept - y).sum() == pytest.approx(rss(X, y, [3, *TRUE]))


def test_kept_columns_use_up_degrees_of_freedom():
    X, y = standard_problem(n=20, noise=1)
    assert len(screen(X, y, "omp", keep=range(100, 114), max_size=18, criterion="none").support) == 18
    with pytest.raises(InputError, match="too few"):
        screen(X, y, "omp", keep=range(100, 118))


def test_what_kept_columns_explain_is_not_selected_again():
    X, y = standard_problem(noise=0)
    X[:, 40] = X[:, 10] - X[:, 20]
    assert screen(X, y, "sis", keep=TRUE).support.tolist() == TRUE
    assert 40 not in screen(X, y, "sis", keep=[10, 20]).ranking


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"method": "ompp"}, "did you mean 'omp'"),
        ({"method": "omp", "maxsize": 3}, "did you mean 'max_size'"),
        ({"method": "omp", "max_size": 0}, "greater than or equal to 1"),
        ({"method": "omp", "max_size": True}, "should be a number"),
        ({"method": "omp", "criterion": "ebicc"}, "did you mean 'ebic'"),
        ({"method": "sis", "then": "scad", "criterion": "cv"}, "for the second stage"),
        ({"method": "sis", "then": {"method": "scad", "keep": [1]}}, "beside the first stage"),
        ({"method": "sis", "keep": [300]}, "no column 300"),
        ({"method": vote, "base": "sys"}, "did you mean 'sis'"),
        ({"method": Screener("picky", vote, accepts_keep=False), "keep": [1]}, "cannot be used with keep"),
    ],
)
def test_a_bad_spec_names_its_cause(spec, message):
    with pytest.raises(InputError, match=message):
        screen(*standard_problem(), spec)


def test_scikit_learn_selectors_and_sparse_estimators_are_screeners():
    X, y = standard_problem()
    assert screen(X, y, SelectKBest(f_regression, k=14)).ranking.tolist() == screen(X, y, "sis").ranking.tolist()
    expected = LassoCV().fit(*standardised(X, y)).coef_ / X.std(axis=0)
    np.testing.assert_allclose(screen(X, y, LassoCV()).coef, expected, atol=1e-8)


def test_scores_equal_but_for_rounding_rank_by_index():
    assert rank([1.0, 3.0, 3.0 + 1e-14, 2.0, 3.0 - 1e-14, np.inf, 0.0, 0.0]).tolist() == [
        5,
        1,
        2,
        4,
        3,
        0,
        6,
        7,
    ]


def test_a_partial_keeps_its_annotations_and_a_parameter_is_fresh_in_each_call():
    def popping(data, *, order: list[int], note: "any remark" = 1) -> Path:  # noqa: F722
        return Path.nested([order.pop() for _ in range(3)])

    selection = screen(*standard_problem(), partial(popping, note=2), order=TRUE, criterion="cv")
    assert selection.ranking.tolist() == [30, 20, 10]


def test_a_name_imported_only_for_type_checkers_spoils_no_other_annotation():
    def first(X: NDArray, *, count: int = 1, weights: NDArray | None = None) -> Path:  # noqa: F821
        return Path.nested(list(range(count)))

    method = Screener("first", first, check=lambda count: None)
    assert screen(*standard_problem(), method, count="4", weights=[1], criterion="none").support.tolist() == [
        0,
        1,
        2,
        3,
    ]
