"""The selection rule: which candidate on a path is the answer."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge

from screenbench._base.arrays import NO_INDICES, Floats, Indices
from screenbench._base.errors import InputError
from screenbench.families.reading import bind
from screenbench.families.splitting import folds_of
from screenbench.screening.candidates import Candidates
from screenbench.screening.data import Data
from screenbench.screening.linear_model import linear_model
from screenbench.screening.path import ScoredPath
from screenbench.screening.selection import Selection

_SAME_ERROR = 1e-9  # cross-validation errors closer than this, relatively, differ only by rounding


@dataclass(frozen=True)
class Rule:
    """The parameters that every path method takes."""

    criterion: Literal["ebic", "bic", "aic", "cv", "validation", "none"] = "ebic"
    max_size: Annotated[int, Ge(1)] | None = None
    ebic_gamma: Annotated[float, Ge(0)] = 1.0
    folds: Annotated[int, Ge(2)] = 5
    refit: bool | None = None

    @property
    def refits(self) -> bool:
        """Whether the answer is an unpenalised refit. By default it is the fit that the criterion scores."""
        return self.criterion not in ("cv", "validation", "none") if self.refit is None else self.refit

    def price(self, data: Data) -> float:
        """What the criterion adds to the misfit for each column."""
        if self.criterion in ("ebic", "bic"):
            return data.ebic_penalty(self.ebic_gamma if self.criterion == "ebic" else 0)
        return 2 * data.regression.family.terms / data.free_rows if self.criterion == "aic" else 0.0

    def size_cap(self, data: Data) -> int:
        if self.max_size is not None:
            return data.feasible_size(self.max_size)
        if self.criterion == "cv":
            return data.feasible_size(data.free_rows - math.ceil(data.n / self.folds) - 2)
        return data.feasible_size(data.n) if self.criterion == "validation" else data.default_max_size


def choose(rule: Rule, path: Candidates, trace: Callable[[Data], Candidates]) -> Selection:
    """Apply the rule. `trace` gives the same method's path on other data, for cross-validation."""
    if rule.criterion in ("cv", "validation"):
        scores = _held_out_errors(rule, path, trace) if rule.criterion == "cv" else _validation_errors(path)
        chosen = int(np.argmax(scores <= scores.min() * (1 + _SAME_ERROR)))
    else:
        scores = _information(path)
        best = len(scores) - 1 if rule.criterion == "none" else scores.argmin()
        chosen = _last_like(path, int(best))  # which is the least shrunk
    members = path.members[chosen]
    support, (estimates, separated) = path.columns[members], path.fit(chosen)
    coef = np.zeros((*estimates.shape[:-1], path.data.d))
    coef[..., support] = estimates[..., members]
    support.sort()
    at_cap = path.capped and rule.criterion != "none" and members.tobytes() == path.members[-1].tobytes()
    grid = None if path.grid is None else np.concatenate(([np.inf], path.grid))
    scored = ScoredPath(rule.criterion, scores, chosen, path.columns, path.members, grid)
    return Selection(support, path.columns, coef, path=scored, at_cap=at_cap, separated=separated)


def _last_like(path: Candidates, position: int) -> int:
    """The last candidate with the same support."""
    support, same_size = path.members[position].tobytes(), (path.sizes == path.sizes[position]).nonzero()[0]
    return next(k for k in reversed(same_size.tolist()) if path.members[k].tobytes() == support)


def _information(path: Candidates) -> Floats:
    data, prices = path.data, path.sizes * path.data.price
    if path.rss is not None:
        return data.misfit(path.rss) + prices
    # A deviance is never negative, so a model whose price alone is too high is not refitted, and scores infinity.
    scores = np.full(len(prices), np.inf)
    for size in np.unique(path.sizes) if data.price else [0]:
        if size * data.price < scores.min():
            which = path.sizes == size
            scores[which] = data.misfit(path.deviances(which)) + prices[which]
    return scores


def _validation_errors(path: Candidates) -> Floats:
    data = path.data
    if data.validation is None:
        raise InputError("criterion: validation needs the fresh sample that a scenario draws; here, use criterion: cv")
    with data.untimed():
        matrix, response = data.validation()
    family = (
        response
        if response.name == data.family and data.ties is None
        else bind(response.values, data.family, data.ties)
    )
    model, rows = linear_model(data, path.columns, path.coefs), np.arange(matrix.shape[0])
    errors = family.fold_loss(partial(model.predict, matrix), NO_INDICES, rows) / len(rows)
    return np.where(np.isnan(errors), np.inf, errors)


def _held_out_errors(rule: Rule, path: Candidates, trace: Callable[[Data], Candidates]) -> Floats:
    data, count, family = path.data, len(path.sizes), path.data.regression.family
    if count == 1:
        return np.zeros(1)

    def fold_loss(training: Indices, held_out: Indices) -> Floats:
        fold = data.redo(training) if data.redo else data.subset(rows=training)
        # A fold's own first stage may keep more columns than the full data's did.
        cap = fold.feasible_size(rule.max_size or data.n)
        fold_path = trace(replace(fold, max_size=cap, grid=path.grid))
        model = linear_model(fold, fold_path.columns, fold_path.coefs[:count])
        losses = family.fold_loss(
            lambda rows: model.predict(data.frame.table.matrix, data.rows[rows]), training, held_out
        )
        return losses[np.minimum(np.arange(count), len(losses) - 1)]  # a short path repeats its last fit

    errors = np.sum([fold_loss(*fold) for fold in folds_of(data.parts(rule.folds))], axis=0) / data.n
    return np.where(np.isnan(errors), np.inf, errors)  # a prediction that overflowed
