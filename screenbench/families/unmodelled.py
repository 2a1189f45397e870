"""A response that screenbench has no model for, such as a matrix. It is handed to the screeners that declare it."""

from dataclasses import dataclass, replace
from typing import Any, NoReturn, Self

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices
from screenbench._base.errors import InputError
from screenbench.families.interface import Estimate
from screenbench.families.splitting import plain_parts


@dataclass(frozen=True, eq=False)
class Unmodelled:
    """Its own regression too, which has nothing to fit."""

    name: str
    values: Array

    link, classes, terms = "none", (), 1

    def take(self, rows: Indices) -> Self:
        return replace(self, values=self.values[rows])

    def given(self, basis: Floats) -> Self:
        return self

    def parts(self, count: int, rng: np.random.Generator) -> list[Indices]:
        return plain_parts(len(self.values), count, rng)

    def measures(self, predictor: Floats, levels: Floats | float = 0.0) -> dict[str, Estimate]:
        return {}

    @property
    def family(self) -> Self:
        return self

    @property
    def null_residual(self) -> Floats:
        """The centred columns of numbers, one to a row."""
        columns = self.values.reshape(len(self.values), -1).T
        return (columns - columns.mean(axis=1, keepdims=True)) * (np.ptp(columns, axis=1, keepdims=True) > 0)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(f"there is no model for a {self.name} response, and so no refit, criterion or prediction")

    refit = deviance = misfit = targets = fold_loss = level = _refuse
