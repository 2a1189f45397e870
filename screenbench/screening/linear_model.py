"""Coefficients on prepared columns, taken back to the caller's columns and units."""

from dataclasses import dataclass, replace

import numpy as np

from screenbench._base.arrays import Floats, Indices
from screenbench.families.least_squares import shortest_solution
from screenbench.families.names import FAMILIES
from screenbench.matrix.frame import combined, frame_of
from screenbench.matrix.interface import Matrix
from screenbench.screening.data import Data
from screenbench.screening.selection import Selection


@dataclass(frozen=True, eq=False)
class LinearModel:
    """One or more fits of the form level + (x − centres) · slopes."""

    columns: Indices
    centres: Floats
    slopes: Floats  # fits × any classes × columns
    levels: Floats  # fits × any classes

    @classmethod
    def of(cls, selection: Selection) -> LinearModel:
        """From a selection in the caller's terms."""
        assert selection.coef is not None
        support = selection.support
        return cls(support, np.zeros(len(support)), selection.coef[None, ..., support], np.array([selection.intercept]))

    def predict(self, matrix: Matrix, rows: Indices) -> Floats:
        return self.levels[..., None] + combined(
            self.slopes, lambda k: matrix.load(rows, self.columns[k]) - self.centres[k, None], len(rows)
        )


def linear_model(data: Data, which: Indices, coefs: Floats, *, separated: bool = False) -> LinearModel:
    """The model for each fit's `coefs`, with the intercept and the kept covariates fitted to what it leaves."""
    levels, targets = data.regression.targets(data.frame, which, coefs, separated)
    model = LinearModel(data.columns[which], data.means[which], coefs / data.scales[which], levels)
    if not data.keep.size:
        return model
    kept = frame_of(data.frame.table, data.rows, data.keep)
    left = targets - model.predict(data.frame.table.matrix, data.rows)
    solution = shortest_solution(kept.load(np.arange(len(kept.columns))).T, left.reshape(-1, data.n).T)
    return LinearModel(
        np.concatenate([model.columns, kept.columns]),
        np.concatenate([model.centres, kept.means]),
        np.concatenate([model.slopes, solution.T.reshape(*levels.shape, -1) / kept.scales], axis=-1),
        levels,
    )


def in_callers_terms(selection: Selection, data: Data) -> Selection:
    """A selection in the caller's indices and units, with the kept columns and, if need be, a refit."""
    own, table, family = selection.renumbered(data.columns), data.frame.table, data.regression.family
    support, ranking, labels = own.support, own.ranking, table.column_labels
    if data.keep.size:
        support, ranking = np.union1d(support, data.keep), np.concatenate([data.keep, ranking])
    coef, intercept, separated = _estimates(selection, data) if family.name in FAMILIES else (None, 0.0, False)
    return replace(
        own,
        support=support,
        ranking=ranking,
        coef=coef,
        intercept=intercept,
        names=None if labels is None else [str(labels[j]) for j in support.tolist()],
        separated=separated,
        family=family.name,
        classes=family.classes,
        heading=table.heading,
    )


def _estimates(selection: Selection, data: Data) -> tuple[Floats, Floats | float, bool]:
    which = selection.support
    if selection.coef is None:
        coefs, _, separated = data.regression.refit(data.frame, which)
    else:
        coefs, separated = selection.coef[..., which], selection.separated
    model = linear_model(data, which, coefs[None], separated=separated)
    coef = np.zeros((*coefs.shape[:-1], data.frame.table.matrix.shape[1]))
    coef[..., model.columns] = model.slopes[0]
    intercept = model.levels[0] - model.slopes[0] @ model.centres
    # Cox's baseline hazard absorbs any constant.
    return coef, 0.0 if data.family == "cox" else intercept if intercept.ndim else float(intercept), separated
