"""A 16-bit copy of X, one column after another, for scans of only some of the columns."""

from typing import NamedTuple

import numpy as np

from screenbench import Data
from screenbench.kernels import Array, Floats, Indices, split
from screenbench.kernels.compiled import kernel
from screenbench.matrix import Source
from screenbench.matrix.scans import Probes, probes_for, scan_rounded
from screenbench_methods.kernels.coding import NORM, encode_probe, encode_run, lay_out_probe, unit_columns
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
    laid_out: Probes | None  # for a compact X, which has no `codes`


def new_targets(size: int) -> Targets:
    columns = np.arange(size + GROUP, dtype=np.uint32)
    columns[size:] = 0
    return Targets(np.array([size]), columns, np.empty(size + GROUP, np.int32))


def scanner_for(data: Data) -> Scanner:
    source, d, width = unit_columns(data), data.d, -(-data.n // LANES) * LANES
    laid_out = probes_for(source, 1)
    rows = aligned_codes(1 if laid_out else d + 1, width)
    codes, probe = rows[:-1], rows[-1]

    def encode_range(start: int, stop: int) -> None:
        _encode_columns(source, codes, padded_vectors(GROUP, data.n), start, stop)

    if not laid_out:
        split(encode_range, count=d, cost=data.n)
    return Scanner(source, codes, probe, np.empty(2), new_targets(d), laid_out)


def scan_with_threads(scanner: Scanner) -> None:
    groups = -(-int(scanner.targets.size[0]) // GROUP)
    split(_scan_groups, scanner.laid_out, scanner, scanner.targets, count=groups, cost=GROUP * scanner.probe.size)


@kernel
def _encode_columns(source: Source, codes: Array, loaded: Floats, start: int, stop: int) -> None:
    for first in range(start, stop, GROUP):
        encode_run(source, first, loaded, codes[first : min(first + GROUP, stop)])


@kernel
def set_probe(scanner: Scanner, vector: Floats) -> None:
    encode_probe(vector, scanner.probe, scanner.scales)
    lay_out_probe(scanner.laid_out, scanner.source, np.intp(0), scanner.probe)  # type: ignore[arg-type]


@kernel
def _scan_groups(laid_out: Probes | None, scanner: Scanner, targets: Targets, start: int, stop: int) -> None:
    if laid_out is not None:
        columns = targets.columns[start * GROUP : min(stop * GROUP, targets.size[0])]
        scan_rounded(scanner.source, laid_out, np.intp(0), columns, NORM, targets.products[start * GROUP :])  # type: ignore[arg-type]
        return
    for group in range(start, stop):
        group_products(scanner.codes, targets.columns, scanner.probe, targets.products, group * GROUP)


@kernel
def scan(scanner: Scanner, targets: Targets) -> None:
    _scan_groups(scanner.laid_out, scanner, targets, np.intp(0), (targets.size[0] + GROUP - 1) // GROUP)  # type: ignore[arg-type]
