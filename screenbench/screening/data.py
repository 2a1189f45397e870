"""The prepared problem that a screener works on."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from screenbench._base.arrays import NO_INDICES, Array, Floats, Indices, read_only
from screenbench._base.clock import Span, now
from screenbench.families.gaussian import Gaussian, LeastSquares
from screenbench.families.groups import Groups
from screenbench.families.interface import Family, Regression
from screenbench.families.likelihood import Likelihood
from screenbench.families.names import Ties
from screenbench.families.reading import bind
from screenbench.matrix.compact import Lazy
from screenbench.matrix.frame import Frame, covariate_basis, standardise
from screenbench.matrix.interface import Matrix
from screenbench.matrix.source import Source
from screenbench.matrix.table import Table
from screenbench.screening.context import Context
from screenbench.screening.selection import Selection
from screenbench.screening.significance import p_values

_TALL, _ROWS_PER_PARAMETER = 1000, 4
_FEW_COLUMNS = 128  # whose products cost less than any path does


@dataclass(frozen=True, eq=False)
class Data:
    """A response, and d columns of mean 0 and mean square 1, numbered from 0, held without a copy."""

    frame: Frame
    y: Floats  # what the model with no columns leaves of the response, with a row for each of several classes
    regression: Regression  # bound to the response of these rows
    keep: Indices  # the caller's columns that have been projected out
    original_d: int  # d before any screening stage, which EBIC needs
    context: Context
    max_size: int = 0  # for a path method: end before the first model larger than this
    price: float = 0.0  # for a path method: what the criterion adds to `misfit` for each column
    grid: Floats | None = None  # for a path method in a fold: the grid of the full data's path
    known_marginal: Floats | None = None
    redo: Callable[[Indices], Data] | None = None  # repeats the earlier stages on some of the rows
    validation: Callable[[], tuple[Matrix, Family]] | None = None  # draws fresh samples, in a simulation
    group_correlation: float | None = None  # what whitening has removed from these rows
    spared_rows: int = 0  # how many fewer `condensed` has left

    @property
    def n(self) -> int:
        return len(self.frame.rows)

    @property
    def d(self) -> int:
        return len(self.frame.columns)

    @property
    def free_rows(self) -> int:
        """n, less the degrees of freedom that `keep` has used."""
        return self.n + self.spared_rows - len(self.frame.basis)

    @property
    def parameters(self) -> int:
        """Of the model with all the columns, the kept ones included."""
        return (self.d + len(self.frame.basis)) * self.regression.family.terms

    @property
    def is_tall(self) -> bool:
        return self.n >= max(_TALL, _ROWS_PER_PARAMETER * self.parameters)

    @property
    def rng(self) -> np.random.Generator:
        return self.context.rng

    @property
    def family(self) -> str:
        return self.regression.family.name

    @property
    def response(self) -> Floats:
        """y as the caller gave it, for these rows, with classes coded from 0."""
        return self.regression.family.values

    @property
    def classes(self) -> tuple[object, ...]:
        return self.regression.family.classes

    @property
    def ties(self) -> Ties | None:
        return getattr(self.regression.family, "ties", None)

    @property
    def groups(self) -> Indices | None:
        """A number for each row's group, where rows are not independent."""
        groups = self.frame.table.groups
        return None if groups is None else groups[self.rows]

    @property
    def covariates(self) -> Floats:
        """n × k standardised columns that span those in `keep`."""
        return self.frame.basis.T * math.sqrt(self.n)

    @property
    def likelihood(self) -> Likelihood:
        if not isinstance(self.regression, Likelihood):
            raise AttributeError(f"a {self.family} response has no `likelihood`")
        return self.regression

    @property
    def raw(self) -> Array:
        """The caller's whole matrix. Column j here is (raw[rows, columns[j]] − means[j]) / scales[j]."""
        return self.frame.table.matrix.array

    @property
    def is_compact(self) -> bool:
        """Whether X is held as genotypes, small integers or sparse columns, which `raw` would have to spread out."""
        return isinstance(self.frame.table.matrix, Lazy)

    @property
    def rows(self) -> Indices:
        return read_only(self.frame.rows)

    @property
    def columns(self) -> Indices:
        return read_only(self.frame.columns)

    @property
    def means(self) -> Floats:
        return read_only(self.frame.means)

    @property
    def scales(self) -> Floats:
        return read_only(self.frame.scales)

    def source(self, factor: float = 1.0) -> Source:
        """The standardised columns times a factor, for `screenbench.matrix.columns.load_column`."""
        return self.frame.source(factor)

    @cached_property
    def marginal(self) -> Floats:
        """xᵀy / n for each column or, if y has several rows, the length of that vector."""
        marginal = self.frame.marginal(self.y) if self.known_marginal is None else self.known_marginal
        return read_only(marginal if marginal.ndim == 1 else np.linalg.norm(marginal, axis=0))

    def misfit(self, deviances: ArrayLike) -> Floats:
        """What a criterion adds its penalty to: log(RSS / n), or the deviance over n."""
        return self.regression.misfit(np.asarray(deviances), self.free_rows)

    def ebic_penalty(self, gamma: float = 1.0) -> float:
        """What one more column adds to `misfit` under EBIC or, with a gamma of 0, BIC."""
        n = max(self.free_rows, 2)
        return (self.regression.family.terms * math.log(n) + 2 * gamma * math.log(self.original_d)) / n

    @property
    def default_max_size(self) -> int:
        """The size at which the best of d noise columns starts to pay for its own EBIC penalty."""
        n = max(self.free_rows, 2)
        return self.feasible_size(int(n * math.log(n) / (math.log(n) + 2 * math.log(self.original_d)) + 1e-9))

    def feasible_size(self, size: int) -> int:
        return max(1, min(size, self.free_rows - 2, self.d))

    def take(self, columns: ArrayLike) -> Floats:
        """A new n × len(columns) array of standardised columns."""
        return self.frame.load(_positions(columns, self.d, "column")).T

    def take_raw(self, columns: ArrayLike) -> Floats:
        """The same columns as the caller gave them, for ranks: centring beside a huge value rounds the rest alike."""
        return self.frame.table.matrix.load(self.rows, self.columns[_positions(columns, self.d, "column")]).T

    def blocks(self, *, raw: bool = False) -> Iterator[Floats]:
        """All the columns in order, standardised unless `raw`, a few at a time, for a pass in little memory."""
        return map(self.take_raw if raw else self.take, self.frame.blocks())

    def locate(self, columns: Iterable[int | str]) -> Indices:
        """Number, as here, columns given by the caller's indices or names. Dropped ones are left out."""
        return np.flatnonzero(np.isin(self.columns, self.frame.table.locate(columns)))

    def refit(self, columns: ArrayLike) -> tuple[Floats, Floats]:
        """The unpenalised coefficients of these columns, the shortest if not unique, and the residual."""
        return self.regression.refit(self.frame, _positions(columns, self.d, "column"))[:2]

    def p_values(self, columns: ArrayLike, *, rows: ArrayLike | None = None) -> Floats:
        """For each column, in the fit of them all. They are valid only if the columns were chosen on other rows."""
        which = self.columns[_positions(columns, self.d, "column")]
        part, p = self.subset(rows=rows, columns=columns), np.ones(len(which))
        varies = np.isin(which, part.columns)
        p[varies] = p_values(part.regression, part.frame, part.groups)[np.searchsorted(part.columns, which[varies])]
        return p

    def parts(self, count: int) -> list[Indices]:
        """The rows, in random parts that share out any classes or events evenly, and keep any groups whole."""
        family = self.regression.family
        return (
            family.parts(count, self.rng) if self.groups is None else Groups(self.groups).parts(family, count, self.rng)
        )

    def subset(
        self,
        *,
        rows: ArrayLike | None = None,
        columns: ArrayLike | None = None,
        y: ArrayLike | None = None,
        keep: ArrayLike | None = None,
    ) -> Data:
        """The problem on some rows or columns, with another, Gaussian response, or with more columns projected out.

        It is prepared afresh, so its columns are in ascending order and those now constant are gone.
        """
        which = np.arange(self.d) if columns is None else np.unique(_positions(columns, self.d, "column"))
        if rows is None and y is None and keep is None:
            known = None if self.known_marginal is None else self.known_marginal[which]
            return replace(self, frame=self.frame.only(which), known_marginal=known, grid=None, redo=None)
        chosen = np.arange(self.n) if rows is None else _positions(rows, self.n, "row")
        family = self.regression.family if y is None else Gaussian(np.asarray(y, dtype=np.float64))
        if (y is not None and family.values.shape != (self.n,)) or chosen.size == 0:
            raise ValueError(f"a subset needs at least one row, and a y of length {self.n}")
        kept = self.keep
        if keep is not None:
            kept = np.union1d(kept, self.columns[_positions(keep, self.d, "column")])
        part = prepare(
            self.frame.table, family.take(chosen), self.context, kept, self.rows[chosen], self.columns[which]
        )
        return replace(part, original_d=self.original_d, validation=self.validation if y is None else None)

    def condensed(self) -> Data:
        """For a Gaussian response and far more rows than columns, a problem of few rows with the same mean products.

        Its fits and criteria are the same, and its sums of squares are smaller as its n is. Its rows are no samples.
        """
        pays = self.is_tall and self.d <= max(_FEW_COLUMNS, 4 * self.max_size)
        if not (pays and isinstance(self.regression, LeastSquares)):
            return self
        regression, frame = self.regression.condensed(self.frame)
        spared, y = self.free_rows - len(frame.rows), regression.null_residual
        return replace(self, frame=frame, y=y, regression=regression, known_marginal=None, spared_rows=spared)

    def read_as(self, family: str, ties: Ties | None = None) -> Data:
        """The same problem, with the same columns, under another family."""
        if family == self.family and ties == self.ties:
            return self
        redo, other = self.redo, bind(self.response, family, ties).given(self.frame.basis)
        again = None if redo is None else lambda rows: redo(rows).read_as(family, ties)
        return replace(self, y=other.null_residual, regression=other, known_marginal=None, redo=again)

    def run(self, screener: Any, **subset: ArrayLike | None) -> Selection:
        """Run another screener, on a `subset` if one is described, and return its answer as numbered here."""
        if not subset:
            return self.context.run(screener, replace(self, grid=None))
        part = self.subset(**subset)
        return self.widen(self.context.run(screener, part), part)

    def widen(self, selection: Selection, part: Data) -> Selection:
        """Renumber and rescale a selection made on a subset."""
        numbers = np.searchsorted(self.columns, part.columns)
        coef = None
        if selection.coef is not None:
            coef = np.zeros((*selection.coef.shape[:-1], self.d))
            coef[..., numbers] = selection.coef * self.scales[numbers] / part.scales
        return replace(selection.renumbered(numbers), coef=coef)

    def reseeded(self, seed: int) -> Data:
        return replace(self, context=Context(self.context.run, seed))

    @contextmanager
    def untimed(self) -> Iterator[None]:
        """Leave the enclosed work, such as moving data to another process, out of the fit's time."""
        start, before = now(), self.context.untimed
        try:
            yield
        finally:
            self.context.untimed = before.plus(now().minus(start))

    def add_time(self, seconds: float, queued: float = 0.0) -> None:
        """Count work that another process timed itself, of which `queued` seconds were a wait for a core."""
        self.context.elsewhere = self.context.elsewhere.plus(Span(seconds, queued))


def prepare(table: Table, family: Family, context: Context, keep: Indices, rows: Indices, columns: Indices) -> Data:
    basis = covariate_basis(table, rows, keep)
    regression = family.given(basis)
    y = regression.null_residual
    frame, marginal = standardise(table, rows, columns, y if y.ndim == 1 else y[0], basis)
    known = marginal if y.ndim == 1 else None
    return Data(frame, y, regression, keep, len(frame.columns), context, known_marginal=known)


def _positions(values: ArrayLike, count: int, what: str) -> Indices:
    """Indices or a mask, checked here because kernels do not check bounds."""
    array = np.asarray(values)
    if array.dtype == bool and array.shape == (count,):
        return np.flatnonzero(array)
    if array.size == 0:
        return NO_INDICES
    if array.ndim != 1 or array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= count:
        raise IndexError(f"expected {what} numbers from 0 to {count - 1}, not {array!r:.80}")
    return array.astype(np.intp, copy=False)
