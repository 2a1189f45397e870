"""Screeners made on the spot from plain functions and scikit-learn estimators."""

import inspect
from typing import Any

import numpy as np

from screenbench._base.arrays import Floats
from screenbench._base.errors import InputError, InvalidOutput
from screenbench.screening.method import Screener
from screenbench.screening.selection import Selection, rank


def as_screener(candidate: Any) -> Screener:
    if isinstance(candidate, Screener):
        return candidate
    if inspect.isclass(candidate):
        raise InputError(f"pass an instance, {candidate.__name__}(), and not the class")
    if hasattr(candidate, "fit") and hasattr(candidate, "get_params"):

        def estimator(X: Floats, y: Floats, rng: np.random.Generator) -> Selection:
            return fit_estimator(candidate, X, y, rng)

        return Screener(type(candidate).__name__, estimator)
    if callable(candidate):
        named = getattr(candidate, "func", candidate)  # a functools.partial has no name of its own
        return Screener(getattr(named, "__name__", type(named).__name__), candidate)
    raise InputError(f"expected a screener's name, a function or an estimator, not {candidate!r:.80}")


def fit_estimator(estimator: Any, X: Floats, y: Floats, rng: np.random.Generator) -> Selection:
    """Fit a copy of a selector or a sparse linear model, and read off what it chose."""
    from sklearn.base import clone

    model = clone(estimator)
    unseeded = [key for key, value in model.get_params().items() if key.endswith("random_state") and value is None]
    model.set_params(**{key: int(rng.integers(2**31)) for key in unseeded})
    model.fit(X, y)
    model = getattr(model, "best_estimator_", model)
    if hasattr(model, "get_support"):
        support = np.flatnonzero(model.get_support())
        if np.shape(getattr(model, "scores_", ())) != (X.shape[1],):
            return Selection(support)
        return Selection(support, rank(np.nan_to_num(model.scores_, nan=-np.inf)))
    if hasattr(model, "coef_"):
        return Selection.from_coef(np.ravel(model.coef_))
    raise InvalidOutput(f"{type(model).__name__} has neither get_support() nor coef_ after fitting")
