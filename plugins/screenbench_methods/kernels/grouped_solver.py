"""Solving a `Grouped` model: Newton's steps on the active columns, between which columns enter and leave."""

import numpy as np

from screenbench.kernels import TIE, Floats
from screenbench.kernels.compiled import kernel, part
from screenbench.kernels.vectors import dot
from screenbench_methods.kernels.grouped_model import Grouped, exchange, objective, overlap
from screenbench_methods.kernels.grouped_step import Newton, find_excess, find_step
from screenbench_methods.kernels.leaders import clear, filled, insert

_MOST_HALVINGS = 60
_ROUGHEST = 0.1  # the share of the excess that a step may leave


@kernel
def settle(model: Grouped, newton: Newton, lam: float, tolerance: float, most: int) -> float:
    """Make the optimality conditions hold for every column of the design, and return D.

    It is NaN if they cannot be met, or more than `most` places become active.
    """
    value, deviance = objective(model, model.coef)
    is_hard: bool = np.bool_(False)  # type: ignore[assignment]
    is_calm = True  # the last step was whole, and no column left
    for _ in range(200 + 20 * model.order.size):
        error = find_excess(model, newton)
        least = max(error, tolerance) if is_calm or error <= tolerance else np.inf
        count = _find_violators(model, newton, least, 10 * tolerance)
        for row in newton.violators[:count]:
            _enter(model, row)
        if count:
            value, deviance = objective(model, model.coef)
            error = max(find_excess(model, newton), tolerance)
        elif error <= tolerance:
            return deviance
        share = min(max(np.sqrt(error / lam), 0.3 * tolerance / error), _ROUGHEST)
        is_hard = find_step(model, newton, share, is_hard)
        value, deviance, is_calm = _descend(model, newton, value)
        if np.isnan(value) or model.size[0] > most:
            break
    return np.nan


@part
def _find_violators(model: Grouped, newton: Newton, least: float, tie: float) -> int:
    """List the rows that most exceed their weights, and set them a little way along their gradients."""
    rows, excesses = newton.violators, newton.radial[: 4 + model.size[0] // 4]
    clear(excesses)
    for row in range(model.places.size):
        if model.places[row] >= model.size[0]:
            excess = np.sqrt(overlap(newton.excess, newton.excess, model.places[row])) - model.weights[row]
            if excess > least:
                insert(rows, excesses, row, excess, tie)
    count = filled(excesses)
    for k in range(count):
        a, share = model.places[rows[k]], excesses[k] / (excesses[k] + model.weights[rows[k]]) / count
        for q in range(model.coef.shape[0]):
            model.coef[q, a] = share * newton.excess[q, a]
    return count


@part
def _enter(model: Grouped, row: int) -> None:
    closest = 0.0
    for other in model.order[: model.size[0]]:
        closest = max(closest, abs(dot(model.design[row], model.design[other])))
    if closest > (1 - TIE) * model.by_class.shape[1]:
        model.weights[row] = np.inf
    else:
        exchange(model, model.size[0], model.places[row])
        model.size[0] += 1


@part
def _descend(model: Grouped, newton: Newton, before: float) -> tuple[float, float, bool]:
    """Halve the step until the objective falls, and return it and D. A column that is taken through zero leaves."""
    size, reach, nearest, length = model.size[0], newton.radial, np.inf, 1.0
    for a in range(size):
        shrinkage = -overlap(newton.step, newton.units, a) if model.weights[model.order[a]] > 0.0 else 0.0
        reach[a] = newton.lengths[a] / shrinkage if shrinkage > 0.0 else np.inf
        nearest = min(nearest, reach[a])
    for _ in range(_MOST_HALVINGS):
        for q in range(model.coef.shape[0]):
            for a in range(size):
                newton.trial[q, a] = model.coef[q, a] + length * newton.step[q, a] if reach[a] > length else 0.0
        value, deviance = objective(model, newton.trial)
        if value <= before * (1 + 1e-13):
            _take(model, newton.trial, reach, length)
            return value, deviance, length == 1.0 and nearest > 1.0
        length = max(length / 2, nearest) if nearest < length else length / 2
    return np.nan, np.nan, False


@part
def _take(model: Grouped, coef: Floats, reach: Floats, length: float) -> None:
    for a in range(model.size[0] - 1, -1, -1):
        for q in range(coef.shape[0]):
            model.coef[q, a] = coef[q, a]
        if reach[a] <= length:
            model.size[0] -= 1
            exchange(model, a, model.size[0])
