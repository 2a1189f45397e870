"""The data that screeners are timed on."""

import pathlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from screenbench._base.arrays import Floats, Indices

SHAPES = {
    "small": [(100, 5000)],
    "study": [(200, 5000)],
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
    family: str = "gaussian"

    @property
    def problem(self) -> dict[str, Any]:
        """What tells `screen` the family. glmnet has only Breslow's ties."""
        return {"family": self.family} | ({"ties": "breslow"} if self.family == "cox" else {})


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


def in_family(case: Case, family: str) -> Case:
    """With a response drawn from the case's own, standardised: balanced classes, or about 30% of times censored."""
    rng, signal = np.random.default_rng(0), (case.y - case.y.mean()) / case.y.std()
    if family == "cox":
        deaths, losses = rng.exponential(np.exp(-2 * signal)), rng.exponential(4, len(signal))
        y = np.column_stack([np.minimum(deaths, losses), deaths <= losses])
    else:
        y = rng.poisson(np.exp(1 + signal)) if family == "poisson" else 3 * signal > rng.logistic(size=len(signal))
    return replace(case, y=y.astype(np.float64), family=family)


def from_files(files: list[pathlib.Path]) -> Iterator[Case]:
    """Tables whose first column is the response."""
    for file in files:
        table = pd.read_csv(file).to_numpy(float)
        yield Case("real", file.name.partition(".")[0], np.ascontiguousarray(table[:, 1:]), table[:, 0].copy())
