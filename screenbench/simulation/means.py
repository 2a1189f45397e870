"""The built-in non-linear means."""

from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
from annotated_types import MinLen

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
    weights = weights or [1.0]
    mean = np.zeros(len(X))
    for k, j in enumerate(np.flatnonzero(beta)):
        mean += weights[k % len(weights)] * beta[j] * _SHAPES[shapes[k % len(shapes)]](X[:, j])
    return mean
