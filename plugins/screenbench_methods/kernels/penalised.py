"""A penalised path: at each λ, let the worst violators in until no column among all d violates."""

from typing import NamedTuple

import numpy as np

from screenbench import Data, Path
from screenbench.kernels import EXACT_FIT, Floats, Indices
from screenbench.kernels.compiled import kernel
from screenbench.kernels.vectors import dot
from screenbench_methods.kernels.active_set import (
    BATCH,
    DUPLICATE,
    ENTERED,
    FULL,
    STUCK,
    ActiveSet,
    empty_active_set,
    enter,
    enter_together,
    refresh,
    settle,
)
from screenbench_methods.kernels.coding import drive
from screenbench_methods.kernels.scanner import (
    Scanner,
    scan,
    scan_with_threads,
    scanner_for,
    set_probe,
)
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
    Watch,
    draw_up_shortlist,
    find_violators,
    new_watch,
    request_scan,
    tighten_ceilings,
)
from screenbench_methods.penalties import Penalty

_RUNNING, _FINISHED, _CAPPED, _DIVERGED = range(4)
_LARGE_MODEL = 64  # from this size, a convex path lets several columns in before it solves again
_MOST_INSERTED = 200  # solutions kept between the grid's values
_FOREVER = 2**31 - 1


class Walk(NamedTuple):
    steps: Steps
    kept: Solutions
    slope: float  # of the penalty, as applied to `initial`
    flat: float
    initial: Floats  # empty, or per column
    factors: Floats  # likewise
    status: Indices  # this and the next three: one number each
    tried: Indices  # how many λs came before this one
    entries: Indices  # at this λ
    batch: Indices  # how many columns may enter together


def penalised_path(data: Data, penalty: Penalty, n_lambdas: int, lambda_ratio: float | None) -> Path:
    """Minimise ‖y − Xβ‖² / (2n) + Σ p_λ(|β|) along the grid."""
    steps, scanner = steps_for(data, penalty, n_lambdas, lambda_ratio), scanner_for(data)
    # Room to spare, since a model may overshoot on its way to a solution.
    capacity = min(data.d, 2 * data.max_size + 30, data.d if penalty.ridge else data.n)
    own_slope = penalty.slope if steps.concave else 0.0
    active = empty_active_set(data.y / np.sqrt(data.n), data.d, capacity, own_slope, penalty.flat, penalty.ridge)
    room = len(steps.grid) + min(2 * data.max_size, _MOST_INSERTED)
    walk = _new_walk(penalty, steps, no_solutions(data.d, room, data.max_size, capacity))
    _begin(walk, active, scanner)
    drive(_advance, (walk, new_watch(data, active.residual), active), scanner, scan_with_threads)

    status = walk.status[0]
    if status == _DIVERGED and steps.position[0] < steps.required:  # the grid's extension may end where precision does
        raise ArithmeticError(f"the penalised path did not converge at λ = {active.level[0]:.3g}")
    return as_path(walk.kept, None if penalty.ridge else data.n, capped=bool(status == _CAPPED))


def _new_walk(penalty: Penalty, steps: Steps, kept: Solutions) -> Walk:
    initial, factors = (np.empty(0) if values is None else values for values in (penalty.initial, penalty.factors))
    status, tried, entries, batch = np.array([[_RUNNING], [0], [0], [1]], np.intp)
    return Walk(steps, kept, penalty.slope, penalty.flat, initial, factors, status, tried, entries, batch)


@kernel
def _set_lambda(walk: Walk, active: ActiveSet) -> None:
    level, weights = current_lambda(walk.steps), active.weights
    active.level[0] = level
    for j in range(weights.size):
        weights[j] = level
    for j in range(walk.initial.size):
        weights[j] = max(level - walk.slope * max(walk.initial[j] - walk.flat * level, 0.0), 0.0)
    for j in range(walk.factors.size):
        weights[j] *= walk.factors[j]


@kernel
def _begin(walk: Walk, active: ActiveSet, scanner: Scanner) -> None:
    _set_lambda(walk, active)
    set_probe(scanner, active.residual)


