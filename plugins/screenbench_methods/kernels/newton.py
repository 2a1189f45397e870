"""Solving for the coefficients of the active columns.

With the signs fixed, one Newton step solves a weighted lasso exactly, or else stops where a coefficient reaches
zero and leaves. For SCAD and MCP the weights follow |β|, and the same steps, made conjugate, descend to a
stationary point.
"""

import numpy as np

from screenbench.kernels.compiled import kernel, part
from screenbench.kernels.vectors import add_multiple, dot
from screenbench_methods.kernels.active_set import ActiveSet, derivative, first_zero, remove, update_residual
from screenbench_methods.kernels.cholesky import solve, solve_transposed

_MAX_STEPS = 100_000


@kernel
def settle(active: ActiveSet) -> bool:
    """Make the optimality conditions hold on the active set. False if they cannot be reached."""
    direction, gram_direction = active.scratch.direction, active.scratch.gram_direction
    last_decrement = 0.0  # zero starts the conjugate directions afresh
    for _ in range(_MAX_STEPS):
        if _find_excess(active) <= active.tolerance:
            update_residual(active)
            return dot(active.residual, active.residual) < np.inf
        decrement, is_newton = _find_direction(active, last_decrement), last_decrement == 0.0
        step, last_decrement = 1.0, 0.0
        if active.slope > 0.0:
            step, knot = _concave_step(active)
            if step <= knot:
                last_decrement = decrement
            else:  # a plain Newton step minimises an upper bound, so it is safe across knots
                step = max(knot, 1.0) if is_newton else knot
        leaving, step = first_zero(active, direction, step)
        add_multiple(active.beta[: active.size[0]], step, direction)
        add_multiple(active.gradient[: active.size[0]], -step, gram_direction)
        if leaving >= 0:
            remove(active, leaving)
            last_decrement = 0.0
    return False


@part
def _find_excess(active: ActiveSet) -> float:
    """Of each gradient over the penalty's derivative. Return the largest in size."""
    excess, largest = active.scratch.excess, 0.0
    for a in range(active.size[0]):
        at_zero = active.weights[active.columns[a]]
        weight = derivative(at_zero, abs(active.beta[a]), active.lam[0], active.slope, active.flat)
        excess[a] = active.gradient[a] - active.signs[a] * weight
        largest = max(largest, abs(excess[a]))
    return largest


@part
def _find_direction(active: ActiveSet, last_decrement: float) -> float:
    """Newton's, G⁻¹ excess, made conjugate to the last one. Return the decrement, excessᵀ G⁻¹ excess."""
    scratch, size = active.scratch, active.size[0]
    newton = scratch.solved[0]
    for a in range(size):
        newton[a] = scratch.excess[a]
    solve_transposed(active.factor, size, scratch.solved)
    decrement = dot(newton[:size], newton)
    solve(active.factor, size, scratch.solved)
    carry = decrement / last_decrement if last_decrement > 0.0 else 0.0
    for a in range(size):
        scratch.direction[a] = newton[a] + carry * scratch.direction[a]
        scratch.gram_direction[a] = scratch.excess[a] + carry * scratch.gram_direction[a]
    return decrement


@part
def _concave_step(active: ActiveSet) -> tuple[float, float]:
    """The step to the minimum of the current quadratic piece, and the step at which that piece ends."""
    scratch, size = active.scratch, active.size[0]
    descent = dot(scratch.excess[:size], scratch.direction)
    curvature = dot(scratch.gram_direction[:size], scratch.direction)
    start = active.flat * active.lam[0]  # the penalty bends for |β| between these two
    end = start + active.lam[0] / active.slope
    knot = np.inf
    for a in range(size):
        value, growth = abs(active.beta[a]), active.signs[a] * scratch.direction[a]
        if growth > 0.0 and value < end:
            knot = min(knot, ((start if value < start else end) - value) / growth)
        elif growth < 0.0 and value >= start:
            knot = min(knot, ((end if value >= end else start) - value) / growth)
        if start <= value < end:
            curvature -= active.slope * growth * growth
    return (descent / curvature if curvature > 0.0 else np.inf), knot
