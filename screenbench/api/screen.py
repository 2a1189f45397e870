"""`screenbench.screen`: one screener on the caller's own data."""

import warnings
from collections.abc import Mapping
from typing import Any

from screenbench.screening.problem import select
from screenbench.screening.resolve import resolve_method
from screenbench.screening.selection import Selection


class SizeCapWarning(UserWarning):
    """The size cap, and not the criterion, may have decided the model."""


class SeparationWarning(UserWarning):
    """The selected columns predict some samples perfectly, so no maximum likelihood estimate exists."""


def screen(X: Any, y: Any, method: Any = "omp", *, seed: int = 0, **params: Any) -> Selection:
    """Select the columns of X that explain y.

    Parameters
    ----------
    X : array, DataFrame or what `read` returns, n samples × d predictors. It is neither changed nor, as a rule, copied.
    y : array or Series of length n: numbers or labels, of which one such as "control" is coded 0. For survival,
        n × 2 (time, event), or scikit-survival's array.
    method : a registered name, a function, or a mapping as in a scenario.
    seed : for the folds of `criterion="cv"` and for randomised screeners.
    **params : the method's parameters; `then`, a second stage; `keep`, columns forced into every model; `family`,
        which by default is binomial for two values, multinomial for more labels, cox for survival and otherwise
        gaussian; for cox, `ties`; and `groups`, a label for each sample, shared by those that are not independent.
    """
    from screenbench.plugins.registry import installed_registry  # only now, so that `--help` need not wait

    registry = installed_registry()
    spec = {**method, **params} if isinstance(method, Mapping) else {"method": method, **params}
    # A screener's own parameter of that name, such as a group lasso's, keeps its value.
    is_ours = "groups" in params and "groups" not in registry.screener(spec.get("method")).parameters
    groups = spec.pop("groups") if is_ours else None
    selection = select(X, y, resolve_method(spec, registry), registry, seed, groups)
    if selection.at_cap:
        message = "the chosen model is the last that max_size allows, so the cap may have decided it"
        warnings.warn(message, SizeCapWarning, stacklevel=2)
    if selection.separated:
        stand_in = "a fit to a slightly shrunk response" if selection.classes else "a fit on the way to infinity"
        message = f"no maximum likelihood estimate exists for the selected columns, so coef is {stand_in}"
        warnings.warn(message, SeparationWarning, stacklevel=2)
    return selection
