"""Unpenalised fits by maximum likelihood. Vectors are standardised columns, one to a row."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from screenbench._base import limits
from screenbench._base.arrays import Floats, Indices, read_only
from screenbench._base.threads import split
from screenbench.families.interface import Family, Refit
from screenbench.families.least_squares import whitening
from screenbench.families.loss import Kind, Loss
from screenbench.kernels.tolerances import EXACT_FIT
from screenbench.matrix.frame import Frame, combined
from screenbench.matrix.genotypes import calls_of, levels, tallies
from screenbench.matrix.source import Source, Storage

_NEAR, _SLIGHT = 20.0, 1.0  # in η
_PASSES = 100  # about how many passes over a column its fit is worth


class HasLikelihood(Family, Protocol):
    has_intercept: bool
    has_dispersion: bool
    shrinks: bool

    def loss(self, *, shrunk: bool = False) -> Loss: ...

    def null_levels(self) -> Floats: ...

    def is_separated_by(self, predictor: Floats) -> bool: ...

    def misfit(self, deviances: Floats, n: int) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Model:
    """A fit. `coef`, `eta` and `residual` have a row for each row of η, even where that is one."""

    design: Floats  # the intercept and covariates, and then the vectors
    coef: Floats
    eta: Floats
    deviance: float
    loss: Loss  # as evaluated at `eta`
    finite: bool

    @property
    def residual(self) -> Floats:
        return self.loss.residual

    @property
    def dispersion(self) -> Floats:
        return self.loss.dispersion


class Expansion(NamedTuple):
    """Of the log-likelihood about a model, in each of m more vectors. Each has q terms, and the model p in all."""

    gradients: Floats  # m × q
    across: Floats  # m × q × p: the information between a vector's terms and the model's
    own: Floats  # m × q × q


class Likelihood:
    """`start`, `drops` and `floor` are for the response itself; `null` and `fit` for the one that criteria score."""

    def __init__(self, family: HasLikelihood, basis: Floats) -> None:
        self.family, n = family, basis.shape[1]
        self._base = np.concatenate([np.ones((int(family.has_intercept), n)), basis * math.sqrt(n)])
        self._last: tuple[Frame, list[int], Model] | None = None
        # By the table's columns, since a method's rounds and stages meet many of the same models.
        self._deviances: dict[bytes, float] = {}
        self._floors: dict[bytes, float] = {}

    @cached_property
    def start(self) -> Model:
        """The model with no columns, where a penalised path starts."""
        return self._null(self.family.loss())

    @cached_property
    def null(self) -> Model:
        return self._null(self.family.loss(shrunk=True)) if self.family.shrinks else self.start

    @cached_property
    def null_residual(self) -> Floats:
        residual = self.start.residual
        negligible = np.square(residual).sum() <= EXACT_FIT * self.start.loss.total
        return read_only(_without_lone_row(np.zeros_like(residual) if negligible else residual))

    def fit(self, vectors: Floats, beyond: Model | None = None) -> Model:
        """The fit on these vectors and those of an earlier one."""
        earlier = beyond or self.null
        coef = np.concatenate([earlier.coef, np.zeros((len(earlier.coef), len(vectors)))], axis=1)
        design = np.concatenate([earlier.design, vectors])
        return self._maximised(earlier.loss.afresh(earlier.dispersion), design, coef, np.array([earlier.eta]))

    def at(self, design: Floats, coef: Floats) -> Model:
        """Not a fit, but the response's own likelihood at these coefficients."""
        from screenbench.families.kernels.likelihoods import evaluate

        loss, eta = self.start.loss.afresh(self.start.dispersion), coef @ design
        return Model(design, coef, eta, evaluate(loss, eta), loss, True)

    def expand(self, model: Model, vectors: Floats) -> Expansion:
        from screenbench.families.kernels.likelihoods import curvature_of_each, curve_each
        from screenbench.kernels.fours import products

        (count, n), terms = vectors.shape, self.family.terms
        curved = np.empty((len(model.design), terms, terms, n))
        curve_each(model.loss, model.design, curved)
        across = products(vectors, curved.reshape(-1, n)).reshape(count, len(curved) * terms, terms).swapaxes(1, 2)
        if terms == 1:
            curvature_of_each(model.loss, np.ascontiguousarray(vectors), own := np.empty(count))
        else:  # W has a block for each sample, which is its product with the intercept
            own = products(np.square(vectors), curved[0].reshape(-1, n))
        return Expansion(products(vectors, model.residual[:terms]), across, own.reshape(count, terms, terms))

    def information(self, model: Model) -> Floats:
        """Minus the Hessian in the model's own parameters: `terms` for each row of its design in turn."""
        from screenbench.families.kernels.newton import expand, work_for

        work = work_for(model.loss, len(model.design))
        expand(model.loss, model.design, work)
        return np.tril(work.system.information) + np.tril(work.system.information, -1).T

    def drops(self, source: Source) -> Floats:
        """How far each column alone lowers D, at the null model's dispersion."""
        from screenbench.families.kernels.marginal import drops_alone, marginal_for
        from screenbench.families.kernels.newton import fit_with_each_column, work_for

        start, out = self.start, np.full(len(source.columns), np.nan)
        is_plain = not len(source.basis) and not start.dispersion[0]
        if is_plain and start.loss.kind == Kind.BINOMIAL and (calls := calls_of(source)):
            return start.deviance - self._tallied(calls, source)

        def fit_range(first: int, stop: int) -> None:
            if is_plain:
                drops_alone(marginal_for(start.loss, start.eta), source, out, first, stop)
            left = first + np.flatnonzero(np.isnan(out[first:stop]))
            loss, design = start.loss.afresh(start.dispersion), np.concatenate([start.design, start.eta[:1]])
            scratch = np.empty_like(start.eta), np.zeros((len(start.eta), len(design))), work_for(loss, len(design))
            fit_with_each_column(loss, source, design, start.eta, *scratch, left, out)
            out[left] = start.deviance - out[left]

        # In runs, so that Ctrl-C gets through.
        cost = _PASSES * start.eta.size
        for run in np.array_split(np.arange(len(out)), 1 + len(out) * cost // 2_000_000_000):
            split(_shifted(fit_range, int(run[0])), count=len(run), cost=cost)
        return out

    def _tallied(self, calls: Storage, source: Source) -> Floats:
        """D for each column of genotypes, whose four values make the fit independent of n."""
        from screenbench.families.kernels.tallied import fit_tallies

        rows, out = source.rows.view(np.intp), np.empty(len(source.columns))
        counts, cases = (tallies(calls, own, source.columns) for own in (rows, rows[self.start.loss.y[0] > 0]))
        x = levels(calls, source.columns, counts) - source.means[:, None]
        split(fit_tallies, x, counts, cases, float(self.start.coef[0, 0]), out, count=len(out), cost=1000)
        return out

    def refit(self, frame: Frame, which: Indices) -> Refit:
        # On an orthonormal basis of the columns, which gives the shortest solution, and Newton's method an easy task.
        columns = frame.load(which)
        to_basis = whitening(columns)
        model = self.fit(to_basis @ columns)
        separated = self.family.is_separated_by(_without_lone_row(model.eta)) or not self.start.finite
        if self.family.shrinks and not separated:
            loss = self.start.loss.afresh(model.dispersion)
            exact = self._maximised(loss, model.design, model.coef.copy(), np.array([model.eta]))
            model, separated = exact if exact.finite else model, not exact.finite
        separated = separated or not model.finite
        coef = model.coef[:, len(self._base) :] @ to_basis
        return Refit(_without_lone_row(_about_mean_class(coef)), _without_lone_row(model.residual), separated)

    def deviance(self, frame: Frame, which: Indices) -> float:
        if (key := np.sort(frame.columns[which]).tobytes()) not in self._deviances:
            self._deviances[key] = self._from_last(frame, which).deviance
        return self._deviances[key]

    def floor(self, frame: Frame) -> float:
        """A D that no model of these columns goes below."""
        if (key := frame.columns.tobytes()) not in self._floors:
            whole = self.fit(frame.load(np.arange(len(frame.columns))), self.start)
            self._floors[key] = whole.deviance if whole.finite else -math.inf
        return self._floors[key]

    def _from_last(self, frame: Frame, which: Indices) -> Model:
        """Along a path most models are much like the one before, so a fit starts from the last where it can."""
        last_frame, columns, model = self._last or (frame, [], self.null)
        wanted = which.tolist()
        stays = np.array([True] * len(self._base) + [j in wanted for j in columns], bool)
        lost = model.coef[:, ~stays] @ model.design[~stays]
        if last_frame is not frame or np.abs(lost).max() > _SLIGHT:
            columns, model = [], self.null
        elif not stays.all():
            columns = [j for j in columns if j in wanted]
            model = replace(model, design=model.design[stays], coef=model.coef[:, stays], eta=model.eta - lost)
        new = [j for j in wanted if j not in columns]
        model = self.fit(frame.load(np.array(new, np.intp)), model) if len(which) else self.null
        self._last = (frame, columns + new, model) if model.finite else None
        return model

    def misfit(self, deviances: Floats, n: int) -> Floats:
        return self.family.misfit(deviances, n)

    def targets(self, frame: Frame, which: Indices, coefs: Floats, separated: bool) -> tuple[Floats, Floats]:
        null = self.null if separated else self.start
        offsets = combined(coefs, lambda k: frame.load(which[k]), len(frame.rows)).reshape(len(coefs), *null.eta.shape)
        # From far away Newton's method creeps or overflows, so a large offset is reached by doubling a small one.
        doublings = math.ceil(math.log2(max(np.abs(offsets).max() / _NEAR, 1)))
        etas = null.eta + offsets / 2**doublings
        for remaining in range(doublings, -1, -1):
            self._maximised(null.loss.afresh(null.dispersion), null.design, null.coef.copy(), etas)
            etas += (etas - null.eta) * (remaining > 0)
        predictors = _without_lone_row(_about_mean_class(etas))
        return predictors.mean(axis=-1), predictors

    def _null(self, loss: Loss) -> Model:
        coef = np.zeros((len(loss.y), len(self._base)))
        coef[:, :1] = self.family.null_levels()[:, None]
        return self._maximised(loss, self._base, coef, (coef @ self._base)[None])

    def _maximised(self, loss: Loss, design: Floats, coef: Floats, etas: Floats) -> Model:
        """Each η is improved in place. The model is the last one's."""
        from screenbench.families.kernels.newton import fit_each, work_for

        limits.enforce(len(design) * self.family.terms, limits.PARAMETERS, "coefficients to refit")
        deviance, finite = fit_each(loss, design, coef, etas, work_for(loss, len(design)), self.family.has_dispersion)
        return Model(design, coef, etas[-1], deviance, loss, finite)


def _shifted(function: Callable[[int, int], None], by: int) -> Callable[[int, int], None]:
    return lambda start, stop: function(start + by, stop + by)


def _about_mean_class(values: Floats) -> Floats:
    """Only differences between classes matter, so they are given summing to zero."""
    return values - values.mean(axis=-2, keepdims=True) if values.shape[-2] > 1 else values


def _without_lone_row(values: Floats) -> Floats:
    return values[..., 0, :] if values.shape[-2] == 1 else values