@kernel
def _accept(walk: Walk, active: ActiveSet) -> int:
    """Keep the solution at this λ, unless it lies between the grid's and adds no column. Say whether to go on."""
    steps, kept, size = walk.steps, walk.kept, active.size[0]
    spare = kept.lambdas.size - kept.filled[0] - (steps.grid.size - steps.position[0])
    if is_on_grid(steps) or (size > last_size(kept) and spare > 0):
        rss = keep(kept, active)
        if active.ridge == 0.0 and rss <= EXACT_FIT * dot(active.y, active.y):
            return _FINISHED
        if not is_on_grid(steps) and is_near_cap(steps, size):
            return _CAPPED
    return _RUNNING if accept(steps, size) else _FINISHED


@kernel
def _next_lambda(walk: Walk, watch: Watch, active: ActiveSet, scanner: Scanner, solved: bool) -> int:
    """Go on from this λ or, if the step to it jumped, go back and take half of it."""
    steps, kept, size, status = walk.steps, walk.kept, active.size[0], _RUNNING
    if jumps(steps, last_size(kept), size) and halve(steps, last_size(kept)):
        go_back(kept, active, scanner.source)
        for j in range(watch.barred.size):
            watch.barred[j] = -1
    elif solved and size <= steps.max_size:
        status = _accept(walk, active)
    else:
        if last_size(kept) == 0 and size > steps.max_size:  # the selection rule can still use its first columns
            keep(kept, active)
        status = _CAPPED
    while status == _RUNNING and current_lambda(steps) < steps.crowded:
        status = _RUNNING if halve(steps, last_size(kept)) else _CAPPED
    if status == _RUNNING:
        walk.tried[0], walk.entries[0] = walk.tried[0] + 1, 0
        _set_lambda(walk, active)
        refresh(active)
    return status


@kernel
def _move(walk: Walk, watch: Watch, active: ActiveSet, scanner: Scanner, count: int) -> int:
    """Let `count` violators in or, if there are none, go on to the next λ; then solve on the active set."""
    violators, outcome = watch.violators[:count], ENTERED
    for a in range(active.size[0]):
        watch.barred[active.columns[a]] = -1
    if count > 0:
        walk.entries[0] += 1
        count = enter_together(active, scanner.source, violators) if count > 1 else 0
        if count == 0:
            outcome = enter(active, scanner.source, violators[0])
            count = 0 if outcome == FULL else 1
    if count == 0:
        status = _next_lambda(walk, watch, active, scanner, outcome != FULL)
        if status != _RUNNING:
            return status
    if not settle(active) or walk.entries[0] > 1000 + 100 * active.columns.size:
        return _DIVERGED
    for a in range(active.size[0]):
        watch.barred[active.columns[a]] = _FOREVER
    stayed = 0
    for j in violators[:count]:
        stayed += watch.barred[j] == _FOREVER
    if count == 1 and stayed == 0:  # so its violation was rounding error
        # A free column is stuck only in the span of other free ones, and those never leave.
        lasting = outcome == DUPLICATE or (outcome == STUCK and active.weights[violators[0]] == 0.0)
        watch.barred[violators[0]] = _FOREVER if lasting else walk.tried[0]
    if count > 0 and active.slope == 0.0:
        wanted = 2 * walk.batch[0] if stayed == violators.size else stayed
        walk.batch[0] = max(1, min(wanted, BATCH)) if active.size[0] >= _LARGE_MODEL else 1
    set_probe(scanner, active.residual)
    return _RUNNING


@kernel
def _advance(state: tuple[Walk, Watch, ActiveSet], scanner: Scanner, pause: bool) -> bool:
    walk, watch, active = state
    # With a concave penalty, the stationary point depends on the true worst violator, so there is no shortlist.
    convex = active.slope == 0.0
    while True:
        if not pause:
            scan(scanner, scanner.targets)
        tighten_ceilings(watch, scanner)
        if convex:
            draw_up_shortlist(watch, active.weights, scanner.targets)
        targets, shortlisted = scanner.targets, False
        while True:
            count = find_violators(watch, active, scanner, targets, walk.tried[0], walk.batch[0])
            if count == 0 and shortlisted:
                break
            walk.status[0] = _move(walk, watch, active, scanner, count)
            if walk.status[0] != _RUNNING:
                return False
            if not convex:
                break
            targets, shortlisted = watch.shortlist, True
            scan(scanner, targets)
        request_scan(watch, active, scanner)
        if pause:
            return True
