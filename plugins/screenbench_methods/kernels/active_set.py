"""The weighted lasso on an active set: minimise ‖y − Xβ‖² / 2 + Σ p(|β|) over the columns that are in.

Columns have unit norm. With the signs fixed, one Newton step solves a weighted lasso exactly, or else
stops where a coefficient reaches zero and leaves. For SCAD and MCP the weights follow |β|, and the same
steps, made conjugate, descend to a stationary point.
"""

from typing import NamedTuple

import numpy as np

from screenbench.kernels import IN_SPAN, TIE, Array, Floats, Indices
from screenbench.kernels.compiled import kernel
from screenbench.kernels.vectors import add_multiple, dot
from screenbench.matrix import Source
from screenbench.matrix.columns import load_column
from screenbench_methods.kernels.cholesky import remove_column, solve, solve_transposed
from screenbench_methods.kernels.memory import padded_vectors

ENTERED, DUPLICATE, STUCK, FULL = range(4)
BATCH = 16  # the most columns that enter together
_CONDITION = 1e10  # the most that a column may add to the norm of the Gram matrix's inverse
_MAX_STEPS = 100_000


class ActiveSet(NamedTuple):
    slope: float  # of the penalty, if its weights follow |β|; else 0
    flat: float
    ridge: float
    tolerance: float
    y: Floats
    weights: Floats  # per column of X: its weight at β = 0
    level: Floats  # one number: λ
    size: Indices  # one number
    columns: Indices  # this and the next four: per active column, in order of entry
    slots: Indices  # its row of `vectors`, so that a removal moves no vectors
    signs: Floats
    beta: Floats
    pull: Floats  # xᵀr, less the ridge term's gradient
    vectors: Floats
    factor: Floats
    residual: Floats
    work: Floats  # BATCH rows


def empty_active_set(y: Floats, d: int, capacity: int, slope: float, flat: float, ridge: float) -> ActiveSet:
    signs, beta, pull = np.empty((3, capacity))
    vectors = padded_vectors(capacity + 2, len(y))
    vectors[:2, : len(y)] = y
    return ActiveSet(
        slope=slope,
        flat=flat,
        ridge=ridge,
        tolerance=1e-12 * float(np.sqrt(y @ y)),
        y=vectors[0],
        weights=np.empty(d),
        level=np.zeros(1),
        size=np.zeros(1, np.intp),
        columns=np.empty(capacity, np.intp),
        slots=np.arange(capacity),
        signs=signs,
        beta=beta,
        pull=pull,
        vectors=vectors[2:],
        factor=np.empty((capacity, capacity)),
        residual=vectors[1],
        work=np.zeros((BATCH, capacity)),
    )


@kernel
def _remove(active: ActiveSet, position: int) -> None:
    size, slot = active.size[0], active.slots[position]
    remove_column(active.factor, size, position)
    for a in range(position, size - 1):
        active.columns[a], active.slots[a] = active.columns[a + 1], active.slots[a + 1]
        active.signs[a], active.beta[a] = active.signs[a + 1], active.beta[a + 1]
        active.pull[a] = active.pull[a + 1]
    active.slots[size - 1], active.size[0] = slot, size - 1


@kernel
def _first_zero(active: ActiveSet, direction: Floats, step: float) -> tuple[int, float]:
    """The first penalised coefficient to reach zero within the step (else −1), and the step to there."""
    leaving = -1
    for a in range(active.size[0]):
        shrinkage, value = -active.signs[a] * direction[a], abs(active.beta[a])
        if shrinkage > 0.0 and value < step * shrinkage and active.weights[active.columns[a]] > 0.0:
            leaving, step = a, value / shrinkage
    return leaving, step


