"""A penalised path: at each λ, let the worst violators in until no column among all d violates."""

from typing import NamedTuple

import numpy as np

from screenbench import Data, Path
from screenbench.arrays import Array, Floats, Indices
from screenbench.compiled import kernel
from screenbench.screening.kernels import dot
from screenbench.screening.rule import default_max_size
from screenbench.screening.tolerances import EXACT_FIT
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
    refit_rss,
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
from screenbench_methods.kernels.violators import (
    Watch,
    draw_up_shortlist,
    find_violators,
    new_watch,
    request_scan,
    tighten_ceilings,
)
from screenbench_methods.penalties import Penalty, lambda_grid

_RUNNING, _FINISHED, _CAPPED, _DIVERGED = range(4)
_POSITION, _STATUS, _RECORDED, _RANKED, _ENTRIES, _BATCH = range(6)  # places in `Walk.counters`
_LARGE_MODEL = 64  # from this size, a convex path lets several columns in before it solves again
_FOREVER = 2**31 - 1


class Walk(NamedTuple):
    grid: Floats
    required: int  # later grid values are used only while the model is smaller than `small`
    small: int
    max_size: int
    crowded: float  # below this λ, the model is known to be too large
    slope: float  # of the penalty, as applied to `initial`
    flat: float
    initial: Floats  # empty, or per column
    factors: Floats  # likewise
    counters: Indices
    ranking: Indices
    rank_of: Array
    sizes: Indices  # per grid value
    rss: Floats
    ranks: Array  # with `values`: the non-zero coefficients, one grid value after another
    values: Floats


def penalised_path(data: Data, penalty: Penalty, n_lambdas: int, lambda_ratio: float | None) -> Path:
    """Minimise ‖y − Xβ‖² / (2n) + Σ p_λ(|β|) along the grid."""
    if data.grid is None:
        grid, required = lambda_grid(penalty.largest_lambda(data), n_lambdas, lambda_ratio), n_lambdas
    else:
        grid, required = np.array(data.grid), len(data.grid)
    scanner = scanner_for(data)
    # Room to spare, since a model may overshoot on its way to a solution.
    capacity = min(data.d, 2 * data.max_size + 30, data.d if penalty.ridge else data.n)
    own_slope = penalty.slope if penalty.initial is None else 0.0
    y = data.y / np.sqrt(data.n)
    active = empty_active_set(y, data.d, capacity, own_slope, penalty.flat, penalty.ridge)
    walk = _new_walk(data, penalty, grid, required)
    _begin(walk, active, scanner)
    drive(_advance, (walk, new_watch(data, active.residual), active), scanner, scan_with_threads)

    count, status, recorded, ranked, *_ = walk.counters.tolist()
    if status == _DIVERGED and count < required:  # the grid's extension may end where precision does
        raise ArithmeticError(f"the penalised path did not converge at λ = {grid[count]:.3g}")
    coefs = np.zeros((count, ranked))
    coefs[np.repeat(np.arange(count), walk.sizes[:count]), walk.ranks[:recorded]] = walk.values[:recorded]
    rss = None if penalty.ridge else walk.rss[:count] * data.n
    return Path(walk.ranking[:ranked], coefs != 0, coefs, rss, grid[:count], capped=status == _CAPPED)


def _new_walk(data: Data, penalty: Penalty, grid: Floats, required: int) -> Walk:
    d, none = data.d, np.empty(0)
    return Walk(
        grid=grid,
        required=required,
        small=default_max_size(data),
        max_size=data.max_size,
        crowded=penalty.crowded_lambda(data),
        slope=penalty.slope,
        flat=penalty.flat,
        initial=none if penalty.initial is None else penalty.initial,
        factors=none if penalty.factors is None else penalty.factors,
        counters=np.array([0, 0, 0, 0, 0, 1], np.intp),
        ranking=np.empty(d, np.intp),
        rank_of=np.full(d, -1, np.int32),
        sizes=np.empty(len(grid), np.intp),
        rss=np.empty(len(grid)),
        ranks=np.empty(len(grid) * data.max_size, np.int32),
        values=np.empty(len(grid) * data.max_size),
    )


