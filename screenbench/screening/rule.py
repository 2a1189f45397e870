"""The selection rule: which candidate on a path is the answer."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge

from screenbench._base.arrays import Floats, Indices
from screenbench.screening.candidates import Candidates
from screenbench.screening.data import Data
from screenbench.screening.linear_model import LinearModel, linear_model
from screenbench.screening.path import ScoredPath
from screenbench.screening.selection import Selection
from screenbench.screening.validation import held_out_losses

_SAME_ERROR = 1e-9  # cross-validation errors closer than this, relatively, differ only by rounding


@dataclass(frozen=True)
class Rule:
    """The parameters that every path method takes."""

    criterion: Literal["ebic", "bic", "aic", "cv", "none"] = "ebic"
    max_size: Annotated[int, Ge(1)] | None = None
    ebic_gamma: Annotated[float, Ge(0)] = 1.0
    folds: Annotated[int, Ge(2)] = 5
    refit: bool | None = None

    @property
    def refits(self) -> bool:
        """Whether the answer is a least-squares refit. By default it is the fit that the criterion scores."""
        return self.criterion not in ("cv", "none") if self.refit is None else self.refit

    def size_cap(self, data: Data) -> int:
        if self.max_size is not None:
            return data.feasible_size(self.max_size)
        if self.criterion == "cv":
            return data.feasible_size(data.free_rows - math.ceil(data.n / self.folds) - 2)
        return data.default_max_size


def choose(rule: Rule, path: Candidates, trace: Callable[[Data], Candidates]) -> Selection:
    """Apply the rule. `trace` gives the same method's path on other data, for cross-validation."""
    if rule.criterion == "cv":
        scores = _held_out_errors(rule, path, trace)
        chosen = int(np.argmax(scores <= scores.min() * (1 + _SAME_ERROR)))
    else:
        scores = _information(rule, path)
        best = len(scores) - 1 if rule.criterion == "none" else scores.argmin()
        chosen = _last_like(path, int(best))  # which is the least shrunk
    members = path.members[chosen]
    support, coef = path.columns[members], np.zeros(path.data.d)
    coef[support] = path.coef(chosen)[members]
    support.sort()
    at_cap = path.capped and rule.criterion != "none" and members.tobytes() == path.members[-1].tobytes()
    grid = None if path.grid is None else np.concatenate(([np.inf], path.grid))
    scored = ScoredPath(rule.criterion, scores, chosen, path.columns, path.members, grid)
    return Selection(support, path.columns, coef, path=scored, at_cap=at_cap)


def _last_like(path: Candidates, position: int) -> int:
    """The last candidate with the same support."""
    support, same_size = path.members[position].tobytes(), (path.sizes == path.sizes[position]).nonzero()[0]
    return next(k for k in reversed(same_size.tolist()) if path.members[k].tobytes() == support)


def _information(rule: Rule, path: Candidates) -> Floats:
    data = path.data
    penalties = {"ebic": data.ebic_penalty(rule.ebic_gamma), "bic": data.ebic_penalty(0), "aic": 2 / data.free_rows}
    return data.family.misfit(path.rss, data.free_rows) + path.sizes * penalties.get(rule.criterion, 0.0)


def _held_out_errors(rule: Rule, path: Candidates, trace: Callable[[Data], Candidates]) -> Floats:
    data, count = path.data, len(path.sizes)
    if count == 1:
        return np.zeros(1)

    def train(rows: Indices) -> LinearModel:
        fold = data.redo(rows) if data.redo else data.subset(rows=rows)
        # A fold's own first stage may keep more columns than the full data's did.
        cap = fold.feasible_size(rule.max_size or data.n)
        fold_path = trace(replace(fold, max_size=cap, grid=path.grid))
        return linear_model(fold, fold_path.columns, fold_path.coefs[:count])

    return held_out_losses(data, data.family.folds(rule.folds, data.rng), train, count).mean(axis=1)
