import itertools

import numpy as np
import pytest

from helpers import TRUE, random_problem, real_data, rss, standard_problem, standardised
from screenbench import screen


@pytest.mark.parametrize("seed", range(6))
def test_sis_ranks_all_columns_by_absolute_correlation(seed):
    X, y = random_problem(seed)
    expected = np.argsort(-np.abs(np.corrcoef(X.T, y)[-1, :-1]))
    selection = screen(X, y, "sis")
    assert selection.ranking.tolist() == expected.tolist()
    assert selection.support.tolist() == sorted(expected[: int(len(y) / np.log(len(y)))])


@pytest.mark.parametrize(
    ("name", "top"),
    [
        ("riboflavin", ["XHLA_at", "XHLB_at", "YXLD_at", "YCKE_at", "XKDF_at"]),
        ("eyedata", ["25141", "15224", "22029", "30116", "21092"]),
        ("gasoline", ["1208 nm", "1206 nm", "1210 nm", "1212 nm", "1214 nm"]),
        ("leukemia", ["V4847", "V4196", "V1834", "V2288", "V6041"]),
    ],
)
def test_sis_agrees_with_r_on_real_data(name, top):
    X, y = real_data(name)
    assert X.columns[screen(X, y, "sis", family="gaussian").ranking[:5]].tolist() == top


def test_the_vignette_of_rs_sis_package():
    X, y = real_data("sis_vignette_gaussian")
    assert (screen(X, y, "sis").ranking[:12] + 1).tolist() == [3, 2, 1, 5, 29, 9, 31, 47, 24, 30, 46, 7]
    assert screen(X, y, "isis").support.tolist() == [0, 1, 2, 3, 4]


def test_with_ample_samples_isis_keeps_only_the_true_columns():
    X, y = standard_problem(n=2000, d=31)
    assert screen(X, y, "isis").support.tolist() == TRUE


@pytest.mark.parametrize(("variant", "twin"), [("residual", "omp"), ("projected", "forward")])
@pytest.mark.parametrize("seed", range(6))
def test_isis_with_one_column_a_round_is_a_greedy_path(variant, twin, seed):
    X, y = random_problem(seed, d=80)
    expected = screen(X, y, twin, max_size=7, criterion="none").ranking
    assert screen(X, y, "isis", variant=variant, per_round=1, size=7).ranking.tolist() == expected.tolist()


@pytest.mark.parametrize("seed", range(8))
def test_conditional_isis_matches_its_definition_by_refits(seed):
    X, y = random_problem(seed, n=50, d=120)
    Z, centred = standardised(X, y)
    size, seen = 9, []
    screened = np.argsort(-np.abs(Z.T @ centred))[:6]
    for _ in range(10):
        screened = np.sort(screened)
        inner = screen(X[:, screened], y, "lasso", criterion="bic", max_size=size)
        model = screened[inner.support].tolist()
        if len(model) >= size or model in seen:
            break
        seen.append(model)
        rest = sorted(set(range(120)) - set(model), key=lambda j: rss(X, y, [*model, j]))
        screened = np.array(model + rest[: size - len(model)])
    assert screen(X, y, "isis", size=size, penalty="lasso").support.tolist() == model


def hidden_variable(rng, n, d):
    common = rng.standard_normal(n)
    X = np.sqrt(0.5) * (common[:, None] + rng.standard_normal((n, d)))
    X[:, 3] = common
    return X, X[:, :4] @ [5, 5, 5, -15 * np.sqrt(0.5)] + rng.standard_normal(n)


@pytest.mark.parametrize("size", [33, 69])
def test_a_large_isis_still_finds_the_hidden_variable(size):
    rng = np.random.default_rng(0)
    supports = [screen(*hidden_variable(rng, 70, 1000), "isis", size=size).support for _ in range(60)]
    assert {len(support) for support in supports} == {size}
    assert sum({0, 1, 2, 3} <= set(support) for support in supports) >= 57


@pytest.mark.parametrize("variant", ["conditional", "residual", "projected"])
@pytest.mark.parametrize("seed", range(12))
def test_above_the_default_size_a_larger_isis_holds_the_smaller(variant, seed):
    X, y = random_problem(seed)
    sizes = sorted(np.random.default_rng(seed).integers(len(y) / np.log(len(y)), 2 * len(y), 4).tolist())
    supports = [set(screen(X, y, "isis", variant=variant, size=size).support) for size in (None, *sizes)]
    assert all(smaller <= larger for smaller, larger in itertools.pairwise(supports))


def test_a_large_isis_fills_its_places_by_the_fall_in_rss():
    X, y = random_problem(3, n=50, d=120)
    model = screen(X, y, "isis").support.tolist()
    rest = sorted(set(range(120)) - set(model), key=lambda j: rss(X, y, [*model, j]))
    assert screen(X, y, "isis", size=49).ranking[len(model) :].tolist() == rest[: 49 - len(model)]


@pytest.mark.parametrize(("n", "d"), [(70, 100), (100, 1000)])
def test_isis_finds_the_hidden_variable_that_sis_misses(n, d):
    rng = np.random.default_rng(0)
    covered = {"sis": 0, "isis": 0}
    for _ in range(100):
        X, y = hidden_variable(rng, n, d)
        for method in covered:
            covered[method] += {0, 1, 2, 3} <= set(screen(X, y, method).support)
    assert covered["isis"] >= 95
    assert covered["sis"] <= 5


def test_sis_with_keep_ranks_by_partial_correlation():
    X, y = standard_problem()
    expected = sorted(set(range(300)) - {5, 10}, key=lambda j: rss(X, y, [5, 10, j]))
    assert screen(X, y, "sis", keep=[10, 5]).ranking.tolist() == [5, 10, *expected]
