"""Letting columns into the active set, which keeps its columns linearly independent."""

from enum import IntEnum

import numpy as np

from screenbench.kernels import IN_SPAN, Floats, Indices
from screenbench.kernels.compiled import kernel
from screenbench.kernels.vectors import add_multiple, dot
from screenbench.matrix import Source
from screenbench.matrix.columns import load_column
from screenbench_methods.kernels.active_set import (
    CONDITION,
    ActiveSet,
    extend_factor,
    first_zero,
    refresh,
    remove,
    update_residual,
    weigh,
)
from screenbench_methods.kernels.cholesky import solve
from screenbench_methods.kernels.quadratic import Quadratic


class Entry(IntEnum):
    ENTERED = 0
    DUPLICATE = 1  # of an active column, up to sign
    STUCK = 2  # in the active columns' span, and its violation is rounding error
    FULL = 3  # there is no room for it, or no precision left
    NONE = 4  # there was no violator to try


@kernel
def _is_independent(active: ActiveSet, position: int, combination: Floats) -> bool:
    """Whether a new column is far enough from this combination of the earlier ones, which is its best fit."""
    left = active.factor[position, position] ** 2 / active.squares[active.slots[position]]
    return left * CONDITION > 1.0 + dot(combination[:position], combination)


@kernel
def _place(active: ActiveSet, j: int, gradient: float, value: float) -> None:
    size = active.size[0]
    active.columns[size], active.signs[size] = j, np.sign(gradient)
    active.beta[size], active.gradient[size] = value, gradient
    active.size[0] = size + 1


@kernel
def enter(active: ActiveSet, source: Source, quadratic: Quadratic | None, j: int) -> Entry:
    """Add a column that violates its optimality condition."""
    if active.size[0] == active.columns.size:
        return Entry.FULL
    before = active.size[0]
    vector = active.vectors[active.slots[before]]
    load_column(source, j, vector)
    if quadratic is not None:
        weigh(quadratic, active, active.slots[before])
    gradient = dot(vector, active.residual)
    sign, violation = np.sign(gradient), abs(gradient) - active.weights[j]
    value, outcome = 0.0, Entry.ENTERED
    while True:
        size, combination = active.size[0], active.scratch.new_columns[0]
        if extend_factor(active, size, np.intp(1))[1] and size == before:  # type: ignore[arg-type]
            return Entry.DUPLICATE
        solve(active.factor, size, active.scratch.new_columns[:1])
        if _is_independent(active, size, combination):
            _place(active, j, gradient, value)
            break
        # The column is a combination of the active ones: trade them for it, which leaves the fit alone and
        # lowers the penalty, until one of them reaches zero. If it is only nearly so, the trade pays just so far.
        for a in range(size):
            combination[a] *= -sign
        curvature = active.factor[size, size] ** 2 + 1e-15 * (1.0 + dot(combination[:size], combination))
        leaving, step = first_zero(active, combination, violation / curvature - abs(value))
        if leaving < 0:
            # If the violation is more than a column in the span can have, the factor has run out of precision.
            outcome = Entry.FULL if violation**2 > IN_SPAN * dot(active.y, active.y) else Entry.STUCK
            break
        add_multiple(active.beta[:size], step, combination)
        value += sign * step
        remove(active, leaving)
        active.slots[size - 1], active.slots[size] = active.slots[size], active.slots[size - 1]
    if size < before:
        update_residual(active)
        refresh(active)
    return outcome


@kernel
def enter_together(active: ActiveSet, source: Source, quadratic: Quadratic | None, violators: Indices) -> int:
    """Add columns in one pass over the active ones, up to the first that needs `enter`. Return how many."""
    size = active.size[0]
    count = min(violators.size, active.columns.size - size)
    for b in range(count):
        load_column(source, violators[b], active.vectors[active.slots[size + b]])
        if quadratic is not None:
            weigh(quadratic, active, active.slots[size + b])
    count, has_copy = extend_factor(active, size, count)
    if has_copy:  # which a ridge term would hide from the test below
        return 0
    solve(active.factor, size + count - 1, active.scratch.new_columns[:count])
    for b in range(count):
        if not _is_independent(active, size + b, active.scratch.new_columns[b]):
            return b
        _place(active, violators[b], dot(active.vectors[active.slots[size + b]], active.residual), 0.0)
    return count
