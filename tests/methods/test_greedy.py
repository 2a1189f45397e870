import numpy as np
import pytest
from sklearn.linear_model import orthogonal_mp

from helpers import random_problem, real_data, rss, standardised
from screenbench import screen


def sklearn_order(X, y, steps):
    X, y = standardised(X, y)
    order = []
    for k in range(1, steps + 1):  # its `return_path` allocates d × d numbers
        order += set(np.flatnonzero(orthogonal_mp(X / np.sqrt(len(y)), y, n_nonzero_coefs=k))) - set(order)
    return order


def forward_by_refits(X, y, steps):
    order = []
    for _ in range(steps):
        order.append(min(set(range(X.shape[1])) - set(order), key=lambda j: rss(X, y, [*order, j])))
    return order


@pytest.mark.parametrize("seed", range(20))
def test_omp_enters_columns_in_scikit_learns_order(seed):
    X, y = random_problem(seed)
    steps = min(len(y) // 2, X.shape[1])
    assert screen(X, y, "omp", max_size=steps, criterion="none").ranking.tolist() == sklearn_order(X, y, steps)


@pytest.mark.parametrize("seed", range(12))
def test_forward_regression_matches_brute_force_refits(seed):
    X, y = random_problem(seed)
    steps = min(len(y) // 3, X.shape[1], 10)
    assert screen(X, y, "forward", max_size=steps, criterion="none").ranking.tolist() == forward_by_refits(X, y, steps)


@pytest.mark.parametrize("name", ["made spectra", "gasoline"])
def test_both_stay_exact_on_nearly_collinear_spectra(name):
    X, y = (np.asarray(part) for part in real_data(name))
    assert screen(X, y, "omp", max_size=30, criterion="none").ranking.tolist() == sklearn_order(X, y, 30)
    assert screen(X, y, "forward", max_size=20, criterion="none").ranking.tolist() == forward_by_refits(X, y, 20)


@pytest.mark.parametrize("method", ["omp", "forward"])
def test_scores_closer_than_the_scan_can_see_are_still_ordered(method):
    rng = np.random.default_rng(0)
    signal = rng.standard_normal(50)
    X = signal[:, None] + 1e-6 * rng.standard_normal((50, 200))
    y = signal + rng.standard_normal(50)
    assert screen(X, y, method, max_size=1, criterion="none").support.tolist() == forward_by_refits(X, y, 1)


@pytest.mark.parametrize("method", ["omp", "forward"])
def test_a_column_in_the_span_never_enters(method):
    rng = np.random.default_rng(1)
    X = rng.standard_normal((40, 4)) @ rng.standard_normal((4, 30))
    assert len(screen(X, rng.standard_normal(40), method, max_size=20, criterion="none").support) == 4


@pytest.mark.parametrize("order", "CF")
def test_data_large_enough_for_threads_give_the_same_order(order):
    X, y = random_problem(3, n=100, d=62_000)
    X = np.asarray(X, order=order)
    assert screen(X, y, "omp", max_size=12, criterion="none").ranking.tolist() == sklearn_order(X, y, 12)
