"""The data that screeners are timed on."""

import pathlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from screenbench._base.arrays import Array, Floats, Indices
from screenbench.families.reading import read_response

SHAPES = {
    "small": [(100, 5000)],
    "study": [(200, 5000)],
    "medium": [(400, 20_000)],
    "large": [(1000, 100_000)],
    "other": [(53, 31_000), (230, 1700), (1500, 6000)],
    "untuned": [(37, 9100), (170, 52_000), (640, 2900)],
    "square": [(500, 450), (1000, 1200)],
    "tall": [(2000, 500), (20_000, 100)],
}


@dataclass(frozen=True, eq=False)
class Case:
    group: str
    name: str
    X: Floats
    y: Floats
    true: frozenset[int] = frozenset()
    family: str = "gaussian"
    lopsided: bool = False  # in another family: rare outcomes, or heavy ties and censoring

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
                name, laid_out = f"({n}, {d}), ρ = {rho:g}, {order}", np.asarray(X, order=order)  # type: ignore[call-overload]
                # Each order and each ρ meets both kinds of outcome.
                yield Case(group, name, laid_out, y, frozenset(true.tolist()), lopsided=(order == "C") == bool(rho))


def in_family(case: Case, family: str) -> Case | None:
    """With its own response if that is of the family, else with one drawn from it, if one can be."""
    if family == case.family or (family, case.family) == ("gaussian", "binomial"):
        return replace(case, family=family)
    if case.family != "gaussian" or (family == "multinomial" and not case.true):
        return None
    rng, signal = np.random.default_rng(0), (case.y - case.y.mean()) / case.y.std()
    y = _DRAWS[family](case, signal, rng).astype(np.float64)
    return replace(case, name=case.name + ", lopsided" * case.lopsided, y=y, family=family)


def _two_classes(case: Case, signal: Floats, rng: np.random.Generator) -> Array:
    """Balanced, or with 10% cases."""
    return 3 * signal - 4.5 * case.lopsided > rng.logistic(size=len(signal))


def _counts(case: Case, signal: Floats, rng: np.random.Generator) -> Array:
    """Of mean 4.5, or 0.4."""
    return rng.poisson(np.exp(signal + (-1.4 if case.lopsided else 1)))


def _survival(case: Case, signal: Floats, rng: np.random.Generator) -> Array:
    """About 30% censored; or 70%, with ten distinct times."""
    deaths, losses = rng.exponential(np.exp(-2 * signal)), rng.exponential(0.25 if case.lopsided else 4, len(signal))
    times = np.minimum(deaths, losses)
    tenths = 1 + times.argsort().argsort() * 10 // len(times)
    return np.column_stack([tenths if case.lopsided else times, deaths <= losses])


def _four_classes(case: Case, signal: Floats, rng: np.random.Generator) -> Array:
    """Each true column raises the odds of one, or lowers them. Balanced, or with one common and one rare."""
    true = case.X[:, sorted(case.true)]
    contrasts = true[:, :4] - true[:, 4:]
    logits = 3 * contrasts / contrasts.std() + np.array([2, 0, 0, -2]) * case.lopsided
    return (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)


_DRAWS = {"binomial": _two_classes, "poisson": _counts, "cox": _survival, "multinomial": _four_classes}


def from_files(files: list[pathlib.Path]) -> Iterator[Case]:
    """Tables whose first column is the response, or whose first two are `time` and `status`."""
    for file in files:
        table = pd.read_csv(file)
        is_survival = list(table.columns[:2]) == ["time", "status"]
        family = read_response(table.iloc[:, :2].to_numpy() if is_survival else table.iloc[:, 0].to_numpy())
        X = np.ascontiguousarray(table.iloc[:, 1 + is_survival :], float)
        yield Case("real", file.name.partition(".")[0], X, family.values.copy(), family=family.name)
