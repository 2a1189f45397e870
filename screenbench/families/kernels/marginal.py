"""The drop in D from one column alone, where the null model has no covariate and the link is canonical.

The log-likelihood is then θᵀT − ψ(θ), with T fixed for each column, so a step needs one exponential for each sample.
These steps have no safeguard. Instead, a column's drop counts only once its error is known to be small; any other is
left as NaN, for the general fit.
"""

from typing import NamedTuple

import numpy as np

from screenbench._base.arrays import Array, Floats
from screenbench.families.kernels.elementary import exp
from screenbench.families.kernels.newton import ENOUGH_TO_RANK, is_near_enough
from screenbench.families.loss import Kind, Loss
from screenbench.kernels.compiled import kernel, part
from screenbench.kernels.system import System, newton_step, system_for
from screenbench.kernels.vectors import dot, spread
from screenbench.matrix.columns import load_column
from screenbench.matrix.source import Source

_MOST_STEPS = 10
_WIDEST = 150.0  # of η: much further, and the exponentials are cut off
_RUN = 256  # numbers near 1 whose product stays within range


class Marginal(NamedTuple):
    """Work arrays, and the null model. θ holds a slope for each term and then, for classes, a level for each."""

    loss: Loss  # as evaluated at the null model
    levels: Floats  # of the null model, against the last class
    last: float  # its chance of that class
    order: Array  # this and the next three: for Cox. The samples from the latest time, with its deaths last
    events: Floats  # in that order
    ties: Array  # a row for each run of tied deaths: its first place, and the one past its last
    shares: Floats  # per place, one over its denominator in the null model
    observed: Floats  # T
    theta: Floats
    x: Floats
    sums: Floats  # four rows, and one for each term
    system: System


def marginal_for(loss: Loss, eta: Floats) -> Marginal:
    n, terms, order = eta.shape[1], loss.terms, np.argsort(loss.slots, kind="stable").astype(np.uint32)
    ends = np.searchsorted(loss.slots[order], 2 * np.arange(len(loss.deaths)) + 1, side="right")
    ties = np.column_stack([ends - loss.deaths, ends])[loss.deaths > 1]
    shares = 1 / np.arange(1.0, n + 1)
    for first, stop in () if loss.efron else ties:
        shares[first:stop] = 1 / stop
    levels = eta[:terms, 0] - eta[terms:, 0].sum()
    last, observed = 1 / (1 + float(np.exp(levels).sum())), np.tile(loss.y[:terms].sum(axis=1), 2)
    scratch = np.zeros(2 * terms), np.empty(n), np.empty((4 + terms, n)), system_for(2 * terms)
    return Marginal(loss, levels, last, order, loss.y[0, order], ties, shares, observed, *scratch)


@kernel
def drops_alone(own: Marginal, source: Source, out: Floats, start: int, stop: int) -> None:
    for j in range(start, stop):
        load_column(source, j, own.x)
        out[j] = _drop(own)


@part
def _drop(own: Marginal) -> float:
    loss, theta, system, terms = own.loss, own.theta, own.system, own.loss.terms
    has_levels = loss.kind == Kind.BINOMIAL or loss.kind == Kind.MULTINOMIAL
    size, width = 2 * terms if has_levels else 1, spread(own.x)
    if has_levels:
        _begin_classes(own)
    else:
        _begin_slope(own)
    for _ in range(_MOST_STEPS):
        growth = _classes(own) if has_levels else _risk_sets(own) if loss.kind == Kind.COX else _counts(own)
        drop = 2 * (dot(theta[:size], own.observed) - growth)
        promised, reach, extent = newton_step(system, size, 0.0), 0.0, 0.0
        for a in range(size):
            unit = width if a < terms else 1.0
            reach, extent = reach + abs(system.step[a]) * unit, extent + abs(theta[a]) * unit
            theta[a] += system.step[a]
        if not (abs(drop) + promised + reach < np.inf and extent < _WIDEST):
            break
        if is_near_enough(promised, reach, ENOUGH_TO_RANK):
            return drop + promised
    return np.nan


@part
def _begin_classes(own: Marginal) -> None:
    """Set T, and start from the fit that is right where x is normal within each class."""
    x, y, terms, theta = own.x, own.loss.y, own.loss.terms, own.theta
    rest, pull, within = float(x.size), 0.0, float(x.size)
    for k in range(terms):
        own.observed[k], count = dot(x, y[k]), own.observed[terms + k]
        rest, pull, within = rest - count, pull - own.observed[k], within - own.observed[k] ** 2 / count
    last = pull / rest
    precision = x.size / (within - pull * last)
    for k in range(terms):
        mean = own.observed[k] / own.observed[terms + k]
        theta[k], theta[terms + k] = precision * (mean - last), precision * (last**2 - mean**2) / 2


