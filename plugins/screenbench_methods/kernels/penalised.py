"""A penalised path: at each λ, let the worst violators in until no column among all d violates.

docs/engines.md has the pseudocode, and what holds between its steps.
"""

from enum import IntEnum
from functools import partial
from typing import NamedTuple

import numpy as np

from screenbench import Data, Path
from screenbench.kernels import EXACT_FIT, Floats, Indices
from screenbench.kernels.compiled import kernel, part
from screenbench.kernels.vectors import dot
from screenbench_methods.kernels.active_set import BATCH, ActiveSet, derivative, empty_active_set, refresh
from screenbench_methods.kernels.coding import drive
from screenbench_methods.kernels.entering import Entry, enter, enter_together
from screenbench_methods.kernels.irls import begin, follow
from screenbench_methods.kernels.newton import settle
from screenbench_methods.kernels.prospect import is_hopeless
from screenbench_methods.kernels.quadratic import Quadratic, quadratic_for
from screenbench_methods.kernels.scanner import Scanner, scan, scan_with_threads, scanner_for, set_probe
from screenbench_methods.kernels.solutions import Solutions, as_path, go_back, keep, last_size, no_solutions
from screenbench_methods.kernels.steps import (
    Steps,
    accept,
    current_lambda,
    halve,
    is_near_cap,
    is_on_grid,
    jumps,
    steps_for,
)
from screenbench_methods.kernels.violators import (
    ACTIVE,
    FOREVER,
    NOT_BARRED,
    Watch,
    bar,
    draw_up_shortlist,
    find_violators,
    new_watch,
    request_scan,
    tighten_ceilings,
)
from screenbench_methods.penalties import Penalty

_LARGE_MODEL = 64  # from this size, a convex path lets several columns in before it solves again
_MOST_INSERTED = 200  # solutions kept between the grid's values


class Status(IntEnum):
    RUNNING = 0
    FINISHED = 1  # at the end of the grid, at an exact fit, or past any model that could be chosen
    CAPPED = 2
    DIVERGED = 3


class Weighting(NamedTuple):
    """A `Penalty`'s part in each column's weight at β = 0, with empty arrays for what it lacks."""

    slope: float
    flat: float
    initial: Floats
    factors: Floats


class Walk(NamedTuple):
    steps: Steps
    weighting: Weighting
    active: ActiveSet
    watch: Watch
    kept: Solutions
    status: Indices  # this and the next two: one number each
    entries: Indices  # made at this λ; too many mean that it is going round in circles
    batch: Indices  # how many columns may enter together


def penalised_path(data: Data, penalty: Penalty, n_lambdas: int, lambda_ratio: float | None) -> Path:
    """Minimise D / (2n) + Σ p_λ(|β|) along the grid, where D is the deviance, or ‖y − Xβ‖²."""
    steps, scanner = steps_for(data, penalty, n_lambdas, lambda_ratio), scanner_for(data)
    walk, quadratic = _new_walk(data, penalty, steps)
    _set_lambda(walk.weighting, walk.active, steps.grid[0])
    set_probe(scanner, walk.active.residual)
    drive(partial(_advance, quadratic), walk, scanner, scan_with_threads)
    status = int(walk.status[0])
    if quadratic is not None:  # near a perfect fit a likelihood may have no solution, so that is no error
        return as_path(walk.kept, None, capped=status != Status.FINISHED and not quadratic.is_spent[0])
    # The grid's extension may end where precision does.
    if status == Status.DIVERGED and steps.position[0] < steps.required:
        raise ArithmeticError(f"the penalised path did not converge at λ = {walk.active.lam[0]:.3g}")
    return as_path(walk.kept, None if penalty.ridge else data.n, capped=status == Status.CAPPED)


