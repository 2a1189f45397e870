"""The data that screeners are timed on."""

import pathlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from screenbench._base.arrays import Floats, Indices

SHAPES = {
    "small": [(100, 5000)],
    "medium": [(400, 20_000)],
    "large": [(1000, 100_000)],
    "other": [(53, 31_000), (230, 1700), (1500, 6000)],
    "untuned": [(37, 9100), (170, 52_000), (640, 2900)],
}


@dataclass(frozen=True, eq=False)
class Case:
    group: str
    name: str
    X: Floats
    y: Floats
    true: frozenset[int] = frozenset()


def equicorrelated(n: int, d: int, rho: float, rng: np.random.Generator) -> tuple[Floats, Floats, Indices]:
    """X, y and the five true columns."""
    X = rng.standard_normal((n, d))
    X *= np.sqrt(1 - rho)
    X += np.sqrt(rho) * rng.standard_normal((n, 1))
    true = rng.choice(d, 5, replace=False)
    return X, X[:, true] @ [3, -3, 2, -2, 2.5] + rng.standard_normal(n), true


def simulated(group: str) -> Iterator[Case]:
    for n, d in SHAPES[group]:
        for rho in (0.0, 0.8):
            X, y, true = equicorrelated(n, d, rho, np.random.default_rng(n))
            for order in "CF":
                name = f"({n}, {d}), ρ = {rho:g}, {order}"
                yield Case(group, name, np.asarray(X, order=order), y, frozenset(true.tolist()))  # type: ignore[call-overload]


def from_files(files: list[pathlib.Path]) -> Iterator[Case]:
    """Tables whose first column is the response."""
    for file in files:
        table = pd.read_csv(file).to_numpy(float)
        yield Case("real", file.name.partition(".")[0], np.ascontiguousarray(table[:, 1:]), table[:, 0].copy())
