"""Any registered screener as a scikit-learn feature selector."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from screenbench._base.arrays import Mask
from screenbench.api.screen import SeparationWarning, screen
from screenbench.families.reading import AmbiguousResponse, as_columns
from screenbench.screening.inputs import MIN_SAMPLES, check_same_index

_AS_IT_LIES = {
    "dtype": (np.float64, np.float32, np.int8, np.uint8, np.int16, np.uint16, np.bool_),
    "accept_sparse": ("csc", "csr"),
}


class ScreenerSelector(SelectorMixin, BaseEstimator):
    """Keep the features that a screener selects. If it selects none, pass on one column of zeros.

    Parameters
    ----------
    method : a registered name, or anything else that `screenbench.screen` accepts.
    params : the method's parameters, `then` and `keep` included. A search can set one as `params__size`.
    seed : for cross-validation folds and randomised screeners.
    family : by default as in `screenbench.screen`, but whole numbers with a few values are classes.

    Attributes
    ----------
    selection_ : the `Selection`, with its ranking and coefficients.
    """

    def __init__(
        self, method: Any = "omp", params: dict[str, Any] | None = None, seed: int = 0, family: str | None = None
    ) -> None:
        self.method = method
        self.params = params
        self.seed = seed
        self.family = family

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        check_same_index(X, y)
        if hasattr(X, "as_table"):  # which must not be spread out to be checked
            named, response = validate_data(self, X, as_columns(y), skip_check_array=True)
        else:
            options = {**_AS_IT_LIES, "ensure_min_samples": MIN_SAMPLES, "multi_output": True}
            values, response = validate_data(self, X, as_columns(y), **options)
            named = X if hasattr(X, "iloc") else values  # so that `keep` can use names
        given = {"family": self.family, "groups": groups}
        params = {name: value for name, value in given.items() if value is not None} | (self.params or {})
        with warnings.catch_warnings(action="ignore", category=SeparationWarning):  # the next step has its own fit
            try:
                self.selection_ = screen(named, response, self.method, seed=self.seed, **params)
            except AmbiguousResponse:
                self.selection_ = screen(named, response, self.method, seed=self.seed, family="multinomial", **params)
        return self

    def transform(self, X: Any) -> Any:
        support = self.get_support(indices=True)
        if hasattr(X, "as_table"):
            values = validate_data(self, X, skip_check_array=True, reset=False).stored[:, support]
        elif support.size:
            return super().transform(X)
        else:
            values = validate_data(self, X, **_AS_IT_LIES, reset=False)
        # A column of zeros, so that the next step can still fit its intercept.
        return values if support.size else np.zeros((values.shape[0], 1), values.dtype)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        names = super().get_feature_names_out(input_features)
        return names if len(names) else np.array(["nothing_selected"], dtype=object)

    def inverse_transform(self, X: Any) -> Any:
        if self.get_support().any():
            return super().inverse_transform(X)
        return np.zeros((len(X), self.n_features_in_))

    def set_params(self, **params: Any) -> Self:
        nested = {key.removeprefix("params__"): params.pop(key) for key in list(params) if key.startswith("params__")}
        super().set_params(**params)
        if nested:
            self.params = {**(self.params or {}), **nested}
        return self

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.selection_.support)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
