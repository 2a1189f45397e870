"""The greedy engine under a likelihood: it draws up a shortlist, which is then scored with the fit's own weights."""

from typing import NamedTuple

import numpy as np

from screenbench import Data
from screenbench.families.likelihood import Model
from screenbench.kernels import IN_SPAN, Floats, Indices
from screenbench_methods.kernels.inverses import inverse
from screenbench_methods.kernels.projection import Projection
from screenbench_methods.kernels.prospect import HOPELESS

_SHORTLIST = 80  # more than are asked for
_MOST_REFITS = 50  # to find one step's largest drop
_PLACES = 9  # of a share of the best score, past which scores tie


class Scored(NamedTuple):
    """Columns outside a model, best first."""

    columns: Indices
    scores: Floats
    vectors: Floats
    pulls: Floats  # how the model's coefficients shift with each one's own
    steps: Floats  # the first Newton step in each one's own coefficients
    covariances: Floats  # of those
    model_covariance: Floats


class WeightedProjection:
    """As `Projection`, with the likelihood's fit on some columns in place of least squares.

    A column's score is |xᵀr|² or, if `rescale`, the score statistic given those columns.
    """

    residual = None  # r is no response, so a nested fit has to keep the columns instead

    def __init__(self, data: Data, *, rescale: bool, capacity: int) -> None:
        self._data, self._likelihood, self._rescale = data, data.likelihood, rescale
        self._engine = Projection(data, rescale=rescale, capacity=capacity)
        self.clear()

    def clear(self) -> None:
        self._engine.clear()
        self.columns: list[int] = []
        self.model = self._likelihood.null

    @property
    def fits_exactly(self) -> bool:
        """Whether so little deviance is left that no column could pay even AIC's price, or no degree of freedom."""
        return self.model.deviance <= 2 or len(self.columns) * self._likelihood.family.terms >= self._data.free_rows

    def add(self, columns: Indices, model: Model | None = None) -> None:
        """`model` is the fit with them, if that is known."""
        self._engine.add(columns)
        self.columns += columns.tolist()
        self.model = model or self._likelihood.fit(self._data.take(columns).T, self.model)

    def best(self, count: int) -> Indices:
        return self.scored(count).columns

    def scored(self, count: int) -> Scored:
        """The best `count`, of those that have any information given the model."""
        residuals = [row for row in self.model.residual if row.any()]
        lists = [self._engine.best_against(row, min(count + _SHORTLIST, self._data.d)) for row in residuals]
        columns = np.unique(np.concatenate([np.empty(0, np.intp), *lists]))
        vectors = self._data.take(columns).T
        gradients, across, own = self._likelihood.expand(self.model, vectors)
        rounding = 1e-13 * self.model.loss.total
        least = IN_SPAN * np.einsum("mqq->m", own) + rounding
        covariance = inverse(self._likelihood.information(self.model), rounding)
        pulls = np.tensordot(across, covariance, 1)
        covariances = inverse(own - pulls @ across.transpose(0, 2, 1), least)
        steps = np.einsum("mqr,mr->mq", covariances, gradients)
        scores = np.einsum("mq,mq->m", steps, gradients)
        merits = scores if self._rescale else np.square(vectors @ self.model.residual.T).sum(axis=1)
        order = np.argsort(-np.round(merits / max(merits.max(initial=0), 1e-300), _PLACES), kind="stable")
        order = order[scores[order] > 0][:count]
        return Scored(
            columns[order], scores[order], vectors[order], pulls[order], steps[order], covariances[order], covariance
        )

    def add_best(self, scored: Scored | None = None) -> bool:
        """Add the best column, and say whether there was one that lowers the deviance.

        If `rescale`, columns are refitted in order of score until the next score is below the best drop so far.
        """
        scored = scored or self.scored(_MOST_REFITS if self._rescale else 1)
        best, drop = None, 1e-8 * max(self.model.deviance, 1)
        for k, score in enumerate(scored.scores[:_MOST_REFITS].tolist()):
            if best and score <= drop:
                break
            model = self._likelihood.fit(scored.vectors[k : k + 1], self.model)
            if self.model.deviance - model.deviance > drop:
                best, drop = (scored.columns[k : k + 1], model), (self.model.deviance - model.deviance) * (1 + 1e-9)
        if best:
            self.add(*best)
        return best is not None


def can_grow(data: Data, size: int, deviances: Floats | list[float]) -> bool:
    """Whether a model of one more column is allowed, and might beat the best of these, which go by size from 0.

    It cannot once its price alone is too high. Cox's deviance is too large for that to end a path, so one also ends
    when it has fallen far behind by adding what looks like noise. With many true columns a path falls behind too, since
    each hides the others, but it gains more at each step, and comes back.
    """
    misfits = data.misfit(deviances)
    scores = misfits + data.price * np.arange(len(deviances))
    best = int(scores.argmin())
    if size >= data.max_size or (size + 1) * data.price >= scores[best]:
        return False
    is_behind = data.price > 0 and size > best and scores[size] > scores[best] + HOPELESS * data.price
    return not is_behind or misfits[best] - misfits[size] >= (size - best) * _gain_of_noise(data)


def _gain_of_noise(data: Data) -> float:
    """The fall in the misfit that two of d noise columns would be expected to reach."""
    from scipy.special import chdtri

    return float(chdtri(data.likelihood.family.terms, min(2 / data.d, 1))) / data.free_rows
