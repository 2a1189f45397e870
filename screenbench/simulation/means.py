"""The built-in non-linear means."""

from collections.abc import Callable, Sequence
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, MinLen

from screenbench._base.arrays import Array, Floats

Shape = Literal["linear", "square", "absolute", "sine", "exponential", "negative"]
_SHAPES: dict[str, Callable[[Array], Array]] = {
    "linear": lambda x: x,
    "square": np.square,
    "absolute": np.abs,
    "sine": np.sin,
    "exponential": np.exp,
    "negative": lambda x: x < 0,
}


def additive(
    X: Array,
    beta: Floats,
    *,
    shapes: Annotated[list[Shape], MinLen(1)],
    weights: Annotated[list[float], MinLen(1)] | None = None,
) -> Floats:
    """Σ weight · β · shape(x) over the true columns in order; shorter lists repeat. `negative` is 1(x < 0)."""
    return sum(_factors(X, beta, shapes, weights).values(), np.zeros(len(X)))


def products(
    X: Array,
    beta: Floats,
    *,
    terms: Annotated[list[Annotated[list[Annotated[int, Ge(0)]], MinLen(1)]], MinLen(1)],
    shapes: Annotated[list[Shape], MinLen(1)] | None = None,
    weights: Annotated[list[float], MinLen(1)] | None = None,
) -> Floats:
    """As `additive`, but the true columns of each term are multiplied together. Those in no term stand alone."""
    factors = _factors(X, beta, shapes or ["linear"], weights)
    if null := sorted({j for term in terms for j in term} - factors.keys()):
        raise ValueError(f"column {null[0]} is in a term, so it needs a coefficient that is not zero")
    alone = [[j] for j in factors if not any(j in term for term in terms)]
    return sum((np.prod([factors[j] for j in term], axis=0) for term in (*terms, *alone)), np.zeros(len(X)))


def check_products(d: int, terms: list[list[int]]) -> None:
    if (last := max(map(max, terms))) >= d:
        raise ValueError(f"a term has column {last}, but the columns are numbered 0 to {d - 1}")


def _factors(X: Array, beta: Floats, shapes: Sequence[str], weights: list[float] | None) -> dict[int, Floats]:
    weights = weights or [1.0]
    return {
        j: weights[k % len(weights)] * beta[j] * _SHAPES[shapes[k % len(shapes)]](X[:, j])
        for k, j in enumerate(np.flatnonzero(beta).tolist())
    }
