"""Scoring each column by a pass over its samples in sorted order."""

from collections.abc import Callable

import numpy as np

from screenbench import Data
from screenbench.kernels import Floats, Indices, split
from screenbench.kernels.compiled import kernel

Scorer = Callable[[Floats, Indices, Floats], None]  # columns as rows, their orders, and where the scores go


def score_in_order(data: Data, take: Callable[[Indices], Floats], new_scorer: Callable[[], Scorer]) -> Floats:
    """Score the columns that `take` loads. Each thread gets a scorer, with work arrays of its own."""
    out = np.empty(data.d)

    def score_range(start: int, stop: int) -> None:
        score, step = new_scorer(), max(1, 30_000 // data.n)
        for first in range(start, stop, step):
            block = take(np.arange(first, min(first + step, stop))).T
            score(block, _orders(block), out[first:stop])

    split(score_range, count=data.d, cost=20 * data.n)
    return out


def _orders(block: Floats) -> Indices:
    """Each row's argsort. A plain sort is faster, so each number carries its own index in its last bits."""
    keys, index_bits = np.empty(block.shape, np.int64), (1 << block.shape[1].bit_length()) - 1
    _pack(block.view(np.int64), index_bits, keys)
    keys.sort(axis=1)
    return keys if _unpack(block, index_bits, keys) else np.argsort(block, axis=1)


@kernel
def _pack(bits: Indices, index_bits: int, keys: Indices) -> None:
    for j in range(bits.shape[0]):
        for i in range(bits.shape[1]):
            ascending = bits[j, i] ^ (bits[j, i] >> 63 & 0x7FFF_FFFF_FFFF_FFFF)  # negative floats run backwards
            keys[j, i] = ascending & ~index_bits | i


@kernel
def _unpack(block: Floats, index_bits: int, keys: Indices) -> bool:
    """Leave only the indices. False if some numbers differed in just the bits that were given up."""
    in_order = True
    for j in range(block.shape[0]):
        last = -np.inf
        for i in range(block.shape[1]):
            keys[j, i] &= index_bits
            value = block[j, np.uintp(keys[j, i])]
            in_order &= value >= last
            last = value
    return in_order
