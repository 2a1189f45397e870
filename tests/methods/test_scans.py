"""The 16-bit estimates must hold their bounds on any layout, or a column could be ruled out wrongly."""

import numpy as np
import pytest

from helpers import random_problem
from screenbench import screen
from screenbench_methods.kernels import panel, scanner, stepwise


def prepared(X, y, **options):
    seen = []
    screen(X, y, lambda data: seen.append(data) or [], **options)
    return seen[0]


def awkward_data(seed):
    rng = np.random.default_rng(seed)
    n, d = rng.integers(6, 70), rng.choice([3, 31, 32, 33, 97, 2048, 2200])
    X = rng.standard_t(1.5, (n, d)) * 10 ** rng.uniform(-3, 3, d) + rng.uniform(-50, 50, d)
    X[:, 0] = np.arange(n) == n - 1  # nearly all of its norm in one number
    if seed % 3 == 0:
        X[:, d // 2] = 1.0  # dropped, so the columns after it no longer lie side by side
    X = np.asarray(X, dtype=rng.choice(["f4", "f8"]), order=rng.choice(["C", "F"]))
    data = prepared(X, rng.standard_normal(n), keep=[d - 1] if seed % 5 == 0 else [])
    if seed % 4 == 0:
        data = data.subset(rows=rng.permutation(n)[1:])
    columns = data.take(np.arange(data.d)) / np.sqrt(data.n)
    vectors = np.zeros((7, 96))
    vectors[:, : data.n] = [columns[:, 0], -columns[:, 0], *rng.standard_normal((5, data.n)) * 1e3]
    return data, vectors, vectors[:, : data.n] @ columns


@pytest.mark.parametrize("seed", range(42))
def test_both_copies_estimate_every_correlation_within_a_tight_bound(seed):
    data, vectors, exact = awkward_data(seed)
    count = 1 + seed % 7
    side_by_side, one_by_one = panel.panel_for(data, count), scanner.scanner_for(data)
    for k in range(count):
        panel.set_probe(side_by_side, k, vectors[k])
    panel.scan(side_by_side, seed % 2 == 0)
    for k in range(count):
        scanner.set_probe(one_by_one, vectors[k])
        scanner.scan(one_by_one, one_by_one.targets)
        estimates = (side_by_side.products[k], side_by_side.scales[k]), (one_by_one.targets.products, one_by_one.scales)
        for products, (unit, error) in estimates:
            assert np.abs(products[: data.d] * unit - exact[k]).max() <= error < 1e-3 * np.linalg.norm(vectors[k])


@pytest.mark.parametrize("method", ["omp", "forward"])
@pytest.mark.parametrize("shortlist", [3, 256])
@pytest.mark.parametrize("seed", range(8))
def test_guessing_ahead_never_changes_the_path(method, shortlist, seed, monkeypatch):
    X, y = random_problem(seed, n=81 + seed, d=700)
    if seed % 4 == 1:
        X = X[:, :20] @ np.random.default_rng(seed).standard_normal((20, 700))  # runs out of directions
    if seed % 4 == 2:
        y = X[:, :9] @ 0.5 ** np.arange(9)  # ends in an exact fit
    plain = screen(X, y, method, max_size=40, criterion="none")

    guess, guesses = stepwise._guess, []
    for name, value in {"LARGE": 0, "_BEYOND_CACHE": 0, "_SCAN_PER_GUESS": 0, "_SHORTLIST": shortlist}.items():
        monkeypatch.setattr(stepwise, name, value)
    monkeypatch.setattr(stepwise, "_guess", lambda *given: guesses.append(guess(*given)) or guesses[-1])
    guessed = screen(X, y, method, max_size=40, criterion="none")

    assert any(guesses)
    assert guessed.ranking.tolist() == plain.ranking.tolist()
    np.testing.assert_array_equal(guessed.coef, plain.coef)
