"""A tall table is condensed to a few rows, which must change no answer."""

import numpy as np
import pytest

from screenbench import screen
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
    monkeypatch.setattr(gaussian, "_TALL", np.inf)
    whole = screen(*tall(kind), method, **options)
    assert condensed.support.tolist() == whole.support.tolist()
    np.testing.assert_allclose(condensed.coef, whole.coef, atol=1e-8)
    if whole.path and kind != "exact":
        np.testing.assert_allclose(condensed.path.scores, whole.path.scores, atol=1e-8)
