"""Correlations estimated on 16-bit copies of the vectors, with a bound on their error.

A pass over X is limited by memory traffic, and such a copy is a quarter of X's size. A compact X is no larger, so it
is scanned as it lies, within the same bound. Estimates only rule columns out: any that might win is computed again in
float64, so the answers are exact.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from screenbench import Data
from screenbench.kernels import Array, Floats
from screenbench.kernels.compiled import kernel
from screenbench.kernels.vectors import dot
from screenbench.matrix import Source
from screenbench.matrix.columns import load_column
from screenbench.matrix.scans import Probes, set_rounded

# Vectors are scaled to this norm, so by Cauchy–Schwarz no inner product overflows 32 bits.
NORM = 32767.0
# From this many numbers in X, compiled code pauses for each scan, so that threads share it and Ctrl-C gets through.
LARGE = 6_000_000


def drive(advance: Callable[[Any, Any, bool], bool], state: Any, copy: Any, scan: Callable[[Any], None]) -> None:
    """Alternate scans of a 16-bit copy and steps until the engine is done.

    `advance(state, copy, pause)` does both in compiled code. On large data it pauses for each scan instead.
    """
    if len(copy.source.rows) * len(copy.source.columns) < LARGE:
        advance(state, copy, False)
        return
    scan(copy)
    while advance(state, copy, True):
        scan(copy)


def unit_columns(data: Data) -> Source:
    return data.source(1 / math.sqrt(data.n))


@kernel
def rounded(value: float) -> int:
    return np.int32(np.rint(value))  # type: ignore[return-value]


@kernel
def encode(vector: Floats, scale: float, out: Array) -> None:
    """Any padding of `out` past the vector's end is left as it is."""
    for i in range(min(out.size, vector.size)):
        out[i] = rounded(vector[i] * scale)


@kernel
def encode_run(source: Source, first: int, loaded: Floats, out: Array) -> None:
    """Fill the rows of `out` with the columns from `first` on. `loaded` is at least as wide."""
    for k in range(out.shape[0]):
        load_column(source, first + k, loaded[k])
    for k in range(out.shape[0]):
        encode(loaded[k], NORM, out[k])


@kernel
def encode_probe(vector: Floats, probe: Array, scales: Floats) -> None:
    """Afterwards a column's correlation with the vector is its product with the probe · scales[0] ± scales[1]."""
    norm = max(np.sqrt(dot(vector, vector)), 1e-300)
    encode(vector, NORM / norm, probe)
    error = 0.5 * np.sqrt(probe.size) / NORM  # the most that rounding can move a unit vector
    scales[0], scales[1] = norm / (NORM * NORM), norm * (error * (2 + error) + 1e-6)


@kernel
def lay_out_probe(laid_out: Probes | None, source: Source, number: int, probe: Array) -> None:
    """For a dense X the compiler drops this."""
    if laid_out is not None:
        set_rounded(source, laid_out, number, probe)