@kernel
def _set_lambda(walk: Walk, active: ActiveSet) -> None:
    level, weights = walk.grid[walk.counters[_POSITION]], active.weights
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
def _record(walk: Walk, active: ActiveSet) -> int:
    """Keep the solution at this λ, and say whether the path goes on."""
    counters, size = walk.counters, active.size[0]
    if size > walk.max_size:
        return _CAPPED
    for a in range(size):
        j = active.columns[a]
        if walk.rank_of[j] < 0:
            walk.rank_of[j], walk.ranking[counters[_RANKED]] = counters[_RANKED], j
            counters[_RANKED] += 1
        walk.ranks[counters[_RECORDED] + a], walk.values[counters[_RECORDED] + a] = (
            walk.rank_of[j],
            active.beta[a],
        )
    position, rss = counters[_POSITION], refit_rss(active)
    walk.sizes[position], walk.rss[position] = size, rss
    counters[_RECORDED] += size
    counters[_POSITION], counters[_ENTRIES] = position + 1, 0
    exact = active.ridge == 0.0 and rss <= EXACT_FIT * dot(active.y, active.y)
    last = position + 1 == walk.grid.size or (position + 1 >= walk.required and size >= walk.small)
    if exact or last:
        return _FINISHED
    return _CAPPED if walk.grid[position + 1] < walk.crowded else _RUNNING


@kernel
def _move(walk: Walk, watch: Watch, active: ActiveSet, scanner: Scanner, count: int) -> int:
    """Let `count` violators in or, if there are none, go on to the next λ; then solve on the active set."""
    counters, violators, outcome = walk.counters, watch.violators[:count], ENTERED
    for a in range(active.size[0]):
        watch.barred[active.columns[a]] = -1
    if count == 0:
        status = _record(walk, active)
        if status != _RUNNING:
            return status
        _set_lambda(walk, active)
        refresh(active)
    else:
        counters[_ENTRIES] += 1
        count = enter_together(active, scanner.source, violators) if count > 1 else 0
        if count == 0:
            count, outcome = 1, enter(active, scanner.source, violators[0])
        if outcome == FULL:
            return _CAPPED
    if not settle(active) or counters[_ENTRIES] > 1000 + 100 * active.columns.size:
        return _DIVERGED
    for a in range(active.size[0]):
        watch.barred[active.columns[a]] = _FOREVER
    stayed = 0
    for j in violators[:count]:
        stayed += watch.barred[j] == _FOREVER
    if count == 1 and stayed == 0:  # so its violation was rounding error
        # A free column is stuck only in the span of other free ones, and those never leave.
        lasting = outcome == DUPLICATE or (outcome == STUCK and active.weights[violators[0]] == 0.0)
        watch.barred[violators[0]] = _FOREVER if lasting else counters[_POSITION]
    if count > 0 and active.slope == 0.0:
        wanted = 2 * counters[_BATCH] if stayed == violators.size else stayed
        counters[_BATCH] = max(1, min(wanted, BATCH)) if active.size[0] >= _LARGE_MODEL else 1
    set_probe(scanner, active.residual)
    return _RUNNING


@kernel
def _advance(state: tuple[Walk, Watch, ActiveSet], scanner: Scanner, pause: bool) -> bool:
    walk, watch, active = state
    # With a concave penalty, the stationary point depends on the true worst violator, so there is no shortlist.
    counters, convex = walk.counters, active.slope == 0.0
    while True:
        if not pause:
            scan(scanner, scanner.targets)
        tighten_ceilings(watch, scanner)
        if convex:
            draw_up_shortlist(watch, active.weights, scanner.targets)
        targets, shortlisted = scanner.targets, False
        while True:
            count = find_violators(watch, active, scanner, targets, counters[_POSITION], counters[_BATCH])
            if count == 0 and shortlisted:
                break
            counters[_STATUS] = _move(walk, watch, active, scanner, count)
            if counters[_STATUS] != _RUNNING:
                return False
            if not convex:
                break
            targets, shortlisted = watch.shortlist, True
            scan(scanner, targets)
        request_scan(watch, active, scanner)
        if pause:
            return True
