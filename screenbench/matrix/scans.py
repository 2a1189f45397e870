"""Products of a compact matrix's columns with a vector, which is first laid out as the matrix is."""

from typing import NamedTuple

import numpy as np

from screenbench._base.arrays import Array, Floats
from screenbench.kernels.compiled import kernel, subroutine
from screenbench.kernels.vectors import add_multiple, dot, subtract_mean
from screenbench.matrix.kernels.calls import MISSING, SET_BITS, weight_place, weighted_sum, weights_width
from screenbench.matrix.source import COMPLETE, Kind, Source, Storage

EXACT = 3  # 16-bit digits, which hold a vector to within 10⁻¹⁴ of its largest value
_STRIP = 64
_GAP, _SPAN = 32, 4096  # where integers lie by rows, columns this near are read together, and at most so many


class Probes(NamedTuple):
    """Room for some vectors, as a scan takes them."""

    spread: Floats  # a row for each, with a number for each of the matrix's rows
    digits: Array  # for genotypes: the same as sums of 16-bit vectors, each times its step
    steps: Floats  # 0 for a digit that is not used
    totals: Floats  # of each digit
    vector: Floats  # scratch, for the source's rows
    sums: Floats  # scratch, for the matrix's columns
    strip: int  # how many columns to scan for one probe before the next

    def only(self, which: slice) -> Probes:
        return self._replace(
            spread=self.spread[which], digits=self.digits[which], steps=self.steps[which], totals=self.totals[which]
        )


def probes_for(source: Source, count: int) -> Probes | None:
    """None for a dense matrix."""
    if source.reader is None:
        return None
    storage = source.reader.storage
    width = weights_width(storage) if storage.kind == Kind.GENOTYPES else 0
    digits, (steps, totals) = np.zeros((count, EXACT, width), np.int16), np.zeros((2, count, EXACT))
    strip = _SPAN if storage.by_rows else _STRIP
    sums = np.empty(int(source.columns.max(initial=0)) + 1)
    return Probes(np.empty((count, storage.height)), digits, steps, totals, np.empty(len(source.rows)), sums, strip)


@subroutine
def lay_out(source: Source, probes: Probes, p: int, digits: int) -> None:
    """Make `probes.vector` probe p. With the mean and the covariates taken out of it, they need not be of X."""
    vector, spread = probes.vector, probes.spread[p]
    subtract_mean(vector)
    for k in range(source.basis.shape[0]):
        add_multiple(vector, -dot(source.basis[k], vector), source.basis[k])
    spread.fill(0.0)
    for i in range(vector.size):
        spread[source.rows[i]] += vector[i]
    if probes.digits.shape[2] == 0:
        return
    step = 1e-300
    for value in spread:
        step = max(step, abs(value) / 32767)
    if step * 32767 > np.sqrt(dot(vector, vector)):  # as repeated rows can make it
        digits = max(digits, 2)
    for k in range(EXACT):
        probes.steps[p, k], total = step * (k < digits), 0.0
        for row in range(spread.size if k < digits else 0):
            digit = np.rint(spread[row] / step)
            probes.digits[p, k, weight_place(row)] = digit
            spread[row] -= digit * step
            total += digit
        probes.totals[p, k], step = total, step / 65000


@kernel
def set_rounded(source: Source, probes: Probes, p: int, rounded: Array) -> None:
    """From a 16-bit vector. The scan then adds no more error than rounding the columns to 16 bits would."""
    for i in range(probes.vector.size):
        probes.vector[i] = rounded[i]
    # A column that lies almost within the covariates' span magnifies the error.
    lay_out(source, probes, p, 1 + np.intp(source.basis.shape[0] > 0))  # type: ignore[arg-type]


@kernel
def scan_rounded(source: Source, probes: Probes, p: int, targets: Array, scale: float, out: Array) -> None:
    """out[t] is the product of probe p with prepared column targets[t], times `scale`, to the nearest integer."""
    scan(source, probes, p, targets)
    for t in range(targets.size):
        out[t] = np.rint(probes.sums[source.columns[targets[t]]] * source.factors[targets[t]] * scale)


@subroutine
def scan(source: Source, probes: Probes, p: int, targets: Array) -> None:
    """Leave in `probes.sums` the product of probe p with each target, centred. Threads take ranges that do not meet."""
    storage = source.reader.storage  # type: ignore[union-attr]
    kind, content, spread, columns, sums = storage.kind, storage.content, probes.spread[p], source.columns, probes.sums
    if kind == Kind.GENOTYPES:
        for first in range(0, targets.size, _STRIP):
            _scan_calls(storage, source, targets[first : first + _STRIP], probes, p)
    elif kind == Kind.INT8:
        _scan_integers(storage, content.view(np.int8), columns, targets, spread, sums)
    elif kind == Kind.UINT8:
        _scan_integers(storage, content, columns, targets, spread, sums)
    elif kind == Kind.INT16:
        _scan_integers(storage, content.view(np.int16), columns, targets, spread, sums)
    elif kind == Kind.UINT16:
        _scan_integers(storage, content.view(np.uint16), columns, targets, spread, sums)
    elif kind == Kind.SPARSE32:
        _scan_sparse(storage, content.view(np.float32), columns, targets, spread, sums)
    else:
        _scan_sparse(storage, content.view(np.float64), columns, targets, spread, sums)


@kernel
def _scan_calls(storage: Storage, source: Source, targets: Array, probes: Probes, p: int) -> None:
    """A digit at a time, which then stays in the nearest cache."""
    for j in targets:
        probes.sums[source.columns[j]] = 0.0
    for k in range(EXACT):
        step, digit = probes.steps[p, k], probes.digits[p, k]
        for j in targets[: targets.size * (step > 0.0)]:
            column = int(np.intp(source.columns[j]))
            own = (2.0 - source.means[j]) * probes.totals[p, k] - weighted_sum(storage, column, digit, SET_BITS)
            missing = 0 if storage.fills[column] == COMPLETE else weighted_sum(storage, column, digit, MISSING)
            if missing:  # the fill may be NaN, for a call outside the rows
                own += (storage.fills[column] - 1.0) * missing
            probes.sums[column] += own * step


@kernel
def _scan_integers(
    storage: Storage, values: Array, columns: Array, targets: Array, spread: Floats, sums: Floats
) -> None:
    if not storage.by_rows:
        for j in targets:
            sums[columns[j]] = dot(spread, values[np.intp(columns[j]) * storage.stride :])
        return
    t = 0
    while t < targets.size:
        left = right = np.intp(columns[targets[t]])
        while t < targets.size and np.intp(columns[targets[t]]) < min(right + _GAP, left + _SPAN):
            right, t = np.intp(columns[targets[t]]) + 1, t + 1
        own = sums[left:right]
        own.fill(0.0)
        for row in range(0, spread.size, 2):
            other = min(row + 1, spread.size - 1)
            upper, lower = values[row * storage.stride + left :], values[other * storage.stride + left :]
            first, second = spread[row], spread[other] * (other > row)
            for k in range(own.size):
                own[k] += first * upper[k] + second * lower[k]


@kernel
def _scan_sparse(storage: Storage, values: Array, columns: Array, targets: Array, spread: Floats, sums: Floats) -> None:
    for j in targets:
        start, stop = storage.starts[columns[j]], storage.starts[np.intp(columns[j]) + 1]
        own, rows, product = values[start:stop], storage.indices[start:stop], 0.0
        for k in range(own.size):
            product += own[k] * spread[rows[k]]
        sums[columns[j]] = product