@kernel
def _extend_factor(active: ActiveSet, size: int, count: int) -> tuple[int, float]:
    """Extend the factor by the vectors at the next `count` positions, stopping after any that the others span.

    Their new columns are left in `work` too, without the diagonal. Return how many were done, and the
    largest correlation of one with an earlier vector.
    """
    columns, slots, closest = active.work[:count], active.slots[size:], 0.0
    for a in range(size):
        for b in range(count):
            columns[b, a] = dot(active.vectors[active.slots[a]], active.vectors[slots[b]])
            closest = max(closest, abs(columns[b, a]))
    solve_transposed(active.factor, size, columns)
    for b in range(count):
        column, position = columns[b], size + b
        for a in range(size, position):
            overlap = dot(active.vectors[active.slots[a]], active.vectors[slots[b]])
            column[a] = (overlap - dot(column[:a], columns[a - size])) / active.factor[a, a]
            closest = max(closest, abs(overlap))
        for a in range(position, size + count):
            column[a] = 0.0
        pivot = 1.0 + active.ridge * active.level[0] - dot(column[:position], column)
        for a in range(position):
            active.factor[a, position] = column[a]
        active.factor[position, position] = np.sqrt(abs(pivot))
        if pivot * _CONDITION <= 1.0:
            return b + 1, closest
    return count, closest


@kernel
def _is_independent(active: ActiveSet, position: int, combination: Floats) -> bool:
    """Whether a new column is far enough from this combination of the earlier ones, which is its best fit."""
    return active.factor[position, position] ** 2 * _CONDITION > 1.0 + dot(combination[:position], combination)


@kernel
def _place(active: ActiveSet, j: int, pull: float, value: float) -> None:
    size = active.size[0]
    active.columns[size], active.signs[size], active.beta[size], active.pull[size] = j, np.sign(pull), value, pull
    active.size[0] = size + 1


@kernel
def refresh(active: ActiveSet) -> None:
    """Recompute the gradient from the residual and, since a ridge term changes with λ, the factor."""
    for a in range(active.size[0]):
        vector = active.vectors[active.slots[a]]
        active.pull[a] = dot(vector, active.residual) - active.ridge * active.level[0] * active.beta[a]
        if active.ridge > 0.0:
            _extend_factor(active, a, 1)


@kernel
def _update_residual(active: ActiveSet) -> None:
    for i in range(active.y.size):
        active.residual[i] = active.y[i]
    for a in range(active.size[0]):
        add_multiple(active.residual, -active.beta[a], active.vectors[active.slots[a]])


@kernel
def restore(active: ActiveSet, source: Source, columns: Indices, which: Array, beta: Floats) -> None:
    """Go back to an earlier solution, on `columns[which]`. `refresh` must follow."""
    unmoved = True  # the factor holds as far as the columns are in their old places
    for a in range(which.size):
        unmoved = unmoved and a < active.size[0] and active.columns[a] == columns[which[a]]
        if not unmoved:
            active.columns[a] = columns[which[a]]
            load_column(source, active.columns[a], active.vectors[active.slots[a]])
            _extend_factor(active, a, 1)
        active.beta[a], active.signs[a] = beta[a], 1.0 if beta[a] > 0.0 else -1.0
    active.size[0] = which.size
    _update_residual(active)


@kernel
def enter(active: ActiveSet, source: Source, j: int) -> int:
    """Add a column that violates its optimality condition."""
    if active.size[0] == active.columns.size:
        return FULL
    before = active.size[0]
    vector = active.vectors[active.slots[before]]
    load_column(source, j, vector)
    pull = dot(vector, active.residual)
    sign, value, outcome = np.sign(pull), 0.0, ENTERED
    while True:
        size, combination = active.size[0], active.work[0]
        if _extend_factor(active, size, 1)[1] > 1.0 - TIE and size == before:
            return DUPLICATE
        solve(active.factor, size, active.work[:1])
        if _is_independent(active, size, combination):
            _place(active, j, pull, value)
            break
        # The column is a combination of the active ones: trade them for it, which leaves the fit alone and
        # lowers the penalty, until one of them reaches zero. If it is only nearly so, the trade pays just so far.
        for a in range(size):
            combination[a] *= -sign
        curvature = active.factor[size, size] ** 2 + 1e-15 * (1.0 + dot(combination[:size], combination))
        leaving, step = _first_zero(active, combination, (abs(pull) - active.weights[j]) / curvature - abs(value))
        if leaving < 0:
            # If the violation is more than a column in the span can have, the factor has run out of precision.
            outcome = FULL if (abs(pull) - active.weights[j]) ** 2 > IN_SPAN * dot(active.y, active.y) else STUCK
            break
        add_multiple(active.beta[:size], step, combination)
        value += sign * step
        _remove(active, leaving)
        active.slots[size - 1], active.slots[size] = active.slots[size], active.slots[size - 1]
    if size < before:
        _update_residual(active)
        refresh(active)
    return outcome


