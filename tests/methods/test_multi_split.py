import math
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import screenbench
from helpers import needs_r, real_data, standard_problem
from screenbench import FAMILIES, Evidence, InputError, Screener, screen
from screenbench.plugins.registry import installed_registry
from screenbench.scenario.designs import resolve_design

pytestmark = pytest.mark.filterwarnings("ignore::screenbench.SeparationWarning")


def p_values(X, y, columns, **options):
    found = []

    def tester(data):
        found.append(data.p_values(data.locate(columns)))
        return []

    screen(X, y, Screener("tester", tester, families=FAMILIES), **options)
    return found[0]


def draw(family, seed, **more):
    design = {"n": 60, "d": 40, "coefficients": "none", "response": family, **more}
    drawn = resolve_design(design, installed_registry()).draw(np.random.default_rng(seed))
    return drawn.sample.X, drawn.y


def test_a_gaussian_p_value_is_the_larger_of_the_t_tests_of_y_and_of_normal_scores():
    X, y = standard_problem(noise=5)
    design = np.column_stack([X[:, [5, 10, 20]], X[:, 7], np.ones(60)])

    def t_test(y, k):
        coef, rss = np.linalg.lstsq(design, y)[:2]
        return 2 * stats.t.sf(abs(coef[k]) / np.sqrt(np.linalg.inv(design.T @ design)[k, k] * rss[0] / 55), 55)

    def scores(k):
        others = np.delete(design, k, axis=1)
        return stats.norm.ppf((stats.rankdata(y - others @ np.linalg.lstsq(others, y)[0]) - 0.5) / 60)

    expected = [max(t_test(y, k), t_test(scores(k), k)) for k in range(3)]
    np.testing.assert_allclose(p_values(X, y, [5, 10, 20], keep=[7]), expected)


@pytest.mark.parametrize("family", ["gaussian", "poisson", "negative_binomial"])
def test_one_extreme_response_does_not_make_a_rare_allele_significant(family):
    y = np.random.default_rng(0).poisson(3, 100) + 200 * (np.arange(100) == 7)
    assert p_values((np.arange(100) == 7)[:, None], y, [0], family=family)[0] > 0.005  # by permutation, it is 0.01


def test_copies_and_too_many_columns_show_nothing_and_an_exact_fit_needs_only_its_own():
    X, y = standard_problem()
    assert p_values(X, y, range(59)).tolist() == [1] * 59
    np.testing.assert_allclose(p_values(X, X[:, 1], [0, 1, 2]), [1, 0, 1], atol=1e-30)
    X[:, 11] = X[:, 10]
    np.testing.assert_allclose(p_values(X, y, [10, 11]), 1, atol=1e-5)


@needs_r
@pytest.mark.parametrize(
    ("family", "model"),
    [("binomial", "glm(y0 ~ x0 + x1, binomial, t)"), ("cox", "coxph(Surv(y0, y1) ~ x0 + x1, t)")],
)
def test_in_a_large_sample_it_is_rs_likelihood_ratio_test(tmp_path, family, model):
    X, y = draw(family, 0, n=2000, d=2, coefficients={"kind": "fixed", "values": [0.1]})
    pd.DataFrame(X).add_prefix("x").join(pd.DataFrame(y).add_prefix("y")).to_csv(tmp_path / "t.csv")
    code = f"library(survival); t = read.csv('t.csv'); cat(drop1({model}, test = 'Chisq')[-1, 'Pr(>Chi)'])"
    expected = np.array(subprocess.check_output(["Rscript", "-e", code], cwd=tmp_path).split(), float)
    np.testing.assert_allclose(np.log(p_values(X, y, [0, 1])), np.log(expected), rtol=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("groups", [None, {"size": 5, "sd": 1.5, "share": 0.9}])
def test_null_p_values_are_no_smaller_than_uniform(family, groups):
    labels = None if groups is None else np.arange(100) // 5
    draws = (draw(family, seed, n=100, d=4, groups=groups) for seed in range(100))
    p = np.concatenate([p_values(X, y, range(4), family=family, groups=labels) for X, y in draws])
    assert np.sum(p < 0.05) <= stats.binom.ppf(0.999, len(p), 0.05)
    assert np.mean(p < 0.5) > 0.25


def test_pooling_follows_the_papers_formula():
    rng = np.random.default_rng(0)
    splits = [(np.sort(rng.choice(6, 3, replace=False)), rng.random(3) ** 8) for _ in range(40)]
    evidence, adjusted = Evidence.of(splits), np.ones((40, 6))
    for row, (selected, p) in zip(adjusted, splits, strict=True):
        row[selected] = np.minimum(3 * p, 1)
    quantiles = [np.quantile(adjusted / g, g - 1e-9, axis=0, method="inverted_cdf") for g in np.arange(2, 41) / 40]
    expected = np.minimum((1 - math.log(0.05)) * np.min(quantiles, axis=0), 1)
    np.testing.assert_allclose(np.minimum(evidence.pooled, 1), expected)
    assert [evidence.for_any([j]) for j in range(6)] == pytest.approx(expected)
    assert evidence.for_any([0, 1]) <= expected[:2].min()
    assert evidence.for_any([9]) == 1


def test_it_finds_the_true_columns_in_the_callers_terms():
    X, y = standard_problem()
    X[:, 0] = 1
    found = screen(X, y, "multi_split", keep=[3], base={"method": "sis", "then": "omp"})
    assert found.support.tolist() == [3, 10, 20, 30]
    assert np.flatnonzero(found.p_adjusted < 0.05).tolist() == [10, 20, 30]
    assert (found.p_adjusted[0], np.isnan(found.p_adjusted[3]), screen(X, y).p_adjusted) == (1, True, None)


def test_false_discovery_control_is_the_papers_step_up_rule():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((300, 40))
    y = X[:, :30] @ np.linspace(0.15, 0.6, 30) + rng.standard_normal(300)
    strict, lax = (screen(X, y, "multi_split", base={"method": "sis", "size": 40}, control=c) for c in ("fwer", "fdr"))
    ordered, harmonic = np.sort(lax.evidence.pooled), sum(1 / k for k in range(1, 41))
    assert len(lax.support) == max(k for k in range(1, 41) if ordered[k - 1] <= k * 0.05 / harmonic)
    assert set(strict.support) < set(lax.support) <= set(range(30))


def test_noise_is_seldom_significant_however_greedy_the_base():
    draws = [draw("gaussian", seed, d=300, predictors={"kind": "autoregressive", "rho": 0.8}) for seed in range(40)]
    assert sum(screen(X, y, "multi_split", base="sis", splits=20).support.size > 0 for X, y in draws) <= 2


def test_a_screen_of_all_the_samples_may_not_come_first():
    with pytest.raises(InputError, match="make that stage its `base`"):
        screen(*standard_problem(), "sis", then="multi_split")


def test_it_passes_the_checks():
    assert {finding.verdict for finding in screenbench.check({"method": "multi_split", "splits": 10})} <= {
        "ok",
        "skipped",
    }


def test_riboflavin_has_the_papers_gene():
    assert "YXLD_at" in screen(*real_data("riboflavin"), "multi_split").names
