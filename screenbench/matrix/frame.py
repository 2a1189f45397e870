"""The one preparation of columns that all screeners share: centre, project out covariates, scale, drop constants."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices
from screenbench.kernels.tolerances import IN_SPAN
from screenbench.matrix.loading import load
from screenbench.matrix.source import Source
from screenbench.matrix.table import Table

BLOCK_ELEMENTS = 1 << 18
_LITTLE_LEFT = 0.01  # of a column outside the covariates, which a difference would give too few digits of


@dataclass(frozen=True, eq=False)
class Frame:
    """Some rows and columns of a table, and the recipe that standardises them."""

    table: Table
    rows: Indices
    columns: Indices  # ascending
    means: Floats
    scales: Floats
    basis: Floats  # orthonormal rows that span the covariates
    own_means: bool = True  # false if the means are those of a larger population

    def source(self, factor: float) -> Source:
        """The standardised columns times a factor, for compiled code."""
        factors = factor / self.scales
        return self.table.matrix.source(self.rows, self.columns, self.means, factors, self.own_means, self.basis)

    @cached_property
    def _standardised(self) -> Source:
        return self.source(1.0)

    def only(self, which: Array) -> Frame:
        return replace(self, columns=self.columns[which], means=self.means[which], scales=self.scales[which])

    def load(self, which: Indices) -> Floats:
        """The standardised columns, one to a row."""
        return load(self._standardised, which)

    def blocks(self) -> list[Indices]:
        """The column numbers, in runs small enough to load at once."""
        return runs(len(self.columns), len(self.rows))

    def marginal(self, y: Floats) -> Floats:
        """Each standardised column's xᵀy / n, for a y, or rows of them, with the covariates projected out."""
        products = self.table.matrix.products(self.rows, self.columns, np.atleast_2d(y))
        return products.reshape(*y.shape[:-1], -1) / (len(self.rows) * self.scales)


def combined(coefs: Floats, load: Callable[[Indices], Floats], n: int) -> Floats:
    """coefs @ load(all), a few vectors of length n at a time."""
    return sum((coefs[..., run] @ load(run) for run in runs(coefs.shape[-1], n)), np.zeros((*coefs.shape[:-1], n)))


def runs(count: int, n: int) -> list[Indices]:
    step = max(8, BLOCK_ELEMENTS // n)
    return [np.arange(start, min(start + step, count)) for start in range(0, count, step)]


def frame_of(table: Table, rows: Indices, columns: Indices) -> Frame:
    """Of the columns that vary."""
    return standardise(table, rows, columns, np.zeros(len(rows)), np.empty((0, len(rows))))[0]


def standardise(table: Table, rows: Indices, columns: Indices, y: Floats, basis: Floats) -> tuple[Frame, Floats]:
    """The frame of the columns that vary outside the basis, and its `marginal(y)`, from the same pass."""
    means, scales, marginal, irregular = table.matrix.moments(rows, columns, y)
    frame = Frame(table, rows, columns, means, scales, basis)
    if irregular:
        if np.isnan(scales).any():
            raise table.refuse_column(int(columns[np.isnan(scales).argmax()]), rows)
        frame, marginal = frame.only(scales > 0), marginal[scales > 0]
    if not len(basis):
        return frame, marginal

    left = np.ones(len(frame.columns))
    for direction in basis:
        left -= len(rows) * np.square(frame.marginal(direction))
    doubtful = np.flatnonzero(left < _LITTLE_LEFT)
    for which in (doubtful[run] for run in runs(len(doubtful), len(rows))):
        block = frame.load(which)
        left[which] = np.einsum("ji,ji->j", block, block) / len(rows)
        marginal[which] = block @ y / len(rows)
    usable, shrinkage = left >= IN_SPAN, np.sqrt(left)
    return replace(frame, scales=frame.scales * shrinkage).only(usable), marginal[usable] / shrinkage[usable]


def covariate_basis(table: Table, rows: Indices, covariates: Indices) -> Floats:
    if not covariates.size:
        return np.empty((0, len(rows)))
    from screenbench.kernels.qr import orthonormalise

    frame = frame_of(table, rows, covariates)
    basis, count = frame.load(np.arange(len(frame.columns))), 0
    for k in range(len(basis)):
        basis[count] = basis[k]
        count += orthonormalise(basis, count, np.empty(count + 1))
    return basis[:count]