def _new_walk(data: Data, penalty: Penalty, steps: Steps) -> tuple[Walk, Quadratic | None]:
    # Room to spare, since a model may overshoot on its way to a solution.
    capacity = min(data.d, 2 * data.max_size + 30, data.d if penalty.ridge else data.n)
    own_slope = penalty.slope if steps.concave else 0.0
    quadratic = None if data.family == "gaussian" else quadratic_for(data, own_slope, capacity)
    shape = own_slope if quadratic is None else 0.0, penalty.flat, penalty.ridge
    active = empty_active_set(data.y / np.sqrt(data.n), data.d, capacity, *shape, weighted=quadratic is not None)
    if quadratic is not None:
        begin(quadratic, active)
    initial, factors = (np.empty(0) if values is None else values for values in (penalty.initial, penalty.factors))
    walk = Walk(
        steps=steps,
        weighting=Weighting(penalty.slope, penalty.flat, initial, factors),
        active=active,
        watch=new_watch(data, active.residual),
        kept=no_solutions(data.d, len(steps.grid) + min(2 * data.max_size, _MOST_INSERTED), data.max_size, capacity),
        status=np.zeros(1, np.intp),
        entries=np.zeros(1, np.intp),
        batch=np.ones(1, np.intp),
    )
    return walk, quadratic


@kernel
def _advance(quadratic: Quadratic | None, walk: Walk, scanner: Scanner, pause: bool) -> bool:
    """Alternate scans and moves, as `drive` asks."""
    while True:
        if not pause:
            scan(scanner, scanner.targets)
        status = _use_scan(walk, scanner, quadratic)
        if status != Status.RUNNING:
            walk.status[0] = status.value
            return False
        request_scan(walk.watch, walk.active, scanner)
        if pause:
            return True


@part
def _use_scan(walk: Walk, scanner: Scanner, quadratic: Quadratic | None) -> Status:
    """Make the move that a scan of X calls for and then, on a convex path, those that its shortlist does."""
    watch, active = walk.watch, walk.active
    tighten_ceilings(watch, scanner)
    if not walk.steps.concave:
        draw_up_shortlist(watch, active.weights, scanner.targets)
    targets, sees_all = scanner.targets, True
    while True:
        count = find_violators(watch, active, scanner, targets, walk.steps.tried[0], walk.batch[0])
        if count == 0 and not sees_all and _is_exact(quadratic):  # a shortlist cannot show that no column violates
            return Status.RUNNING
        status = _move(walk, scanner, quadratic, watch.violators[:count])
        # With a concave penalty, the stationary point depends on the true worst violator.
        if status != Status.RUNNING or walk.steps.concave:
            return status
        targets, sees_all = watch.shortlist, False
        scan(scanner, targets)


@part
def _is_exact(quadratic: Quadratic | None) -> bool:
    """Whether the active set's residual is the true one."""
    if quadratic is None:
        return True
    return bool(quadratic.is_exact[0])


@part
def _move(walk: Walk, scanner: Scanner, quadratic: Quadratic | None, violators: Indices) -> Status:
    """Let the violators in or, if there are none, go on to the next λ; then solve on the active set.

    A likelihood is followed to the end only once the quadratic has no violator left.
    """
    watch, active = walk.watch, walk.active
    bar(watch, active.columns[: active.size[0]], NOT_BARRED)  # until it is known which of them stay
    count, outcome = _let_in(walk, scanner, quadratic, violators)
    was_exact = _is_exact(quadratic)
    if count == 0 and was_exact:  # no column violates, or the active set is full
        status = _next_lambda(walk, scanner, quadratic, outcome == Entry.NONE)
        if status != Status.RUNNING:
            return status
    if quadratic is None:
        solved, most_entries = settle(active), 1000 + 100 * active.columns.size
    else:
        solved = follow(quadratic, active, count == 0 and not was_exact)
        # A convex problem has a solution to wait for, and a concave one may have none.
        most_entries = (4 if walk.steps.concave else 20) * (last_size(walk.kept) + active.size[0] + 5)
        walk.entries[0] += count == 0
    if not solved or walk.entries[0] > most_entries:
        return Status.DIVERGED
    bar(watch, active.columns[: active.size[0]], ACTIVE)
    if count > 0:
        # Under a likelihood the fit has moved on since, so a column may have had good reason to leave again.
        _review_entry(walk, violators, count, outcome, quadratic is None or outcome != Entry.ENTERED)
    set_probe(scanner, active.residual)
    return Status.RUNNING


