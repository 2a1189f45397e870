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
            return _clipped(self.max_size, data)
        if self.criterion == "cv":
            return _clipped(data.free_rows - math.ceil(data.n / self.folds) - 2, data)
        return default_max_size(data)


def default_max_size(data: Data) -> int:
    """The size at which the best of d noise columns starts to pay for its own EBIC penalty."""
    n = max(data.free_rows, 2)
    return _clipped(int(n * math.log(n) / (math.log(n) + 2 * math.log(data.original_d)) + 1e-9), data)


def _clipped(size: int, data: Data) -> int:
    return max(1, min(size, data.free_rows - 2, data.d))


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
    n = path.data.free_rows
    penalty = {
        "ebic": math.log(n) + 2 * rule.ebic_gamma * math.log(path.data.original_d),
        "bic": math.log(n),
        "aic": 2.0,
        "none": 0.0,
    }[rule.criterion]
    return path.data.family.misfit(path.rss, n) + path.sizes * (penalty / n)


def _held_out_errors(rule: Rule, path: Candidates, trace: Callable[[Data], Candidates]) -> Floats:
    data, count = path.data, len(path.sizes)
    if count == 1:
        return np.zeros(1)

    def train(rows: Indices) -> LinearModel:
        fold = data.redo(rows) if data.redo else data.subset(rows=rows)
        # A fold's own first stage may keep more columns than the full data's did.
        cap = _clipped(rule.max_size or data.n, fold)
        fold_path = trace(replace(fold, max_size=cap, grid=path.grid))
        return linear_model(fold, fold_path.columns, fold_path.coefs[:count])

    return held_out_losses(data, data.family.folds(rule.folds, data.rng), train, count).mean(axis=1)
