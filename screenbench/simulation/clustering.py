"""Samples in groups that share part of their predictors, and an intercept."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from screenbench._base.arrays import Array, Floats, Indices
from screenbench.families.groups import Groups
from screenbench.simulation.generators import Sample


@dataclass(frozen=True)
class Clustering:
    size: Annotated[int, Ge(2)] = 4  # the last group may be smaller
    sd: Annotated[float, Ge(0)] = 1.0  # of the intercepts, in the signal's units
    share: Annotated[float, Ge(0), Le(1)] = 0.5  # each column's correlation between two samples of a group

    def codes(self, n: int) -> Indices:
        return np.arange(n) // self.size

    def intercepts(self, n: int, rng: np.random.Generator) -> Floats:
        return self.sd * rng.standard_normal(math.ceil(n / self.size))[self.codes(n)]

    def mixed(self, X: Array, sample: Sample) -> Array:
        """Independent rows times the square root of a group's correlation matrix, which keeps their covariance."""
        groups, centre = Groups(self.codes(len(X))), 0.0 if sample.means is None else sample.means[:, None]
        means = groups.means(X.T)
        shared = centre + np.sqrt(1 + (groups.sizes - 1) * self.share) * (means - centre)
        return (shared[:, groups.codes] + math.sqrt(1 - self.share) * (X.T - means[:, groups.codes])).T
