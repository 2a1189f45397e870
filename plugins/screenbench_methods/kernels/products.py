"""Inner products of 16-bit vectors, as vector instructions.

Left to itself the compiler sums each column's vector lanes separately, which for short columns costs more
than the products do. The instructions are LLVM's generic ones, so any processor runs them.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from screenbench.kernels.lanes import accumulate, add_pairs, address, load, vector

GROUP = 8  # columns that share one reduction
LANES = 2 * GROUP
BLOCK = 32  # columns that lie side by side
_CODE, _SUM = ir.IntType(16), ir.IntType(32)


def _store(builder: Any, sums: Any, pointer: Any, offset: Any) -> None:
    builder.store(sums, builder.bitcast(address(builder, pointer, _SUM, offset), sums.type.as_pointer()), align=4)


def _row(builder: Any, array: Any, kind: Any, number: Any) -> Any:
    return address(builder, array.data, kind, builder.mul(number, builder.extract_value(array.shape, 1)))


def _for_arrays(emit: Callable[..., None], *kinds: Any) -> Any:
    """The signature and generator of an intrinsic whose arguments are C-contiguous arrays and then an index."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        arrays = (context.make_array(kind)(context, builder, a) for kind, a in zip(kinds, arguments, strict=False))
        emit(builder, *arrays, arguments[-1])
        return context.get_dummy_value()

    return types.void(*kinds, types.intp), generate


def _group_products(_: Any, codes: Any, columns: Any, probe: Any, out: Any, start: Any) -> Any:
    """out[t] = codes[columns[t]] · probe, for the GROUP values of t from `start`."""

    def emit(builder: Any, codes: Any, columns: Any, probe: Any, out: Any, start: Any) -> None:
        integer, kind = start.type, vector(16, LANES)
        numbers = [load(builder, columns.data, _SUM, builder.add(start, integer(k))) for k in range(GROUP)]
        rows = [_row(builder, codes, _CODE, builder.zext(number, integer)) for number in numbers]
        totals = [cgutils.alloca_once_value(builder, vector(32, GROUP)(None)) for _ in rows]
        with cgutils.for_range(builder, builder.udiv(probe.nitems, integer(LANES))) as loop:
            weights = load(builder, probe.data, kind, loop.index)
            for row, total in zip(rows, totals, strict=True):
                accumulate(builder, total, load(builder, row, kind, loop.index), weights)
        sums = [builder.load(total) for total in totals]
        while len(sums) > 1:
            sums = [add_pairs(builder, a, b, GROUP) for a, b in zip(sums[::2], sums[1::2], strict=True)]
        _store(builder, sums[0], out.data, start)

    return _for_arrays(emit, codes, columns, probe, out)


def _for_probes(count: int) -> Any:
    def emit(builder: Any, codes: Any, probes: Any, out: Any, block: Any) -> None:
        integer, sums = block.type, vector(32, 16)
        first, parts = _row(builder, codes, _CODE, block), BLOCK // sums.count
        totals = [[cgutils.alloca_once_value(builder, sums(None)) for _ in range(parts)] for _ in range(count)]
        with cgutils.for_range(builder, builder.udiv(builder.extract_value(probes.shape, 1), integer(2))) as loop:
            pair = address(builder, first, _CODE, builder.mul(loop.index, integer(2 * BLOCK)))
            for p in range(count):
                two = load(builder, _row(builder, probes, _CODE, integer(p)), vector(32, 1), loop.index)
                weights = builder.bitcast(builder.shuffle_vector(two, two, sums(None)), vector(16, 2 * sums.count))
                for k, total in enumerate(totals[p]):
                    accumulate(builder, total, load(builder, pair, weights.type, integer(k)), weights)
        for p in range(count):
            for k, total in enumerate(totals[p]):
                offset = builder.add(builder.mul(block, integer(BLOCK)), integer(k * sums.count))
                _store(builder, builder.load(total), _row(builder, out, _SUM, integer(p)), offset)

    def block_products(_: Any, codes: Any, probes: Any, out: Any, block: Any) -> Any:
        """out[p, j] = column j · probes[p], for the first probes and the columns of one block of a `Panel`."""
        return _for_arrays(emit, codes, probes, out)

    return intrinsic(block_products)


group_products: Any = intrinsic(_group_products)
block_by_one, block_by_two, block_by_four = map(_for_probes, (1, 2, 4))
