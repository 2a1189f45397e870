"""The built-in coefficients."""

import math
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from screenbench._base.arrays import Floats
from screenbench.simulation.predictors import Count, Rng

Positions = list[Annotated[int, Ge(0)]]


def fixed(d: int, *, values: list[float], positions: Positions | None = None) -> Floats:
    """The given values, in the first columns or at `positions`."""
    return _placed(d, values, positions)


def check_fixed(d: int, values: list[float], positions: list[int] | None) -> None:
    check_positions(d, len(values), positions)


def fan_lv(
    n: int,
    d: int,
    rng: Rng,
    *,
    size: Count,
    minimum: Annotated[float, Ge(0)] | None = None,
    negative: Annotated[float, Ge(0), Le(1)] = 0.4,
    positions: Positions | None = None,
) -> Floats:
    """±(minimum + |Z|), negative with the given probability; the minimum defaults to 4 log n / √n."""
    floor = 4 * math.log(n) / math.sqrt(n) if minimum is None else minimum
    signs = np.where(rng.random(size) < negative, -1.0, 1.0)
    return _placed(d, signs * (floor + np.abs(rng.standard_normal(size))), positions)


def equally_spaced(d: int, *, size: Count, value: float = 1.0) -> Floats:
    """Equal coefficients, spread evenly from the first column to the last."""
    return _placed(d, [value] * size, np.linspace(0, d - 1, size).round().astype(int).tolist())


def random_positions(d: int, rng: Rng, *, size: Count, value: float = 1.0, random_signs: bool = False) -> Floats:
    """Coefficients of equal size, in columns drawn afresh in each replication."""
    positions = rng.choice(d, size, replace=False).tolist()
    signs = rng.choice([-1.0, 1.0], size) if random_signs else np.ones(size)
    return _placed(d, (value * signs).tolist(), positions)


def none() -> Floats:
    """No signal: y is pure noise."""
    return np.zeros(0)


def check_size(d: int, size: int) -> None:
    if size > d:
        raise ValueError(f"there are {size} coefficients, but d is {d}")


def check_positions(d: int, size: int, positions: list[int] | None) -> None:
    check_size(d, size)
    if positions is None:
        return
    if len(positions) != size or len(set(positions)) != size:
        raise ValueError(f"positions must be {size} different columns")
    if max(positions, default=0) >= d:
        raise ValueError(f"position {max(positions)} is past the last column, {d - 1}")


def _placed(d: int, values: list[float] | Floats, positions: list[int] | None) -> Floats:
    beta = np.zeros(d)
    beta[slice(len(values)) if positions is None else positions] = values
    return beta
