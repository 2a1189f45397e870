"""A penalised path: at each λ, let the worst violator in until no column among all d violates.

Three things keep the passes over X few. A shortlist of columns near their thresholds is searched first.
Each column carries a ceiling on its correlation, raised by as much as the residual has moved, and is
scanned only when the ceiling reaches its threshold. And scans run on the 16-bit copy.
"""

from typing import NamedTuple

import numpy as np

from screenbench import Data, Path
from screenbench.arrays import Array, Floats, Indices
from screenbench.compiled import kernel
from screenbench.screening.kernels import dot, load_column
from screenbench.screening.rule import default_max_size
from screenbench.screening.tolerances import EXACT_FIT, TIE
from screenbench_methods.kernels.active_set import (
    DUPLICATE,
    ENTERED,
    FULL,
    STUCK,
    ActiveSet,
    empty_active_set,
    enter,
    refit_rss,
    refresh,
    settle,
)
from screenbench_methods.kernels.coding import drive
from screenbench_methods.kernels.memory import padded_vectors
from screenbench_methods.kernels.products import GROUP
from screenbench_methods.kernels.scanner import (
    Scanner,
    Targets,
    new_targets,
    scan,
    scan_with_threads,
    scanner_for,
    set_probe,
)
from screenbench_methods.penalties import Penalty, lambda_grid

_RUNNING, _FINISHED, _CAPPED, _DIVERGED = range(4)
_POSITION, _STATUS, _RECORDED, _RANKED, _ENTRIES = range(5)  # places in `Walk.counters`
_BINS = 64
_NEAR = 0.8  # of its threshold: a column below this is not shortlisted
_FOREVER = 2**31 - 1


class Walk(NamedTuple):
    grid: Floats
    required: int  # later grid values are used only while the model is smaller than `small`
    small: int
    max_size: int
    slope: float  # of the penalty, as applied to `initial`
    flat: float
    initial: Floats  # empty, or per column
    factors: Floats  # likewise
    counters: Indices
    barred: Array  # per column: the last grid position at which it may not enter
    ceiling: Floats  # per column: a bound on |xᵀr| for r = `scanned`
    scanned: Floats
    shortlist: Targets
    bins: Indices
    work: Floats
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
    drive(_advance, (walk, active), scanner, scan_with_threads)

    count, status, recorded, ranked, _ = walk.counters.tolist()
    if status == _DIVERGED and count < required:  # the grid's extension may end where precision does
        raise ArithmeticError(f"the penalised path did not converge at λ = {grid[count]:.3g}")
    coefs = np.zeros((count, ranked))
    coefs[np.repeat(np.arange(count), walk.sizes[:count]), walk.ranks[:recorded]] = walk.values[:recorded]
    rss = None if penalty.ridge else walk.rss[:count] * data.n
    return Path(walk.ranking[:ranked], coefs != 0, coefs, rss, grid[:count], capped=status == _CAPPED)


