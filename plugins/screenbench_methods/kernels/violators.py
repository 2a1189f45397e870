"""Finding the columns whose correlation with the residual exceeds their penalty weight.

Three things keep the passes over X few. A shortlist of columns near their weights is searched first.
Each column carries a ceiling on its correlation, which allows for how far the residual has moved, and is
scanned only when the ceiling reaches its weight. And scans run on the 16-bit copy.
"""

from typing import NamedTuple

import numpy as np

from screenbench import Data
from screenbench.kernels import TIE, Array, Floats, Indices
from screenbench.kernels.compiled import kernel
from screenbench.kernels.vectors import dot
from screenbench.matrix.columns import load_column
from screenbench_methods.kernels.active_set import BATCH, ActiveSet
from screenbench_methods.kernels.leaders import clear, filled, insert
from screenbench_methods.kernels.memory import padded_vectors
from screenbench_methods.kernels.products import GROUP
from screenbench_methods.kernels.scanner import Scanner, Targets, new_targets

NOT_BARRED, FOREVER, ACTIVE = -1, 2**31 - 2, 2**31 - 1  # the last two are later than any λ
_BINS = 192
_NEAR = 0.8  # of its weight: a column below this is not shortlisted


class Watch(NamedTuple):
    barred: Array  # per column: the last λ, by number, at which it may not enter
    ceiling: Floats  # per column: a bound on |xᵀr| for r = `scanned`
    scanned: Floats
    shortlist: Targets
    near: Array  # room for the columns that might be shortlisted
    bins: Indices  # how many of those are how near
    violators: Indices  # the worst first
    excesses: Floats  # of their correlations over their weights
    column: Floats  # scratch, for an exact product


def new_watch(data: Data, residual: Floats) -> Watch:
    """For a first scan that takes every column against this residual."""
    d = data.d
    return Watch(
        barred=np.full(d, NOT_BARRED, np.int32),
        ceiling=np.empty(d),
        scanned=residual.copy(),
        shortlist=new_targets(min(d, max(128, d // 64, data.max_size))),
        near=np.empty(d + 1, np.uint32),
        bins=np.empty(_BINS + 1, np.intp),
        violators=np.empty(BATCH, np.intp),
        excesses=np.empty(BATCH),
        column=padded_vectors(1, data.n)[0],
    )


@kernel
def bar(watch: Watch, columns: Indices, until: int) -> None:
    for j in columns:
        watch.barred[j] = until


@kernel
def find_violators(watch: Watch, active: ActiveSet, scanner: Scanner, targets: Targets, tried: int, most: int) -> int:
    """List those of the targets, which ascend, that most exceed their weights. Return how many.

    The first pass finds an excess that so many columns surely reach. The second computes exactly all that might.
    """
    unit, error, weights = scanner.scales[0], scanner.scales[1], active.weights
    columns, products, excesses = targets.columns[: targets.size[0]], targets.products, watch.excesses[:most]
    noticeable = floor = 100 * active.tolerance  # a smaller excess is rounding error
    clear(excesses)
    for t in range(columns.size):
        j = columns[t] + 0  # as a signed integer
        excess = abs(products[t]) * unit - error - weights[columns[t]]
        if excess > floor and watch.barred[j] < tried:
            insert(watch.violators, excesses, j, excess, 0.0)
            floor = max(floor, excesses[-1])
    clear(excesses)
    for t in range(columns.size):
        j = columns[t] + 0
        if abs(products[t]) * unit + error - weights[columns[t]] >= floor and watch.barred[j] < tried:
            load_column(scanner.source, j, watch.column)
            correlation = abs(dot(watch.column, active.residual))
            if correlation - weights[j] > noticeable:
                insert(watch.violators, excesses, j, correlation - weights[j], TIE * correlation + active.tolerance)
                floor = max(floor, excesses[-1])
    return filled(excesses)


@kernel
def tighten_ceilings(watch: Watch, scanner: Scanner) -> None:
    unit, error, targets = scanner.scales[0], scanner.scales[1], scanner.targets
    for t in range(targets.size[0]):
        watch.ceiling[targets.columns[t]] = abs(targets.products[t]) * unit + error


@kernel
def _bin(ceiling: float, weight: float, worst: float) -> int:
    """A column's nearness to entering. The worst excess keeps apart those with weights near zero."""
    return int(((ceiling - weight) / (weight + worst) + 1 - _NEAR) * (_BINS / (2 - _NEAR)))


@kernel
def draw_up_shortlist(watch: Watch, weights: Floats, scanned: Targets) -> None:
    """Of the columns just scanned, as many of those nearest to their weights as there is room for."""
    ceiling, bins, count, worst = watch.ceiling, watch.bins, np.uintp(0), 0.0
    for j in scanned.columns[: scanned.size[0]]:
        watch.near[count] = j
        count += np.uintp(ceiling[j] > _NEAR * weights[j])
    near = watch.near[:count]
    for j in near:
        worst = max(worst, ceiling[j] - weights[j])
    for b in range(bins.size):
        bins[b] = 0
    for j in near:
        bins[_bin(ceiling[j], weights[j], worst)] += 1
    capacity = watch.shortlist.columns.size - GROUP
    lowest, room, listed = _BINS + 1, capacity, 0
    while lowest > 0 and bins[lowest - 1] <= room:
        lowest -= 1
        room -= bins[lowest]
    for j in near:
        if _bin(ceiling[j], weights[j], worst) >= lowest and listed < capacity:
            watch.shortlist.columns[listed] = j
            listed += 1
    watch.shortlist.size[0] = listed


@kernel
def request_scan(watch: Watch, active: ActiveSet, scanner: Scanner) -> None:
    """Carry every ceiling over to the new residual, and list the columns that it no longer rules out.

    For a unit column x and any c, |xᵀr| ≤ |c| |xᵀr₀| + ‖r − c r₀‖. The c here makes the last term least.
    """
    residual, before = active.residual, watch.scanned
    shrink, drift = dot(residual, before) / dot(before, before), 0.0
    for i in range(residual.size):
        drift += (residual[i] - shrink * before[i]) ** 2
        before[i] = residual[i]
    shrink, drift = abs(shrink), np.sqrt(drift)
    ceiling, targets, count = watch.ceiling, scanner.targets.columns, np.uintp(0)
    for j in range(ceiling.size):
        ceiling[j] = shrink * ceiling[j] + drift
        targets[count] = j
        count += np.uintp(ceiling[j] >= active.weights[j])
    scanner.targets.size[0] = count
