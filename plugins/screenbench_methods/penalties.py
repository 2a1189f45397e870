"""Penalties, each given by its derivative p′_λ(t), and the grid of λ that they are followed along."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le, Lt

from screenbench import Data
from screenbench.kernels import TIE, Floats

GridSize = Annotated[int, Ge(2), Le(10_000)]
GridRatio = Annotated[float, Gt(0), Lt(1)]

DEFAULT_CONCAVITY = {"scad": 3.7, "mcp": 3.0, "bridge": 0.5}
_DEFAULT_RATIO, _LOWEST_RATIO = 0.01, 1e-6


@dataclass(frozen=True, eq=False)
class Penalty:
    """p′_λ(t) = factor · (λ − slope · (t − flat · λ)₊)₊, which covers the lasso, SCAD and MCP."""

    slope: float = 0.0
    flat: float = 0.0
    factors: Floats | None = None  # per column; by default 1
    initial: Floats | None = None  # per column, the t to use; by default the current |β|
    ridge: float = 0.0  # adds λ · ridge · β² / 2

    @classmethod
    def named(cls, name: str, concavity: float | None, initial: Floats | None = None) -> Penalty:
        if name == "lasso":
            return cls()
        a = DEFAULT_CONCAVITY[name] if concavity is None else concavity
        if name == "scad":
            return cls(slope=1 / (a - 1), flat=1.0, initial=initial)
        if name == "mcp":
            return cls(slope=1 / a, initial=initial)
        assert initial is not None, "the bridge penalty has only a one-step form"
        return cls(factors=a * power(initial, a - 1))

    def weights(self, lam: float, d: int) -> Floats:
        """Each column's derivative at β = 0."""
        bent = 0.0 if self.initial is None else self.slope * np.maximum(self.initial - self.flat * lam, 0)
        return np.maximum(lam - bent, np.zeros(d)) * (1.0 if self.factors is None else self.factors)

    def largest_lambda(self, data: Data) -> float:
        """The smallest λ that gives the empty model."""
        needed = np.abs(data.marginal) if self.factors is None else np.abs(data.marginal) / self.factors
        if self.initial is not None:
            needed = np.maximum(needed, (needed + self.slope * self.initial) / (1 + self.slope * self.flat))
        return float(needed.max())

    def crowded_lambda(self, data: Data) -> float:
        """Below this λ, the columns of weight zero, which are all in the model, alone exceed `max_size`."""
        if self.initial is None:
            return 0.0
        estimates = np.sort(self.initial)
        # Equal columns count once, and their estimates are closer than this.
        apart = estimates[1:][np.diff(estimates) > 2 * math.sqrt(TIE * np.vdot(data.y, data.y) / data.n)]
        if len(apart) <= data.max_size:
            return 0.0
        return float(apart[-data.max_size - 1]) / (self.flat + 1 / self.slope)


def power(estimates: Floats, exponent: float) -> Floats:
    """A negative power of |estimates|, kept finite where one is zero."""
    sizes = np.abs(estimates)
    return np.maximum(sizes, max(1e-15 * sizes.max(), 1e-300)) ** exponent


def lambda_grid(largest: float, n_lambdas: int, lambda_ratio: float | None) -> Floats:
    """Log-spaced values. With no ratio given, more follow, for use only while the model is small."""
    step = np.log(lambda_ratio or _DEFAULT_RATIO) / (n_lambdas - 1)
    count = n_lambdas if lambda_ratio else int(np.log(_LOWEST_RATIO) / step + 1e-9) + 1
    return largest * np.exp(step * np.arange(count))


def check_concavity(penalty: str, concavity: float | None) -> None:
    if concavity is None:
        return
    if penalty == "lasso":
        raise ValueError("the lasso has no concavity")
    low, high = {"scad": (2, np.inf), "mcp": (1, np.inf), "bridge": (0, 1)}[penalty]
    if not low < concavity < high:
        allowed = f"exceed {low}" if high == np.inf else f"lie between {low} and {high}"
        raise ValueError(f"the concavity of {penalty} must {allowed}, not {concavity}")
