"""A 16-bit copy of X with its columns side by side, for scans of all of them.

Each column keeps a vector lane to itself, so no lanes need summing, however short the columns are.
"""

from typing import NamedTuple

import numpy as np

from screenbench import Data
from screenbench.kernels import Array, Floats, Indices, split
from screenbench.kernels.compiled import kernel
from screenbench.matrix import Source
from screenbench.matrix.scans import Probes, probes_for, scan_rounded
from screenbench_methods.kernels.coding import NORM, encode_probe, encode_run, lay_out_probe, rounded, unit_columns
from screenbench_methods.kernels.memory import aligned_codes, padded_vectors
from screenbench_methods.kernels.products import BLOCK, block_by_four, block_by_one, block_by_two

_STRIP = 64  # blocks that are encoded together, so that rows are read in long runs
_RUN = 16  # blocks that a scan takes in order, whichever way it goes


class Panel(NamedTuple):
    source: Source  # of unit-norm columns
    codes: Array  # a row for each block of columns: pairs of samples × BLOCK columns × the pair
    probes: Array
    scales: Floats  # per probe
    products: Array  # probes × padded d
    laid_out: Probes | None  # for a compact X, which has no `codes`
    numbers: Array  # and its columns' numbers

    def with_probes(self, start: int, stop: int) -> Panel:
        own = slice(start, stop)
        laid_out = self.laid_out and self.laid_out.only(own)
        return self._replace(
            probes=self.probes[own], scales=self.scales[own], products=self.products[own], laid_out=laid_out
        )

    def approximate(self, columns: Indices) -> Array:
        """Some unit-norm columns, one to a row, in float32."""
        pairs = self.codes.view(np.int32).reshape(len(self.codes), -1, BLOCK)[columns // BLOCK, :, columns % BLOCK]
        return np.ascontiguousarray(pairs).view(np.int16)[:, : len(self.source.rows)] * np.float32(1 / NORM)


def panel_for(data: Data, probes: int) -> Panel:
    n, d = data.n, data.d
    source, blocks, height = unit_columns(data), -(-d // BLOCK), n + n % 2
    laid_out = probes_for(source, probes)
    codes = aligned_codes(blocks, 0 if laid_out else height * BLOCK)

    def encode_range(start: int, stop: int) -> None:
        loaded = padded_vectors(min(BLOCK, d), n)
        _encode_blocks(source, codes, loaded, np.empty(loaded.shape, np.int16), start, stop)

    if not laid_out:
        split(encode_range, count=blocks, cost=BLOCK * height)
    products, numbers = np.empty((probes, blocks * BLOCK), np.int32), np.arange(d if laid_out else 0, dtype=np.uint32)
    return Panel(
        source, codes, np.zeros((probes, height), np.int16), np.zeros((probes, 2)), products, laid_out, numbers
    )


def scan_with_threads(panel: Panel) -> None:
    split(_scan_blocks, panel.laid_out, panel, count=len(panel.codes), cost=BLOCK * panel.probes.shape[1])


@kernel
def _encode_by_rows(source: Source, pairs: Array, start: int, stop: int) -> None:
    """For whole blocks of columns that lie side by side in the caller's matrix too."""
    n, left = source.rows.size, source.columns[start * BLOCK]
    means, factors = source.means[start * BLOCK :], source.factors[start * BLOCK :]
    for i in range(0, n, 2):
        upper, lower = source.matrix[source.rows[i], left:], source.matrix[source.rows[min(i + 1, n - 1)], left:]
        for block in range(start, stop):
            out, first = pairs[block, i // 2 * BLOCK :][:BLOCK], np.uintp((block - start) * BLOCK)
            for k in range(out.size):
                j = first + np.uintp(k)
                mean, factor = means[j], factors[j] * NORM
                out[k] = rounded((upper[j] - mean) * factor) & 0xFFFF | rounded((lower[j] - mean) * factor) << 16


@kernel
def _encode_blocks(source: Source, codes: Array, loaded: Floats, coded: Array, start: int, stop: int) -> None:
    d, pairs, coded_pairs = source.columns.size, codes.view(np.int32), coded.view(np.int32)
    by_rows = not source.transposed and source.basis.shape[0] == 0
    while start < stop:
        end = min(start + _STRIP, stop, d // BLOCK)
        strip = source.columns[start * BLOCK : end * BLOCK]
        if by_rows and strip.size and strip[-1] - strip[0] < strip.size:
            _encode_by_rows(source, pairs, start, end)
            start = end
            continue
        count = min(BLOCK, d - start * BLOCK)
        encode_run(source, start * BLOCK, loaded, coded[:count])
        for pair in range(pairs.shape[1] // BLOCK):
            for k in range(count):
                pairs[start, pair * BLOCK + k] = coded_pairs[k, pair]
        start += 1


@kernel
def set_probe(panel: Panel, number: int, vector: Floats) -> None:
    encode_probe(vector, panel.probes[number], panel.scales[number])
    lay_out_probe(panel.laid_out, panel.source, np.intp(number), panel.probes[number])  # type: ignore[arg-type]


@kernel
def _scan_blocks(laid_out: Probes | None, panel: Panel, start: int, stop: int) -> None:
    codes, probes, products, count = panel.codes, panel.probes, panel.products, panel.probes.shape[0]
    if laid_out is not None:
        # A strip at a time, which is still in cache for the next probe.
        for first in range(start * BLOCK, stop * BLOCK, laid_out.strip):
            strip = panel.numbers[first : min(first + laid_out.strip, stop * BLOCK)]
            for p in range(count):
                scan_rounded(panel.source, laid_out, p, strip, NORM, products[p, first:])
        return
    for block in range(start, stop):
        for p in range(0, count - 3, 4):
            block_by_four(codes, probes[p:], products[p:], block)
        if count & 2:
            block_by_two(codes, probes[count & ~3 :], products[count & ~3 :], block)
        if count & 1:
            block_by_one(codes, probes[count - 1 :], products[count - 1 :], block)


@kernel
def scan(panel: Panel, backwards: bool) -> None:
    """A scan that goes the other way from the last starts on the columns that are still in cache."""
    blocks = panel.codes.shape[0]
    runs = (blocks + _RUN - 1) // _RUN
    for k in range(runs):
        start = _RUN * (runs - 1 - k if backwards else k)
        _scan_blocks(panel.laid_out, panel, start, min(start + _RUN, blocks))


def bound_lengths(panel: Panel, d: int, factor: float) -> Floats:
    """After a scan: a ceiling on the length of each column's correlations with all the probes, times a factor."""
    out = np.zeros(d)
    _bound_lengths(panel.products, panel.scales, factor, out)
    return out


@kernel
def _bound_lengths(products: Array, scales: Floats, factor: float, out: Floats) -> None:
    error = 0.0
    for p in range(products.shape[0]):
        unit, error = scales[p, 0], error + scales[p, 1] ** 2
        for j in range(out.size):
            out[j] += (products[p, j] * unit) ** 2
    for j in range(out.size):
        out[j] = factor * (np.sqrt(out[j]) + np.sqrt(error))
