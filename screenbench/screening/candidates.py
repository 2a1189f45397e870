"""Checking a returned path and putting it in the form that the selection rule scores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from screenbench._base.arrays import NO_INDICES, Array, Floats, Indices, Mask
from screenbench._base.errors import InvalidOutput
from screenbench.kernels.tolerances import EXACT_FIT
from screenbench.screening.data import Data
from screenbench.screening.path import Path
from screenbench.screening.selection import checked_indices


@dataclass(frozen=True, eq=False)
class Candidates:
    """A path that starts with the empty model and ends at the size cap or at the first exact fit."""

    data: Data
    columns: Indices
    members: Mask
    sizes: Indices
    own_coefs: Floats | None
    rss: Floats | None  # or the deviances; for a likelihood, only if the method gave them
    grid: Floats | None
    capped: bool

    def fit(self, position: int) -> tuple[Floats, bool]:
        """One candidate's estimates, for `columns`, and whether they stand in for a refit that does not exist."""
        if self.own_coefs is not None:
            return self.own_coefs[position], False
        return _refit(self.data, self.columns, self.members[position])

    @cached_property
    def coefs(self) -> Floats:
        if self.own_coefs is not None:
            return self.own_coefs
        return _for_each(self.members, lambda row: _refit(self.data, self.columns, row)[0])

    def deviances(self, positions: Any) -> Floats:
        return _refit_rss(self.data, self.columns, self.members[positions])

    def first(self, count: int) -> Candidates:
        if count == len(self.members):
            return self
        entered = self.members[:count].any(axis=0)
        return Candidates(
            self.data,
            self.columns[entered],
            self.members[:count, entered],
            self.sizes[:count],
            None if self.own_coefs is None else self.own_coefs[:count, ..., entered],
            None if self.rss is None else self.rss[:count],
            None if self.grid is None else self.grid[: count - 1],
            self.capped,
        )


def candidates_of(path: Path, data: Data, *, refit: bool) -> Candidates:
    """With `refit`, the unpenalised fit of each candidate takes the place of the method's own estimates."""
    columns = checked_indices(path.columns, data.d, "returned a Path whose columns hold")
    _check_shapes(path, len(columns), data.y.shape[:-1])
    # A fold's fits must stay those of the full data's grid.
    if data.grid is None and path.members.size and _first_model(path).size > data.max_size:
        return candidates_of(_within_cap(path, data.max_size), data, refit=refit)
    members, total = _after_empty(path.members), data.regression.deviance(data.frame, NO_INDICES)
    sizes, own = members.sum(axis=1), None if refit and not path.least_squares else path.coefs
    count = int((sizes > data.max_size).argmax()) or len(sizes)
    coefs, rss = None if own is None else _after_empty(own), None if path.rss is None else _after_empty(path.rss, total)
    capped = (path.capped or count < len(sizes)) and data.max_size < data.d
    found = Candidates(data, columns, members, sizes, coefs, rss, path.grid, capped).first(count)
    return _up_to_exact_fit(found, total) if data.family == "gaussian" else found


def _up_to_exact_fit(path: Candidates, total: float) -> Candidates:
    """log(RSS) has no floor, so the first model that leaves only rounding error ends the path."""
    data, rss = path.data, path.deviances(slice(None)) if path.rss is None else path.rss
    exact = (rss <= EXACT_FIT * total).nonzero()[0]
    if exact.size and path.rss is not None:  # too decisive to take on trust
        rss[exact] = path.deviances(exact)
        exact = exact[rss[exact] <= EXACT_FIT * total]
    if not exact.size:
        return replace(path, rss=rss) if path.rss is None else path
    path = replace(path, rss=rss, capped=False).first(int(exact[0]) + 1)
    path.members[-1] &= _refit(data, path.columns, path.members[-1])[0] ** 2 * data.n > EXACT_FIT * total
    path.sizes[-1], rss[exact[0]] = path.members[-1].sum(), EXACT_FIT * total
    if path.own_coefs is not None:  # the refit is the limit of the penalised estimates
        path.own_coefs[-1] = _refit(data, path.columns, path.members[-1])[0]
    return path


def _first_model(path: Path) -> Indices:
    """The places in `columns` of the first model that is not empty."""
    return path.members[path.members.argmax() // path.members.shape[1]].nonzero()[0]


def _within_cap(path: Path, max_size: int) -> Path:
    """For a path that starts past the cap: its later models that fit or, failing those, its first columns in turn."""
    sizes = path.members.sum(axis=1)
    if sizes[fitting := sizes <= max_size].any():
        coefs, rss, grid = (None if values is None else values[fitting] for values in (path.coefs, path.rss, path.grid))
        return replace(path, members=path.members[fitting], coefs=coefs, rss=rss, grid=grid)
    empty, leading = int((sizes > 0).argmax()), np.asarray(path.columns)[_first_model(path)[:max_size]]
    members = np.tri(empty + len(leading), len(leading), -empty, dtype=bool)
    grid = None if path.grid is None else path.grid[np.minimum(np.arange(len(members)), empty)]
    return Path(leading, members, grid=grid, capped=True)


def _after_empty(values: Array, first: float = 0) -> Array:
    """A copy with the empty model's entry in front."""
    out = np.empty((len(values) + 1, *values.shape[1:]), bool if values.dtype == bool else np.float64)
    out[0], out[1:] = first, values
    return out


def _check_shapes(path: Path, width: int, classes: tuple[int, ...]) -> None:
    members = path.members
    if not isinstance(members, np.ndarray) or members.dtype != bool or members.shape[1:] != (width,):
        raise InvalidOutput("returned a Path whose members are not a boolean array of candidates × columns")
    expected = {"coefs": (len(members), *classes, width), "rss": (len(members),), "grid": (len(members),)}
    for name, shape in expected.items():
        values = getattr(path, name)
        if values is None:
            continue
        if getattr(values, "shape", None) != shape or np.count_nonzero(np.isfinite(values)) < values.size:
            raise InvalidOutput(f"returned a Path whose {name} is not a finite array of shape {shape}")


def _refit(data: Data, columns: Indices, members: Mask) -> tuple[Floats, bool]:
    coef = np.zeros((*data.y.shape[:-1], len(columns)))
    coef[..., members], _, separated = data.regression.refit(data.frame, columns[members])
    return coef, separated


def _refit_rss(data: Data, columns: Indices, members: Mask) -> Floats:
    return _for_each(members, lambda row: data.regression.deviance(data.frame, columns[row]))


def _for_each(members: Mask, measure: Callable[[Mask], Floats | float]) -> Floats:
    """Each model's measure, computed once for those that recur."""
    distinct = {row.tobytes(): row for row in members}
    measures = {key: measure(row) for key, row in distinct.items()}
    return np.array([measures[row.tobytes()] for row in members])
