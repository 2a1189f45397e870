"""Coefficients on prepared columns, taken back to the caller's columns and units."""

from dataclasses import dataclass

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench.families.least_squares import shortest_solution
from screenbench.matrix.frame import frame_of
from screenbench.matrix.interface import Matrix
from screenbench.screening.data import Data
from screenbench.screening.selection import Selection


@dataclass(frozen=True, eq=False)
class LinearModel:
    """One or more fits of the form level + (x − centres) · slopes."""

    columns: Indices
    centres: Floats
    slopes: Floats  # fits × columns
    level: float

    @classmethod
    def of(cls, selection: Selection) -> "LinearModel":
        """From a selection in the caller's terms."""
        assert selection.coef is not None
        support = selection.support
        return cls(support, np.zeros(len(support)), selection.coef[None, support], selection.intercept)

    def predict(self, matrix: Matrix, rows: Indices) -> Floats:
        return self.level + self.slopes @ (matrix.load(rows, self.columns) - self.centres[:, None])


def linear_model(data: Data, which: Indices, coefs: Floats) -> LinearModel:
    """The model for each row of `coefs`, with the kept covariates fitted to what it leaves."""
    level = data.family.null_level()
    model = LinearModel(data.columns[which], data.means[which], coefs / data.scales[which], level)
    if not data.keep.size:
        return model
    kept = frame_of(data.frame.table, data.rows, data.keep)
    left = data.response - model.predict(data.frame.table.matrix, data.rows)
    solution = shortest_solution(kept.load(np.arange(len(kept.columns))).T, left.T)
    return LinearModel(
        np.concatenate([model.columns, kept.columns]),
        np.concatenate([model.centres, kept.means]),
        np.hstack([model.slopes, solution.T / kept.scales]),
        level,
    )


def in_callers_terms(selection: Selection, data: Data) -> Selection:
    """A selection in the caller's indices and units, with the kept columns and, if need be, a refit."""
    which = selection.support
    coefs = data.refit(which)[0] if selection.coef is None else selection.coef[which]
    model = linear_model(data, which, coefs[None, :])
    coef = np.zeros(data.frame.table.matrix.shape[1])
    coef[model.columns] = model.slopes[0]
    support, ranking = data.columns[which], data.columns[selection.ranking]
    if data.keep.size:
        support, ranking = np.union1d(support, data.keep), np.concatenate([data.keep, ranking])
    labels = data.frame.table.column_labels
    return Selection(
        support,
        ranking,
        coef,
        float(model.level - model.centres @ model.slopes[0]),
        None if labels is None else [str(labels[j]) for j in support.tolist()],
        None if selection.path is None else selection.path.renumbered(data.columns),
        selection.at_cap,
    )