@kernel
def enter_together(active: ActiveSet, source: Source, violators: Indices) -> int:
    """Add columns in one pass over the active ones, up to the first that needs `enter`. Return how many."""
    size = active.size[0]
    count = min(violators.size, active.columns.size - size)
    for b in range(count):
        load_column(source, violators[b], active.vectors[active.slots[size + b]])
    count, closest = _extend_factor(active, size, count)
    if closest > 1.0 - TIE:  # a duplicate, which a ridge term would hide from the test below
        return 0
    solve(active.factor, size + count - 1, active.work[:count])
    for b in range(count):
        if not _is_independent(active, size + b, active.work[b]):
            return b
        _place(active, violators[b], dot(active.vectors[active.slots[size + b]], active.residual), 0.0)
    return count


@kernel
def _concave_step(active: ActiveSet, direction: Floats, descent: float, curvature: float) -> tuple[float, float]:
    """The step to the minimum of the current quadratic piece, and the step at which that piece ends."""
    start = active.flat * active.level[0]
    end = start + active.level[0] / active.slope
    knot = np.inf
    for a in range(active.size[0]):
        value, growth = abs(active.beta[a]), active.signs[a] * direction[a]
        if growth > 0.0 and value < end:
            knot = min(knot, ((start if value < start else end) - value) / growth)
        elif growth < 0.0 and value >= start:
            knot = min(knot, ((end if value >= end else start) - value) / growth)
        if start <= value < end:
            curvature -= active.slope * growth * growth
    return (descent / curvature if curvature > 0.0 else np.inf), knot


@kernel
def settle(active: ActiveSet) -> bool:
    """Make the optimality conditions hold on the active set. False if they cannot be reached."""
    gradient, newton, direction, image = active.work[0], active.work[1], active.work[2], active.work[3]
    level, previous = active.level[0], 0.0
    for _ in range(_MAX_STEPS):
        size, worst = active.size[0], 0.0
        for a in range(size):
            relief = active.slope * max(abs(active.beta[a]) - active.flat * level, 0.0)
            weight = max(active.weights[active.columns[a]] - relief, 0.0)
            gradient[a] = newton[a] = active.pull[a] - active.signs[a] * weight
            worst = max(worst, abs(gradient[a]))
        if worst <= active.tolerance:
            _update_residual(active)
            return bool(np.isfinite(dot(active.residual, active.residual)))
        solve_transposed(active.factor, size, active.work[1:2])
        progress = dot(newton[:size], newton)
        solve(active.factor, size, active.work[1:2])
        carry = progress / previous if previous > 0.0 else 0.0
        for a in range(size):
            direction[a] = newton[a] + carry * direction[a]
            image[a] = gradient[a] + carry * image[a]  # the Gram matrix times the direction
        step, previous = 1.0, 0.0
        if active.slope > 0.0:
            step, knot = _concave_step(active, direction, dot(gradient[:size], direction), dot(image[:size], direction))
            if step <= knot:
                previous = progress
            else:  # a plain Newton step minimises an upper bound, so it is safe across knots
                step = max(knot, 1.0) if carry == 0.0 else knot
        leaving, step = _first_zero(active, direction, step)
        add_multiple(active.beta[:size], step, direction)
        add_multiple(active.pull[:size], -step, image)
        if leaving >= 0:
            _remove(active, leaving)
            previous = 0.0
    return False


@kernel
def refit_rss(active: ActiveSet) -> float:
    """The residual sum of squares of least squares on the active set, where there is no ridge term."""
    size, gain = active.size[0], active.work[0]
    for a in range(size):
        gain[a] = active.pull[a]
    solve_transposed(active.factor, size, active.work[:1])
    return max(dot(active.residual, active.residual) - dot(gain[:size], gain), 0.0)
