"""What a screener returns, and what `screen()` gives back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from screenbench._base.arrays import NO_INDICES, Floats, Indices
from screenbench._base.errors import InputError, InvalidOutput
from screenbench.families.links import prediction
from screenbench.kernels.tolerances import TIE
from screenbench.matrix.heading import Heading
from screenbench.screening.evidence import Evidence
from screenbench.screening.inputs import checked_table
from screenbench.screening.path import ScoredPath

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Selection:
    """The chosen columns.

    From `screen()`, indices and coefficients are those of the caller's X and y. From a screener,
    they are those of its prepared input, and only `support` is needed.
    """

    support: Indices
    ranking: Indices = field(default_factory=lambda: NO_INDICES)  # best first; may be partial
    coef: Floats | None = None  # length d; for a multinomial response, a row of d for each class
    intercept: Any = 0.0  # a number, or one for each of those rows
    names: Sequence[str] | None = None  # of the support, where X had column names
    path: ScoredPath | None = None
    at_cap: bool = False  # the chosen model was the last on a path that `max_size` cut short
    separated: bool = False  # the refit's likelihood has no maximum, so `coef` is a fit that stands in for it
    family: str = "gaussian"
    classes: Sequence[Any] = ()  # the labels that were coded 0, 1, …
    as_linear: bool = False  # a stage of the screener took this family's response as plain numbers
    evidence: Evidence | None = None  # from a screener that tests columns on split samples
    heading: Heading | None = None  # of the caller's X

    @classmethod
    def top(cls, scores: ArrayLike, size: int) -> Selection:
        """Rank all columns by score, largest first, and keep the first `size`."""
        ranking = rank(scores)
        return cls(ranking[:size], ranking)

    @classmethod
    def from_coef(cls, coef: Floats) -> Selection:
        """The columns with non-zero coefficients, ranked by their size."""
        sizes = strengths(coef)
        ranking = rank(sizes)[: np.count_nonzero(sizes)]
        return cls(ranking, ranking, coef)

    def predict(self, X: Any) -> Floats:
        """For each row of a new X: the mean; the probability of `classes[1]`, or of each class; or Cox's risk score.

        Where both it and the fitted X have column names, it needs only the selected columns, in any order.
        """
        coef, heading = self._fit()
        if hasattr(X, "iloc") and X.ndim == 2 and heading.labels is not None:  # its other columns may hold text
            needed = X.columns.astype(str).isin([heading.name(j) for j in self.support.tolist()])
            X = X.loc[:, needed] if needed.any() and not X.columns.equals(heading.labels) else X
        values = checked_table(X).load_as(heading, self.support)
        for j in self.support[np.isnan(values).any(axis=1)].tolist():
            raise InputError(
                f"the new samples have no column {heading.name(j)!r}{', or other alleles' * bool(heading.alleles)}"
            )
        return prediction(self.family, np.asarray(self.intercept)[..., None] + coef @ values)

    @property
    def effects(self) -> pd.Series | pd.DataFrame:
        """The selected columns' coefficients by name or number, with a column for each class if there are many."""
        import pandas as pd

        coef, heading = self._fit()
        index = pd.Index([heading.name(j) for j in self.support.tolist()], name="feature")
        return pd.Series(coef, index, name="effect") if coef.ndim == 1 else pd.DataFrame(coef.T, index, self.classes)

    @property
    def p_adjusted(self) -> Floats | None:
        """For each column of X, adjusted to control the family-wise error. None unless the screener tests columns."""
        if self.evidence is None:
            return None
        p = np.ones(self._fit()[1].width)
        p[np.setdiff1d(self.support, self.evidence.columns)] = np.nan  # kept, and so never tested
        p[self.evidence.columns] = np.minimum(self.evidence.pooled, 1)
        return p

    def renumbered(self, numbers: Indices) -> Selection:
        """With column j called `numbers[j]`, and without coefficients."""
        path, evidence = (
            self.path and self.path.renumbered(numbers),
            self.evidence and self.evidence.renumbered(numbers),
        )
        support, ranking = numbers[self.support], numbers[self.ranking]
        return replace(self, support=support, ranking=ranking, coef=None, path=path, evidence=evidence)

    def _fit(self) -> tuple[Floats, Heading]:
        if self.coef is None or self.heading is None:
            raise InputError("this selection has no model: only one from screen() does, for a family in FAMILIES")
        return self.coef[..., self.support], self.heading

    def __repr__(self) -> str:
        names = "" if self.names is None else f", names={list(self.names)}"
        family = "" if self.family == "gaussian" else f", family={self.family!r}"
        flags = "".join(f", {flag}=True" for flag in ("as_linear", "separated", "at_cap") if getattr(self, flag))
        return f"Selection(support={np.asarray(self.support).tolist()}{names}{family}{flags})"


