"""The shortcuts for a tall table, which must change no answer."""

import numpy as np
import pytest

import likelihoods
from screenbench import Data, screen
from screenbench.families import gaussian


def tall(kind):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((5000, 14)) + rng.standard_normal((5000, 1)) + 1e4 * (kind == "far")
    if kind == "dependent":
        X[:, 9], X[:, 10] = -X[:, 1], X[:, 3] + 2 * X[:, 4]
    return X, X[:, :3] @ [1, -0.5, 0.08] + rng.standard_normal(5000) * (kind != "exact")


@pytest.mark.parametrize("kind", ["plain", "far", "dependent", "exact"])
@pytest.mark.parametrize("method", ["omp", "forward", "swap", "lasso", "scad", "one_step", "elastic_net", "isis"])
@pytest.mark.parametrize("options", [{}, {"keep": [5, 12], "criterion": "cv", "max_size": 6}])
def test_condensing_changes_no_answer(kind, method, options, monkeypatch):
    options = {key: value for key, value in options.items() if method != "isis" or key == "keep"}
    calls, triangle_of = [], gaussian.triangle_of
    monkeypatch.setattr(gaussian, "triangle_of", lambda *given: calls.append(1) or triangle_of(*given))
    condensed = screen(*tall(kind), method, **options)
    assert calls
    monkeypatch.setattr(Data, "is_tall", False)
    whole = screen(*tall(kind), method, **options)
    assert condensed.support.tolist() == whole.support.tolist()
    np.testing.assert_allclose(condensed.coef, whole.coef, atol=1e-8)
    if whole.path and kind != "exact":
        np.testing.assert_allclose(condensed.path.scores, whole.path.scores, atol=1e-8)


@pytest.mark.parametrize("family", ["binomial", "poisson", "cox", "multinomial"])
@pytest.mark.parametrize("seed", range(4))
def test_a_likelihoods_path_ends_early_with_the_same_answer(family, seed, monkeypatch):
    X, y = likelihoods.problem(
        family, seed, n=1200, d=(40, 40, 40, 140)[seed], strength=(1, 0.15)[seed % 2], rho=0.4 * (seed // 2)
    )
    methods = ["lasso"] if family == "multinomial" else ["lasso", "scad"]
    early = [screen(X, y, method, family=family) for method in methods]
    monkeypatch.setattr(Data, "is_tall", False)
    for short, method in zip(early, methods, strict=True):
        whole = screen(X, y, method, family=family)
        assert short.support.tolist() == whole.support.tolist()
        assert short.path.scores.min() == pytest.approx(whole.path.scores.min(), abs=1e-9)
        assert len(short.ranking) < len(whole.ranking)
