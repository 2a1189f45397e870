"""The columns that are in a penalised model, with the Cholesky factor of their Gram matrix.

X and y are divided by √n, so columns have unit norm, and the objective is
‖y − Xβ‖² / 2 + Σ p(|β|) + λ · ridge · ‖β‖² / 2. entering.py lets columns in, and newton.py solves for those
that are in; docs/engines.md has the whole algorithm. For a likelihood, the Gram matrix is XᵀWX, of a `Quadratic`.
Where that argument is None, as it is for least squares, the compiler drops the code for it.
"""

from typing import NamedTuple

import numpy as np

from screenbench.kernels import TIE, Array, Floats, Indices
from screenbench.kernels.compiled import kernel, subroutine
from screenbench.kernels.fours import add_combination, cross_dots, dots
from screenbench.kernels.vectors import add_multiple, dot
from screenbench.matrix import Source
from screenbench.matrix.columns import load_column
from screenbench_methods.kernels.cholesky import remove_column, solve_transposed
from screenbench_methods.kernels.memory import padded_vectors
from screenbench_methods.kernels.quadratic import Quadratic, curve_column

BATCH = 16  # the most columns that enter together
CONDITION = 1e10  # the most that a column may add to the norm of the Gram matrix's inverse
_COPY = 1.0 - 2 * TIE  # a squared correlation


class Scratch(NamedTuple):
    """Work arrays, each with a place for every active column. None carries anything from one call to the next."""

    new_columns: Floats  # of the factor, one to a row, for up to BATCH entering columns
    excess: Floats  # of the gradient over the penalty's derivative: zero at a solution
    solved: Floats  # a single row, for the triangular solves
    direction: Floats
    gram_direction: Floats  # the Gram matrix times `direction`


class ActiveSet(NamedTuple):
    slope: float  # of the penalty, if its weights follow |β|; else 0
    flat: float
    ridge: float
    tolerance: float
    y: Floats
    weights: Floats  # per column of X: what its |xᵀr| must exceed for it to enter
    lam: Floats  # one number: λ
    size: Indices  # one number
    columns: Indices  # this and the next four: per active column, in order of entry
    slots: Indices  # its row of `vectors`, so that a removal moves no vectors
    signs: Floats
    beta: Floats
    gradient: Floats  # of the log-likelihood, less any ridge term's: xᵀr − λ · ridge · β
    vectors: Floats  # this and the next two: per slot
    curved: Floats  # W times its vector; for least squares, the same array
    squares: Floats  # the Gram matrix's diagonal
    factor: Floats  # R, with RᵀR = XᵀX + λ · ridge · I
    residual: Floats
    scratch: Scratch


def empty_active_set(
    y: Floats, d: int, capacity: int, slope: float, flat: float, ridge: float, *, weighted: bool
) -> ActiveSet:
    signs, beta, gradient, excess, direction, gram_direction = np.zeros((6, capacity))
    vectors = padded_vectors(capacity + 2, len(y))
    vectors[:2, : len(y)] = y
    return ActiveSet(
        slope=slope,
        flat=flat,
        ridge=ridge,
        tolerance=1e-12 * float(np.sqrt(y @ y)),
        y=vectors[0],
        weights=np.empty(d),
        lam=np.zeros(1),
        size=np.zeros(1, np.intp),
        columns=np.empty(capacity, np.intp),
        slots=np.arange(capacity),
        signs=signs,
        beta=beta,
        gradient=gradient,
        vectors=vectors[2:],
        curved=padded_vectors(capacity, len(y)) if weighted else vectors[2:],
        squares=np.ones(capacity),
        factor=np.empty((capacity, capacity)),
        residual=vectors[1],
        scratch=Scratch(np.zeros((BATCH, capacity)), excess, np.zeros((1, capacity)), direction, gram_direction),
    )


@kernel
def derivative(weight: float, t: float, lam: float, slope: float, flat: float) -> float:
    """p′_λ(t), for a `Penalty` whose derivative at zero is `weight`."""
    return max(weight - slope * max(t - flat * lam, 0.0), 0.0)


@kernel
def weigh(quadratic: Quadratic, active: ActiveSet, slot: int) -> None:
    """Fill in the rest of a slot whose vector has been loaded."""
    vector, rows = active.vectors[slot], quadratic.base.shape[0]
    curve_column(quadratic, vector, active.curved[slot : slot + 1], rows)
    active.squares[slot] = max(dot(vector, active.curved[slot]), 1e-100)