def strengths(coef: Floats) -> Floats:
    """The size of each column's coefficient, or of its coefficients for several classes together."""
    return np.abs(coef) if np.ndim(coef) == 1 else np.linalg.norm(coef, axis=0)


def rank(scores: ArrayLike) -> Indices:
    """Indices by falling score. Of scores equal but for rounding, the lower index comes first."""
    falling = -np.asarray(scores, dtype=np.float64)
    order = np.argsort(falling)
    ordered = falling[order]
    if ordered.size and math.isnan(ordered[-1]):
        raise InvalidOutput(f"the score of column {order[-1]} is NaN")
    apart = ordered[1:] > np.maximum(ordered[:-1] * (1 - TIE), ordered[:-1] * (1 + TIE))
    if apart.all():
        return order
    groups = np.concatenate(([0], np.cumsum(apart)))
    return np.sort(groups * len(order) + order) % len(order)


def checked_indices(values: Any, d: int, what: str) -> Indices:
    """Distinct column indices, or InvalidOutput with the reason that they are not."""
    if not isinstance(values, np.ndarray | list | tuple | range) and not hasattr(values, "__array__"):
        kind = "None" if values is None else f"a {type(values).__name__}"
        raise InvalidOutput(f"{what} {kind}; expected column indices, best first, or a boolean mask")
    array = np.asarray(values)
    if array.ndim != 1:
        raise InvalidOutput(f"{what} an array of shape {array.shape}; expected a flat list of column indices")
    if array.size == 0:
        return NO_INDICES
    if array.dtype.kind not in "iu":
        raise InvalidOutput(f"{what} {array.dtype} values; expected integer indices, not scores or names")
    array = array.astype(np.intp, copy=False)
    high = array.view(np.uintp).max()  # read as unsigned, a negative index is too large as well
    if high >= d and array.min() < 0:
        raise InvalidOutput(f"{what} the negative index {array.min()}")
    if high >= d:
        raise InvalidOutput(f"{what} the index {high}, but the columns are numbered 0 to {d - 1}")
    seen = np.zeros(d, dtype=bool)
    seen[array] = True
    if np.count_nonzero(seen) < array.size:
        if array.size == d and high <= 1:
            raise InvalidOutput(f"{what} an integer 0/1 vector of length d; a mask must have dtype bool")
        raise InvalidOutput(f"{what} the repeated index {np.bincount(array).argmax()}")
    return array


def checked_selection(output: Any, shape: tuple[int, ...]) -> Selection:
    """Any valid output but a path, as a Selection with a sorted support. `shape` is that of coefficients."""
    d = shape[-1]
    if isinstance(output, Selection):
        support = np.sort(checked_indices(output.support, d, "returned a Selection whose support holds"))
        ranking = checked_indices(output.ranking, d, "returned a Selection whose ranking holds")
        coef = None if output.coef is None else _checked_coef(output.coef, support, shape)
        at_cap, separated = bool(output.at_cap), bool(output.separated)
        if (evidence := output.evidence) is not None:
            checked_indices(evidence.columns, d, "returned a Selection whose evidence holds")
        return Selection(
            support, ranking, coef, path=output.path, at_cap=at_cap, separated=separated, evidence=evidence
        )
    if isinstance(output, list) or hasattr(output, "__array__"):
        output = np.asarray(output)
        if output.dtype == bool:
            if output.shape != (d,):
                raise InvalidOutput(f"returned a mask of shape {output.shape} for {d} columns")
            return Selection(np.flatnonzero(output))
    ranking = checked_indices(output, d, "returned")
    return Selection(np.sort(ranking), ranking)


def _checked_coef(values: Any, support: Indices, shape: tuple[int, ...]) -> Floats:
    coef = np.asarray(values, dtype=np.float64)
    if coef.shape != shape or not np.isfinite(coef).all():
        raise InvalidOutput(f"returned a Selection whose coef is not {' × '.join(map(str, shape))} finite numbers")
    if np.count_nonzero(coef) > np.count_nonzero(coef[..., support]):
        raise InvalidOutput("returned a Selection with non-zero coefficients outside its support")
    return coef
