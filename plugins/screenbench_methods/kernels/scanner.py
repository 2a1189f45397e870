"""A 16-bit copy of X, one column after another, for scans of only some of the columns."""

from typing import NamedTuple

import numpy as np

from screenbench import Data
from screenbench.kernels import Array, Floats, Indices, split
from screenbench.kernels.compiled import kernel
from screenbench.matrix import Source
from screenbench_methods.kernels.coding import encode_probe, encode_run, unit_columns
from screenbench_methods.kernels.memory import aligned_codes, padded_vectors
from screenbench_methods.kernels.products import GROUP, LANES, group_products


class Targets(NamedTuple):
    """Some columns, and their products with the probe. Both arrays have room for a whole last group."""

    size: Indices  # one number: how many of `columns` are in use
    columns: Array
    products: Array


class Scanner(NamedTuple):
    source: Source  # of unit-norm columns
    codes: Array  # d × padded n
    probe: Array
    scales: Floats
    targets: Targets  # at first, every column


def new_targets(size: int) -> Targets:
    columns = np.arange(size + GROUP, dtype=np.uint32)
    columns[size:] = 0
    return Targets(np.array([size]), columns, np.empty(size + GROUP, np.int32))


def scanner_for(data: Data) -> Scanner:
    source, d, width = unit_columns(data), data.d, -(-data.n // LANES) * LANES
    rows = aligned_codes(d + 1, width)
    codes, probe = rows[:d], rows[d]

    def encode_range(start: int, stop: int) -> None:
        _encode_columns(source, codes, padded_vectors(GROUP, data.n), start, stop)

    split(encode_range, count=d, cost=data.n)
    return Scanner(source, codes, probe, np.empty(2), new_targets(d))


def scan_with_threads(scanner: Scanner) -> None:
    groups = -(-int(scanner.targets.size[0]) // GROUP)
    split(_scan_groups, scanner.codes, scanner.probe, scanner.targets, count=groups, cost=GROUP * scanner.probe.size)


@kernel
def _encode_columns(source: Source, codes: Array, loaded: Floats, start: int, stop: int) -> None:
    for first in range(start, stop, GROUP):
        encode_run(source, first, loaded, codes[first : min(first + GROUP, stop)])


@kernel
def set_probe(scanner: Scanner, vector: Floats) -> None:
    encode_probe(vector, scanner.probe, scanner.scales)


@kernel
def _scan_groups(codes: Array, probe: Array, targets: Targets, start: int, stop: int) -> None:
    for group in range(start, stop):
        group_products(codes, targets.columns, probe, targets.products, group * GROUP)


@kernel
def scan(scanner: Scanner, targets: Targets) -> None:
    _scan_groups(scanner.codes, scanner.probe, targets, np.intp(0), (targets.size[0] + GROUP - 1) // GROUP)  # type: ignore[arg-type]