def _new_walk(data: Data, penalty: Penalty, grid: Floats, required: int) -> Walk:
    d, none, vectors = data.d, np.empty(0), padded_vectors(2, data.n)
    listed = min(d, max(128, d // 64, data.max_size))
    return Walk(
        grid=grid,
        required=required,
        small=default_max_size(data),
        max_size=data.max_size,
        slope=penalty.slope,
        flat=penalty.flat,
        initial=none if penalty.initial is None else penalty.initial,
        factors=none if penalty.factors is None else penalty.factors,
        counters=np.zeros(5, np.intp),
        barred=np.full(d, -1, np.int32),
        ceiling=np.empty(d),
        scanned=vectors[0],
        shortlist=new_targets(listed),
        bins=np.empty(_BINS + 1, np.intp),
        work=vectors[1],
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
    for i in range(walk.scanned.size):
        walk.scanned[i] = active.residual[i]


@kernel
def _worst_violator(walk: Walk, active: ActiveSet, scanner: Scanner, targets: Targets) -> int:
    """Of these columns, in ascending order, the one that most exceeds its threshold; else −1."""
    unit, error, position = scanner.scales[0], scanner.scales[1], walk.counters[_POSITION]
    columns, products = targets.columns[: targets.size[0]], targets.products
    threshold = floor = 100 * active.tolerance
    for t in range(columns.size):
        excess = abs(products[t]) * unit - error - active.weights[columns[t]]
        if excess > floor and walk.barred[columns[t]] < position:
            floor = excess
    worst = -1
    for t in range(columns.size):
        j = columns[t] + 0  # as a signed integer
        if abs(products[t]) * unit + error - active.weights[j] >= floor and walk.barred[j] < position:
            load_column(scanner.source, j, walk.work)
            correlation = abs(dot(walk.work, active.residual))
            excess = correlation - active.weights[j]
            if excess > threshold:
                worst, threshold, floor = j, excess + TIE * correlation + active.tolerance, max(floor, excess)
    return worst


@kernel
def _digest_scan(walk: Walk, active: ActiveSet, scanner: Scanner) -> None:
    """Tighten the scanned columns' ceilings, and shortlist those nearest to their thresholds."""
    unit, error, count = scanner.scales[0], scanner.scales[1], scanner.targets.size[0]
    targets, products, bins = scanner.targets.columns, scanner.targets.products, walk.bins
    for b in range(bins.size):
        bins[b] = 0
    for t in range(count):
        j = targets[t]
        walk.ceiling[j] = ceiling = abs(products[t]) * unit + error
        if ceiling > _NEAR * active.weights[j]:
            bins[int(min((ceiling / active.weights[j] - _NEAR) * (_BINS / 0.4), _BINS))] += 1
    capacity = walk.shortlist.columns.size - GROUP
    lowest, room = _BINS + 1, capacity
    while lowest > 0 and bins[lowest - 1] <= room:
        lowest -= 1
        room -= bins[lowest]
    cut, listed = _NEAR + lowest * (0.4 / _BINS), 0
    for t in range(count if lowest <= _BINS else 0):
        j = targets[t]
        if walk.ceiling[j] > cut * active.weights[j] and listed < capacity:
            walk.shortlist.columns[listed] = j
            listed += 1
    walk.shortlist.size[0] = listed


@kernel
def _request_scan(walk: Walk, active: ActiveSet, scanner: Scanner) -> None:
    """Raise every ceiling by the residual's move, and list the columns that it no longer rules out."""
    residual, before = active.residual, walk.scanned
    shrink, drift = dot(residual, before) / dot(before, before), 0.0
    for i in range(residual.size):
        drift += (residual[i] - shrink * before[i]) ** 2
        before[i] = residual[i]
    shrink, drift = abs(shrink), np.sqrt(drift)
    ceiling, targets, count = walk.ceiling, scanner.targets.columns, np.uintp(0)
    for j in range(ceiling.size):
        ceiling[j] = shrink * ceiling[j] + drift
        targets[count] = j
        count += np.uintp(ceiling[j] >= active.weights[j])
    scanner.targets.size[0] = count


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
    return _FINISHED if exact or last else _RUNNING


@kernel
def _move(walk: Walk, active: ActiveSet, scanner: Scanner, j: int) -> int:
    """Let column j in or, if j is −1, go on to the next λ; then solve on the active set."""
    counters, outcome = walk.counters, ENTERED
    for a in range(active.size[0]):
        walk.barred[active.columns[a]] = -1
    if j < 0:
        status = _record(walk, active)
        if status != _RUNNING:
            return status
        _set_lambda(walk, active)
        refresh(active)
    else:
        counters[_ENTRIES] += 1
        outcome = enter(active, scanner.source, j)
        if outcome == FULL:
            return _CAPPED
    if not settle(active) or counters[_ENTRIES] > 1000 + 100 * active.columns.size:
        return _DIVERGED
    for a in range(active.size[0]):
        walk.barred[active.columns[a]] = _FOREVER
    if j >= 0 and walk.barred[j] != _FOREVER:  # it did not stay, so its violation was rounding error
        # A free column is stuck only in the span of other free ones, and those never leave.
        lasting = outcome == DUPLICATE or (outcome == STUCK and active.weights[j] == 0.0)
        walk.barred[j] = _FOREVER if lasting else counters[_POSITION]
    set_probe(scanner, active.residual)
    return _RUNNING


@kernel
def _advance(state: tuple[Walk, ActiveSet], scanner: Scanner, pause: bool) -> bool:
    walk, active = state
    while True:
        if not pause:
            scan(scanner, scanner.targets)
        _digest_scan(walk, active, scanner)
        j = _worst_violator(walk, active, scanner, scanner.targets)
        while True:
            walk.counters[_STATUS] = _move(walk, active, scanner, j)
            if walk.counters[_STATUS] != _RUNNING:
                return False
            if active.slope > 0.0:  # which stationary point is reached depends on the true worst violator
                break
            scan(scanner, walk.shortlist)
            j = _worst_violator(walk, active, scanner, walk.shortlist)
            if j < 0:
                break
        _request_scan(walk, active, scanner)
        if pause:
            return True
