"""Kendall's tau with y, in O(n log n) a column.

The samples are visited in the order of x, and each asks how many earlier ones have a smaller y. Those are
marked as bits in y's order, under a binary tree of counts for each 64. A walk up the tree always takes the
same number of steps, so that no branch is mispredicted.
"""

from functools import partial
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from screenbench import Data
from screenbench.kernels import Array, Floats, Indices
from screenbench.kernels.compiled import kernel
from screenbench_methods.kernels.ranks import score_in_order


def kendall_taus(data: Data) -> Floats:
    """Tau-b, which allows for ties."""
    y, ordered = data.response, np.sort(data.response)
    below, up_to = (np.searchsorted(ordered, y, side) for side in ("left", "right"))
    places = np.column_stack([np.argsort(np.argsort(y)), below, up_to]).astype(np.uint64)
    untied, depth = float(below.sum()), (data.n // 64).bit_length()
    return score_in_order(
        data, data.take_raw, lambda: partial(_kendall, places, untied, depth, np.empty(3 << depth, np.uint64))
    )


def _count_bits(_: Any, word: Any) -> Any:
    return types.uint64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(*arguments)


_bit_count: Any = intrinsic(_count_bits)
_ONE, _SIX, _LOW_SIX = np.uint64(1), np.uint64(6), np.uint64(63)  # unsigned, to keep all the arithmetic so


@kernel
def _marked_before(bits: Array, tree: Array, depth: int, place: np.uint64) -> int:
    node = np.uint64(bits.size) + (place >> _SIX)
    count = _bit_count(bits[place >> _SIX] & ((_ONE << (place & _LOW_SIX)) - _ONE))
    for _ in range(depth):
        count += tree[node]
        node >>= _ONE
    return np.intp(count)  # type: ignore[return-value]


@kernel
def _mark(bits: Array, tree: Array, depth: int, place: np.uint64) -> None:
    node = np.uint64(bits.size) + (place >> _SIX)
    bits[place >> _SIX] |= _ONE << (place & _LOW_SIX)
    for _ in range(depth):
        tree[node | _ONE] += ~node & _ONE  # a right child counts its sibling's marks
        node >>= _ONE


@kernel
def _kendall(
    places: Array, untied_y: float, depth: int, marks: Array, block: Floats, orders: Indices, out: Floats
) -> None:
    """`places` holds each sample's own place in y's order, and where its run of ties starts and stops."""
    n, bits, tree = places.shape[0], marks[: 1 << depth], marks[1 << depth :]
    for j in range(block.shape[0]):
        x, order = block[j], orders[j].view(np.uintp)
        for k in range(marks.size):
            marks[k] = 0
        excess = untied_x = start = 0
        for i in range(n):
            sample = order[i]
            if x[sample] != x[order[start]]:  # samples tied in x all ask before any of them is marked
                while start < i:
                    _mark(bits, tree, depth, places[order[start], 0])
                    start += 1
            below, up_to = places[sample, 1], places[sample, 2]
            smaller = _marked_before(bits, tree, depth, below)
            no_larger = smaller if up_to == below + _ONE else _marked_before(bits, tree, depth, up_to)
            excess += smaller - (start - no_larger)  # concordant less discordant
            untied_x += start
        out[j] = excess / np.sqrt(untied_x * untied_y)