@part
def _let_in(walk: Walk, scanner: Scanner, quadratic: Quadratic | None, violators: Indices) -> tuple[int, Entry]:
    """How many of the violators were tried, which is none if the active set is full, and with what outcome."""
    if violators.size == 0:
        return 0, Entry.NONE
    walk.entries[0] += 1
    count = enter_together(walk.active, scanner.source, quadratic, violators) if violators.size > 1 else 0
    if count > 0:
        return count, Entry.ENTERED
    outcome = enter(walk.active, scanner.source, quadratic, violators[0])
    return (0 if outcome == Entry.FULL else 1), outcome


@part
def _review_entry(walk: Walk, violators: Indices, count: int, outcome: Entry, may_bar: bool) -> None:
    """Bar a lone column that did not stay, and fit the next batch to how many did."""
    watch, active, stayed = walk.watch, walk.active, 0
    for j in violators[:count]:
        stayed += watch.barred[j] == ACTIVE
    if count == 1 and stayed == 0 and may_bar:  # so its violation was rounding error
        # A column of weight zero is stuck only in the span of others like it, and those never leave.
        lasting = outcome == Entry.DUPLICATE or (outcome == Entry.STUCK and active.weights[violators[0]] == 0.0)
        watch.barred[violators[0]] = FOREVER if lasting else walk.steps.tried[0]
    if not walk.steps.concave:
        wanted = 2 * walk.batch[0] if stayed == violators.size else stayed
        walk.batch[0] = max(1, min(wanted, BATCH)) if active.size[0] >= _LARGE_MODEL else 1


@part
def _next_lambda(walk: Walk, scanner: Scanner, quadratic: Quadratic | None, is_solution: bool) -> Status:
    """Go on from this λ or, if the step to it jumped, go back and take half of it."""
    steps, kept, active, status = walk.steps, walk.kept, walk.active, Status.RUNNING
    before, size = last_size(kept), active.size[0]
    if jumps(steps, before, size) and halve(steps, before):
        go_back(kept, active, scanner.source, quadratic)
        walk.watch.barred.fill(NOT_BARRED)
    elif is_solution and size <= steps.max_size:
        status = _accept(steps, kept, active, quadratic)
    else:
        if before == 0 and size > steps.max_size:  # no solution, perhaps, but the rule needs only its order
            keep(kept, active)
        status = Status.CAPPED
    while status == Status.RUNNING and current_lambda(steps) < steps.crowded:
        status = Status.RUNNING if halve(steps, last_size(kept)) else Status.CAPPED
    if status == Status.RUNNING:
        steps.tried[0], walk.entries[0] = steps.tried[0] + 1, 0
        _set_lambda(walk.weighting, active, current_lambda(steps))
        refresh(active)
    return status


@part
def _accept(steps: Steps, kept: Solutions, active: ActiveSet, quadratic: Quadratic | None) -> Status:
    """Keep the solution at this λ, unless it lies between the grid's and adds no column."""
    size, spare = active.size[0], kept.lambdas.size - kept.filled[0] - (steps.grid.size - steps.position[0])
    if is_on_grid(steps) or (size > last_size(kept) and spare > 0):
        rss = keep(kept, active)
        if quadratic is None and active.ridge == 0.0 and rss <= EXACT_FIT * dot(active.y, active.y):
            return Status.FINISHED
        if quadratic is not None and is_hopeless(quadratic.prospect, quadratic.anchor_deviance[0], size):
            return Status.FINISHED
        if not is_on_grid(steps) and is_near_cap(steps, size):
            return Status.CAPPED
    return Status.RUNNING if accept(steps, size) else Status.FINISHED


@kernel
def _set_lambda(weighting: Weighting, active: ActiveSet, lam: float) -> None:
    active.lam[0], weights = lam, active.weights
    for j in range(weights.size):
        weights[j] = lam
    for j in range(weighting.initial.size):
        weights[j] = derivative(lam, weighting.initial[j], lam, weighting.slope, weighting.flat)
    for j in range(weighting.factors.size):
        weights[j] *= weighting.factors[j]
