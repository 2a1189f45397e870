"""Sums over PLINK's 2-bit genotypes, as vector instructions.

A byte holds four calls, from its low bits up. The codes 00, 10 and 11 count 2, 1 and 0 of an allele, and 01 is missing.
So a count is 2 less the bits that are set, but for a missing call, which that would make 1.
"""

from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from screenbench._base.arrays import Array, Floats
from screenbench.kernels.compiled import kernel
from screenbench.kernels.lanes import accumulate, address, load, vector
from screenbench.matrix.source import CHUNK, COMPLETE, Storage

_LANES, _SHIFTS = CHUNK // 2, 8
_MOST_CHUNKS = 64  # whose sums cannot overflow 32 bits
_AHEAD = 256  # chunks
_LOW_BITS = 0x5555


def _prefetch(builder: Any, pointer: Any) -> None:
    """Only a hint, which may point anywhere. The processor's own prefetching stops at the end of each page."""
    number, pointer = ir.IntType(32), builder.bitcast(pointer, cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
    to_read, second_cache, of_data = number(0), number(2), number(1)
    builder.call(
        cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"),
        [pointer, to_read, second_cache, of_data],
    )


def _summing(field: Any) -> Any:
    """An intrinsic for Σ field · weight over some chunks. `field` makes each call's two bits from its low and high."""

    def emit(builder: Any, content: Any, weights: Any, first: Any, count: Any) -> Any:
        words, sums, integer = vector(16, _LANES), vector(32, _LANES // 2), first.type
        # A call is masked where it lies in its byte, so the k-th total is 4^k times too large. That spares the shifts.
        totals = [cgutils.alloca_once_value(builder, sums(None)) for _ in range(4)]
        with cgutils.for_range(builder, count) as loop:
            chunk = builder.add(first, loop.index)
            calls = load(builder, content.data, words, chunk)
            _prefetch(builder, address(builder, content.data, words, builder.add(chunk, integer(_AHEAD))))
            low, high = (builder.and_(builder.lshr(calls, words(bit)), words(_LOW_BITS)) for bit in (0, 1))
            fields = field(builder, low, high)
            for shift in range(_SHIFTS):
                byte, k = divmod(shift, 4)
                own = builder.and_(builder.lshr(fields, words(8 * byte)), words(3 << 2 * k))
                place = builder.add(builder.mul(chunk, integer(_SHIFTS)), integer(shift))
                accumulate(builder, totals[k], own, load(builder, weights.data, words, place))
        lanes = reduce(builder.add, (builder.ashr(builder.load(own), sums(2 * k)) for k, own in enumerate(totals)))
        name, kind = f"llvm.vector.reduce.add.v{sums.count}i32", ir.FunctionType(sums.element, [sums])
        return builder.sext(builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [lanes]), integer)

    def summed(_: Any, content: Any, weights: Any, first: Any, count: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pairs = zip(signature.args[:2], arguments, strict=False)
            return emit(builder, *(context.make_array(kind)(context, builder, a) for kind, a in pairs), *arguments[2:])

        return types.int64(content, weights, types.int64, types.int64), generate

    return intrinsic(summed)


_set_bits = _summing(lambda builder, low, high: builder.add(low, high))
_missing = _summing(lambda builder, low, high: builder.and_(low, builder.not_(high)))
_both_bits = _summing(lambda builder, low, high: builder.and_(low, high))
SET_BITS, MISSING, BOTH_BITS = range(3)


def weights_width(storage: Storage) -> int:
    return -(-storage.stride // CHUNK) * CHUNK * 4


@kernel
def weight_place(row: int) -> int:
    """Where a sample's weight goes: within a chunk, the lanes' first calls, then their second, and so on."""
    return (row & ~255) + (row & 7) * _LANES + (row & 255) // _SHIFTS


@kernel
def weighted_sum(storage: Storage, column: int, weights: Array, field: int) -> int:
    """Of one field of a column's calls. The weights past its end are zero."""
    start = column * storage.stride
    is_last = start + storage.stride + CHUNK > storage.content.size
    content = storage.tail[start - storage.content.size - CHUNK :] if is_last else storage.content[start:]
    total, chunks = 0, weights.size // (4 * CHUNK)
    for first in range(0, chunks, _MOST_CHUNKS):
        count = min(_MOST_CHUNKS, chunks - first)
        if field == SET_BITS:
            total += _set_bits(content, weights, first, count)
        elif field == MISSING:
            total += _missing(content, weights, first, count)
        else:
            total += _both_bits(content, weights, first, count)
    return total


@kernel
def tally(storage: Storage, columns: Array, weights: Array, total: int, out: Floats, start: int, stop: int) -> None:
    """Add to out[j] the weight of the samples that count 0, 1 and 2, and of those with no call."""
    for j in range(start, stop):
        column = int(np.intp(columns[j]))
        missing = weighted_sum(storage, column, weights, MISSING) if storage.fills[column] != COMPLETE else 0
        none = weighted_sum(storage, column, weights, BOTH_BITS)
        one = weighted_sum(storage, column, weights, SET_BITS) - 2 * none - missing
        out[j, 0] += none
        out[j, 1] += one
        out[j, 2] += total - none - one - missing
        out[j, 3] += missing


@kernel
def count_missing(storage: Storage, weights: Array, out: Floats, start: int, stop: int) -> None:
    for column in range(start, stop):
        out[column] = weighted_sum(storage, column, weights, MISSING)
