"""The built-in noise, of variance 1 wherever it has a variance."""

import math
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt

from screenbench._base.arrays import Array, Floats
from screenbench.simulation.predictors import Rng, Share


def normal(n: int, rng: Rng) -> Floats:
    """Normal noise."""
    return rng.standard_normal(n)


def t(n: int, rng: Rng, *, df: Annotated[float, Ge(0.5)] = 3.0) -> Floats:
    """Student's t, of which sigma is the standard deviation or, for df up to 2, where it has none, the scale."""
    return rng.standard_t(df, n) * (math.sqrt((df - 2) / df) if df > 2 else 1.0)


def cauchy(n: int, rng: Rng) -> Floats:
    """Cauchy noise, of which sigma is the scale."""
    return rng.standard_cauchy(n)


def contaminated(n: int, rng: Rng, *, share: Share = 0.1, scale: Annotated[float, Gt(0)] = 10.0) -> Floats:
    """Normal noise of which a share is `scale` times as large; sigma is that of the whole mixture."""
    scales = np.where(rng.random(n) < share, scale, 1.0)
    return rng.standard_normal(n) * scales / math.sqrt(1 - share + share * scale**2)


def heteroscedastic(
    n: int, X: Array, rng: Rng, *, position: Annotated[int, Ge(0)] = 0, strength: float = 1.0
) -> Floats:
    """Normal noise whose spread is proportional to exp(strength · x), for the standardised column at `position`."""
    column = X[:, position] - X[:, position].mean()
    exponents = strength * column / (column.std() or 1.0)
    scales = np.exp(exponents - exponents.max())
    return rng.standard_normal(n) * scales / math.sqrt(np.square(scales).mean())