@kernel
def remove(active: ActiveSet, position: int) -> None:
    size, slot = active.size[0], active.slots[position]
    remove_column(active.factor, size, position)
    for a in range(position, size - 1):
        active.columns[a], active.slots[a] = active.columns[a + 1], active.slots[a + 1]
        active.signs[a], active.beta[a] = active.signs[a + 1], active.beta[a + 1]
        active.gradient[a] = active.gradient[a + 1]
    active.slots[size - 1], active.size[0] = slot, size - 1


@kernel
def first_zero(active: ActiveSet, direction: Floats, step: float) -> tuple[int, float]:
    """The first penalised coefficient to reach zero within the step (else −1), and the step to there."""
    leaving = -1
    for a in range(active.size[0]):
        shrinkage, value = -active.signs[a] * direction[a], abs(active.beta[a])
        if shrinkage > 0.0 and value < step * shrinkage and active.weights[active.columns[a]] > 0.0:
            leaving, step = a, value / shrinkage
    return leaving, step


@subroutine
def extend_factor(active: ActiveSet, size: int, count: int) -> tuple[int, bool]:
    """Extend the factor by the vectors at the next `count` positions, stopping after any that the others span.

    Their new columns are left in `scratch.new_columns` too, without the diagonal. Return how many were done, and
    whether any of the `count` is a copy of an earlier vector.
    """
    columns, slots, squares, has_copy = active.scratch.new_columns[:count], active.slots, active.squares, False
    cross_dots(active.vectors, slots[: size + count], active.curved, slots[size : size + count], columns)
    for b in range(count):
        for a in range(size + b):
            has_copy |= columns[b, a] ** 2 > _COPY * squares[slots[a]] * squares[slots[size + b]]
    solve_transposed(active.factor, size, columns)
    for b in range(count):
        column, position, square = columns[b], size + b, squares[slots[size + b]]
        for a in range(size, position):
            column[a] = (column[a] - dot(column[:a], columns[a - size])) / active.factor[a, a]
        for a in range(position, size + count):
            column[a] = 0.0
        pivot = square + active.ridge * active.lam[0] - dot(column[:position], column)
        for a in range(position):
            active.factor[a, position] = column[a]
        active.factor[position, position] = np.sqrt(abs(pivot))
        if not pivot * CONDITION > square:
            return b + 1, has_copy
    return count, has_copy


@kernel
def update_gradient(active: ActiveSet) -> None:
    size = active.size[0]
    dots(active.vectors, active.slots[:size], active.residual, active.gradient)
    add_multiple(active.gradient[:size], -active.ridge * active.lam[0], active.beta)


@kernel
def factorise(active: ActiveSet) -> bool:
    """Afresh. False if the factor has no precision left."""
    size, done, is_sound = active.size[0], np.intp(0), True
    while done < size:
        done += extend_factor(active, done, min(BATCH, size - done))[0]  # type: ignore[arg-type]
        is_sound &= active.factor[done - 1, done - 1] ** 2 * CONDITION > active.squares[active.slots[done - 1]]
    return is_sound


@kernel
def refresh(active: ActiveSet) -> None:
    """Recompute the gradient from the residual and, since a ridge term changes with λ, the factor."""
    update_gradient(active)
    if active.ridge > 0.0:
        factorise(active)


@kernel
def update_residual(active: ActiveSet) -> None:
    for i in range(active.y.size):
        active.residual[i] = active.y[i]
    add_combination(active.residual, -1.0, active.beta, active.curved, active.slots[: active.size[0]])


@kernel
def restore(
    active: ActiveSet, source: Source, quadratic: Quadratic | None, columns: Indices, which: Array, beta: Floats
) -> None:
    """Go back to an earlier solution, on `columns[which]`. `refresh` must follow."""
    unmoved = True  # the factor holds as far as the columns are in their old places
    for a in range(which.size):
        unmoved = unmoved and a < active.size[0] and active.columns[a] == columns[which[a]]
        if not unmoved:
            active.columns[a] = columns[which[a]]
            load_column(source, active.columns[a], active.vectors[active.slots[a]])
            if quadratic is not None:
                weigh(quadratic, active, active.slots[a])
            extend_factor(active, a, np.intp(1))  # type: ignore[arg-type]
        active.beta[a], active.signs[a] = beta[a], 1.0 if beta[a] > 0.0 else -1.0
    active.size[0] = which.size
    update_residual(active)


@kernel
def refit_rss(active: ActiveSet) -> float:
    """The residual sum of squares of least squares on the active set, where there is no ridge term."""
    size, gain = active.size[0], active.scratch.solved[0]
    for a in range(size):
        gain[a] = active.gradient[a]
    solve_transposed(active.factor, size, active.scratch.solved)
    return max(dot(active.residual, active.residual) - dot(gain[:size], gain), 0.0)
