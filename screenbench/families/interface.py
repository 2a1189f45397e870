"""What a kind of response provides.

A linear predictor has a value for each sample and, for a multinomial response, a row of them for each class.
Coefficients likewise have a row for each class.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol, Self

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices
from screenbench.matrix.frame import Frame

Predict = Callable[[Indices], Floats]  # from some rows to each fit's linear predictor


class Estimate(NamedTuple):
    value: float
    influence: Floats  # of each sample: the value's error is about their mean
    leverage: Floats | None = None  # for a ranking: of each sample; their length is a random ranking's standard error

    @property
    def error(self) -> float:
        """Its standard error over the samples; NaN where it has none."""
        n = len(self.influence)
        return float(self.influence.std(ddof=1)) / math.sqrt(n) if n > 1 else math.nan


class Refit(NamedTuple):
    coef: Floats
    residual: Floats
    separated: bool = False  # the likelihood has no maximum, and this fit stands in


class Family(Protocol):
    """A family, bound to one response."""

    @property
    def name(self) -> str: ...

    @property
    def link(self) -> str:
        """Families that share one can use each other's coefficients."""

    @property
    def values(self) -> Array:
        """The response, checked and coded, with a row for each sample. Read-only."""

    @property
    def classes(self) -> tuple[object, ...]:
        """The labels behind the codes 0, 1, …, if it has any."""

    @property
    def terms(self) -> int:
        """How many parameters a column adds."""

    def take(self, rows: Indices) -> Self: ...

    def given(self, basis: Floats) -> Regression:
        """With the covariates that these orthonormal rows span."""

    def parts(self, count: int, rng: np.random.Generator) -> list[Indices]:
        """The rows, in random parts of about one size that share out any classes or events evenly."""

    def fold_loss(self, predict: Predict, training: Indices, held_out: Indices) -> Floats:
        """For each fit to the training rows, the deviance that the held-out ones add."""

    def level(self, predictor: Floats) -> Floats | float:
        """What to subtract from a fit's predictions, or each row of them, before they are ranked with other fits'."""

    def measures(self, predictor: Floats, levels: Floats | float = 0.0) -> dict[str, Estimate]:
        """How well this response is predicted, by `r2`, `rmse`, `deviance`, `auc`, `error_rate` or `concordance`."""


class Regression(Protocol):
    """A family with its covariates, which every model has. `which` picks columns of a frame that is free of them."""

    @property
    def family(self) -> Family: ...

    @property
    def null_residual(self) -> Floats:
        """What the covariates leave: exactly zero if that is nothing to speak of."""

    def refit(self, frame: Frame, which: Indices) -> Refit:
        """The unpenalised fit that is reported: the shortest, if it is not unique."""

    def deviance(self, frame: Frame, which: Indices) -> float:
        """Of the unpenalised fit that a criterion scores."""

    def misfit(self, deviances: Floats, n: int) -> Floats:
        """−2 log-likelihood / n, up to a constant: what a criterion adds its penalty to."""

    def targets(self, frame: Frame, which: Indices, coefs: Floats, separated: bool) -> tuple[Floats, Floats]:
        """For each fit's coefficients, the intercept, and what the covariates must be regressed on to complete it."""
