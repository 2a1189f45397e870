"""Matrices that are made of others, without a copy."""

from typing import Any

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench.matrix.compact import Lazy
from screenbench.matrix.dense import Dense
from screenbench.matrix.interface import Matrix, Moments
from screenbench.matrix.source import Source


class Part(Lazy):
    """(whole[rows, columns] − centres) / units, for ascending columns."""

    def __init__(
        self, whole: Lazy, rows: Indices, columns: Indices, centres: Floats | None = None, units: Floats | None = None
    ) -> None:
        self._whole, self._rows, self._columns, self.shape = whole, rows, columns, (len(rows), len(columns))
        self._centres = np.zeros(len(columns)) if centres is None else centres
        self._units = np.ones(len(columns)) if units is None else units

    @property
    def held_bytes(self) -> int:
        return self._whole.held_bytes

    def moments(self, rows: Indices, columns: Indices, y: Floats) -> Moments:
        own, units = self._whole.moments(self._rows[rows], self._columns[columns], y), self._units[columns]
        return own._replace(means=(own.means - self._centres[columns]) / units, scales=own.scales / units)

    def products(self, rows: Indices, columns: Indices, vectors: Floats) -> Floats:
        return self._whole.products(self._rows[rows], self._columns[columns], vectors) / self._units[columns]

    def source(
        self, rows: Indices, columns: Indices, means: Floats, factors: Floats, own_means: bool, basis: Floats
    ) -> Source:
        units = self._units[columns]
        recipe = self._centres[columns] + means * units, factors / units
        return self._whole.source(self._rows[rows], self._columns[columns], *recipe, own_means, basis)


class WithCovariates(Lazy):
    """A compact matrix, and a few columns of floats after its own, which are never screened."""

    def __init__(self, main: Lazy, added: Floats) -> None:
        self._main, self._added, self._width = main, Dense(added), main.shape[1]
        self.shape = main.shape[0], self._width + added.shape[1]

    @property
    def held_bytes(self) -> int:
        return self._main.held_bytes + self._added.array.nbytes

    def moments(self, rows: Indices, columns: Indices, y: Floats) -> Moments:
        first, second = (own.moments(rows, which, y) for own, which in self._sides(columns))
        means, scales, marginal = (np.concatenate(pair) for pair in zip(first[:3], second[:3], strict=True))
        return Moments(means, scales, marginal, first.irregular + second.irregular)

    def products(self, rows: Indices, columns: Indices, vectors: Floats) -> Floats:
        return np.hstack([own.products(rows, which, vectors) for own, which in self._sides(columns)])

    def source(
        self, rows: Indices, columns: Indices, means: Floats, factors: Floats, own_means: bool, basis: Floats
    ) -> Source:
        if not (is_added := columns >= self._width).any():
            return self._main.source(rows, columns, means, factors, own_means, basis)
        values = self._main.load(rows, np.where(is_added, 0, columns))
        values[is_added] = self._added.load(rows, columns[is_added] - self._width)
        return Dense(values.T).source(np.arange(len(rows)), np.arange(len(columns)), means, factors, own_means, basis)

    def _sides(self, ascending: Indices) -> list[tuple[Matrix, Indices]]:
        count = np.searchsorted(ascending, self._width)
        return [(self._main, ascending[:count]), (self._added, ascending[count:] - self._width)]


def taken(X: Any, rows: Indices, columns: Indices) -> Any:
    """Some rows and ascending columns of an array or of a compact matrix, which stays one."""
    if len(columns) == X.shape[1] and np.array_equal(rows, np.arange(X.shape[0])):
        return X
    return Part(X, rows, columns) if isinstance(X, Lazy) else X[np.ix_(rows, columns)]
