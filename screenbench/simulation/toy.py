"""A small problem with an obvious answer, in any family."""

from collections.abc import Sequence

import numpy as np

from screenbench._base.arrays import Array, Floats
from screenbench.families.names import FAMILIES
from screenbench.simulation import responses


def toy_problem(family: str, rng: np.random.Generator, n: int, d: int, true: Sequence[int]) -> tuple[Floats, Array]:
    """Two strong effects of opposite sign. A family that has no model gets two Gaussian columns."""
    X, beta = rng.standard_normal((n, d)), np.zeros(d)
    beta[list(true)] = 3.0, -3.0
    signal = X[:, list(true)] @ beta[list(true)]

    def expect(function: np.ufunc) -> float:
        return float(function(signal).mean())

    if family == "multinomial":
        return X, responses.multinomial(X, beta, lambda: np.zeros(n), rng)
    if family in FAMILIES and family != "gaussian":
        options = {"cox": {"censoring": 0.2}, "negative_binomial": {"dispersion": 0.1}}.get(family, {})
        scaled = signal / 5 + 2 if family in ("poisson", "negative_binomial") else signal
        return X, getattr(responses, family)(scaled, expect, rng, **options)
    y = signal + 0.5 * rng.standard_normal(n)
    return X, y if family == "gaussian" else np.column_stack([y, signal + rng.standard_normal(n)])