@part
def _begin_slope(own: Marginal) -> None:
    """Set T, take a step on the diagonal of the null model's information, and put x in order."""
    x, loss, curvature = own.x, own.loss, 0.0
    for i in range(x.size):
        own.sums[0, i], curvature = x[i], curvature + x[i] * x[i] * loss.weights[0, i]
    own.observed[0], own.theta[0] = dot(x, loss.y[0]), dot(x, loss.residual[0]) / curvature
    for i in range(own.order.size):
        x[i] = own.sums[0, own.order[i]]


@kernel
def _moments(weights: Floats, factors: Floats, x: Floats) -> tuple[float, float, float]:
    """Of x, from the zeroth to the second, under the product of two weights."""
    plain = once = twice = 0.0
    for i in range(x.size):
        weight = weights[i] * factors[i]
        plain, once, twice = plain + weight, once + weight * x[i], twice + weight * x[i] * x[i]
    return plain, once, twice


@kernel
def _sum_of_logs(ratios: Floats) -> float:
    total = 0.0
    for first in range(0, ratios.size, _RUN):
        run, product = ratios[first : first + _RUN], 1.0
        for i in range(run.size):
            product *= run[i]
        total += np.log(product) if product > 1e-200 else np.nan
    return total


@part
def _classes(own: Marginal) -> float:
    """This and the next two leave the gradient and information at θ, and return ψ(θ) − ψ(0)."""
    x, terms, information = own.x, own.loss.terms, own.system.information
    total, inverse, squared, odds = own.sums[0], own.sums[1], own.sums[2], own.sums[4:]
    for i in range(x.size):
        total[i] = own.last
    for k in range(terms):
        slope, level, row = own.theta[k], own.levels[k] + own.theta[terms + k], odds[k]
        for i in range(x.size):
            row[i] = own.last * exp(level + slope * x[i])
            total[i] += row[i]
    for i in range(x.size):
        inverse[i] = 1.0 / total[i]
    for k in range(terms):
        for i in range(x.size):
            squared[i] = odds[k, i] * inverse[i] * inverse[i]
        expected = _moments(odds[k], inverse, x)
        own.system.gradient[k] = own.observed[k] - expected[1]
        own.system.gradient[terms + k] = own.observed[terms + k] - expected[0]
        for other in range(k + 1):
            plain, once, twice = _moments(odds[other], squared, x)
            same = other == k
            information[k, other] = same * expected[2] - twice
            information[terms + k, other] = information[terms + other, k] = same * expected[1] - once
            information[terms + k, terms + other] = same * expected[0] - plain
    return _sum_of_logs(total)


@part
def _counts(own: Marginal) -> float:
    """The best level for a slope is known, so only the slope is searched for."""
    x, slope, count = own.x, own.theta[0], own.observed[1]
    plain = once = twice = 0.0
    for i in range(x.size):
        mean = exp(slope * x[i])
        plain, once, twice = plain + mean, once + mean * x[i], twice + mean * x[i] * x[i]
    own.system.gradient[0] = own.observed[0] - count * once / plain
    own.system.information[0, 0] = count * (twice / plain - (once / plain) ** 2)
    return count * np.log(plain / x.size)


@part
def _risk_sets(own: Marginal) -> float:
    x, slope, events, ratios = own.x, own.theta[0], own.events, own.sums[3]
    for i in range(x.size):
        ratios[i] = exp(slope * x[i])
    plain = once = twice = 0.0
    for i in range(x.size):
        plain, once, twice = plain + ratios[i], once + ratios[i] * x[i], twice + ratios[i] * x[i] * x[i]
        own.sums[0, i], own.sums[1, i], own.sums[2, i] = plain, once, twice
    for tie in range(own.ties.shape[0]):
        for row in range(3):
            _share_out(own.sums[row], own.ties[tie, 0], own.ties[tie, 1], own.loss.efron)
    expected = information = 0.0
    for i in range(x.size):
        inverse = events[i] / own.sums[0, i]
        mean = own.sums[1, i] * inverse
        expected, information = expected + mean, information + own.sums[2, i] * inverse - mean * mean
        ratios[i] = own.sums[0, i] * own.shares[i] * events[i] + (1.0 - events[i])
    own.system.gradient[0], own.system.information[0, 0] = own.observed[0] - expected, information
    return _sum_of_logs(ratios)


@kernel
def _share_out(sums: Floats, first: int, stop: int, efron: bool) -> None:
    """Tied deaths all see the whole running sum or, by Efron's rule, equal steps up to it."""
    run, whole = sums[first:stop], sums[stop - 1]
    step = efron * (whole - (sums[first - 1] if first else 0.0)) / run.size
    for k in range(run.size):
        run[k] = whole - step * (run.size - 1 - k)
