"""Counts, whose log mean is linear."""

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices
from screenbench.families.loss import Kind, Loss
from screenbench.families.modelled import Modelled, deviances_at

_LEAST_MEAN = 1e-14  # stands for zero


class _Counts(Modelled):
    link = "log"

    def loss(self, *, shrunk: bool = False) -> Loss:
        return Loss.of(Kind.COUNTS, np.array([self.values]), np.log(np.maximum(self.values, _LEAST_MEAN)))

    def null_levels(self) -> Floats:
        return np.log([max(self.values.mean(), _LEAST_MEAN)])

    def strata(self) -> Array:
        return self.values > 0


class Poisson(_Counts):
    name = "poisson"

    def misfit(self, deviances: Floats, n: int) -> Floats:
        """Past D = n the counts are overdispersed, and D is judged in proportion, as a sum of squares is."""
        return np.minimum(deviances / n, 1) + np.log(np.maximum(deviances / n, 1))


class NegativeBinomial(_Counts):
    name, has_dispersion = "negative_binomial", True

    def losses(self, predictors: Floats, rows: Indices) -> Floats:
        """At the dispersion of the whole response, so that every fit is held to one standard."""
        dispersion = self.given(np.empty((0, len(self.values)))).start.dispersion
        loss = self.take(rows).loss().afresh(dispersion)
        return deviances_at(loss, predictors)[1] - deviances_at(loss, loss.saturated[None])[1]
