"""Checking a returned path and putting it in the form that the selection rule scores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from screenbench._base.arrays import Array, Floats, Indices, Mask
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
    rss: Floats
    grid: Floats | None
    capped: bool

    def coef(self, position: int) -> Floats:
        """One candidate's estimates, for `columns`."""
        if self.own_coefs is not None:
            return self.own_coefs[position]
        return _refit(self.data, self.columns, self.members[position])

    @cached_property
    def coefs(self) -> Floats:
        if self.own_coefs is not None:
            return self.own_coefs
        return _for_each(self.members, partial(_refit, self.data, self.columns))


def candidates_of(path: Path, data: Data, *, refit: bool) -> Candidates:
    """With `refit`, least squares on each candidate takes the place of the method's own estimates."""
    columns = checked_indices(path.columns, data.d, "returned a Path whose columns hold")
    _check_shapes(path, len(columns))
    # A fold's fits must stay those of the full data's grid.
    if data.grid is None and path.members.size and _first_model(path).size > data.max_size:
        return candidates_of(_within_cap(path, data.max_size), data, refit=refit)
    count, total = len(path.members) + 1, data.family.deviance(data.y)
    members = _after_empty(path.members)
    sizes = members.sum(axis=1)
    capped = path.capped
    if sizes.max() > data.max_size:
        count, capped = int((sizes > data.max_size).argmax()), True
    rss = _refit_rss(data, columns, members[:count]) if path.rss is None else _after_empty(path.rss[: count - 1], total)
    exact = (rss <= EXACT_FIT * total).nonzero()[0]
    if exact.size and path.rss is not None:  # too decisive to take on trust
        rss[exact] = _refit_rss(data, columns, members[exact])
        exact = exact[rss[exact] <= EXACT_FIT * total]
    if exact.size:
        count, capped = int(exact[0]) + 1, False

    own = None if refit and not path.least_squares else path.coefs
    coefs = None if own is None else _after_empty(own[: count - 1])
    if count < len(members):
        entered = members[:count].any(axis=0)
        columns, members, sizes, rss = columns[entered], members[:count, entered], sizes[:count], rss[:count]
        coefs = None if coefs is None else coefs[:, entered]
    if exact.size:
        members[-1] &= _refit(data, columns, members[-1]) ** 2 * data.n > EXACT_FIT * total
        sizes[-1], rss[-1] = members[-1].sum(), EXACT_FIT * total
        if coefs is not None:  # the refit is the limit of the penalised estimates
            coefs[-1] = _refit(data, columns, members[-1])
    grid = None if path.grid is None else path.grid[: count - 1]
    return Candidates(data, columns, members, sizes, coefs, rss, grid, capped and data.max_size < data.d)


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


def _check_shapes(path: Path, width: int) -> None:
    members = path.members
    if not isinstance(members, np.ndarray) or members.dtype != bool or members.shape[1:] != (width,):
        raise InvalidOutput("returned a Path whose members are not a boolean array of candidates × columns")
    expected = {"coefs": members.shape, "rss": (len(members),), "grid": (len(members),)}
    for name, shape in expected.items():
        values = getattr(path, name)
        if values is None:
            continue
        if getattr(values, "shape", None) != shape or np.count_nonzero(np.isfinite(values)) < values.size:
            raise InvalidOutput(f"returned a Path whose {name} is not a finite array of shape {shape}")


def _refit(data: Data, columns: Indices, members: Mask) -> Floats:
    coef = np.zeros(len(columns))
    coef[members] = data.refit(columns[members])[0]
    return coef


def _refit_rss(data: Data, columns: Indices, members: Mask) -> Floats:
    return _for_each(members, lambda row: data.family.deviance(data.refit(columns[row])[1]))


def _for_each(members: Mask, measure: Callable[[Mask], Floats | float]) -> Floats:
    """Each model's measure, computed once for those that recur."""
    distinct = {row.tobytes(): row for row in members}
    measures = {key: measure(row) for key, row in distinct.items()}
    return np.array([measures[row.tobytes()] for row in members])
