"""What the families that are fitted by likelihood have in common."""

import copy
from abc import ABC, abstractmethod
from typing import ClassVar, Self

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices, read_only
from screenbench.families.interface import Estimate, Predict
from screenbench.families.likelihood import Likelihood
from screenbench.families.loss import Loss
from screenbench.families.measures import mean_of
from screenbench.families.splitting import stratified_parts


class Modelled(ABC):
    name: ClassVar[str]
    link: ClassVar[str]
    classes: tuple[object, ...] = ()
    terms = 1
    has_intercept = True
    has_dispersion = False  # that its fits estimate
    shrinks = False  # it has a shrunk response, whose fits are always finite

    def __init__(self, values: Array) -> None:
        self.values = read_only(values)

    @abstractmethod
    def loss(self, *, shrunk: bool = False) -> Loss: ...

    @abstractmethod
    def null_levels(self) -> Floats:
        """Each row of η in the model with no columns and no covariates."""

    @abstractmethod
    def strata(self) -> Array: ...

    def is_separated_by(self, predictor: Floats) -> bool:
        """Whether scaling this up would fit every sample perfectly. False where that is not easily told."""
        return False

    def misfit(self, deviances: Floats, n: int) -> Floats:
        return deviances / n

    def take(self, rows: Indices) -> Self:
        part = copy.copy(self)
        part.values = read_only(self.values[rows])
        return part

    def given(self, basis: Floats) -> Likelihood:
        return Likelihood(self, basis)

    def parts(self, count: int, rng: np.random.Generator) -> list[Indices]:
        return stratified_parts(self.strata(), count, rng)

    def fold_loss(self, predict: Predict, training: Indices, held_out: Indices) -> Floats:
        return self.losses(predict(held_out), held_out).sum(axis=1)

    def level(self, predictor: Floats) -> Floats | float:
        return 0.0

    def measures(self, predictor: Floats, levels: Floats | float = 0.0) -> dict[str, Estimate]:
        return {"deviance": mean_of(self.losses(predictor[None], np.arange(len(self.values)))[0])}

    def losses(self, predictors: Floats, rows: Indices) -> Floats:
        """Each fit's deviance at each of these rows."""
        return deviances_at(self.take(rows).loss(), predictors)[1]


def deviances_at(loss: Loss, predictors: Floats) -> tuple[Floats, Floats]:
    """For each linear predictor, D and each sample's part in it."""
    from screenbench.families.kernels.likelihoods import evaluate

    totals, each = np.empty(len(predictors)), np.empty((len(predictors), loss.y.shape[1]))
    for k, predictor in enumerate(predictors):
        totals[k], each[k] = evaluate(loss, np.array(predictor, order="C", ndmin=2)), loss.deviances
    return totals, each
