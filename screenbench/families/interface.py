"""What a kind of response provides."""

from typing import Protocol, Self

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench.matrix.frame import Frame

Folds = list[tuple[Indices, Indices]]  # the training rows and the held-out rows of each


class Family(Protocol):
    """A family, bound to one response."""

    @property
    def values(self) -> Floats:
        """The response, checked and coded. Read-only."""

    def take(self, rows: Indices) -> Self: ...

    def null_level(self) -> float:
        """The linear predictor of the model with no columns."""

    def null_residual(self, basis: Floats) -> Floats:
        """What that model leaves, given the covariates that these orthonormal rows span. Zero if they explain it."""

    def refit(self, frame: Frame, which: Indices, null_residual: Floats) -> tuple[Floats, Floats]:
        """The unpenalised coefficients of some standardised columns, and the residual."""

    def deviance(self, residual: Floats) -> float: ...

    def misfit(self, deviances: Floats, n: int) -> Floats:
        """−2 log-likelihood / n, up to a constant: what an information criterion adds its penalty to."""

    def folds(self, count: int, rng: np.random.Generator) -> Folds: ...

    def losses(self, predictions: Floats, rows: Indices) -> Floats:
        """Of held-out rows, for each fit's row of linear predictors."""
