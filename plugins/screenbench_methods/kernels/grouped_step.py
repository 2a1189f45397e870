"""Newton's step for the active columns of a `Grouped` model, by conjugate gradients.

The penalty is smooth away from zero. It has no curvature along a column's own coefficients, and much across them,
which is why a preconditioner that knows only that is enough, as a rule. Where columns are nearly equal, as in
spectra, the Hessian is formed and factorised.
"""

from typing import Any, NamedTuple

import numpy as np

from screenbench.kernels import Floats, Indices
from screenbench.kernels.compiled import kernel, part, subroutine
from screenbench.kernels.system import System, newton_step, system_for
from screenbench.kernels.vectors import add_multiple, dot
from screenbench_methods.kernels.grouped_model import Grouped, correlate, overlap, predict

_LEAST_CURVATURE = 1e-12
_MOST_FACTORISED = 1000  # coefficients


class Newton(NamedTuple):
    excess: Floats  # this and the next five are tables. Minus the objective's gradient; for a waiting column, xᵀr / n
    units: Floats  # each column's coefficients, scaled to length 1
    step: Floats
    direction: Floats
    product: Floats
    trial: Floats
    lengths: Floats  # this and the next five: per place
    ridges: Floats  # the penalty's curvature, along `units` and across them
    stiffness: Floats
    along: Floats  # the preconditioner, likewise
    across: Floats
    radial: Floats  # scratch
    per_sample: Floats  # scratch
    violators: Indices  # rows of the design, the worst first
    direct: System


def newton_for(terms: int, places: int, n: int) -> Newton:
    direct = system_for(min(terms * places, _MOST_FACTORISED))
    parts: tuple[Any, ...] = (
        *np.empty((6, terms, places)),
        *np.empty((6, places)),
        np.empty(n),
        np.empty(places, np.intp),
        direct,
    )
    return Newton(*parts)


@subroutine
def find_excess(model: Grouped, newton: Newton) -> float:
    """Where the loss was last evaluated. Return the largest among the active columns."""
    correlate(model, model.loss.residual, model.order.size, newton.excess)
    error = 0.0
    for a in range(model.size[0]):
        length = newton.lengths[a] = max(np.sqrt(overlap(model.coef, model.coef, a)), 1e-300)
        ridge = model.ridge if a >= model.free else 0.0
        stiffness = model.weights[model.order[a]] / length + ridge
        newton.ridges[a], newton.stiffness[a] = ridge + _LEAST_CURVATURE, stiffness + _LEAST_CURVATURE
        for q in range(model.coef.shape[0]):
            newton.units[q, a] = model.coef[q, a] / length
            newton.excess[q, a] -= stiffness * model.coef[q, a]
            error = max(error, abs(newton.excess[q, a]))
    return error


@subroutine
def find_step(model: Grouped, newton: Newton, share: float, is_hard: bool) -> bool:
    """One that leaves this share of the excess, which it uses up. Return whether it was hard to find."""
    count = model.size[0] * model.coef.shape[0]
    can_factorise = count <= newton.direct.step.size
    newton.step.fill(0.0)
    if not (is_hard and can_factorise):
        is_hard = not _iterate(model, newton, share, 10 + count if can_factorise else 20 * count)
    if is_hard and can_factorise:
        _solve_directly(model, newton)
    return is_hard


@part
def _solve_directly(model: Grouped, newton: Newton) -> None:
    size, count, direct = model.size[0], model.size[0] * model.coef.shape[0], newton.direct
    newton.direction.fill(0.0)
    for k in range(count):
        direct.gradient[k], newton.direction[k // size, k % size] = newton.excess[k // size, k % size], 1.0
        _multiply_by_hessian(model, newton)
        newton.direction[k // size, k % size] = 0.0
        for q in range(k // size + 1):
            for a in range(size):
                direct.information[k, q * size + a] = newton.product[q, a]
    newton_step(direct, count, 0.0)
    for k in range(count):
        newton.step[k // size, k % size] += direct.step[k]


@part
def _iterate(model: Grouped, newton: Newton, share: float, most: int) -> bool:
    size, terms, left = model.size[0], model.coef.shape[0], newton.excess
    _set_preconditioner(model, newton)
    enough, last = share**2 * _total(left, left, size), np.inf
    newton.direction.fill(0.0)
    for _ in range(most):
        _stretch(newton, size, left, newton.along, newton.across, newton.product)
        decrement = _total(left, newton.product, size)
        for q in range(terms):
            direction, preconditioned = newton.direction[q, :size], newton.product[q]
            for a in range(size):
                direction[a] = preconditioned[a] + decrement / last * direction[a]
        _multiply_by_hessian(model, newton)
        length, last = decrement / _total(newton.direction, newton.product, size), decrement
        if not 0.0 < length < np.inf:
            break
        for q in range(terms):
            add_multiple(newton.step[q, :size], length, newton.direction[q])
            add_multiple(left[q, :size], -length, newton.product[q])
        if _total(left, left, size) <= enough:
            return True
    return False


@kernel
def _total(first: Floats, second: Floats, size: int) -> float:
    total = 0.0
    for q in range(first.shape[0]):
        total += dot(first[q, :size], second[q])
    return total


@kernel
def _stretch(newton: Newton, size: int, table: Floats, along: Floats, across: Floats, out: Floats) -> None:
    """Multiply each column's part along its unit by one factor, and the rest by another."""
    radial = newton.radial[:size]
    radial.fill(0.0)
    for q in range(table.shape[0]):
        for a in range(size):
            radial[a] += newton.units[q, a] * table[q, a]
    for q in range(table.shape[0]):
        for a in range(size):
            own = radial[a] * newton.units[q, a]
            out[q, a] = along[a] * own + across[a] * (table[q, a] - own)


@part
def _set_preconditioner(model: Grouped, newton: Newton) -> None:
    """As if the columns were orthogonal, and W the same for every contrast."""
    chances, weights = model.loss.weights, newton.per_sample
    weights.fill(0.0)
    for k in range(chances.shape[0]):
        for i in range(weights.size):
            weights[i] += chances[k, i] * (1.0 - chances[k, i])
    for a in range(model.size[0]):
        x, total = model.design[model.order[a]], 0.0
        for i in range(weights.size):
            total += weights[i] * x[i] * x[i]
        curvature = total / (weights.size * model.coef.shape[0])
        newton.along[a], newton.across[a] = (
            1.0 / (curvature + newton.ridges[a]),
            1.0 / (curvature + newton.stiffness[a]),
        )


@subroutine
def _multiply_by_hessian(model: Grouped, newton: Newton) -> None:
    """From `direction` to `product`."""
    chances, change, mean, size = model.loss.weights, model.by_class, newton.per_sample, model.size[0]
    predict(model, newton.direction)
    mean.fill(0.0)
    for k in range(chances.shape[0]):
        for i in range(mean.size):
            mean[i] += chances[k, i] * change[k, i]
    for k in range(chances.shape[0]):
        for i in range(mean.size):
            change[k, i] = chances[k, i] * (change[k, i] - mean[i])
    correlate(model, change, size, newton.product)
    _stretch(newton, size, newton.direction, newton.ridges, newton.stiffness, newton.trial)
    for q in range(change.shape[0] - 1):
        for a in range(size):
            newton.product[q, a] += newton.trial[q, a]
